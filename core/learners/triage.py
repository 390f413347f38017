"""Select variables, fit the ensemble on them, and turn it into points: all within one fit."""

from dataclasses import dataclass, field, replace

import numpy as np

from core.arrays import Floats, Integers
from core.cohort import Cohort
from core.estimators.grid import time_grid
from core.explain.points import complete_score, learn_item
from core.explain.shap_values import log_hazard_shap
from core.learners.ensemble import ELASTIC_NET, NO_EFFECT, PLAIN_COX, EnsembleLearner
from core.learners.learner import Fit, OnSome, Rival, Work
from core.learners.selection import OFTEN, SIGNAL, TOP, Selection, select
from core.points import PointsScore
from core.problems import Problem, Refusal, refusal
from core.progress import Meter
from core.risk_model import RiskModel
from core.schema import Schema
from core.validate.budget import budget_for

SCORE = "Points score"
LONGEST_LADDER = 15
PATIENTS_FOR_POINTS, BACKGROUND = 600, 16
NO_VARIABLE = Problem(
    "error",
    "No reliable variable was found: none predicted the outcome better than shuffled copies of the "
    "candidates did. No score was made.",
    "More patients, or fewer candidates chosen on clinical grounds, may find one.",
)


@dataclass(frozen=True)
class Triage:
    """What a triage fit has beyond its model."""

    candidates: Schema
    selection: Selection
    forced: tuple[int, ...]
    score: PointsScore
    values: Floats  # of the patients from whom the points were learned
    shap: Floats


@dataclass(frozen=True)
class _ScoreRisk:
    """For judging the score as a predictor. A gap is filled as the model fills it."""

    model: RiskModel
    score: PointsScore

    def totals(self, values: Floats) -> Integers:
        return self.score.totals(self.model.blueprint.fill(values))[0]

    def risk(self, values: Floats, times: Floats) -> Floats:
        return self.score.risk(self.totals(values), times)


@dataclass(frozen=True)
class TriageLearner:
    ensemble: EnsembleLearner
    most_variables: int
    groups: int
    forced: dict[str, bool] = field(default_factory=dict)  # in, or out
    limits: dict[str, tuple[float, ...]] = field(default_factory=dict)

    def fit(self, cohort: Cohort, work: Work) -> Fit:
        selecting, fitting, scoring, climbing = work.meter.split(6, 2, 1, 1.5)
        names = cohort.schema.names
        forced = [k for k, name in enumerate(names) if self.forced.get(name)]
        if len(forced) > self.most_variables:
            message = (
                f"{len(forced)} variables are forced in, but at most "
                f"{self.most_variables} are allowed."
            )
            raise refusal(message, "Raise the cap or force fewer.", field="most_variables")
        barred = [self.forced.get(name) is False for name in names]
        open_to = replace(cohort, values=np.where(barred, np.nan, cohort.values))
        selection = select(open_to, replace(work, meter=selecting))
        kept = sorted(list(dict.fromkeys((*forced, *selection.chosen)))[: self.most_variables])
        order = [k for k in dict.fromkeys((*forced, *selection.ranked)) if not barred[k]]
        ladder = self._ladder(cohort, order, replace(work, meter=climbing))
        learner = self.ensemble if kept else replace(self.ensemble, members=(NO_EFFECT,))
        some = cohort.of_variables(kept or order[:1])
        fit = learner.fit(some, replace(work, meter=fitting))
        triage = Triage(
            cohort.schema, selection, tuple(forced), *self._score(fit.model, some, work)
        )
        scoring.advance()
        fit = self._completed(fit, triage, tuple(kept), ladder, order[0])
        if cohort.outcome.competing is None:
            return fit
        return replace(fit, method=f"{fit.method} {WITH_COMPETING}")

    def _completed(
        self, fit: Fit, triage: Triage, kept: tuple[int, ...], ladder: dict[str, Rival], first: int
    ) -> Fit:
        """With no variable kept, everyone gets the same risk, and there is no group."""
        columns, score = kept or (first,), _ScoreRisk(fit.model, triage.score)
        titles = [*(each.title for each in self.ensemble.members), PLAIN_COX.title]
        rivals: dict[str, Rival | str] = {SCORE: score}
        title = self.ensemble.title
        rivals |= fit.rivals if kept else {each: fit.model for each in titles if each != title}

        def readout(unseen: Cohort) -> Floats:
            values = unseen.values
            group = triage.score.group_of(score.totals(values[:, columns]))
            return (
                group * 1.0
                if len(triage.score.groups) == self.groups
                else np.full(len(values), np.nan)
            )

        is_flat = not kept or not triage.score.cut_offs
        return replace(
            fit,
            title=title,
            method=f"{self._described(triage.selection)} {fit.method} {POINTS_METHOD}",
            rivals={k: v if isinstance(v, str) else OnSome(columns, v) for k, v in rivals.items()},
            failed_trials=fit.failed_trials + triage.selection.failed_trials,
            kept=columns,
            probes=ladder,
            readout=readout,
            extra=triage,
            obstacle=NO_VARIABLE if is_flat else None,
        )

    def _score(
        self, model: RiskModel, cohort: Cohort, work: Work
    ) -> tuple[PointsScore, Floats, Floats]:
        filled = np.nan_to_num(model.blueprint.fill(cohort.values))
        values, shap = points_evidence(model, filled, work.horizons[0], work.seed)
        items = tuple(
            learn_item(variable, values[:, k], shap[:, k], self.limits.get(variable.name, ()))
            for k, variable in enumerate(cohort.schema.variables)
        )
        times = time_grid(cohort.outcome, work.horizons)
        score = complete_score(items, filled, cohort.outcome, work.horizons[0], times, self.groups)
        return score, values, shap

    def _ladder(self, cohort: Cohort, order: list[int], work: Work) -> dict[str, Rival]:
        """Untuned elastic nets on the best one, two, ... variables."""
        learner = replace(self.ensemble, members=(ELASTIC_NET,), beside_plain_cox=False)
        quick = replace(work, budget=budget_for("quick", len(cohort)), meter=Meter())
        ladder: dict[str, Rival] = {}
        for size in range(1, min(len(order), LONGEST_LADDER) + 1):
            try:
                model = learner.fit(cohort.of_variables(order[:size]), quick).model
            except Refusal:  # none of them varies in this fold
                continue
            ladder[str(size)] = OnSome(tuple(order[:size]), model)
        work.meter.advance()
        return ladder

    def _described(self, selection: Selection) -> str:
        nets, forests, networks = selection.trials
        return (
            f"Variables were selected, with gaps filled by medians, from {nets:,} elastic-net, "
            f"{forests:,} forest and {networks:,} network trials, ranked by 5-fold index of "
            f"prediction accuracy. Each learner's best were refitted {selection.kept_trials} times "
            "beside shuffled copies of the predictors. A learner selected a variable if, in over "
            f"{OFTEN:.0%} of these, its mean absolute SHAP value was in the top {TOP} and above "
            f"every copy's. Up to {self.most_variables} that two of the three selected were kept, "
            f"provided that a permutation test of all candidates gave p ≤ {SIGNAL}."
        )


POINTS_METHOD = (
    "Each variable was then binned where its SHAP values on the log cumulative hazard scale were "
    "alike, and each bin scored one point for every 0.25 of its mean. Cut-offs were chosen on the "
    "training patients: for two groups at the ROC point nearest (0, 1), for three by the log-rank "
    "statistic."
)
WITH_COMPETING = (
    "Selection used the cause-specific hazard. Points and cut-offs used the cumulative incidence, "
    "with Gray's statistic in place of the log-rank."
)


def points_evidence(
    model: RiskModel, filled: Floats, horizon: float, seed: int
) -> tuple[Floats, Floats]:
    """Some patients' values, and their SHAP values on the log cumulative hazard scale."""
    values = np.random.default_rng(seed).permutation(filled)[:PATIENTS_FOR_POINTS]
    shap = log_hazard_shap(model, values, values[:BACKGROUND], horizon)
    return values, shap - shap.mean(axis=0)
