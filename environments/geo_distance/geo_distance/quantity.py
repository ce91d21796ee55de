"""Numbers and units of length, as people write them in LaTeX, Markdown and prose.

Every repeat in these patterns is possessive or bounded, which keeps matching linear.
"""

import re
from math import isfinite

_RAISED = re.compile("(?=[⁰¹²³⁴-⁹⁺⁻])(?<![⁰¹²³⁴-⁹⁺⁻])")
_CHARACTERS = str.maketrans(
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻−–－’·⋅\t\u00a0\u2007\u2009\u200a\u202f~", "0123456789+----'××       "
)

DRESSING = (
    r"text(?:bf|it|rm|sf|tt|up|normal|style)?|math(?:bf|it|rm|sf|tt)|boldsymbol|bm|bf|rm|it|emph"
    r"|mbox|hbox|operatorname|underline|displaystyle|[Ll]arge|LARGE|[Hh]uge|left|right"
    r"|num|si|SI|qty|unit"
)
# Each starts with a literal, which lets the regex engine skip to it.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\\(?:\\(?![a-zA-Z])|q?quad|hspace\{[^{}]{0,20}\})", "  "),  # too wide to group digits
        (rf"\\(?:(?:text)?color\{{\w{{1,20}}\}}|(?:{DRESSING})(?![a-zA-Z])|!)", ""),
        (r"\\(?=kilo|met[er]|km)", ""),
        (r"\{,\}", ","),
        (r"\{\.\}", "."),
        (r",\\,(?=\d)", ","),
        (r"\\(?:[,;: ]|thinspace ?)", " "),
        (r"\\[()\[\]]", "$"),
        (r"\\(?:times|cdot)(?![a-zA-Z])", "×"),
        (r"_(?:(?<![A-Za-z0-9]_)|(?![A-Za-z0-9{]))", "*"),  # emphasis, not a subscript
        (r"10\*\*(?=[-+(]?\d)", "10^"),
    ]
]

PAD = r"[ {}$*`]*+"
_DIGITS = (
    r"(?:[1-9]\d{0,2}(?: \d{3}(?!\d)){1,6}+|\d++|(?<![\w.])(?=\.\d))"
    r"(?:\.(?:\d{3} (?=\d)){1,6}+\d++|[.,'_]\d++)*+"
)
_POWER = r"10[ }]*+\^[ {(]*+(?P<%s>[-+]?\d++)(?![.,]\d)[})]*+"
NUMBER = (
    r"(?=[-+.\d])(?P<sign>(?<![\w)%°-])(?<!\d )[-+])?"
    r"(?<![A-Za-z\d^_])(?<![\^_][{(-])(?<![\^_][{(]-)"  # not in a name, subscript or exponent
    rf"(?:{_POWER % 'bare_power'}|(?P<digits>{_DIGITS})"
    rf"(?:[{{}}]*+e[{{}}]*+(?P<exponent>[-+]?\d++)|[ {{}}]*+[×x*][ {{]*+{_POWER % 'power'})?)"
    rf"(?:{PAD}(?P<scale>thousand|million)\b|(?P<kilo>k)\b)?"
)

_KM_PER_UNIT = {
    "km": (r"kms?|kilo ?met(?:er|re)s?|км|公里|千米", 1.0),
    "nautical_miles": (r"nautical[ -]miles?|n ?mi|nm", 1.852),
    "miles": (r"(?:statute )?miles?|mi", 1.609344),
    "metres": (r"met(?:er|re)s?|m|米", 0.001),
}
_UNITS = "|".join(f"(?P<{name}>{spelling})" for name, (spelling, _) in _KM_PER_UNIT.items())
_OTHER_UNITS = r"(?:centi|milli)met(?:er|re)s?|[cm]m|f(?:ee|oo)?t|yards?|yd|inch(?:es)?|square|sq"
UNIT = re.compile(
    rf"{PAD}[-(\[]?{PAD}(?:(?:{_UNITS})(?![a-z])(?P<derived>[{{}}$]*+(?:\^|/[hs]|2\b)| squared)?"
    rf"|(?P<other>(?:{_OTHER_UNITS})\b|\^(?![{{ ]*+\\circ)))",
    re.IGNORECASE,
)

_GROUPED = [
    re.compile(rf"([1-9]\d{{0,2}}(?:{group}\d{{3}})+)(?:{point}([\d ]+))?")
    for group, point in [(",", r"\."), ("[ '_]", "[.,]"), (r"\.", ",")]
]
_PLAIN = re.compile(r"(\d*+)(?:[.,]([\d ]+))?")


def undress(text: str) -> str:
    """`text` without typesetting commands, and with one spelling for each sign and space."""
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return _RAISED.sub("^", text).translate(_CHARACTERS)


def kilometres(number: re.Match[str], unit: re.Match[str] | None) -> float | None:
    """The length that a match of `NUMBER` and one of `UNIT` state, if they state one."""
    if unit and (unit["derived"] or unit["other"]):
        return None
    digits = _decimal(number["digits"] or "1")
    if digits is None:
        return None
    exponent = number["exponent"] or number["power"] or number["bare_power"] or "0"
    value = float(f"{number['sign'] or ''}{digits}e{exponent}")
    if scale := number["scale"] or number["kilo"]:
        value *= 1e6 if scale.casefold() == "million" else 1e3
    for name, (_, km) in _KM_PER_UNIT.items():
        if unit and unit[name]:
            value *= km
    return value if isfinite(value) else None


def _decimal(digits: str) -> str | None:
    """`digits` without groups. A lone comma before three digits groups; a lone point never does."""
    forms = [_GROUPED[0], _PLAIN, *_GROUPED[1:]]
    match = next(filter(None, (form.fullmatch(digits) for form in forms)), None)
    return ".".join(re.sub(r"\D", "", part or "0") for part in match.groups()) if match else None
