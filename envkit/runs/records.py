"""What a report holds. The tables and the page are made from these, and `--json` prints them."""

from dataclasses import dataclass

from envkit.runs.intervals import Estimate


@dataclass(frozen=True)
class Failure:
    failure: str
    count: int
    task: int
    """An example, and what happened there."""
    reason: str


@dataclass(frozen=True)
class Scores:
    """Of some of a run's rollouts."""

    tasks: int
    scored: int
    errored: int
    reward: Estimate | None
    solved: Estimate | None
    mixed_groups: float | None
    means: dict[str, float]
    failures: list[Failure]


@dataclass(frozen=True)
class Habit:
    habit: str
    count: int
    kinds: dict[str, int]
    also: dict[str, int]
    """Other habits that would give some of these answers."""
    task: int


@dataclass(frozen=True)
class Habits:
    wrong: int
    diagnosed: int
    found: list[Habit]


@dataclass(frozen=True)
class Summary:
    """One run. Each dict is by environment."""

    run: str
    name: str
    skipped_line: int | None
    models: list[str]
    environments: dict[str, dict[str, Scores]]
    """Then by kind."""
    depths: dict[str, dict[int, Scores]]
    habits: dict[str, Habits]


@dataclass(frozen=True)
class Change:
    """A later run minus an earlier one, on the tasks that both scored."""

    shared_tasks: int
    first_reward: float
    second_reward: float
    reward: Estimate
    solved: Estimate


@dataclass(frozen=True)
class Comparison:
    """Two runs. Each dict of changes is by environment."""

    first: str
    second: str
    environments: dict[str, dict[str, Change]]
    """Then by kind."""
    settings: dict[str, tuple[object, object]] | None
    """The reward settings that differ. None if either run did not save them."""


@dataclass(frozen=True)
class Report:
    runs: list[Summary]
    comparison: dict[str, dict[str, Change]] | None
    """The `environments` of the first comparison."""
    comparisons: list[Comparison]
