"""Searches every combination of faults for the tables that fit the catalogue and the controls.

There are far too many to list, so it closes one control at a time, meeting in the middle on the
batches that can touch it. A partial table is one integer: `FIELD` bits for what it adds to each
control, then `FIELD` bits for the reading that it takes of each batch.
"""

from collections import defaultdict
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

MAX_TABLES = 150_000
"""How many partial tables a search may list before it gives up."""
FIELD = 40
ZERO = 1 << FIELD - 1
"""What a control's field holds for a sum of zero, so that no field is ever negative."""


def only_fit(
    delivered: list[Batch], catalogue: dict[str, Product], controls: list[Control]
) -> list[Batch] | None:
    """The one table that fits. None if there are more or fewer, or the search is too large."""
    readings, effects = [], []
    for position, batch in enumerate(delivered):
        possible = {
            lines: effect
            for lines in _readings(batch.lines)
            if all(_plausible(line, catalogue[line.sku]) for line in lines)
            and (effect := _effect(batch.system, lines, controls)) is not None
        }
        if any(_may_repeat(batch, earlier) for earlier in delivered[:position]):
            possible[()] = {}
        readings.append(list(possible))
        effects.append(list(possible.values()))

    picks = _only_choice(effects, [control.net for control in controls])
    if picks is None:
        return None
    chosen = zip(delivered, readings, picks, strict=True)
    return [batch._replace(lines=options[pick]) for batch, options, pick in chosen if options[pick]]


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


def _effect(system: str, lines: Lines, controls: list[Control]) -> dict[int, int] | None:
    """What `lines` add to each control. None if a line falls under none."""
    effect: dict[int, int] = defaultdict(int)
    for line in lines:
        place = next((i for i, c in enumerate(controls) if c.covers(system, line.date)), None)
        if place is None:
            return None
        effect[place] += line.net
    return effect


def _only_choice(effects: list[list[dict[int, int]]], nets: list[int]) -> list[int] | None:
    """The one way to pick an effect for each batch so that together they make `nets`."""
    options = [
        [_pack({**effect, len(nets) + batch: pick}) for pick, effect in enumerate(choices)]
        for batch, choices in enumerate(effects)
    ]
    waiting = {
        control: {b for b, choices in enumerate(effects) if any(control in e for e in choices)}
        for control in range(len(nets))
    }
    empty = _pack(dict.fromkeys(waiting, ZERO))
    tables, budget = [empty], MAX_TABLES
    while waiting:
        control = min(waiting, key=lambda c: prod(len(options[b]) for b in waiting[c]))
        batches = waiting.pop(control)
        waiting = {other: rest - batches for other, rest in waiting.items()}

        halves = [tables, [empty]]
        for batch in sorted(batches):
            half = min(halves, key=len)
            if (budget := budget - len(half) * len(options[batch])) < 0:
                return None
            half[:] = [table + option for table in half for option in options[batch]]
        by_need = defaultdict(list)
        for table in halves[1]:
            by_need[nets[control] + 2 * ZERO - _field(table, control)].append(table - empty)
        tables = []
        for table in halves[0]:
            tables += [table + rest for rest in by_need.get(_field(table, control), ())]
            if len(tables) > budget:
                return None
        budget -= len(tables)
    if len(tables) != 1:
        return None
    return [_field(tables[0], len(nets) + batch) for batch in range(len(effects))]


def _pack(fields: dict[int, int]) -> int:
    return sum(value << FIELD * place for place, value in fields.items())


def _field(table: int, place: int) -> int:
    return table >> FIELD * place & 2 * ZERO - 1
