"""What a task family is. Each module under `families/` is one."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple, Protocol


class Knobs(NamedTuple):
    num_rows: int
    mess_rate: float
    difficulty: int


class Problem(NamedTuple):
    prompt: str
    files: dict[str, str]
    key: str
    """The text of a right output file."""
    traps: tuple[str, ...] = ()
    """In a hard family, the oversights that change this task's answer."""


class Family(Protocol):
    OUTPUT: str
    """The name of the file that the agent writes."""

    def generate(self, rng: Random, knobs: Knobs) -> Problem:
        """A new problem, whose key comes from the values that its files were written from."""

    def reference(self, files: dict[str, str]) -> str:
        """The key again, from the files alone."""

    def check(self, text: str, key: str, tolerance: float) -> None:
        """Raise `Wrong` at the first way in which `text` differs from the key."""


def first_fair(draw: Callable[[], Problem | None]) -> Problem:
    """The first draw that isn't rejected for being ambiguous or for having an idle trap."""
    for _ in range(200):
        if problem := draw():
            return problem
    raise RuntimeError("200 draws in a row were rejected")
