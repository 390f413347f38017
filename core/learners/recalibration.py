"""Fitting a stored model's risks to a local cohort."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Flags, Floats
from core.cohort import Cohort, TimeToEvent
from core.estimators.basis import Basis
from core.estimators.competing import competing_side
from core.estimators.ensemble import Ensemble
from core.estimators.fine_gray import rising_line
from core.estimators.grid import time_grid
from core.estimators.hazard_model import HazardModel
from core.estimators.incidence import swapped
from core.estimators.layers import Layer
from core.estimators.recalibrated import Ranker, Recalibrated, prognostic_index
from core.learners.ensemble import PLAIN_COX, EnsembleLearner
from core.learners.learner import Fit, Rival, Work
from core.problems import Refusal
from core.risk_model import RiskModel

TITLE, ORIGINAL = "Recalibrated model", "Original model"


@dataclass(frozen=True)
class Recalibration:
    """Only a slope and the baseline hazard are learned, so patients keep their order."""

    original: RiskModel
    refits: tuple[Ensemble, ...]
    horizon: float
    method: str  # how the original was made

    def fit(self, cohort: Cohort, work: Work) -> Fit:
        design = self.original.blueprint.design(cohort.values)
        times = time_grid(cohort.outcome, work.horizons)
        model = _recalibrate(self.original.ensemble, self.horizon, design, cohort.outcome, times)
        regression = "a Cox regression on its log cumulative hazard"
        if cohort.outcome.competing is not None:
            model = replace(model, competing=self._competing(design, cohort.outcome, work))
            regression = "a Fine-Gray regression of each event on its log(-log(1 - risk))"

        def refit(patients: Flags, work: Work) -> Ensemble:
            """One of the original's refits on local patients, so both cohorts' chance counts."""
            members = self.refits[work.seed % len(self.refits)].members
            local = (self.horizon, design[patients], cohort.outcome[patients], times)
            return Ensemble(tuple(_recalibrate(member, *local) for member in members))

        rivals: dict[str, Rival | str] = {ORIGINAL: self.original}
        try:
            rivals[PLAIN_COX.title] = EnsembleLearner((PLAIN_COX,)).fit(cohort, work).model
        except Refusal:
            rivals[PLAIN_COX.title] = "the local cohort is too small for it"
        return Fit(
            title=TITLE,
            method=f"The original model was made on another cohort, as follows. {self.method} It "
            f"was then recalibrated to this cohort by {regression}, which gave a new slope and a "
            "new baseline hazard.",
            model=RiskModel(self.original.blueprint, Ensemble((model,))),
            rivals=rivals,
            settings={TITLE: f"slope {model.local.layers[0].weights[0, 0]:.3f}, local baseline"},
            left_out={},
            failed_trials=0,
            refit=refit,
        )

    def _competing(self, design: Floats, outcome: TimeToEvent, work: Work) -> Recalibrated:
        original, outcome = self.original.ensemble, swapped(outcome)
        times = time_grid(outcome, work.horizons)
        return _recalibrate(
            competing_side(original) or original, self.horizon, design, outcome, times
        )


def _recalibrate(
    original: Ranker, horizon: float, design: Floats, outcome: TimeToEvent, times: Floats
) -> Recalibrated:
    index = prognostic_index(original, design, horizon)
    # A model that ranks these patients backwards is flattened, never turned upside down.
    slope, baseline = rising_line(index[:, 0] - index.mean(), outcome, times)
    layers = (Layer(np.array([[slope]]), np.zeros(1)),)
    # The knot lies below any index, so that a patient beyond the local range keeps their rank.
    knot, stretch = np.array([-20.0]), np.array([1e-9])
    basis = Basis(np.zeros(1, int), knot, stretch, (index.mean(axis=0) - knot) * stretch, stretch)
    local = HazardModel(basis, layers, times, baseline)
    shift = np.mean(local.log_hazard(index))
    return Recalibrated(original, horizon, replace(local, baseline=baseline * np.exp(-shift)))
