"""Each tier's guesses against the truth."""

import numpy as np
from matplotlib.figure import SubFigure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from envkit.runs.tally import Tally
from envkit.terminal import printable


def draw_guesses(figure: SubFigure, tiers: dict[str, Tally], bands: dict[str, float]) -> None:
    truths = [truth for counts in tiers.values() for truth, _ in counts.points] or [10, 20_000]
    span = np.array([min(truths) / 4, max(truths) * 4])
    row = figure.subplots(1, len(tiers), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (tier, counts) in zip(row, tiers.items(), strict=True):
        for (credit, error), alpha in zip(bands.items(), (0.15, 0.9), strict=False):
            label = f"{credit} (±{error * 100:g}%)"
            low, high = span * max(1 - error, 1e-9), span * (1 + error)
            axes.fill_between(span, low, high, color="#009e73", alpha=alpha, label=label)
        truth, guess = np.array(counts.points).reshape(-1, 2).T
        shown = guess.clip(*span)
        inside = shown == guess
        axes.scatter(truth[inside], guess[inside], s=9, color="#0072b2", alpha=0.6, label="guess")
        axes.scatter(
            truth[~inside],
            shown[~inside],
            s=16,
            marker="x",
            color="#d55e00",
            clip_on=False,
            label="guess off the scale",
        )
        unanswered = counts.failures["no answer"] + counts.failures["cut off"]
        axes.set(xscale="log", yscale="log", xlim=span, ylim=span, xlabel="true distance (km)")
        title = f"{printable(tier)}: {unanswered} of {counts.scored} unanswered"
        axes.set_title(title.replace(": ", "\n") if len(tiers) > 4 else title, size=9)
        axes.tick_params(labelsize=7 if len(tiers) > 4 else 9)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
            axis.set_minor_formatter(NullFormatter())
    row[0].set_ylabel("guess (km)")
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
