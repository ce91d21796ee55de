"""What a release saved still opens whole, and keeps its rewards.

Release eb7ed47 saved what has its name or wrangle's, and 64c3cfd the rest. A run had verifiers
0.4.0 unless its name says otherwise.
"""

import json
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from pandas_agentic_v1 import score
from samples import replay, rewards, traces
from saved_runs import RELEASED, episodes, report

REWARDS = {
    "geo-run": [1, 0, 0, 0.3332, 0, 1, 0, 0],
    "pandas-run": [0, 0, 1, 1, 0, 1, 1, 0],
    "geo-run-0.3.1": [1, 1, 0.4108, 0.3343],
    "pandas-run-0.3.1": [0, 0, 0],
    "geo-run-eb7ed47": [1, 1, 0.4108, 0.4894],
    "wrangle-run": [1, 0.2222, 1, 0.2331],
}


@pytest.mark.parametrize("name", REWARDS)
def test_a_run_reports_and_rescores_the_same(name, envkit, tmp_path):
    run = RELEASED / name
    assert rewards(run) == pytest.approx(REWARDS[name], abs=1e-4)
    [kinds] = report(envkit, run, "--diagnose", 0)["environments"].values()
    assert kinds["all"]["reward"]["mean"] == pytest.approx(sum(rewards(run)) / len(rewards(run)))
    envkit("rescore", run, tmp_path)
    assert rewards(tmp_path) == rewards(run)
    for old, new in zip(traces(run), traces(tmp_path), strict=True):
        assert old["metrics"].items() <= new["metrics"].items()


@pytest.mark.parametrize("env", ["geo", "pandas"])
def test_verifiers_replays_a_run_of_its_own_version(env, tmp_path):
    run = RELEASED / f"{env}-run{'-0.3.1' * version('verifiers').startswith('0.3')}"
    assert rewards(replay(run, tmp_path)) == rewards(run)


@pytest.mark.parametrize(
    ("name", "reward"), [("geo-task", 0.4114), ("pandas-task", 1), ("wrangle-task", 1)]
)
def test_a_folder_grades_the_same_with_no_heavy_import(name, reward):
    program = (
        "import sys; from envkit.cli import main; main()\n"
        "assert not {'verifiers', 'pandas', 'scipy', 'numpy'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", program, "grade", RELEASED / name, "--json"]
    assert json.loads(subprocess.check_output(command))["reward"] == pytest.approx(reward, abs=1e-4)


@pytest.mark.parametrize("name", ["geo-run", "pandas-run", "wrangle-run"])
def test_export_gives_the_task_that_was_saved_whatever_the_config_says(name, envkit, tmp_path):
    """A replay can reset the saved seed, and a later release can draw another task from it."""
    envkit("rescore", RELEASED / name, run := tmp_path / "run")
    config = run / "configs/resolved/replay.json"
    config.write_text(
        json.dumps({"taskset": json.loads(config.read_text())["taskset"] | {"seed": 5}})
    )
    for episode in episodes(run):
        data, info = episode["task"]["data"], episode["traces"][0]["info"]
        said = envkit("export", run, data["idx"], folder := tmp_path / str(data["idx"]))
        record = json.loads((folder / ".envkit-task.json").read_text())
        assert (record["prompt"], record["files"]) == (data["prompt"], data.get("files", {}))
        output = Path(re.search("Put the answer in (.*), then", said)[1])
        output.write_text(info.get("artifact") or f"\\boxed{{{info.get('guess_km')}}}")
        graded = json.loads(envkit("grade", folder, "--json"))["reward"]
        assert graded == pytest.approx(REWARDS[name][data["idx"]], abs=1e-4)


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, name))
    else:
        yield path, value


def test_the_json_keeps_every_field_and_value_but_the_intervals_bounds(envkit, monkeypatch):
    monkeypatch.chdir(RELEASED)
    old = dict(leaves(json.loads(Path("wrangle-report.json").read_text())))
    new = dict(leaves(json.loads(envkit("report", "wrangle-run", "wrangle-run", "--json"))))
    assert old.keys() <= new.keys()
    same = [path for path in old if path[-1] not in ("low", "high")]
    assert {path: new[path] for path in same} == pytest.approx({path: old[path] for path in same})


def test_a_wrangle_run_is_shown_and_makes_datasets(envkit, tmp_path):
    run = RELEASED / "wrangle-run"
    saved, printed = traces(run), envkit("show", run, 3)
    assert "edition 1, depth 8" in printed and "Habit: leftover cents dropped" in printed
    assert all(line in printed for line in saved[3]["task"]["data"]["prompt"].splitlines())

    def dataset(form):
        envkit("dataset", run, tmp_path / form, "--format", form)
        lines = (tmp_path / form / "train.jsonl").read_text().splitlines()
        return sorted(map(json.loads, lines), key=lambda row: row["idx"])

    for row, trace, reward in zip(dataset("tasks"), saved, rewards(run), strict=True):
        data = trace["task"]["data"]
        assert (row["plan"], row["key"], row["edition"]) == (data["plan"], data["key"], 1)
        assert score(row, trace["info"]["artifact"]) == pytest.approx(reward)
        assert "result.csv" in row["solution"]
    assert [(row["idx"], len(row["messages"])) for row in dataset("sft")] == [(0, 5), (2, 5)]
