"""`envkit dataset`: tasks, or demonstrations of them, as JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from envkit import UserError
from envkit.adapters import ADAPTERS
from envkit.runs.reading import Run
from envkit.runs.trace import Message, Tool
from envkit.settings import Settings
from envkit.staging import new_folder
from envkit.tasks.row import Acting, Row
from envkit.tasks.sources import Stream, interleave, open_source
from envkit.terminal import progress, status

Line = dict[str, Any]
LABELS = {"env", "idx", "kind", "domain", "depth"}


def main(source: str, folder: Path, count: int | None, form: str, settings: list[str]) -> None:
    if count is not None and count < 1:
        raise UserError(f"--count must be 1 or more, not {count}")
    found = open_source(source, settings)
    if isinstance(found, Run):
        _warn([found.saved] if found.saved else [])
        lines = _solved(found) if form == "sft" else _tasks(found)
    else:
        streams = [Stream(_sized(taskset, count)) for taskset in found]
        count = _count(streams, count)
        _warn(stream.settings for stream in streams)
        lines = map(_worked if form == "sft" else _task, interleave(streams))

    written = 0
    with new_folder(folder) as staging, (staging / "train.jsonl").open("x") as file:
        for line in progress(islice(lines, count), count, "Rows"):
            print(json.dumps(line), file=file)
            written += 1
        if not written:
            raise UserError(f"{source} has no {'solved ' * (form == 'sft')}rollout to write")
    if count and written < count:
        status(f"{source} has only {written:,} to write, not {count:,}")
    print(f"Wrote {written:,} rows to {folder / 'train.jsonl'}")


def _sized(settings: Settings, count: int | None) -> Settings:
    """A taskset's default size gives way to `--count`. One that was asked for does not."""
    return settings._replace(values={"num_tasks": count} | settings.values) if count else settings


def _count(streams: list[Stream], count: int | None) -> int:
    sizes = [stream.size or 0 for stream in streams]
    if not count and not all(sizes):
        raise UserError("the taskset is endless, so give --count")
    if count and all(sizes) and count > sum(sizes):
        raise UserError(f"there are only {sum(sizes)} tasks; for more, --set num_tasks={count}")
    return count or sum(sizes)


def _warn(tasksets: Iterable[Settings]) -> None:
    for reason in dict.fromkeys(s.adapter.held_out(s.values) for s in tasksets):
        if reason:
            status(f"Warning: {reason}. A model trained on these rows has seen its test.")


def _task(row: Row) -> Line:
    return row.model_dump()


def _worked(row: Row) -> Line:
    adapter = ADAPTERS[row.env]
    messages, tools, answer = adapter.demonstrate(row, Acting())
    reward, reason = adapter.grade(row, answer.encode())
    if reward < 1:
        raise UserError(f"the demonstration of task {row.idx} earns {reward:.3f}: {reason}")
    return _conversation(row, messages, tools)


def _tasks(run: Run) -> Iterator[Line]:
    seen = set()
    for rollout in run:
        if rollout.task not in seen:
            seen.add(rollout.task)
            yield _task(run.open(rollout)[0])


def _solved(run: Run) -> Iterator[Line]:
    for rollout in (rollout for rollout in run if rollout.outcome == "solved"):
        row, trace = run.open(rollout)
        messages, answer = trace.conversation(), rollout.adapter.answer(trace) or ""
        reward, reason = rollout.adapter.grade(row, answer.encode(errors="replace"))
        calls = [call for message in messages for call in message.tool_calls or []]
        if reward < 1:
            status(f"Left out a rollout of task {row.idx}, which is not solved today: {reason}")
        elif not all(_is_object(call.arguments) for call in calls):
            status(f"Left out a rollout of task {row.idx}: a tool call's arguments are not JSON")
        else:
            yield _conversation(row, messages, trace.tools)


def _is_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def _conversation(row: Row, messages: list[Message], tools: list[Tool]) -> Line:
    """In OpenAI's nested shape: a trainer reads verifiers' flat one as an empty call."""

    def nested(message: Message) -> Line:
        calls = [
            {"id": call.id, "type": "function", "function": call.model_dump(exclude={"id"})}
            for call in message.tool_calls or []
        ]
        rest = message.model_dump(exclude_none=True, exclude={"tool_calls"})
        return rest | {"tool_calls": calls} if calls else rest

    # As text, since `datasets` would give each tool the others' parameters, as nulls.
    schemas = json.dumps([{"type": "function", "function": tool.model_dump()} for tool in tools])
    labels = row.model_dump(include=LABELS)
    return labels | {"messages": list(map(nested, messages)), "tools": schemas}
