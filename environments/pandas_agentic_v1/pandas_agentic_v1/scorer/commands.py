"""Commands that start a sandbox. The scorer adds `python3` and its arguments."""

import os
import sys
from pathlib import Path

MB = 2**20
DISK_MB = 128
"""For each of /workspace, /tmp and /dev/shm."""
PROCESSES = 128
NOBODY = 65534
FOLDERS = ("/workspace", "/tmp", "/dev/shm")


def docker(image: str, memory_mb: int) -> list[str]:
    total_mb = memory_mb + len(FOLDERS) * DISK_MB + 256  # files count too, as does warm pandas
    return [
        *("docker", "run", "--rm", "--interactive", "--init=false", "--log-driver=none"),
        *("--network=none", f"--user={NOBODY}:{NOBODY}", "--cap-drop=ALL", "--read-only"),
        *(f"--memory={total_mb}m", f"--memory-swap={total_mb}m", f"--pids-limit={PROCESSES}"),
        *(f"--tmpfs={folder}:exec,mode=1777,size={DISK_MB}m" for folder in FOLDERS),
        *("--entrypoint=", "--", image),
    ]


def bubblewrap() -> list[str]:
    """For `ScriptScorer(command=...)`. Scripts get this Python, which must have pandas."""
    command = ["bwrap", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--as-pid-1"]
    command += ["--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--clearenv"]
    command += ["--setenv", "PATH", f"{Path(sys.executable).parent}:/usr/bin:/bin"]
    for folder in FOLDERS:
        command += ["--perms", "1777", "--size", str(DISK_MB * MB), "--tmpfs", folder]
    system = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"]
    for path in [*system, sys.base_prefix, sys.prefix]:
        command += ["--dir", str(Path(path).parent), "--ro-bind-try", path, path]
    # This package can solve its own tasks, and may be installed in that Python.
    package = str(Path(__file__).parents[1])
    command += ["--tmpfs", package]
    for folder in (package, "/dev", "/"):
        command += ["--remount-ro", folder]
    if os.getuid() == 0:
        # Root in any disguise would own the host's devices, and have no limit on processes.
        command += ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        command += ["--pdeathsig=keep", "unshare", "--map-current-user"]
    return command
