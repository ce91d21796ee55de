"""A wrong table or its key, cut down to what a reader needs to see."""

from collections.abc import Sequence
from itertools import chain, islice, repeat
from typing import NamedTuple

from envkit.terminal import clip

FEWEST_ROWS, MOST_ROWS, MOST_COLUMNS, CELL_SHOWN = 12, 20, 30, 60

Mark = tuple[int | None, str | None]
"""A row's index and a column's name. With no name it is the row, and with no index the header."""


class Cell(NamedTuple):
    text: str
    marked: bool


class Sheet(NamedTuple):
    title: str
    header: list[Cell]
    rows: dict[int, list[Cell]]
    """By number, from 1."""
    size: int


def sheet(title: str, table: list[list[str]], marks: Sequence[Mark]) -> Sheet:
    """The first marked rows of a table with a header, made up to `FEWEST_ROWS` from its top."""
    header, *rows = table or [[]]
    marked = set(marks)
    wrong = dict.fromkeys(index for index, _ in marks if index is not None)
    count = min(max(len(wrong), FEWEST_ROWS), MOST_ROWS)
    shown = islice(chain(wrong, (index for index in range(len(rows)) if index not in wrong)), count)

    def cells(row: list[str], index: int | None) -> list[Cell]:
        whole = index is not None and (index, None) in marked
        return [
            Cell(clip(cell, CELL_SHOWN), whole or (index, name) in marked)
            for cell, name in zip(
                row[:MOST_COLUMNS] or [""], chain(header, repeat("")), strict=False
            )
        ]

    numbered = {index + 1: cells(rows[index], index) for index in sorted(shown)}
    return Sheet(title, cells(header, None), numbered, len(rows))
