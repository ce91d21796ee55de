"""The report as one HTML page, which needs no network or server."""

import base64
import hashlib
import io
from collections import defaultdict
from collections.abc import Iterator
from importlib import resources
from itertools import chain, islice, zip_longest
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from envkit.runs import show, tables
from envkit.runs.habits import OR
from envkit.runs.plots import draw
from envkit.runs.reading import Rollout
from envkit.runs.records import Report
from envkit.runs.results import Results
from envkit.terminal import clip, printable

ROLLOUTS_SHOWN = 500
"""On the whole page, which the runs share."""
TEXT_SHOWN, ENTRIES_SHOWN = 6000, 120
UNKNOWN, UNDIAGNOSED = "no known habit", "not diagnosed"


def render(report: Report, found: list[dict[str, Results]]) -> str:
    sections = [
        (run, results)
        for run, by_env in zip(report.runs, found, strict=True)
        for results in by_env.values()
    ]
    share = max(ROLLOUTS_SHOWN // len(sections), 1)
    rollouts = [view for _, results in sections for view in _rollouts(results, share)]
    script = _asset("page.js")
    environment = Environment(autoescape=True, undefined=StrictUndefined, finalize=_as_text)
    environment.filters["clip"] = lambda text: clip(text, TEXT_SHOWN)
    return environment.from_string(_asset("page.html")).render(
        report=report,
        tables=tables,
        sections=[(run, results.env, _picture(results)) for run, results in sections],
        rollouts=rollouts,
        total=sum(results.all.scored + results.all.errored for _, results in sections),
        style=Markup(_asset("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _rollouts(results: Results, limit: int) -> Iterator[dict[str, Any]]:
    """Some of every kind, failure and habit, so that a rare one is not crowded out."""
    diagnoses = {diagnosis.rollout.place: diagnosis for diagnosis in results.diagnoses}

    def habit(rollout: Rollout) -> str:
        if diagnosis := diagnoses.get(rollout.place):
            return diagnosis.habit or UNKNOWN
        return UNDIAGNOSED if rollout.wrong else ""

    groups = defaultdict(list)
    for sample in (results.wrong, *results.others.values()):
        for rollout in sample.kept:
            groups[rollout.kind, rollout.failure, habit(rollout)].append(rollout)
    chosen = islice(filter(None, chain(*zip_longest(*groups.values()))), limit)
    for rollout in sorted(chosen, key=lambda rollout: (rollout.idx, rollout.place)):
        trace = results.run.trace(rollout)
        entries, diagnosis = list(show.transcript(trace)), diagnoses.get(rollout.place)
        if (extra := len(entries) - ENTRIES_SHOWN) > 0:
            gap = show.Entry("left out", f"{extra} messages, which `envkit show` prints")
            entries[ENTRIES_SHOWN // 2 : -ENTRIES_SHOWN // 2] = [gap]
        yield {
            "run": results.run.name,
            "rollout": rollout,
            "about": show.about(rollout, trace),
            "habit": habit(rollout),
            "matches": OR.join(diagnosis.matches if diagnosis else []),
            "verdict": show.verdict(rollout),
            "entries": entries,
            "differences": show.differences(results.run, rollout),
        }


def _picture(results: Results) -> str:
    picture = io.BytesIO()
    draw([results], picture, titled=False)
    return base64.b64encode(picture.getvalue()).decode()


def _as_text(value: object) -> object:
    """Control characters could hide or reorder what a model wrote."""
    return value if isinstance(value, Markup) else printable(str(value), keep="\n\t")


def _asset(name: str) -> str:
    return (resources.files("envkit.runs") / name).read_text("utf-8")
