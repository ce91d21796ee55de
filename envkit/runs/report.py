"""`envkit report`: each run's results and habits, and how later runs differ from the first."""

import json
from pathlib import Path

from envkit import UserError
from envkit.runs import tables
from envkit.runs.reading import Run
from envkit.runs.records import Report
from envkit.runs.results import comparison, read_results, summary
from envkit.terminal import print_line, print_table, status


def main(
    paths: list[Path], plot: Path | None, html: Path | None, diagnose: float, as_json: bool
) -> None:
    _check_output("--plot", plot, ".png", ".svg", ".pdf")
    _check_output("--html", html, ".html", ".htm")
    runs = [Run(path) for path in paths]
    found = [read_results(run, diagnose) for run in runs]
    comparisons = [comparison(found[0], results) for results in found[1:]]
    second = (comparisons[0].environments or None) if comparisons else None
    report = Report(list(map(summary, runs, found)), second, comparisons)
    if as_json:
        print(json.dumps(report, indent=2, default=vars))
    else:
        _print(report)
    for caution in (text for pair in comparisons for text in tables.cautions(pair)):
        if as_json:
            status(caution)
        else:
            print_line(caution, "bold yellow")
    if plot:
        from envkit.runs.plots import draw

        draw([results for by_env in found for results in by_env.values()], plot)
        status(f"Wrote {plot}")
    if html:
        from envkit.runs.page import render

        html.write_text(render(report, found), "utf-8")
        status(f"Wrote {html}")


def _check_output(flag: str, file: Path | None, *suffixes: str) -> None:
    if file and file.suffix.lower() not in suffixes:
        raise UserError(f"{flag} takes a {' or '.join(suffixes)} file, not {file}")
    if file and not file.parent.is_dir():
        raise UserError(f"{flag} can't write {file}: there is no folder {file.parent}")


def _print(report: Report) -> None:
    for run in report.runs:
        for env, habits in run.habits.items():
            for table in tables.run_tables(run, env):
                print_table(*table)
            if (table := tables.habit_table(habits)).rows:
                print_table(*table)
            elif habits.wrong:
                print_line(table.note, "dim")
                print()
    print_table(*tables.overview(report.runs))
    for pair in report.comparisons:
        for table in tables.comparison_tables(pair):
            print_table(*table)
