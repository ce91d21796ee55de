"""Match payments and refunds to orders, across systems that write references differently."""

import json
from random import Random

from pandas_agentic_v1.compare import compare_json
from pandas_agentic_v1.families.settle.ledger import Settlement, settle
from pandas_agentic_v1.families.settle.matching import TRAPS, resolve
from pandas_agentic_v1.families.settle.notes import notes
from pandas_agentic_v1.families.settle.sources import read_books, write_books
from pandas_agentic_v1.families.settle.world import World
from pandas_agentic_v1.family import Knobs, Problem, first_fair

OUTPUT = "settlement.json"

PROMPT = f"""\
The working directory holds a shop's orders, and the payments and refunds that its bank and its \
card processor recorded. `NOTES.md` explains each file, and how the shop credits money to orders.

Work out where every order stands after the last entry. Write `{OUTPUT}` in the same directory, as \
one JSON object with these fields and no other:

{{"orders": {{"<order_no>": {{"balance": <number>, "status": "<status>"}}, ...}}, \
"unmatched": ["<id>", ...]}}

- orders has an entry for every row of orders.csv, under its order_no exactly as written there.
- balance is the order's total less the money that it holds, in dollars. It can be negative.
- status is `unpaid` if the order holds nothing, and otherwise `partial`, `paid` or `overpaid`, \
for a balance above, at or below zero.
- unmatched lists, in any order, the id of every incoming payment that matches no order.

Only the file is graded. Python and pandas are installed."""


def generate(rng: Random, knobs: Knobs) -> Problem:
    traps = {name: trap for name, trap in TRAPS.items() if trap.level <= knobs.difficulty}

    def draw() -> Problem | None:
        world = World(rng, knobs.difficulty)
        books, truth = world.books, settle(world.totals, world.events)
        if settle(*resolve(books)) != truth:
            return None
        if any(settle(*resolve(trap.misread(books))) == truth for trap in traps.values()):
            return None
        files = {"NOTES.md": notes(knobs.difficulty), **write_books(rng, books, knobs.difficulty)}
        return Problem(PROMPT, files, _key(truth), tuple(traps))

    return first_fair(draw)


def reference(files: dict[str, str]) -> str:
    return _key(settle(*resolve(read_books(files))))


def check(text: str, key: str, tolerance: float) -> None:
    compare_json(text, key, {"balance"}, tolerance)


def _key(settlement: Settlement) -> str:
    orders = {
        number: {"balance": (total - held) / 100, "status": _status(total, held)}
        for number, (total, held) in sorted(settlement.orders.items())
    }
    return json.dumps({"orders": orders, "unmatched": settlement.unmatched})


def _status(total: int, held: int) -> str:
    if not held:
        return "unpaid"
    return "paid" if held == total else "partial" if held < total else "overpaid"
