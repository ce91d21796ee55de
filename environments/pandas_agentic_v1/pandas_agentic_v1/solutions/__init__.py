"""One pandas script for each family. They run in the sandbox, and import nothing of ours."""
