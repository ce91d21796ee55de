"""From the bytes of an output file to a verdict."""

from pandas_agentic_v1.compare import NoOutput, Wrong
from pandas_agentic_v1.families import FAMILIES

MAX_BYTES = 4 * 1024 * 1024


def decode(name: str, content: bytes) -> str:
    """The file's text, which is safe to store in a trace."""
    if len(content) > MAX_BYTES:
        raise NoOutput("too large", f"{name} is over the limit of 4 MB")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise NoOutput("not UTF-8", f"{name} is not UTF-8, at byte {error.start}") from None


def find_fault(family: str, text: str, key: str, tolerance: float) -> Wrong | None:
    """Why `text` earns nothing, or None if it is right."""
    try:
        FAMILIES[family].check(text, key, tolerance)
    except Wrong as wrong:
        return wrong
    return None
