"""What a task family is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import resources
from random import Random
from typing import Literal, NamedTuple, Protocol, Self

from pandas_agentic_v1.compare import Comparison
from pandas_agentic_v1.demonstration import Act, plain

Files = dict[str, str]
Split = Literal["all", "train", "test"]
Edits = dict[str, str]
"""What to replace in a solution's source, and with what."""


class Knobs(NamedTuple):
    num_rows: int
    mess_rate: float
    difficulty: int
    depth: int = 4
    split: Split = "all"
    quantile: float | None = None
    """From 0 to 1, and evenly spread over any stretch of a family's tasks, as chance is not."""
    edition: int = 1
    steps: tuple[str, ...] | None = None
    skip_steps: tuple[str, ...] | None = None
    domains: tuple[str, ...] | None = None


class Problem(NamedTuple):
    """The fields of `PandasAgenticData` that a family fills in."""

    prompt: str
    files: Files
    key: str
    traps: tuple[str, ...] = ()
    plan: str | None = None
    domain: str | None = None
    depth: int | None = None
    edition: int | None = None
    steps: tuple[str, ...] | None = None
    difficulty: int | None = None


class Recipe(Protocol):
    """How one task is solved and judged."""

    @property
    def OUTPUT(self) -> str:
        """The name of the file that the agent writes."""

    @property
    def comparison(self) -> Comparison: ...

    def reference(self, files: Files) -> str:
        """The key again, from the files alone."""

    def solution(self) -> str:
        """The source of a pandas script that writes a right file."""

    def slips(self, traps: Sequence[str]) -> dict[str, str]:
        """By name, the source of the solution with one bad habit in it."""

    def wrong_file(self, slip: str, files: Files, run: Callable[[str], str]) -> str:
        """What a slip writes. Only a script that ships in this package may be given to `run`."""

    def demonstrate(self, files: Files, act: Act) -> str:
        """Solve the task in turns, as an agent should, and return the closing words."""


class Family(Protocol):
    """It may also have:

    - `ROWS`, the range of `num_rows` that it allows;
    - `SETTINGS`, those that it reads and most families don't;
    - `check_knobs(knobs)`, which raises `ValueError` for settings that it can't meet.
    """

    def generate(self, rng: Random, knobs: Knobs) -> Problem:
        """A new problem, whose key comes from the values that its files were written from."""

    def recipe(self, plan: str | None) -> Recipe:
        """The recipe for the task whose problem had this `plan`."""


@dataclass(frozen=True)
class OneScript:
    """A family whose tasks share one recipe, with the solution in its folder's `solution.py`."""

    package: str
    OUTPUT: str
    comparison: Comparison
    generate: Callable[[Random, Knobs], Problem]
    reference: Callable[[Files], str]
    edits: dict[str, Edits]
    demonstration: Callable[[Recipe, Files, Act], str] = plain

    def recipe(self, plan: str | None) -> Self:
        return self

    def check(self, text: str, key: str, tolerance: float) -> None:
        self.comparison.check(text, key, tolerance)

    def solution(self) -> str:
        return (resources.files(self.package) / "solution.py").read_text("utf-8")

    def slips(self, traps: Sequence[str]) -> dict[str, str]:
        """A task that names no traps catches every slip."""
        return {slip: self._careless(slip) for slip in traps or self.edits}

    def wrong_file(self, slip: str, files: Files, run: Callable[[str], str]) -> str:
        return run(self._careless(slip))

    def demonstrate(self, files: Files, act: Act) -> str:
        return self.demonstration(self, files, act)

    def _careless(self, slip: str) -> str:
        source = self.solution()
        for old, new in self.edits[slip].items():
            if old not in source:
                raise LookupError(f"{self.package}'s solution has no {old!r} for {slip!r} to edit")
            source = source.replace(old, new)
        return source


def habit(trap: str) -> str:
    """A trap's name, without the step's number that tells it from an earlier step's."""
    return trap.partition(" (step ")[0]


def first_fair(draw: Callable[[], Problem | None]) -> Problem:
    """The first draw that isn't rejected for being ambiguous or for having an idle trap."""
    for _ in range(200):
        if problem := draw():
            return problem
    raise RuntimeError("200 draws in a row were rejected")
