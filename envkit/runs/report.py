"""`envkit report`: each run's results and habits, and how later runs differ from earlier ones."""

import json
from itertools import pairwise
from pathlib import Path

from envkit import UserError
from envkit.runs import tables
from envkit.runs.cautions import cautions
from envkit.runs.changes import comparison
from envkit.runs.figures import headline
from envkit.runs.naming import open_runs
from envkit.runs.records import ALL, Report
from envkit.runs.results import read_results, summary
from envkit.terminal import print_line, print_table, status


def main(
    paths: list[Path], plot: Path | None, html: Path | None, diagnose: float, as_json: bool
) -> None:
    _check_output("--plot", plot, ".png", ".svg", ".pdf")
    _check_output("--html", html, ".html", ".htm")
    runs = open_runs(paths)
    found = read_results(runs, diagnose)
    summaries = list(map(summary, runs, found))
    comparisons = [comparison(found[0], later) for later in found[1:]]
    report = Report(
        runs=summaries,
        comparison=(comparisons[0].environments or None) if comparisons else None,
        comparisons=comparisons,
        successive=[comparison(*pair) for pair in pairwise(found[1:])],
        cautions=list(cautions(summaries, comparisons)),
    )
    if as_json:
        print(json.dumps(report, indent=2, default=vars))
    else:
        _print(report)
    for caution in report.cautions:
        if as_json:
            status(caution)
        else:
            print_line(caution, "bold yellow")
    parts = [results for by_env in found for results in by_env.values()]
    if plot:
        from envkit.runs.plots import draw

        draw(report, parts, plot)
        status(f"Wrote {plot}")
    if html:
        from envkit.runs.page import render

        html.write_text(render(report, parts), "utf-8")
        status(f"Wrote {html}")


def _check_output(flag: str, file: Path | None, *suffixes: str) -> None:
    if file and file.suffix.lower() not in suffixes:
        raise UserError(f"{flag} takes a {' or '.join(suffixes)} file, not {file}")
    if file and not file.parent.is_dir():
        raise UserError(f"{flag} can't write {file}: there is no folder {file.parent}")


def _print(report: Report) -> None:
    for run in report.runs:
        for env, kinds in run.environments.items():
            print_line(f"{tables.taskset([run], env)}: {run.name}", "bold reverse")
            print_line(f"{headline(kinds[ALL])}.", "bold")
            print()
            for table in tables.run_tables(run, env):
                print_table(*table)
    for env, runs in report.envs.items():
        if (table := tables.habit_table(runs, env)).rows:
            print_table(*table)
        elif any(run.habits[env].wrong for run in runs):
            print_line(table.note, "dim")
            print()
    print_table(*tables.overview(report.runs))
    if len(report.runs) > 2:
        print_table(*tables.pair_table(report.pairs))
    for env in report.envs:
        # The widest span, since every pair's tables would bury it. The JSON has them all.
        for pair in [pair for pair in report.comparisons if env in pair.environments][-1:]:
            print_table(*tables.change_table(pair, env))
            print_table(*tables.task_table(pair, env))
