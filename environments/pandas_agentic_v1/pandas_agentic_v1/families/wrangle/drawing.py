"""Draws a plan, one step at a time, so that every step and one of its slips change the result.

Beside the right table it keeps a wrong one for each slip so far. A new step is turned down if it
would wash out an earlier step's last slip.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple

from pandas_agentic_v1.families.wrangle.domain import DECIMALS, INTEGERS, RAW, Domain
from pandas_agentic_v1.families.wrangle.draft import Draft, Unfit
from pandas_agentic_v1.families.wrangle.layout import Layout
from pandas_agentic_v1.families.wrangle.plan import Plan
from pandas_agentic_v1.families.wrangle.step import Step
from pandas_agentic_v1.families.wrangle.steps import STEPS
from pandas_agentic_v1.families.wrangle.table import Rows, Table
from pandas_agentic_v1.families.wrangle.values import draw_events, draw_name
from pandas_agentic_v1.families.wrangle.wording import Sentence
from pandas_agentic_v1.family import Knobs

FEWEST_ROWS = 3
NARROW = 6
"""A result keeps the main file's other columns as long as it is no wider than this."""


class Taken(NamedTuple):
    step: Step
    words: list[Sentence]
    wrong: dict[str, Rows]
    """By slip, the table as it would be by now, where that differs from the right one."""

    @property
    def matters(self) -> bool:
        skipped = self.step.SKIPPED
        return bool(self.wrong.keys() - {skipped}) and (not skipped or skipped in self.wrong)


class Drawn(NamedTuple):
    plan: Plan
    files: dict[str, tuple[Layout, Table]]
    words: list[list[Sentence]]
    result: Rows


def draw_plan(rng: Random, domain: Domain, knobs: Knobs) -> Drawn | None:
    events = draw_events(rng, domain.events, knobs.num_rows)
    key = [name for name, meaning in events.columns.items() if meaning == "id"]
    at = Draft(rng, knobs, domain, domain.events.noun, events.columns, key, events.rows)
    at.plant(draw_name(rng, domain.events.files), events)
    taken: list[Taken] = []
    while len(taken) < knobs.depth:
        if not (advanced := next(_next_steps(at, taken), None)):
            return None
        at, taken = advanced
    return _finish(at, taken, events)


def _next_steps(at: Draft, taken: list[Taken]) -> Iterator[tuple[Draft, list[Taken]]]:
    left, seen = at.knobs.depth - len(taken) - 1, {type(each.step) for each in taken}
    forms = [
        form
        for form in STEPS.values()
        if form not in seen and (form.PLAIN or not at.gentle)
        if left <= form.FOLLOWERS and (at.first or not form.FIRST_ONLY)
    ]
    while forms:
        [form] = at.rng.choices(forms, [form.WEIGHT for form in forms])
        forms.remove(form)
        with suppress(Unfit):
            yield _take(form, at, taken, left)


def _take(
    form: type[Step], before: Draft, taken: list[Taken], left: int
) -> tuple[Draft, list[Taken]]:
    at = before.copy()
    step = form.draw(at)
    names = step.reads | step.writes
    if at.unread - names - at.columns.keys():  # an earlier step's work would go unused
        raise Unfit
    given, inputs = at.rows, {name: table.rows for name, (_, table) in at.files.items()}
    at.rows = step.run(given, inputs)
    if len(at.rows) < (FEWEST_ROWS if left <= 2 else at.knobs.num_rows // 3):
        raise Unfit

    def kept(each: Taken, wrong: dict[str, Rows]) -> Taken:
        # pandas loses an empty table's types, so only a last step's slip may leave one.
        wrong = {
            slip: rows for slip, rows in wrong.items() if rows != at.rows and (rows or not left)
        }
        if not (each := each._replace(wrong=wrong)).matters:
            raise Unfit
        return each

    slips = filter(None, [*step.slips(), step.SKIPPED])
    new = kept(Taken(step, [], {}), {slip: step.run(given, inputs, slip) for slip in slips})
    earlier = [
        kept(each, {slip: step.run(rows, inputs) for slip, rows in each.wrong.items()})
        for each in taken
    ]
    at.used, at.unread, at.first = at.used | names, (at.unread - names) | step.writes, False
    return at, [*earlier, new._replace(words=list(step.words(before)))]


def _finish(at: Draft, taken: list[Taken], events: Table) -> Drawn | None:
    """Choose what the files and the result show, and see that each step still matters there."""
    rng = at.rng
    idle = [n for n, meaning in events.columns.items() if n not in at.used and meaning != "id"]
    plain = [name for name in idle if events.columns[name] not in (*RAW, "instant")]
    dropped = set(idle) - set(rng.sample(plain, min(len(plain), 1 if at.gentle else 2)))
    files = {
        name: (layout, table._replace(columns=_without(table.columns, dropped)))
        for name, (layout, table) in at.files.items()
    }
    columns = _without(at.columns, dropped)
    if len(columns) > NARROW:
        columns = {name: columns[name] for name in [*at.key, *at.made]}
    if len(columns) < 2:
        columns |= [next(item for item in at.columns.items() if item[0] not in {*dropped, *at.key})]

    shown = itemgetter(*columns)
    right, traps = Counter(map(shown, at.rows)), dict[str, int]()
    for place, each in enumerate(taken):
        wrong = {
            slip: rows
            for slip, rows in each.wrong.items()
            if len(rows) != len(at.rows) or Counter(map(shown, rows)).items() != right.items()
        }
        if not each._replace(wrong=wrong).matters:
            return None
        traps = {**dict.fromkeys(wrong, place), **traps}

    order = {}
    # Only keys that sort alike in every locale.
    sortable = all(columns[name] != "category" and not at.has_gaps(name) for name in at.key)
    if sortable and not at.gentle and rng.random() < 0.4:
        figures = [n for n in columns if columns[n] in DECIMALS + INTEGERS and not at.has_gaps(n)]
        order = dict.fromkeys(at.key, True)
        if figures and rng.random() < 0.7:
            order = {figures[-1]: columns[figures[-1]] == "place", **order}
    layouts = {name: (layout, table.columns) for name, (layout, table) in files.items()}
    traps = dict(sorted(traps.items(), key=itemgetter(1)))
    plan = Plan(layouts, [each.step for each in taken], columns, order, traps)
    return Drawn(plan, files, [each.words for each in taken], at.rows)


def _without(columns: dict[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: meaning for name, meaning in columns.items() if name not in names}
