"""The particulars that one task's handbook gives. A solution is made from these alone."""

from typing import NamedTuple

OPENS, CLOSES, CLOSES_LATE = 8, 20, 23
"""Hours, in UTC."""
NORMAL, CANCELLED, REVERSAL, CORRECTION = "normal", "cancelled", "reversal", "correction"
INTERNAL = "internal"
"""A class of party."""
EXPORT = "export"
"""The column in which a solution notes which export a row is from, counting from 1."""


class Book(NamedTuple):
    noun: str
    party: str

    exports: list[str]
    parties: str
    prices: str
    """These three name files."""

    id: str
    ref: str
    time: str
    item: str
    source: str
    status: str
    units: str
    reduction: str
    total: str
    fee: str
    extra: str
    """These name the exports' columns, and the next four those of the other files."""
    price: str
    tier: str
    name: str
    updated: str

    labels: list[str]
    """Of `item`. The last is much like the first."""
    late_source: str
    most_units: int
    least_fee: float
    most_fee: int
    most_extra: int
    reordered: int
    """The export whose columns are in another order."""
