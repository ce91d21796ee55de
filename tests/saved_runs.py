"""Saved runs for envkit's tests, made without starting `eval`."""

import asyncio
import json
import shutil

from envkit.policies.pandas import run_script
from samples import REPO

RELEASED = REPO / "tests/released"
GEO_RUN, PANDAS_RUN = RELEASED / "geo-run", RELEASED / "pandas-run"


def episodes(run):
    return list(map(json.loads, (run / "traces.jsonl").read_bytes().splitlines()))


def write_run(folder, lines, like=None):
    """With the saved config of the run `like`, or none."""
    folder.mkdir(parents=True, exist_ok=True)
    if like:
        shutil.copytree(like / "configs", folder / "configs")
    (folder / "traces.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return folder


def altered(run, folder, idx, change):
    """A copy of the run, after `change` has been applied to one task's trace."""
    lines = episodes(run)
    [trace] = [line["traces"][0] for line in lines if line["task"]["data"]["idx"] == idx]
    change(trace)
    return write_run(folder, lines, like=run)


def scripted_run(folder, attempts):
    """A run in which each pandas task had the script that is paired with it."""

    def episode(task, script):
        trace = asyncio.run(run_script(task, script)).model_dump(mode="json") | {"ok": True}
        trace["task"]["data"] = task.data.model_dump(mode="json")
        return {"ok": True, "traces": [trace]}

    return write_run(folder, [episode(*attempt) for attempt in attempts])


def geo_run(folder, outcomes):
    """A run from pairs of a task's index and whether it was solved, or None if it errored."""
    solved, missed = (episodes(GEO_RUN)[place] for place in (0, 2))

    def episode(idx, outcome):
        [trace] = (solved if outcome else missed)["traces"]
        task = trace["task"]
        prompt = f"{missed['task']['data']['prompt']} ({idx})"
        task = task | {"data": task["data"] | {"idx": idx, "prompt": prompt, "tier": "polar"}}
        return {"ok": outcome is not None, "traces": [trace | {"task": task}]}

    return write_run(folder, [episode(*pair) for pair in outcomes], like=GEO_RUN)


def report(envkit, *arguments):
    """The first run's part of `report --json`."""
    return json.loads(envkit("report", *arguments, "--json"))["runs"][0]


def habits(envkit, *arguments):
    [found] = report(envkit, *arguments)["habits"].values()
    return {item["habit"]: item["count"] for item in found["found"]}
