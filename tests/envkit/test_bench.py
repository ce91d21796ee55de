"""`envkit bench` and `envkit image`."""

import json

import pytest

from envkit.bench.measure import Figure


def test_bench_gives_each_figure_a_baseline(envkit):
    figures = json.loads(envkit("bench", "--only", "tasks", "--quick", "--json"))["figures"]
    assert {figure["name"].partition(":")[0] for figure in figures} >= {"wrangle", "pandas", "geo"}
    assert all(f["value"] > 0 and f["baseline"] > 0 and f["baseline_is"] for f in figures)
    # Memory, unlike time, is the same on any machine: a list grows, and a stream doesn't.
    peaks = {f["name"].partition(" of ")[0]: f["ratio"] for f in figures if "peak" in f["name"]}
    assert 5 < peaks["geo: a list"] < 12 and peaks["pandas: a stream"] < 2


def test_the_table_shows_a_small_ratio_as_a_fraction(envkit, monkeypatch):
    known = [Figure("quick", 2, 80, "slow"), Figure("close", 3, 4, "other")]
    monkeypatch.setattr("envkit.bench.tasks.figures", lambda quick: known)
    rows = [line.split() for line in envkit("bench", "--only", "tasks").splitlines()]
    assert ["quick", "2", "80", "1/40", "slow"] in rows
    assert ["close", "3", "4", "0.75", "other"] in rows


@pytest.mark.parametrize("command", ["image", "bench"])
def test_a_missing_docker_is_named(command, envkit, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match=r"could not reach a Docker engine.*is not installed"):
        envkit(command)
