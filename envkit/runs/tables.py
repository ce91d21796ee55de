"""The report's tables, as text for the terminal and the page alike."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from envkit.adapters import ADAPTERS
from envkit.runs.habits import OR
from envkit.runs.intervals import Estimate
from envkit.runs.records import Comparison, Habits, Scores, Summary
from envkit.runs.tally import ALL
from envkit.terminal import clip

FAILURES_SHOWN = 3
FORMATS = {"input_tokens": ",.0f", "output_tokens": ",.0f", "turns": ".1f", "seconds": ",.1f"}
"""What a rollout cost."""
COST_NOTE = "Input tokens count the whole context at each turn. Seconds are the agent's own."


class Listing(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""


def run_tables(run: Summary, env: str) -> Iterator[Listing]:
    kinds, heading = run.environments[env], ADAPTERS[env].KIND
    means = kinds[ALL].means
    columns = [name for name in ADAPTERS[env].COLUMNS if name in means]
    yield _scores(f"{env}: {run.name}", heading, kinds, columns)._replace(
        note="Brackets are 95% intervals over tasks. Errored rollouts count in no mean.\n"
        "Mixed groups: of the tasks with several rollouts, the share whose rewards differ."
    )
    if env in run.depths:
        yield _scores("By depth", "depth", run.depths[env], columns)
    if accidents := [name for name in means if means[name] and name not in (*FORMATS, *columns)]:
        yield Listing(
            "Accidents in a rollout, on average",
            [heading, *_headings(accidents)],
            [[kind, *(mean(row, name) for name in accidents)] for kind, row in kinds.items()],
        )
    failures = [
        [kind, item.failure, str(item.count), str(item.task), _one_line(item.reason)]
        for kind, row in kinds.items()
        for item in row.failures[:FAILURES_SHOWN]
        if kind != ALL
    ]
    if failures:
        header = [heading, "failure", "count", "see task", "what happened there"]
        yield Listing("Most common failures", header, failures)


def habit_table(habits: Habits) -> Listing:
    rows = [
        [
            f"{item.habit}: {item.count}",
            counted(item.kinds),
            str(item.task),
            counted(item.also),
        ]
        for item in habits.found
    ]
    wrong, diagnosed = habits.wrong, habits.diagnosed
    note = f"{sum(item.count for item in habits.found):,} of "
    if diagnosed == wrong:
        note += f"{wrong:,} wrong answers are explained by a known mistake."
    else:
        note += (
            f"{diagnosed:,} wrong answers are explained by a known mistake. "
            f"They are a random sample of the run's {wrong:,}; --diagnose allows more time."
        )
    if any(OR in item.habit for item in habits.found):
        note += f" A{OR}B means that either would give these answers."
    return Listing("Habits", ["habit", "where", "see task", "also fits some"], rows, note)


def counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in counts.items())


def overview(runs: list[Summary]) -> Listing:
    return Listing(
        "Runs",
        ["run", "model", "reward", "solved", *_headings(FORMATS)],
        [
            [
                run.name,
                ", ".join(run.models) or "-",
                *(f"{found['mean']:.3f}" if found else "-" for found in (row.reward, row.solved)),
                *(mean(row, name) for name in FORMATS),
            ]
            for run in runs
            for row in (kinds[ALL] for kinds in run.environments.values())
        ],
        f"Means of a rollout. {COST_NOTE}",
    )


def comparison_tables(comparison: Comparison) -> Iterator[Listing]:
    for env, kinds in comparison.environments.items():
        yield Listing(
            f"{env}: {comparison.second} less {comparison.first}, on shared tasks",
            [
                *(ADAPTERS[env].KIND, "tasks", "first", "second"),
                *("reward difference", "solved difference"),
            ],
            [
                [
                    kind,
                    str(row.shared_tasks),
                    f"{row.first_reward:.3f}",
                    f"{row.second_reward:.3f}",
                    _interval(row.reward, sign="+"),
                    _interval(row.solved, sign="+"),
                ]
                for kind, row in kinds.items()
            ],
        )


def cautions(comparison: Comparison) -> Iterator[str]:
    pair = f"{comparison.first} and {comparison.second}"
    if comparison.settings is None:
        yield f"{pair} did not both save their settings, so their rewards may not be comparable."
    elif settings := comparison.settings:
        differences = "; ".join(
            f"{name} is {json.dumps(old)} against {json.dumps(new)}"
            for name, (old, new) in settings.items()
        )
        yield f"The reward settings of {pair} differ: {differences}."
    if not comparison.environments:
        yield f"{pair} share no scored task: use the same seed and taskset settings to compare."


def _scores(
    title: str, heading: str, rows: dict[int, Scores] | dict[str, Scores], columns: list[str]
) -> Listing:
    return Listing(
        title,
        [
            heading,
            "tasks",
            "scored",
            "errored",
            "reward",
            "solved",
            *_headings(columns),
            "mixed groups",
        ],
        [
            [
                str(name),
                *map(str, (row.tasks, row.scored, row.errored)),
                _interval(row.reward),
                _interval(row.solved),
                *(mean(row, column) for column in columns),
                "-" if row.mixed_groups is None else f"{row.mixed_groups:.0%}",
            ]
            for name, row in rows.items()
        ],
    )


def mean(row: Scores, name: str) -> str:
    return format(row.means[name], FORMATS.get(name, ".3f")) if name in row.means else "-"


def _headings(names: Iterable[str]) -> list[str]:
    return [name.replace("_", " ") for name in names]


def _one_line(text: str) -> str:
    return clip(" ".join(text.split()), 4000)


def _interval(estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None:
        return "-"
    return "{mean:{sign}.3f} [{low:{sign}.2f}, {high:{sign}.2f}]".format(sign=sign, **estimate)
