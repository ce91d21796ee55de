"""What one pass over a run finds, and how two runs differ."""

from collections import Counter, defaultdict
from random import Random

from envkit import UserError
from envkit.adapters import ADAPTERS
from envkit.runs.habits import OR, Diagnosis, diagnose
from envkit.runs.reading import Rollout, Run
from envkit.runs.records import Change, Comparison, Habit, Habits, Summary
from envkit.runs.tally import ALL, Tally, compare

WRONG_KEPT, OTHERS_KEPT = 5000, 500


class Sample:
    """Up to `size` of the rollouts that are added, each as likely as any other."""

    def __init__(self, size: int) -> None:
        self.size, self.seen, self._rng = size, 0, Random(0)
        self.kept: list[Rollout] = []

    def add(self, rollout: Rollout) -> None:
        self.seen += 1
        if len(self.kept) < self.size:
            self.kept.append(rollout)
        elif (place := self._rng.randrange(self.seen)) < self.size:
            self.kept[place] = rollout


class Results:
    """One environment's rollouts in one run."""

    def __init__(self, run: Run, env: str) -> None:
        self.run, self.env = run, env
        self.all = Tally()
        self._kinds: dict[str, Tally] = defaultdict(Tally)
        self.depths: dict[int, Tally] = defaultdict(Tally)
        self.models: Counter[str] = Counter()
        self.wrong = Sample(WRONG_KEPT)
        self.others: dict[tuple[str, str | None], Sample] = defaultdict(lambda: Sample(OTHERS_KEPT))
        """The rollouts with no wrong answer to diagnose, by kind and failure."""
        self.diagnoses: list[Diagnosis] = []

    def add(self, rollout: Rollout) -> None:
        self.all.add(rollout)
        self._kinds[rollout.kind].add(rollout)
        if rollout.depth:
            self.depths[rollout.depth].add(rollout)
        if rollout.model:
            self.models[rollout.model] += 1
        (self.wrong if rollout.wrong else self.others[rollout.kind, rollout.failure]).add(rollout)

    def diagnose(self, seconds: float) -> None:
        self.diagnoses = diagnose(self.run, self.wrong.kept, seconds)
        for rollout, _, habit in self.diagnoses if len(self.diagnoses) == self.wrong.seen else []:
            if habit:
                self._kinds[rollout.kind].causes.update({habit: 1, str(rollout.failure): -1})

    @property
    def kinds(self) -> dict[str, Tally]:
        """In the taskset's order."""
        return dict(sorted(self._kinds.items(), key=lambda item: item[1].first_idx))

    @property
    def rows(self) -> dict[str, Tally]:
        return {**self.kinds, ALL: self.all}

    @property
    def bands(self) -> dict[str, float]:
        """The relative error that earns each credit, if the run saved its settings."""
        if not (settings := self.run.settings(self.env)):
            return {}
        return {credit: settings.scoring[name] for name, credit in ADAPTERS[self.env].BANDS.items()}

    def habits(self) -> Habits:
        groups: dict[str, list[Diagnosis]] = defaultdict(list)
        for diagnosis in self.diagnoses:
            if diagnosis.habit:
                groups[diagnosis.habit].append(diagnosis)
        return Habits(
            wrong=self.wrong.seen,
            diagnosed=len(self.diagnoses),
            found=[
                Habit(
                    habit=habit,
                    count=len(group),
                    kinds=Counter(d.rollout.kind for d in group),
                    also=Counter(
                        name for d in group for name in d.matches if name not in habit.split(OR)
                    ),
                    task=group[0].rollout.idx,
                )
                for habit, group in sorted(groups.items(), key=lambda item: -len(item[1]))
            ],
        )


def read_results(run: Run, seconds: float) -> dict[str, Results]:
    """By environment. A run has one, unless its traces were joined by hand."""
    run.tolerate_bad_settings()
    found: dict[str, Results] = {}
    for rollout in run:
        if rollout.env not in found:
            found[rollout.env] = Results(run, rollout.env)
        found[rollout.env].add(rollout)
    if not found:
        raise UserError(f"{run.file} holds no finished rollout")
    for results in found.values():
        results.diagnose(seconds)
    return found


def summary(run: Run, found: dict[str, Results]) -> Summary:
    return Summary(
        run=str(run.file.parent),
        name=run.name,
        skipped_line=run.cut_line,
        models=list(sum((results.models for results in found.values()), Counter[str]())),
        environments={
            env: {kind: tally.summary() for kind, tally in results.rows.items()}
            for env, results in found.items()
        },
        depths={
            env: {depth: tally.summary() for depth, tally in sorted(results.depths.items())}
            for env, results in found.items()
            if results.depths
        },
        habits={env: results.habits() for env, results in found.items()},
    )


def comparison(first: dict[str, Results], second: dict[str, Results]) -> Comparison:
    environments: dict[str, dict[str, Change]] = {}
    settings: dict[str, tuple[object, object]] | None = {}
    for a, b in ((first[env], second[env]) for env in first if env in second):
        for kind, tally in a.rows.items():
            if kind in b.rows and (row := compare(tally, b.rows[kind])):
                environments.setdefault(a.env, {})[kind] = row
        ours, theirs = a.run.settings(a.env), b.run.settings(b.env)
        if ours and theirs and settings is not None:
            for name in ours.rewarding | theirs.rewarding:
                if (old := ours.rewarding.get(name)) != (new := theirs.rewarding.get(name)):
                    settings[name] = old, new
        else:
            settings = None
    names = (next(iter(found.values())).run.name for found in (first, second))
    return Comparison(next(names), next(names), environments, settings)
