"""Pairs the rows of two tables, whatever their order, in about linear time.

A cell that is a float is an amount, and matches within a tolerance. Any other must be equal.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from math import inf
from operator import itemgetter
from typing import Any

Row = tuple[Any, ...]


def reach(amount: float, tolerance: float) -> float:
    """The tolerance, and room for the noise in a float's last digits."""
    return tolerance + 5e-9 + 1e-14 * abs(amount)


def same(found: object, expected: object, tolerance: float) -> bool:
    if isinstance(found, float) and isinstance(expected, float):
        room = reach(found, tolerance)
        return found - room <= expected <= found + room
    return found == expected


def same_row(found: Row, expected: Row, tolerance: float) -> bool:
    pairs = zip(found, expected, strict=True)
    return found == expected or all(same(*pair, tolerance) for pair in pairs)


def pair_rows(found: Sequence[Row], expected: Sequence[Row], tolerance: float) -> dict[int, int]:
    """For each row of `found` that has a partner in `expected`, the partner's index.

    As many as can be are paired with rows that they match. The rest pair by one shared value, from
    the column that best tells the expected rows apart to the one that does so worst.
    """
    if not (found and expected):
        return {}
    labellers = [_labeller(column, tolerance) for column in zip(*expected, strict=True)]
    ours, theirs = (
        [tuple(label(cell) for label, cell in zip(labellers, row, strict=True)) for row in rows]
        for rows in (found, expected)
    )
    partners: dict[int, int] = {}
    alike = _grouped(range(len(expected)), theirs.__getitem__)
    for labels, group in _grouped(range(len(found)), ours.__getitem__).items():
        if labels in alike:
            rows = {i: found[i] for i in group}, {i: expected[i] for i in alike[labels]}
            partners |= _most_matches(*rows, tolerance)

    for column in sorted(range(len(labellers)), key=lambda c: -len({row[c] for row in theirs})):
        free = sorted(set(range(len(expected))) - set(partners.values()), reverse=True)
        if not free:
            break
        waiting = _grouped(free, list(map(itemgetter(column), theirs)).__getitem__)
        for index, row in enumerate(ours):
            if index not in partners and (candidates := waiting.get(row[column])):
                partners[index] = candidates.pop()
    return partners


def _labeller(column: Iterable[object], tolerance: float) -> Callable[[Any], Hashable]:
    """Cells that match get one label: for an amount, the least of its run of close amounts."""
    amounts = sorted({cell for cell in column if isinstance(cell, float)})
    runs = amounts[:1]
    for lower, amount in pairwise(amounts):
        runs.append(runs[-1] if amount - lower < 3 * reach(amount, tolerance) else amount)

    def label(cell: Any) -> Hashable:
        if isinstance(cell, float):
            place = bisect_left(amounts, cell - reach(cell, tolerance))
            if place < len(amounts) and same(cell, amounts[place], tolerance):
                return runs[place]
        return cell

    return label


def _grouped(indexes: Iterable[int], key: Callable[[int], Hashable]) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for index in indexes:
        groups[key(index)].append(index)
    return groups


def _most_matches(
    found: dict[int, Row], expected: dict[int, Row], tolerance: float
) -> dict[int, int]:
    """A maximum matching, by augmenting paths, of rows that differ at most in their amounts."""
    in_turn = dict(zip(found, expected, strict=False))
    if all(same_row(found[mine], expected[its], tolerance) for mine, its in in_turn.items()):
        return (
            in_turn  # as it always is when the key's amounts are further apart than the tolerance
        )

    columns = list(zip(*expected.values(), strict=True))
    amounts = [c for c, cells in enumerate(columns) if isinstance(cells[0], float)]
    lead = max(amounts, key=lambda c: max(columns[c]) - min(columns[c]))
    partners: dict[int, int] = {}
    owners: dict[int, int] = {}

    def pool(indexes: Iterable[int]) -> list[tuple[float, int]]:
        return sorted((expected[its][lead], its) for its in indexes)

    def take(candidates: list[tuple[float, int]], mine: int) -> Iterator[int]:
        """Remove and yield the candidates that this row matches."""
        amount = found[mine][lead]
        room = reach(amount, tolerance)
        place = bisect_left(candidates, (amount - room, -inf))
        while place < len(candidates) and candidates[place][0] <= amount + room:
            if same_row(found[mine], expected[candidates[place][1]], tolerance):
                yield candidates.pop(place)[1]
            else:
                place += 1

    def seat(newcomer: int) -> bool:
        """Find it a partner, moving other rows on to new partners if need be."""
        queue: list[int] = [newcomer]
        ousted_by: dict[int, int] = {}
        for mine in queue:
            for its in take(free, mine):
                while mine != newcomer:
                    owners[its], partners[mine], its = mine, its, partners[mine]
                    mine = ousted_by[mine]
                owners[its], partners[mine] = mine, its
                return True
            for its in take(untried, mine):
                ousted_by[owners[its]] = mine
                queue.append(owners[its])
        return False

    free, waiting = pool(expected), sorted(found, key=lambda mine: found[mine][lead])
    while True:
        untried, before = pool(owners), len(waiting)
        waiting = [mine for mine in waiting if not seat(mine)]
        if len(waiting) == before:
            return partners
