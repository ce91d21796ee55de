"""Resolves the references in the books, and lists the ways to misread them."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from pandas_agentic_v1.families.settle.ledger import Payment, Refund
from pandas_agentic_v1.families.settle.sources import Books, Entry

QUOTED = re.compile(r"\bORD(?:ER)?[ #-]*(\d+)", re.IGNORECASE)
ACCOUNT = re.compile(r"\bAC-[A-Z]{3}\b")


def resolve(books: Books) -> tuple[dict[str, int], list[Payment | Refund]]:
    """Each order's total, and every movement of money with the orders that it concerns."""
    holders = _holders(books)
    checkouts = {order.reference: (order.id,) for order in books.orders if order.reference}

    def transfer(entry: Entry) -> Payment:
        if account := ACCOUNT.search(entry.reference):
            placed = (order.id for order in books.orders if order.time <= entry.time)
            candidates = tuple(order for order in placed if books.accounts.get(order) == account[0])
            return Payment(entry.time, entry.id, entry.cents, candidates, on_account=True)
        orders = []
        for number in QUOTED.findall(entry.reference):
            if held := [(since, order) for since, order in holders[number] if since <= entry.time]:
                orders.append(max(held)[1])
        return Payment(entry.time, entry.id, entry.cents, tuple(dict.fromkeys(orders)))

    events: list[Payment | Refund] = [
        *map(transfer, books.bank),
        *(
            Payment(e.time, e.id, e.cents, checkouts.get(e.reference, ()))
            for e in dict.fromkeys(books.card)
        ),
        *(Refund(e.time, e.id, e.cents, e.reference) for e in books.refunds),
    ]
    return {order.id: order.cents for order in books.orders}, events


def _holders(books: Books) -> dict[str, list[tuple[str, str]]]:
    """For each number, when it was taken and by which order, found by undoing the changes."""
    holders = defaultdict(list)
    for order in books.orders:
        number = order.id
        for change in sorted(books.renumbered, reverse=True):
            if change.new_no == number and change.time > order.time:
                holders[number].append((change.time, order.id))
                number = change.old_no
        holders[number].append((order.time, order.id))
    return holders


class Trap(NamedTuple):
    level: int
    misread: Callable[[Books], Books]
    """The books as a solver who falls into the trap sees them."""


def _references(entries: list[Entry], edit: Callable[[str], str]) -> list[Entry]:
    return [entry._replace(reference=edit(entry.reference)) for entry in entries]


def _memos(edit: Callable[[str], str]) -> Callable[[Books], Books]:
    return lambda books: books._replace(bank=_references(books.bank, edit))


def _checkouts(edit: Callable[[str], str]) -> Callable[[Books], Books]:
    return lambda books: books._replace(
        orders=_references(books.orders, edit), card=_references(books.card, edit)
    )


def _last_change_only(books: Books) -> Books:
    current = {order.id for order in books.orders}
    return books._replace(renumbered=[c for c in books.renumbered if c.new_no in current])


def _all_changes_first(books: Books) -> Books:
    return books._replace(
        orders=[
            o if o.id in books.accounts else o._replace(time=f"0{o.time}") for o in books.orders
        ],
        renumbered=[change._replace(time=f"0{change.time}") for change in books.renumbered],
    )


TRAPS = {
    "leading zeros dropped": Trap(1, _memos(lambda memo: re.sub(r"(?<!\d)0+", "", memo))),
    "any digits taken for an order": Trap(1, _memos(lambda m: re.sub(r"(\d+)", r" ORD \1", m))),
    "ids read as floats": Trap(1, _checkouts(lambda id_: id_ and str(float(id_)))),
    "missing references matched": Trap(1, _checkouts(lambda id_: id_ or "missing")),
    "identical payments merged": Trap(
        1, lambda books: books._replace(bank=list({e[1:]: e for e in books.bank}.values()))
    ),
    "refunds ignored": Trap(1, lambda books: books._replace(refunds=[])),
    "repeated card rows kept": Trap(
        2,
        lambda books: books._replace(
            card=[
                e._replace(time=f"{e.time}.1") if e in books.card[:i] else e
                for i, e in enumerate(books.card)
            ]
        ),
    ),
    "one renumbering followed": Trap(2, _last_change_only),
    "first quoted order only": Trap(
        2, _memos(lambda memo: match[0] if (match := QUOTED.search(memo)) else memo)
    ),
    "transfers credited before cards": Trap(
        2,
        lambda books: books._replace(
            card=[e._replace(time=f"9{e.time}") for e in books.card],
            refunds=[e._replace(time=f"99{e.time}") for e in books.refunds],
        ),
    ),
    "reused number sent to its last holder": Trap(3, _all_changes_first),
    "account transfers ignored": Trap(3, lambda books: books._replace(accounts={})),
    "refunds taken off at the end": Trap(
        3, lambda books: books._replace(refunds=[e._replace(time="9") for e in books.refunds])
    ),
}
