"""What the report's pictures show, for the page and `--plot` alike."""

from collections import Counter
from collections.abc import Iterable
from math import ceil, floor, log10
from typing import NamedTuple

from envkit.runs.records import ALL, Estimate, Summary
from envkit.runs.tally import Tally

FEWEST_FOR_CURVE = 3
GREEN, BLUE, RED = "#009e73", "#0072b2", "#d55e00"
FAILURE_COLOURS = (RED, BLUE, "#e69f00", "#cc79a7", "#56b4e9", "#d9c81e")


class Outcome(NamedTuple):
    name: str
    colour: str
    counts: list[int]
    """In each tally."""


def curve(runs: list[Summary], env: str) -> list[tuple[int, Estimate]]:
    """The place and solve rate of each run that has one."""
    rates = (run.environments[env][ALL].solved for run in runs)
    return [(place, solved) for place, solved in enumerate(rates) if solved]


def ceiling(points: list[tuple[int, Estimate]]) -> float:
    """The top of the curve's axis, which starts at 0."""
    highest = max((solved["high"] for _, solved in points), default=1)
    return next(top for top in (0.05, 0.1, 0.25, 0.5, 0.75, 1) if highest <= top)


def outcomes(tallies: Iterable[Tally]) -> list[Outcome]:
    """The parts of each tally's bar. The rarer causes of failure share one."""
    rows = list(tallies)
    common = [name for name, _ in sum((t.causes for t in rows), Counter[str]()).most_common()]
    named = dict(zip(common, FAILURE_COLOURS, strict=False))
    found = [
        Outcome("solved", GREEN, [sum(g.solved for g in t.groups.values()) for t in rows]),
        *(Outcome(name, colour, [t.causes[name] for t in rows]) for name, colour in named.items()),
        Outcome("other", "#b0b6bf", [sum(t.causes[n] for n in common[len(named) :]) for t in rows]),
        Outcome("errored", "#5f6672", [t.errored for t in rows]),
    ]
    return [outcome for outcome in found if any(outcome.counts)]


def decades(tally: Tally) -> range:
    """The powers of ten that span the true distances, with room for guesses on either side."""
    truths = [truth for truth, _ in tally.points if truth > 0] or [10, 20_000]
    return range(floor(log10(min(truths) / 2)), ceil(log10(max(truths) * 2)) + 1)


def short(km: float) -> str:
    return f"{km / 1000:g}k" if km >= 1000 else f"{km:g}"


def unanswered(tally: Tally) -> str:
    return f"{tally.failures['no answer'] + tally.failures['cut off']} of {tally.scored} unanswered"
