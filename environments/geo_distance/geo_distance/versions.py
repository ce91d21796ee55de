"""All that this package does differently on the versions of verifiers that it supports."""

import verifiers.v1 as vf
from verifiers.v1.dialects.chat import ChatDialect

STOCK_STREAMS = hasattr(ChatDialect, "stream_events")
"""From 0.4.0. Before it, a call in training can't be streamed."""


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
