"""Finds the answer in a reply: its last box, or else its last number."""

import re
from collections import deque

from geo_distance.quantity import DRESSING, NUMBER, UNIT, kilometres, undress

_BOX = r"(?:boxed|\\fbox|\\framebox)"
_BLANK = rf"\s|~|\\[,;:! ]|\\q?quad|(?:\\(?:{DRESSING}))?\{{\s*+\}}"
FILLED_BOX = re.compile(rf"{_BOX}\s*+\{{(?!(?:{_BLANK})*+\}})")
BOX_CUT_AT_ITS_NAME = re.compile(rf"\\{_BOX}\s*+\Z")
BRACE = re.compile(r"[{}]")
RELATION = re.compile(
    r"(?<![<>!])(?<!\\not)=|[≈≃≅]|\\(?:approx|approxeq|simeq|sim|cong|doteq)(?![a-zA-Z])"
)
QUANTITY = re.compile(NUMBER, re.IGNORECASE)
# What may stand beside the number in a box. Any other word could change what it says.
FILLER = re.compile(
    r"(?:[\s{}$*`()\[\].:&]|(?:the|final|answer|total|great[ -]circle|distance|between|two"
    r"|points?|is|in|km|about|approx(?:imately)?|roughly|around|circa|ca|apart)\b|d\s*+:)*+",
    re.IGNORECASE,
)


def read_km(reply: str, finished: bool = True) -> float | None:
    """The distance that `reply` gives, or None. `finished` is false if it hit a token limit."""
    text = reply.rpartition("</think>")[2]
    if "<think>" in text or (not finished and BOX_CUT_AT_ITS_NAME.search(text)):
        return None
    if box := _last(FILLED_BOX, text):
        return _read_box(text[box.end() :])
    # The last number of an unfinished reply is a step on the way, and often the radius.
    return _read_prose(text) if finished else None


def _read_box(text: str) -> float | None:
    """`text` starts just inside the box."""
    depth = 1
    for brace in BRACE.finditer(text):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return _read_statement(text[: brace.start()], after=text[brace.end() :][:100])
    return None


def _read_statement(box: str, after: str) -> float | None:
    if relation := _last(RELATION, box):
        box = box[relation.end() :]
    box = undress(box.replace("\n", "  "))
    number = QUANTITY.search(box)
    if not number or not FILLER.fullmatch(box, 0, number.start()):
        return None
    unit = UNIT.match(box, number.end())
    if not FILLER.fullmatch(box, (unit or number).end()):
        return None
    return kilometres(number, unit or UNIT.match(undress(after)))


def _read_prose(text: str) -> float | None:
    text = undress(text)
    number = _last(QUANTITY, text)
    return kilometres(number, UNIT.match(text, number.end())) if number else None


def _last(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    matches = deque(pattern.finditer(text), maxlen=1)
    return matches[0] if matches else None
