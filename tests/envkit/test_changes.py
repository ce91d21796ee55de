"""Several runs in one report."""

import json
import re

import pytest

from envkit.runs.naming import open_runs
from saved_runs import PANDAS_RUN, altered, geo_run, write_run


@pytest.fixture
def sweep(tmp_path):
    """Two rollouts of each of five tasks. The later runs have a sixth, which no pair counts."""
    solved = {
        "step-0": "00 11 00 10 11",
        "step-50": "10 11 00 10 11 11",
        "step-100": "11 01 00 11 11",
    }
    for name, tasks in solved.items():
        outcomes = [(idx, int(hit)) for idx, hits in enumerate(tasks.split()) for hit in hits]
        geo_run(tmp_path / name, outcomes)
    return sorted(tmp_path.iterdir())


def test_tasks_gained_lost_and_still_failed(sweep, envkit):
    found = json.loads(envkit("report", *sweep, "--json"))
    assert [pair["labels"] for pair in found["comparisons"] + found["successive"]] == [
        *(["step-0", "step-50"], ["step-0", "step-100"], ["step-50", "step-100"])
    ]
    last = found["comparisons"][-1]
    assert {
        name: [(task["task"], task["first"], task["second"]) for task in tasks]
        for name, tasks in last["tasks"]["geo-distance"].items()
    } == {
        "gained": [(0, [0, 2], [2, 2]), (3, [1, 2], [2, 2])],
        "lost": [(1, [2, 2], [1, 2])],
        "still_failed": [(2, [0, 2], [0, 2])],
    }
    assert last["environments"]["geo-distance"]["all"]["solved"]["mean"] == pytest.approx(0.2)

    printed = envkit("report", *sweep)
    assert "step-100 minus step-0" in printed and "Later minus earlier" in printed
    assert re.search(r"\ngained +2 +0, 3 *\nlost +1 +1 *\nstill failed +1 +2", printed)
    assert re.search(r"\nstep-50 +step-100 +5 +2 +1 +1 +\+0.100", printed)


def test_three_runs_are_plotted_as_a_curve(sweep, envkit, tmp_path):
    envkit("report", *sweep, "--plot", plot := tmp_path / "plot.svg")
    assert re.search("(?s)step-0.*step-50.*step-100.*50%.*67%.*70%.*Solve rate", plot.read_text())
    envkit("report", *sweep[:2], "--plot", plot)
    assert "Solve rate" not in plot.read_text()


@pytest.mark.parametrize(
    ("given", "labels"),
    [
        ("s-100 s-150 s-50", "s-50,s-100,s-150"),
        ("start s-100 s-50 end", "start,s-50,s-100,end"),
        ("s-100-f3 s-50-ab", "s-50-ab,s-100-f3"),
        ("s-200 s-100 s-50", "s-200,s-100,s-50"),
        ("s-50 s-100 s-75", "s-50,s-100,s-75"),
        ("sft grpo base", "sft,grpo,base"),
        ("o/s-100/eval o/s-50/eval", "s-50,s-100"),
        ("b/run a/run a/run", "b,a,a (2)"),
        ("a x/y/b", "a,b"),
        ("a b/a", "a,b/a"),
        ("a/b", "b"),
    ],
)
def test_the_order_and_labels_of_runs(given, labels, tmp_path):
    runs = open_runs([write_run(tmp_path / name, []) for name in given.split()])
    assert [run.label for run in runs] == labels.split(",")


def test_a_habit_has_one_row_for_all_runs(envkit, tmp_path, monkeypatch):
    """Alone, the first run can't tell the two habits apart."""
    fits = {0: ["b", "a"], 1: ["a"]}
    monkeypatch.setattr("envkit.adapters.geo.habits", lambda row, trace: fits[row.idx])
    runs = geo_run(tmp_path / "x", [(0, 0)]), geo_run(tmp_path / "y", [(0, 0), (1, 0)])
    assert re.search(r"habit +x +y\n.*\na +1 +2\n3 of 3 wrong", envkit("report", *runs))


def test_a_reworded_request_is_the_same_task(envkit, tmp_path):
    def worded(words):
        return lambda trace: trace["task"]["data"].update(plan="{}", prompt=words)

    runs = [altered(PANDAS_RUN, tmp_path / words, 2, worded(words)) for words in "ab"]
    found = json.loads(envkit("report", *runs, "--diagnose", 0, "--json"))["comparison"]
    assert found["pandas-agentic-v1"]["all"]["shared_tasks"] == 8
