"""Fitting a stored model's risks to a local cohort."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Flags, Floats
from core.cohort import Cohort, TimeToEvent
from core.estimators.basis import Basis
from core.estimators.cox import fit_cox
from core.estimators.ensemble import Ensemble
from core.estimators.grid import time_grid
from core.estimators.hazard_model import hazard_model
from core.estimators.layers import Layer
from core.estimators.partial_likelihood import RiskSets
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
            "was then recalibrated to this cohort by a Cox regression on its log cumulative "
            "hazard, which gave a new slope and a new baseline hazard.",
            model=RiskModel(self.original.blueprint, Ensemble((model,))),
            rivals=rivals,
            settings={TITLE: f"slope {model.local.layers[0].weights[0, 0]:.3f}, local baseline"},
            left_out={},
            failed_trials=0,
            refit=refit,
        )


def _recalibrate(
    original: Ranker, horizon: float, design: Floats, outcome: TimeToEvent, times: Floats
) -> Recalibrated:
    index = prognostic_index(original, design, horizon)
    # A model that ranks these patients backwards is flattened, never turned upside down.
    slope = fit_cox(index, outcome, ridge=1e-3).coefficients.clip(min=0)
    layers = (Layer(slope[:, None], np.zeros(1)),)
    # The knot lies below any index, so that a patient beyond the local range keeps their rank.
    knot, stretch = np.array([-20.0]), np.array([1e-9])
    basis = Basis(np.zeros(1, int), knot, stretch, (index.mean(axis=0) - knot) * stretch, stretch)
    return Recalibrated(
        original, horizon, hazard_model(basis, layers, index, RiskSets(outcome), times)
    )
