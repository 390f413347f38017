"""Try each summary of the markers with each learner, and keep the pair that predicts best.

The choice is made inside the fit, so cross-validation judges the choosing too.
"""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.cohort import Cohort
from core.estimators.forest import SurvivalForest
from core.estimators.grid import time_grid
from core.estimators.incidence import cause_specific
from core.explain.permutation import Shuffled, shuffle_out_of_bag
from core.learners.ensemble import PLAIN_COX, EnsembleLearner, Method
from core.learners.forest import default_settings
from core.learners.learner import Fit, OnSome, Rival, Work
from core.learners.tuning import Rows
from core.prepare.blueprint import learn_blueprint
from core.prepare.summaries import SUMMARIES
from core.problems import Refusal
from core.progress import Meter
from core.schema import Schema
from core.validate.splits import stratified_share

TITLE, BASELINE_ONLY = "Chosen in each fold", "Baseline only"
SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 60, 80, 100, 150, 200)
MOST_TRIALS, ABLATION_TREES, ROWS_FOR_IMPORTANCE = 24, 200, 5_000


@dataclass(frozen=True)
class Importance:
    """A forest on the chosen summaries, with a marker's summaries shuffled together."""

    columns: tuple[str, ...]
    rows: Rows
    forest: SurvivalForest
    shuffled: Shuffled
    fall: Floats  # in Harrell's C, by column

    @property
    def ranked(self) -> list[str]:
        return [self.columns[k] for k in np.argsort(-self.fall, kind="stable")]


@dataclass(frozen=True)
class Comparison:
    """What a biomarkers fit has beyond its model."""

    chosen: str
    importance: Importance


@dataclass(frozen=True)
class BiomarkerLearner:
    learners: dict[str, EnsembleLearner]  # by title
    summaries: dict[str, tuple[str, ...]]  # title -> the summaries that go together
    for_baseline: Method
    keep: int | None = None  # only this many columns, the most important

    def fit(self, cohort: Cohort, work: Work) -> Fit:
        # One trial a learner is the least that gives a score to compare.
        work = replace(
            work, budget=replace(work.budget, trials=min(max(work.budget.trials, 1), MOST_TRIALS))
        )
        pairs = [(learner, summary) for summary in self.summaries for learner in self.learners]
        *meters, finishing = work.meter.split(*[1.0] * len(pairs), 4.0)
        rivals, best, refusals = dict[str, Rival | str](), None, list[Refusal]()
        for (learner, summary), meter in zip(pairs, meters, strict=True):
            kept = with_summaries(cohort.schema, self.summaries[summary])
            try:
                fit = _fit_on(self.learners[learner], cohort, kept, replace(work, meter=meter))
            except Refusal as refused:
                refusals.append(refused)
                rivals[f"{learner}: {summary}"] = _why_not(refused)
                continue
            rivals[f"{learner}: {summary}"] = OnSome(kept, fit.model)
            if best is None or fit.loss < best[0].loss:
                best = (fit, learner, summary)
        if best is None:
            raise refusals[0]
        fit = self._finished(
            cohort, *best, rivals if pairs[1:] else {}, replace(work, meter=Meter())
        )
        finishing.advance()
        return fit

    def _finished(
        self,
        cohort: Cohort,
        fit: Fit,
        title: str,
        summary: str,
        rivals: dict[str, Rival | str],
        work: Work,
    ) -> Fit:
        learner, kept = self.learners[title], fit.kept or ()
        importance = _importance(cohort.of_variables(kept), work)

        def top(size: int) -> tuple[int, ...]:
            columns = set(importance.ranked[:size])
            return tuple(k for k in kept if cohort.schema.variables[k].column in columns)

        quick = replace(work, budget=replace(work.budget, trials=0, trees=ABLATION_TREES))
        sizes = [
            *(size for size in SIZES if size < len(importance.columns)),
            len(importance.columns),
        ]
        probes = {str(size): _rival(learner, cohort, top(size), quick) for size in sizes}
        if self.keep:
            fit = _fit_on(learner, cohort, top(self.keep), work)
        baseline = replace(learner, members=(self.for_baseline,))
        rivals[BASELINE_ONLY] = _rival(
            baseline, cohort, with_summaries(cohort.schema, ("first",)), work
        )
        rivals[PLAIN_COX.title] = _rival(
            replace(learner, members=(PLAIN_COX,)), cohort, fit.kept or (), work
        )
        chosen = f"{title}: {summary}"
        return replace(
            fit,
            title=TITLE if len(self.learners) * len(self.summaries) > 1 else chosen,
            method=f"{self._described(title, summary)} {fit.method}",
            settings={"Chosen": chosen, **fit.settings},
            rivals=rivals,
            probes={size: each for size, each in probes.items() if not isinstance(each, str)},
            extra=Comparison(chosen, importance),
        )

    def _described(self, learner: str, summary: str) -> str:
        text = (
            "Among patients still at risk at the landmark, each marker was summarised over their "
            "visits up to it, and time was counted from it."
        )
        if len(self.learners) * len(self.summaries) > 1:
            text += (
                f" The summaries ({'; '.join(self.summaries)}) were each tried with each learner "
                f"({'; '.join(self.learners)}), and the pair with the best index of prediction "
                "accuracy, out of bag or in inner folds, was kept."
            )
        kept = (
            f" Only the {self.keep} variables of highest permutation importance were used."
            if self.keep
            else ""
        )
        return f"{text} The stored model uses: {summary}.{kept}"


def summary_sets(names: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """By title. "all" is every summary together."""
    every = tuple(name for name in SUMMARIES if name != "first")
    return {
        SUMMARIES.get(name, "all summaries"): every if name == "all" else (name,) for name in names
    }


def with_summaries(schema: Schema, summaries: tuple[str, ...]) -> tuple[int, ...]:
    """The baseline variables and these summaries. A category has only a first and a last."""
    of_category = "first" if summaries == ("first",) else "last"
    return tuple(
        index
        for index, variable in enumerate(schema.variables)
        if not variable.marker
        or variable.summary in ((of_category,) if variable.levels else summaries)
    )


def _fit_on(learner: EnsembleLearner, cohort: Cohort, kept: tuple[int, ...], work: Work) -> Fit:
    return replace(learner.fit(cohort.of_variables(kept), work), kept=kept)


def _rival(
    learner: EnsembleLearner, cohort: Cohort, kept: tuple[int, ...], work: Work
) -> Rival | str:
    try:
        return OnSome(kept, _fit_on(learner, cohort, kept, work).model)
    except Refusal as refused:
        return _why_not(refused)


def _why_not(refused: Refusal) -> str:
    return refused.problems[0].message.rpartition(": ")[2].rstrip(".")


def _importance(cohort: Cohort, work: Work) -> Importance:
    cohort = replace(cohort, outcome=cause_specific(cohort.outcome))
    share = min(1.0, max(ROWS_FOR_IMPORTANCE / len(cohort), 500 / cohort.outcome.events))
    cohort = cohort[stratified_share(cohort.outcome, share, np.random.default_rng(work.seed))]
    blueprint, _ = learn_blueprint(cohort.schema, cohort.values)
    columns = tuple(dict.fromkeys(variable.column for variable in cohort.schema.variables))
    owner = np.array([columns.index(variable.column) for variable in cohort.schema.variables])
    design, times = blueprint.design(cohort.values), time_grid(cohort.outcome)
    rows = Rows(design, owner[blueprint.variable], cohort.outcome, times, work.budget, work.seed)
    forest = default_settings(*design.shape).grow(rows, max(work.budget.trees, 500))
    shuffled = shuffle_out_of_bag(forest, design, cohort.outcome, rows.variable, work.seed)
    fall = np.zeros(len(columns))
    fall[: shuffled.shuffled.shape[1]] = shuffled.importance()
    return Importance(columns, rows, forest, shuffled, fall)
