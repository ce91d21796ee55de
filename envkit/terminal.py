"""Tables and progress. Nothing printed here is read as markup or as a terminal command."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


def printable(text: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]], note: str = ""
) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(Text(printable(name)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 120
    console.print(Text(printable(title), style="bold"))
    console.print(table)
    console.print(Text(f"{note}\n" if note else "", style="dim"))


def status(message: str) -> None:
    """A line on stderr, which leaves stdout to the result."""
    Console(stderr=True).print(Text(printable(message)), soft_wrap=True)
