"""One task's recipe: its files' layouts, its steps and its result. It travels as JSON."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Self

from pandas_agentic_v1.compare import Table as ByValue
from pandas_agentic_v1.demonstration import Act, plain
from pandas_agentic_v1.families.wrangle.layout import Layout
from pandas_agentic_v1.families.wrangle.step import Step
from pandas_agentic_v1.families.wrangle.steps import STEPS
from pandas_agentic_v1.families.wrangle.table import Columns, Rows, Table
from pandas_agentic_v1.families.wrangle.wording import literal, variable
from pandas_agentic_v1.family import Files

HELPERS = {
    "average(": """\
def average(groups):
    return divide(groups.sum(), groups.count())""",
    "divide(": '''\
def divide(amount, by):
    """Rounds half-up to the cent. Whole cents keep float error from deciding a tie."""
    cents = (amount * 100).round()
    return (2 * cents + by) // (2 * by) / 100''',
}


@dataclass(frozen=True)
class Plan:
    files: dict[str, tuple[Layout, Columns]]
    """The main table is first."""
    steps: list[Step]
    columns: Columns
    order: dict[str, bool]
    """The columns that the result is sorted by, and whether each rises. With none, any order."""
    traps: dict[str, int]
    """Each slip that changes the result, and the step at which it does."""

    OUTPUT = "result.csv"

    def to_json(self) -> str:
        steps = [[type(step).__name__, vars(step)] for step in self.steps]
        return json.dumps({**vars(self), "steps": steps})

    @classmethod
    def from_json(cls, text: str) -> Self:
        try:
            plan = json.loads(text)
            files = {
                name: (Layout(*how), columns) for name, (how, columns) in plan["files"].items()
            }
            steps = [STEPS[form](**settings) for form, settings in plan["steps"]]
            return cls(**{**plan, "files": files, "steps": steps})
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"this is not a wrangle plan: {error!r}") from None

    @property
    def comparison(self) -> ByValue:
        return ByValue(ordered=bool(self.order))

    def write(self, rows: Rows) -> str:
        for name, rises in reversed(self.order.items()):
            known = (row for row in rows if row[name] is not None)
            gaps = [row for row in rows if row[name] is None]
            rows = sorted(known, key=itemgetter(name), reverse=not rises) + gaps
        return Layout().write(Table("the result", self.columns, rows))

    def reference(self, files: Files, slip: str = "") -> str:
        inputs = {
            name: how.read(files[name], meanings) for name, (how, meanings) in self.files.items()
        }
        rows = next(iter(inputs.values()))
        for step, its_slip in self._steps_with(slip):
            rows = step.run(rows, inputs, its_slip)
        return self.write(rows)

    def wrong_file(self, slip: str, files: Files, run: Callable[[str], str]) -> str:
        """Interpreted, because a plan that was read from a run is not to be run as code."""
        return self.reference(files, slip)

    def solution(self, slip: str = "") -> str:
        reading = [
            line
            for place, (name, (layout, columns)) in enumerate(self.files.items())
            for line in layout.pandas(variable(name) if place else "df", name, columns)
        ]
        steps = [step.pandas(its) for step, its in self._steps_with(slip) if its != step.SKIPPED]
        ending = f'df[{literal([*self.columns])}].to_csv("{self.OUTPUT}", index=False)'
        if self.order:
            order = f"{literal([*self.order])}, ascending={[*self.order.values()]}"
            ending = f"df = df.sort_values({order})\n{ending}"
        source = "\n\n".join(["\n".join(reading), *steps, ending])
        for call, helper in HELPERS.items():
            if call in source:
                source = f"\n{helper}\n\n\n{source.lstrip()}"
        imports = "import json\n\n" if "json.loads" in source else ""
        return f"{imports}import pandas as pd\n\n{source}\n"

    def slips(self, traps: Sequence[str]) -> dict[str, str]:
        return {slip: self.solution(slip) for slip in traps}

    def demonstrate(self, files: Files, act: Act) -> str:
        return plain(self, files, act)

    def _steps_with(self, slip: str) -> list[tuple[Step, str]]:
        at = self.traps[slip] if slip else None
        return [(step, slip if place == at else "") for place, step in enumerate(self.steps)]
