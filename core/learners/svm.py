"""The survival SVM, with its score calibrated into risks."""

from dataclasses import dataclass, replace

import numpy as np

from core.estimators.cox import fit_cox
from core.estimators.hazard_model import HazardModel
from core.estimators.kaplan_meier import step_values
from core.estimators.svm import Kernel, fit_svm, kernel_features
from core.learners.tuning import NotFitted, Rows, Search, checked, tuning_rows, untuned
from core.progress import Meter
from core.validate.brier import BrierScorer
from core.validate.splits import stratified_folds

FOLDS = 4
# The standard deviation to which times are rescaled, for each unit of the features' spread. The
# larger it is, the more the fit is held back.
SCALES = (3.0, 12.0, 48.0)


@dataclass(frozen=True)
class Svm:
    kernel: Kernel
    scale: float = SCALES[1]

    def fit(self, rows: Rows) -> HazardModel:
        return self.fit_and_score(rows)[0]

    def fit_and_score(self, rows: Rows) -> tuple[HazardModel, np.ndarray]:
        """Also each patient's log hazard from a fit without them.

        The slope and baseline hazard come from those, because a fit's own scores flatter it.
        """
        outcome = rows.outcome
        if outcome.entry is not None and outcome.entry.any():
            raise NotFitted("it cannot allow for delayed entry")
        features = kernel_features(rows.design, self.kernel, rows.variable, rows.seed)
        values = features.values - features.values.mean(axis=0)
        spread = float(np.square(values).sum(axis=1).mean())
        y = self.scale * spread * outcome.time / (outcome.time.std() or 1)
        fold, unseen = (
            stratified_folds(outcome, FOLDS, np.random.default_rng(rows.seed)),
            np.empty(len(y)),
        )
        for held_out in (fold == each for each in range(FOLDS)):
            weights = fit_svm(values[~held_out], y[~held_out], outcome.event[~held_out], rows.seed)
            unseen[held_out] = values[held_out] @ weights
        weights = fit_svm(values, y, outcome.event, rows.seed)
        size = unseen.std() or 1.0
        slope = min(0.0, float(fit_cox(unseen[:, None] / size, outcome, ridge=1.0).coefficients[0]))
        # More patients make a larger w, so the whole fit is brought to the folds' scale.
        machine = features.machine(weights).scaled(slope / ((values @ weights).std() or 1))
        model = HazardModel(
            machine.basis, machine.layers, rows.times, np.empty(0), machine.periodic
        )
        log_hazard = slope * unseen / size + model.log_hazard(rows.design).mean()
        baseline = step_values(*rows.risk_sets.baseline(log_hazard), rows.times)
        return checked(replace(model, baseline=baseline)), log_hazard

    def describe(self) -> str:
        return f"{self.kernel} kernel, both penalties 0.5, times rescaled by {self.scale:g}"


def search_svm(rows: Rows, meter: Meter, kernel: Kernel) -> Search:
    if (sample := tuning_rows(rows)) is None:
        return untuned(Svm(kernel))
    trials = (
        tuple(Svm(kernel, each) for each in SCALES) if rows.budget.trials > 1 else (Svm(kernel),)
    )
    scorer, losses = BrierScorer(sample.outcome, sample.times), np.full(len(trials), np.nan)
    for place, trial in enumerate(trials):
        try:
            model, log_hazard = trial.fit_and_score(sample)
        except NotFitted:
            return untuned(trial)
        losses[place] = scorer.losses(model.risk_at(log_hazard, sample.times)).mean()
        meter.advance(1 / len(trials))
    return Search(trials, losses)
