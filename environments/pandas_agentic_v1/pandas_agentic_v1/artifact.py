"""Fetches the agent's file from the sandbox.

A rollout that raises is dropped from training, so whatever the agent left must end in text or in
`NoOutput`. Only a sandbox that has stopped running is an error. `runtime.read` can't tell these
apart, and blocks on a FIFO.
"""

import asyncio
import base64
import copy
from pathlib import Path

import verifiers.v1 as vf

from pandas_agentic_v1.compare import NoOutput
from pandas_agentic_v1.grading import MAX_BYTES, decode

TIMEOUT_SECONDS = 30.0

FETCH = """\
if [ ! -e "$1" ]; then echo missing
elif [ ! -f "$1" ]; then echo special
elif [ ! -r "$1" ]; then echo forbidden
else echo file; head -c "$2" -- "$1" | base64
fi"""
REFUSALS = {
    "missing": ("no file", "was not written"),
    "special": ("not a file", "is not a regular file"),
    "forbidden": ("unreadable", "has no read permission"),
}
COMMAND_UNUSABLE = (126, 127)
"""Exit codes from a running container in which a command is broken or gone."""


async def read_artifact(runtime: vf.Runtime, name: str) -> str:
    """The text of the file `name` in the working folder, normally in one call to the sandbox."""
    # A failure is the agent's doing only if it repeats in a sandbox that still runs.
    for _ in range(2):
        try:
            return await _fetch(runtime, name)
        except (vf.SandboxError, OSError, ValueError) as error:
            cause = ascii(str(error) or "timed out")
        if not await _running(runtime):
            raise vf.SandboxError(f"the sandbox died before {name} was read: {cause}")
    raise NoOutput("unreadable", f"{name} can't be read; is the working folder gone? {cause}")


async def _fetch(runtime: vf.Runtime, name: str) -> str:
    async with asyncio.timeout(TIMEOUT_SECONDS):
        result = await runtime.run(["sh", "-c", FETCH, "sh", name, str(MAX_BYTES + 1)], {})
    verdict, _, content = result.stdout.partition("\n")
    if verdict in REFUSALS:
        kind, reason = REFUSALS[verdict]
        raise NoOutput(kind, f"{name} {reason}")
    if result.exit_code or verdict != "file":
        raise vf.SandboxError((result.stderr or result.stdout).strip()[:300] or "no output")
    return decode(name, base64.b64decode(content))


async def _running(runtime: vf.Runtime) -> bool:
    """Unlike `runtime.alive()`, this works without the working folder."""
    at_root = copy.copy(runtime)
    if runtime.type == "subprocess":
        vars(at_root)["workdir"] = Path("/")
    else:
        vars(at_root)["config"] = vars(runtime)["config"].model_copy(update={"workdir": "/"})
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            result = await at_root.run(["true"], {})
    except (vf.SandboxError, OSError):
        return False
    return result.exit_code in (0, *COMMAND_UNUSABLE)
