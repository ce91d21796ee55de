"""All that this package does differently on the versions of verifiers that it supports."""

from importlib.util import find_spec

import verifiers.v1 as vf

STOCK_STREAMS = find_spec("verifiers.v1.harnesses.utils") is not None
"""From 0.4.0, whose chat program is in that package. Before it, training can't stream."""


def gate(url: str | None) -> dict[str, str]:
    """The last argument of the stock harness's `launch`, which 0.3.1 neither has nor passes."""
    return {"tool_interception_url": url} if url else {}


def excuse_failed_call(trace: vf.Trace) -> None:
    """Have a stopped rollout scored although its last model call failed.

    0.3.1 makes an error of that call if the harness returns, but not if it raises. Later
    versions score the rollout if the harness returns.
    """
    if not STOCK_STREAMS:
        raise vf.HarnessError(f"stopped by {trace.stop_condition}")
