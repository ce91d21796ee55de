"""The report's picture: a panel for each run."""

from pathlib import Path
from typing import BinaryIO

import matplotlib
from matplotlib.figure import Figure

from envkit.adapters import ADAPTERS
from envkit.runs.plots.guesses import draw_guesses
from envkit.runs.plots.outcomes import draw_outcomes
from envkit.runs.results import Results
from envkit.terminal import printable


def draw(panels: list[Results], file: Path | BinaryIO, titled: bool = True) -> None:
    """A stream gets a PNG."""
    with matplotlib.rc_context(
        {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    ):
        figure = Figure(figsize=(11, 3.6 * len(panels)), layout="constrained")
        parts = figure.subfigures(len(panels), squeeze=False).flat
        for part, results in zip(parts, panels, strict=True):
            if titled:
                part.suptitle(printable(f"{results.env}: {results.run.file.resolve().parent.name}"))
            if ADAPTERS[results.env].BANDS:
                draw_guesses(part, results.kinds, results.bands)
            else:
                draw_outcomes(part, results.kinds)
        figure.savefig(file, dpi=130)
