"""Searches every combination of faults for the tables that fit the catalogue and the controls."""

from math import prod

from pandas_agentic_v1.families.restate.batches import (
    Batch,
    Control,
    Line,
    Lines,
    Product,
    flip_refund,
    scale,
    swap_columns,
    swap_date,
)

MAX_HALF = 2**18
"""The most combinations that either half of the search may list."""


def only_fit(
    delivered: list[Batch], catalogue: dict[str, Product], controls: list[Control]
) -> list[Batch] | None:
    """The one table that fits. None if there are more or fewer, or the search is too large."""
    choices = []
    for position, batch in enumerate(delivered):
        readings = [
            (lines, total)
            for lines in _readings(batch.lines)
            if all(_plausible(line, catalogue[line.sku]) for line in lines)
            and (total := _packed(batch.system, lines, controls)) is not None
        ]
        if any(_may_repeat(batch, earlier) for earlier in delivered[:position]):
            readings.append(((), 0))
        choices.append(readings)

    target = sum(control.net << 64 * place for place, control in enumerate(controls))
    picks = _only_subset_sum([[total for _, total in readings] for readings in choices], target)
    if picks is None:
        return None
    chosen = zip(delivered, choices, picks, strict=True)
    return [b._replace(lines=readings[i][0]) for b, readings, i in chosen if readings[i][0]]


def _readings(lines: Lines) -> list[Lines]:
    """Every distinct content that faults could have turned into `lines`."""
    repairs = [flip_refund, swap_columns]
    if all(cents % 100 == 0 for line in lines for cents in line[4:]):
        repairs.append(lambda line: scale(line, 1, 100))
    if all(line.date[-2:] <= "12" for line in lines):
        repairs.append(swap_date)
    readings = [lines]
    for repair in repairs:
        readings += [tuple(map(repair, reading)) for reading in readings]
    return list(dict.fromkeys(readings))


def _plausible(line: Line, product: Product) -> bool:
    low, high = line.quantity * product.min_price, line.quantity * product.max_price
    return low <= abs(line.amount) <= high and (product.ships or not line.shipping)


def _may_repeat(batch: Batch, earlier: Batch) -> bool:
    """Judged by what no fault changes. That admits too many replays, never too few."""
    shapes = [(b.system, [line[1:4] for line in b.lines]) for b in (batch, earlier)]
    return shapes[0] == shapes[1]


def _packed(system: str, lines: Lines, controls: list[Control]) -> int | None:
    """What `lines` add to each control, 64 bits apiece in one integer. None if a line has none."""
    total = 0
    for line in lines:
        place = next((i for i, c in enumerate(controls) if c.covers(system, line.date)), None)
        if place is None:
            return None
        total += line.net << 64 * place
    return total


def _only_subset_sum(options: list[list[int]], target: int) -> list[int] | None:
    """The one way to pick a number from each list and reach `target`, by meeting in the middle."""
    sizes = [len(numbers) for numbers in options]
    middle = min(range(len(sizes)), key=lambda i: max(prod(sizes[:i]), prod(sizes[i:])))
    if max(prod(sizes[:middle]), prod(sizes[middle:])) > MAX_HALF:
        return None
    needed, reached = [target], [0]
    for numbers in options[:middle]:
        needed = [rest - number for rest in needed for number in numbers]
    for numbers in options[middle:]:
        reached = [total + number for total in reached for number in numbers]
    meetings = list(set(needed).intersection(reached))
    if len(meetings) != 1 or needed.count(meetings[0]) * reached.count(meetings[0]) != 1:
        return None
    index = needed.index(meetings[0]) * len(reached) + reached.index(meetings[0])
    picks = []
    for size in reversed(sizes):
        index, pick = divmod(index, size)
        picks.append(pick)
    return picks[::-1]
