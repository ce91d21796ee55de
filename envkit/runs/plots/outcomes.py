"""Each family's outcomes, as shares of a bar."""

from collections import Counter
from textwrap import shorten

import numpy as np
from matplotlib.figure import SubFigure
from matplotlib.ticker import PercentFormatter

from envkit.runs.tally import Tally
from envkit.terminal import printable

FAILURE_COLOURS = ("#d55e00", "#0072b2", "#e69f00", "#cc79a7", "#56b4e9", "#f0e442")


def draw_outcomes(figure: SubFigure, families: dict[str, Tally]) -> None:
    tallies = families.values()
    common = [name for name, _ in sum((t.causes for t in tallies), Counter[str]()).most_common()]
    named = dict(zip(common, FAILURE_COLOURS, strict=False))
    outcomes = [
        ("solved", "#009e73", [sum(g.solved for g in t.groups.values()) for t in tallies]),
        *((name, colour, [t.causes[name] for t in tallies]) for name, colour in named.items()),
        ("other", "#999999", [sum(t.causes[n] for n in common[len(named) :]) for t in tallies]),
        ("errored", "#333333", [t.errored for t in tallies]),
    ]
    totals = np.array([t.scored + t.errored for t in tallies])
    axes, left = figure.subplots(), np.zeros(len(families))
    labels = [f"{printable(name)} ({total})" for name, total in zip(families, totals, strict=True)]
    for outcome, colour, counts in outcomes:
        if any(counts):
            label = shorten(printable(outcome), 44, placeholder=" ...")
            axes.barh(labels, counts / totals, left=left, color=colour, label=label, height=0.7)
            left += counts / totals
    axes.set(xlim=(0, 1), xlabel="share of rollouts")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.invert_yaxis()
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
