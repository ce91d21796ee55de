"""What a domain declares. Wherever it gives several names, with spaces between, one is drawn."""

from typing import Literal, NamedTuple

Meaning = Literal[
    "id",  # names one row
    "ref",  # names a party, such as a customer
    "instant",  # in UTC, and no two rows share one
    "day",
    "category",
    "period",  # a week or a month, as a label
    "money",  # adds up
    "price",  # money for each unit of a count
    "level",  # money that doesn't add up, such as an average
    "count",  # adds up
    "whole",  # an integer that doesn't, such as a running count
    "place",  # a rank, where 1 is best
    "percent",  # a rate, which never adds up
    "share",  # a percentage of a total
    "name",  # of a person
    "note",  # free text
    # These mean something only once a step has worked on them.
    "text",  # a category with stray spaces and mixed case
    "country",  # the same, where NA is Namibia
    "code",  # five digits, often with a leading zero
    "written",  # a date as DD/MM/YYYY
]
DECIMALS: tuple[Meaning, ...] = ("money", "price", "level", "share")
INTEGERS: tuple[Meaning, ...] = ("count", "whole", "place", "percent")
TIMES: tuple[Meaning, ...] = ("instant", "day")
RAW: tuple[Meaning, ...] = ("text", "country", "code", "written")


class Field(NamedTuple):
    meaning: Meaning
    names: str
    values: str = ""
    """The labels of a category or a text, with commas between, or the prefix of an id or a ref."""
    most: int = 0
    """The largest amount or count."""
    gaps: bool = False
    """Whether some values are always missing."""
    steady: bool = False
    """Whether a party tends to keep its value, so that a blank can mean "as before"."""


class Entity(NamedTuple):
    noun: str
    """What one row is. Its plural adds an s."""
    files: str
    fields: list[Field]


class Domain(NamedTuple):
    owner: str
    events: Entity
    """The main table. It has one id, ref, instant, price and count, and two amounts of money."""
    parties: Entity
    """Keyed by the events' ref."""
    rates: Entity
    """Dated percentages, keyed by the events' first category."""
    notices: Entity
    """Each names a party."""
    product: str
    """Names for the price times the count."""
    pool: str
    """A cost that the events might share."""
    session: str
    """A party's run of events that are close in time."""
    bursts: bool = True
    """Whether anyone would ask about such runs."""
    currency: str = "$"

    @property
    def ref(self) -> Field:
        return next(field for field in self.events.fields if field.meaning == "ref")
