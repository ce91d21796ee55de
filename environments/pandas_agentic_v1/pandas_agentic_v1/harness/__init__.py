"""The shell harness. Nothing is imported here, so `framing` and `program` need no verifiers."""
