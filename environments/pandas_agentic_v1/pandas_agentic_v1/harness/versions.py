"""All that this package does differently on the versions of verifiers that it supports."""

import copy
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import verifiers.v1 as vf
from verifiers.v1.harnesses.bash import BashHarnessConfig

STOCK_COMPACTS = "compaction" in BashHarnessConfig.model_fields
STOCK_STREAMS = find_spec("verifiers.v1.harnesses.utils") is not None
"""From 0.4.0, whose chat program is in that package. Before it, training can't stream."""


async def run_program(
    runtime: vf.Runtime, argv: list[str], env: dict[str, str]
) -> vf.ProgramResult:
    """Up to 0.4.0, a runtime has a method of its own for a program that must not be run twice."""
    return await getattr(runtime, "run_program", runtime.run)(argv, env)


def at_root(runtime: Any) -> vf.Runtime:
    """The same sandbox, with `/` as its working folder. No version has a public way to ask."""
    backend = copy.copy(getattr(runtime, "backend", runtime))  # a part of its own after 0.4.0
    if runtime.type == "subprocess":
        backend.workdir = Path("/")
    else:
        backend.config = runtime.config.model_copy(update={"workdir": "/"})
    return replace(runtime, backend=backend) if hasattr(runtime, "backend") else backend


def excuse_failed_call(trace: vf.Trace) -> None:
    """Have a stopped rollout scored although its last model call failed.

    0.3.1 makes an error of that call if the harness returns, but not if it raises. Later
    versions score the rollout if the harness returns.
    """
    if not STOCK_STREAMS:
        raise vf.HarnessError(f"stopped by {trace.stop_condition}")
