"""`envkit show`: a task's rollouts in full."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from envkit.runs.habits import OR
from envkit.runs.reading import Rollout, Run
from envkit.runs.trace import ToolCall, Trace
from envkit.terminal import print_line, print_table, printable

DIFFERENCES_SHOWN = 50
COLOURS = {"solved": "green", "failed": "red", "errored": "yellow"}


class Entry(NamedTuple):
    label: str
    text: str


class Differences(NamedTuple):
    rows: list[tuple[str, str, str]]
    note: str
    header: tuple[str, ...] = ("where", "found", "expected")


def main(path: Path, index: str) -> None:
    run = Run(path)
    run.tolerate_bad_settings()
    rollouts, printed = run.task(int(index)), set()
    for number, rollout in enumerate(rollouts, start=1):
        trace = run.trace(rollout)
        title = f"Task {index} ({about(rollout, trace)}): rollout {number} of {len(rollouts)}"
        print_line(f"{title}, by {rollout.model}" if rollout.model else title, "bold reverse")
        for entry in transcript(trace):
            if entry.label in ("system", "prompt") and entry in printed:
                continue
            printed.add(entry)
            print_line(entry.label, "bold cyan")
            # Indented, so that a model's text can't pass for one of our lines.
            for line in printable(entry.text or "(nothing)", keep="\n\t").rstrip().split("\n"):
                print(f"    {line}")
        print()
        if (found := differences(run, rollout)).rows:
            print_table("Differences from the key", found.header, found.rows, found.note)
        if rollout.wrong:
            habits = run.examine(rollout, rollout.adapter.habits)
            print_line(f"Habit: {OR.join(habits) or 'none that is known'}", "bold")
        print_line(verdict(rollout), f"bold {COLOURS[rollout.outcome]}")
        print()


def about(rollout: Rollout, trace: Trace) -> str:
    depth = f"depth {rollout.depth}" if rollout.depth else None
    return ", ".join(filter(None, [rollout.kind, trace.task.data.domain, depth]))


def verdict(rollout: Rollout) -> str:
    reward = "No reward" if rollout.reward is None else f"Reward {rollout.reward:.3f}"
    return ": ".join(filter(None, [reward, rollout.failure or "solved", rollout.reason]))


def transcript(trace: Trace) -> Iterator[Entry]:
    messages = [node.message for node in trace.nodes]
    if not any(message.role == "user" for message in messages):
        yield Entry("prompt", trace.task.data.prompt)
    labels = {"user": "prompt", "assistant": "reply", "tool": "output"}
    for message in messages:
        if message.reasoning_content:
            yield Entry("thinking", message.reasoning_content)
        if message.content or not message.tool_calls:
            yield Entry(labels.get(message.role, "system"), message.content)
        yield from map(_command, message.tool_calls or [])


def differences(run: Run, rollout: Rollout) -> Differences:
    found = run.examine(rollout, rollout.adapter.differences)
    more = len(found) - DIFFERENCES_SHOWN
    return Differences(found[:DIFFERENCES_SHOWN], f"And {more:,} more." if more > 0 else "")


def _command(call: ToolCall) -> Entry:
    with suppress(ValueError, RecursionError, AttributeError):  # a model may send anything
        arguments = json.loads(call.arguments)
        if list(arguments.keys()) == ["command"]:
            return Entry("command", str(arguments["command"]))
        lines = (f"{name}: {value}" for name, value in arguments.items())
        return Entry("tool call", "\n".join([call.name, *lines]))
    return Entry("tool call", f"{call.name}\n{call.arguments}")
