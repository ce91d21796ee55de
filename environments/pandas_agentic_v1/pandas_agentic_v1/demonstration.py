"""The moves that demonstrations share. A family adds what its own tasks call for."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pandas_agentic_v1.family import Files, Recipe

Act = Callable[[str, Literal["python", "bash"], str], str]
"""One turn: say the words, run the code in the task's folder, and return what it printed.

Python that raises stops the demonstration, so a check is an `assert`.
"""


def look(files: Files, act: Act) -> None:
    """Read the notes whole, and the size and first lines of each table."""
    notes = [name for name in files if name.endswith(".md")]
    tables = [name for name in files if name not in notes]
    which = f"`{tables[0]}` is" if len(tables) == 1 else f"the {len(tables)} data files are"
    commands = [["wc", "-l", *tables], ["head", "-n", "8", *tables]]
    words = f"I'll see how {which} laid out."
    if notes:
        commands.insert(0, ["cat", *notes])
        words = f"I'll read {listed([f'`{n}`' for n in notes])}, and see how {which} laid out."
    act(words, "bash", " && ".join(map(shlex.join, commands)))


def measure(act: Act, words: str, code: str) -> dict[str, str]:
    """Run Python that prints lines of `name: value`, so that later words can rest on them."""
    lines = (line.partition(":") for line in act(words, "python", code).splitlines())
    return {name: value.strip() for name, _, value in lines}


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def counted(number: int | str, noun: str) -> str:
    return f"1 {noun}" if int(number) == 1 else f"{number} {noun}s"


def plain(recipe: Recipe, files: Files, act: Act) -> str:
    """For a family with nothing of its own to say: look, solve, and see what was written."""
    look(files, act)
    act(f"This script writes `{recipe.OUTPUT}`.", "python", recipe.solution())
    act(f"I'll see how `{recipe.OUTPUT}` starts.", "bash", f"head -c 600 {recipe.OUTPUT}")
    return f"I wrote the result to `{recipe.OUTPUT}`."
