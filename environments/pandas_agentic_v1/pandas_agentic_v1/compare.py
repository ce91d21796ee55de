"""Compares what an agent wrote with the key. Any text ends in a pass or in `Wrong`."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Collection
from decimal import MAX_PREC, Context, Decimal
from typing import Any

NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?", re.ASCII)
_exact = Context(prec=MAX_PREC, traps=[]).create_decimal
"""Keeps every digit, and gives infinity for a huge exponent instead of raising."""


class Wrong(Exception):
    """The file earns nothing. `kind` is a short label to count by; the message says what to fix."""

    def __init__(self, kind: str, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


class NoOutput(Wrong):
    """There is nothing to compare: no file was read, or its JSON doesn't parse."""


def compare_csv(text: str, key: str, money: Collection[str], tolerance: float) -> None:
    """Rows in order. Columns in `money` are numbers within the tolerance; others are exact text."""
    header, *expected = _rows(key)
    found_header, *found = _rows(text) or [[]]
    if found_header != header:
        raise Wrong(
            "wrong header",
            f"the header is {_show(','.join(found_header))}, expected {_show(','.join(header))}",
        )
    for number, (row, key_row) in enumerate(zip(found, expected, strict=False), start=1):
        if len(row) != len(header):
            raise Wrong("ragged row", f"row {number} has {len(row)} cells, expected {len(header)}")
        for column, cell, key_cell in zip(header, row, key_row, strict=True):
            if cell == key_cell or (
                column in money
                and key_cell
                and NUMBER.fullmatch(cell)
                and _close(_exact(cell), Decimal(key_cell), tolerance)
            ):
                continue
            reason = f"row {number}, {column}: found {_show(cell)}, expected {_show(key_cell)}"
            if len(found) != len(expected):
                raise Wrong("wrong row count", f"{_count(found, expected)}; {reason}")
            raise Wrong(f"wrong {column}", reason)
    if len(found) != len(expected):
        raise Wrong("wrong row count", _count(found, expected))


def compare_json(text: str, key: str, money: Collection[str], tolerance: float) -> None:
    """Fields in `money` are within the tolerance, lists are sets of strings, the rest is exact."""

    def compare(found: Any, expected: Any, path: tuple[str, ...]) -> None:
        where, field = ".".join(path) or "the top level", path[-1] if path else ""
        if type(found) is type(expected):
            if isinstance(expected, dict):
                _compare_sets(found, expected, where, "wrong keys")
                for name, value in expected.items():
                    compare(found[name], value, (*path, name))
                return
            if isinstance(expected, list):
                for item in found:
                    if not isinstance(item, str):
                        raise Wrong(f"wrong {field}", f"{where}: {_show(item)} is not a string")
                _compare_sets(set(found), set(expected), where, f"wrong {field}")
                return
            if found == expected or (field in money and _close(found, expected, tolerance)):
                return
        raise Wrong(
            "wrong shape" if isinstance(expected, dict) else f"wrong {field}",
            f"{where}: found {_show(found)}, expected {_show(expected)}",
        )

    compare(_json(text), _json(key), ())


def _rows(text: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), strict=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        raise Wrong("not CSV", f"line {reader.line_num} is not valid CSV: {error}") from None
    while rows and len(rows[-1]) <= 1 and not "".join(rows[-1]).strip():
        rows.pop()
    return rows


def _json(text: str) -> Any:
    try:
        return json.loads(
            text,
            parse_int=_exact,
            parse_float=_exact,
            parse_constant=_exact,
            object_pairs_hook=_object,
        )
    except (json.JSONDecodeError, RecursionError) as error:
        raise NoOutput("not JSON", f"the file is not valid JSON: {error}") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise Wrong("repeated key", f"the key {_show(name)} is given twice")
    return fields


def _compare_sets(found: Collection[str], expected: Collection[str], where: str, kind: str) -> None:
    if missing := [name for name in expected if name not in found]:
        raise Wrong(kind, f"{where}: {_show(min(missing))} is missing")
    if extra := [name for name in found if name not in expected]:
        raise Wrong(kind, f"{where}: {_show(min(extra))} does not belong")


def _close(found: Decimal, expected: Decimal, tolerance: float) -> bool:
    slack = Decimal(repr(tolerance))
    return found.is_finite() and expected - slack <= found <= expected + slack


def _count(found: list[list[str]], expected: list[list[str]]) -> str:
    return f"{len(found)} rows, expected {len(expected)}"


def _show(value: Any) -> str:
    """Short and ASCII, so that it is safe in a trace and on a terminal."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    text = str(value) if isinstance(value, Decimal) else json.dumps(value)
    return text if len(text) <= 100 else f"{text[:100]}..."
