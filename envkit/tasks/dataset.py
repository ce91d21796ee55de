"""`envkit dataset`: tasks, or demonstrations of them, as JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median_low

from envkit import UserError
from envkit.adapters import ADAPTERS, pandas
from envkit.runs.reading import Run
from envkit.runs.trace import Trace
from envkit.settings import Settings
from envkit.staging import new_folder
from envkit.tasks.row import Acting, Row
from envkit.tasks.shapes import Line, conversation_line, task_line, tokens
from envkit.tasks.sources import Stream, interleave, open_source
from envkit.terminal import progress, status
from pandas_agentic_v1.harness.framing import CODE_BLOCKS_PROMPT

CUTS = {
    "prime-rl": "prime-rl cuts a row at 128 unless `data.seq_len` is set.",
    "trl": "TRL cuts a row at 1,024 unless `max_length` is set.",
}


def main(
    source: str,
    folder: Path,
    count: int | None,
    form: str,
    settings: list[str],
    actions: str | None = None,
    max_turns: int | None = None,
    trainer: str = "prime-rl",
) -> None:
    for flag, number in {"--count": count, "--max-turns": max_turns}.items():
        if number is not None and number < 1:
            raise UserError(f"{flag} must be 1 or more, not {number}")
    found = open_source(source, settings)
    if isinstance(found, Run):
        _warn([found.saved] if found.saved else [])
        tasks = _saved_tasks(found, actions)
    else:
        streams = [Stream(_sized(taskset, count)) for taskset in found]
        count = _count(streams, count)
        _warn(stream.settings for stream in streams)
        tasks = (
            (row, _acting(stream.settings, actions, max_turns))
            for stream, row in interleave(streams)
        )

    lines: Iterator[Line]
    if form == "tasks":
        lines = (task_line(row, acting.actions, trainer) for row, acting in tasks)
    elif isinstance(found, Run):
        lines = _solved(found, actions, max_turns, trainer)
    else:
        lines = (_worked(row, acting, trainer) for row, acting in tasks)

    lengths = []
    with new_folder(folder) as staging, (staging / "train.jsonl").open("x") as file:
        for line in progress(islice(lines, count), count, "Rows"):
            print(json.dumps(line), file=file)
            lengths.append(tokens(line))
        if not lengths:
            wanted = "solved rollout" if form == "sft" else "rollout"
            raise UserError(f"{source} has no {wanted} to write")
    if count and len(lengths) < count:
        status(f"{source} has only {len(lengths):,} to write, not {count:,}")
    print(f"Wrote {len(lengths):,} rows to {folder / 'train.jsonl'}")
    spread = f"about {median_low(lengths):,} tokens at the median, and {max(lengths):,} at most."
    print(f"Rows have {spread} {CUTS[trainer]}" if form == "sft" else f"Prompts have {spread}")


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


def _acting(settings: Settings, actions: str | None, max_turns: int | None) -> Acting:
    return Acting(actions or "tool_calls", max_turns)


def _actions_of(trace: Trace) -> str:
    framed = trace.nodes and trace.nodes[0].message.content.startswith(CODE_BLOCKS_PROMPT)
    return "code_blocks" if framed else "tool_calls"


def _worked(row: Row, acting: Acting, trainer: str) -> Line:
    adapter = ADAPTERS[row.env]
    messages, tools, answer = adapter.demonstrate(row, acting)
    reward, reason = adapter.grade(row, answer.encode())
    if reward < 1:
        raise UserError(f"the demonstration of task {row.idx} earns {reward:.3f}: {reason}")
    return conversation_line(row, messages, tools, trainer)


def _saved_tasks(run: Run, actions: str | None) -> Iterator[tuple[Row, Acting]]:
    seen = set()
    for rollout in run:
        if rollout.task not in seen:
            seen.add(rollout.task)
            row, trace = run.open(rollout)
            yield row, Acting(actions or _actions_of(trace))


def _solved(run: Run, actions: str | None, max_turns: int | None, trainer: str) -> Iterator[Line]:
    for rollout in (rollout for rollout in run if rollout.outcome == "solved"):
        row, trace = run.open(rollout)
        if row.env == pandas.ID and actions not in (None, used := _actions_of(trace)):
            raise UserError(
                f"{run.name} acted through {used}, and what its model said can't be recast as "
                f"{actions}; for demonstrations, give a taskset or a config as the source"
            )
        messages, answer = trace.conversation(), rollout.adapter.answer(trace) or ""
        reward, reason = rollout.adapter.grade(row, answer.encode(errors="replace"))
        calls = [call for message in messages for call in message.tool_calls or []]
        turns = sum(message.role == "assistant" for message in messages)
        if reward < 1:
            status(f"Left out a rollout of task {row.idx}, which is not solved today: {reason}")
        elif not all(_is_object(call.arguments) for call in calls):
            status(f"Left out a rollout of task {row.idx}: a tool call's arguments are not JSON")
        elif max_turns and turns > max_turns:
            status(f"Left out a rollout of task {row.idx}, which took {turns} turns")
        else:
            yield conversation_line(row, messages, trace.tools, trainer)


def _is_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False
