"""`envkit bench`: what a rollout costs beyond the model, each figure beside a baseline."""

import json
import os
import platform
from importlib.metadata import version

from envkit.bench import geo, sandbox, scorer, tasks
from envkit.bench.measure import Figure
from envkit.image import docker
from envkit.terminal import print_table


def main(only: list[str] | None, base: str, quick: bool, as_json: bool) -> None:
    parts = only or ["geo", "tasks", "sandbox", "scorer"]
    if "sandbox" in parts or "scorer" in parts:
        docker("ps", doing="reach a Docker engine (--only geo and --only tasks need none)")
    figures: list[Figure] = []
    if "geo" in parts:
        figures += geo.figures(quick)
    if "tasks" in parts:
        figures += tasks.figures(quick)
    if "sandbox" in parts:
        figures += sandbox.figures(base, quick)
    if "scorer" in parts:
        figures += scorer.figures(base, quick)
    machine = (
        f"verifiers {version('verifiers')}, Python {platform.python_version()}, "
        f"{os.cpu_count()} cores of {platform.machine()}"
    )
    if as_json:
        rows = [{**figure._asdict(), "ratio": figure.ratio} for figure in figures]
        print(json.dumps({"machine": machine, "figures": rows}, indent=2))
        return
    print_table(
        machine,
        ["figure", "measured", "baseline", "ratio", "the baseline is"],
        (
            [f.name, f"{f.value:.5g}", f"{f.baseline:.5g}", _ratio(f.ratio), f.baseline_is]
            for f in figures
        ),
    )


def _ratio(ratio: float) -> str:
    return f"1/{1 / ratio:.0f}" if 0 < ratio < 0.05 else f"{ratio:.2f}"
