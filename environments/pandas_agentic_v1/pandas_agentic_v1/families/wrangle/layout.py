"""How one file is written: its habits, and how to write, read, describe and load such a file."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from random import Random
from typing import Any, NamedTuple, Self

from pandas_agentic_v1.families.wrangle.domain import DECIMALS, INTEGERS, TIMES, Meaning
from pandas_agentic_v1.families.wrangle.table import Columns, Rows, Table
from pandas_agentic_v1.families.wrangle.wording import Sentence, listing, literal

SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "vertical bars"}
MARKERS = ("N/A", "-", "?", "NULL", "n.a.", "missing")
ISO = "%Y-%m-%d"
DATES = {
    ISO: "YYYY-MM-DD",
    "%d/%m/%Y": "DD/MM/YYYY",
    "%m/%d/%Y": "MM/DD/YYYY",
    "%d.%m.%Y": "DD.MM.YYYY",
}


class Layout(NamedTuple):
    """The defaults are a plain CSV file."""

    separator: str = ","
    decimal: str = "."
    marker: str = ""
    dates: str = ISO
    title: bool = False
    json_lines: bool = False

    @classmethod
    def draw(cls, rng: Random, mess_rate: float) -> Self:
        def has_habit() -> bool:
            return rng.random() < 0.75 * mess_rate**0.5

        dates = rng.choice(list(DATES)[1:]) if has_habit() else ISO
        if has_habit() and has_habit():
            return cls(dates=dates, json_lines=True)
        decimal = "," if has_habit() else "."
        separator = rng.choice(list(SEPARATORS)) if decimal == "," or has_habit() else ","
        marker = rng.choice(MARKERS)
        return cls(separator, decimal, marker if has_habit() else "", dates, has_habit())

    @property
    def suffix(self) -> str:
        return ".jsonl" if self.json_lines else ".tsv" if self.separator == "\t" else ".csv"

    def write(self, table: Table) -> str:
        writers = {name: self._writer(meaning) for name, meaning in table.columns.items()}
        rows = [
            [None if row[name] is None else write(row[name]) for name, write in writers.items()]
            for row in table.rows
        ]
        if self.json_lines:
            return "".join(f"{json.dumps(dict(zip(writers, row, strict=True)))}\n" for row in rows)
        text = io.StringIO()
        if self.title:
            text.write(f"Export of {table.about}\n")
        out = csv.writer(text, delimiter=self.separator, lineterminator="\n")
        out.writerow(writers)
        out.writerows([self.marker if cell is None else cell for cell in row] for row in rows)
        return text.getvalue()

    def read(self, text: str, columns: Columns) -> Rows:
        lines = text.splitlines()[self.title :]
        records = (
            (json.loads(line, parse_float=str) for line in lines)
            if self.json_lines
            else csv.DictReader(lines, delimiter=self.separator)
        )
        readers = {name: self._reader(meaning) for name, meaning in columns.items()}
        return [
            {
                name: None if record[name] in (None, self.marker) else read(record[name])
                for name, read in readers.items()
            }
            for record in records
        ]

    def words(self, table: Table) -> Iterator[Sentence]:
        """Every habit that shows in this table, and the form of its dates."""
        if self.json_lines:
            yield (
                "It is JSON Lines, with null for a missing value.",
                "Each line is a JSON object, and null means missing.",
                "It has one JSON record to a line, with nulls for blanks.",
            )
        if self.title:
            yield (
                "There is a title line above the header.",
                "The header is on line 2, under a title.",
                "Line 1 is only a caption.",
            )
        if marks := SEPARATORS.get(self.separator):
            yield (
                f"Fields are separated by {marks}.",
                f"It uses {marks} between fields.",
                f"Its delimiters are {marks}.",
            )
        if self.decimal == "," and set(DECIMALS) & set(table.columns.values()):
            yield (
                "Amounts have a decimal comma.",
                "Decimals are written with a comma, as in 12,50.",
                "A comma stands for the decimal point.",
            )
        if self.marker and any(row[name] is None for row in table.rows for name in table.columns):
            yield (
                f"A missing value is written `{self.marker}`.",
                f"`{self.marker}` marks an empty cell.",
                f"Read `{self.marker}` as no value.",
            )
        if times := [name for name, meaning in table.columns.items() if meaning in TIMES]:
            names, form = listing(times), DATES[self.dates]
            if table.columns[times[0]] == "instant":
                form += " HH:MM:SS, in UTC"
            yield (
                f"Dates in {names} are {form}.",
                f"It writes {names} as {form}.",
                f"The format of {names} is {form}.",
            )

    def pandas(self, variable: str, file: str, columns: Columns) -> Iterator[str]:
        if self.json_lines:
            yield f"with open({literal(file)}) as lines:"
            yield f"    {variable} = pd.DataFrame(map(json.loads, lines))"
        else:
            yield f"{variable} = pd.read_csv({', '.join([literal(file), *self._options(columns)])})"
        for name, meaning in columns.items():
            if meaning in TIMES:
                column = f"{variable}[{literal(name)}]"
                form = f", format={literal(self._format(meaning))}" if self.dates != ISO else ""
                yield f"{column} = pd.to_datetime({column}{form})"

    def _options(self, columns: Columns) -> Iterator[str]:
        if self.separator != ",":
            yield f"sep={literal(self.separator)}"
        if self.decimal != ".":
            yield f"decimal={literal(self.decimal)}"
        if self.title:
            yield "skiprows=1"
        if codes := [name for name, meaning in columns.items() if meaning == "code"]:
            yield f"dtype={literal(dict.fromkeys(codes, 'str'))}"
        if self.marker or "country" in columns.values():
            yield f"keep_default_na=False, na_values={literal([self.marker])}"

    def _format(self, meaning: Meaning) -> str:
        return f"{self.dates} %H:%M:%S" if meaning == "instant" else self.dates

    def _writer(self, meaning: Meaning) -> Callable[[Any], Any]:
        if meaning in TIMES:
            return lambda time: time.strftime(self._format(meaning))
        if meaning in DECIMALS:
            return float if self.json_lines else lambda x: f"{x:.2f}".replace(".", self.decimal)
        return lambda value: value

    def _reader(self, meaning: Meaning) -> Callable[[Any], Any]:
        if meaning in TIMES and self.dates == ISO:
            return datetime.fromisoformat
        if meaning in TIMES:
            return lambda cell: datetime.strptime(cell, self._format(meaning))
        if meaning in DECIMALS:
            return lambda cell: Decimal(cell.replace(self.decimal, "."))
        return int if meaning in INTEGERS else str
