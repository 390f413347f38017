"""SHAP values across a cohort."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.estimators.multistate import Multistate
from core.explain.shap_values import shap_values
from core.risk_model import RiskModel

MOST_PATIENTS, FEWEST_PATIENTS = 250, 40
MOST_VALUES = 200_000
MOST_WITH_STATES = 100  # a multistate model has no short cut to its SHAP values
STEPS = 256  # a chart of many patients needs less precision than one patient does


@dataclass(frozen=True)
class Explained:
    """Some of a cohort's patients, gaps filled, and their SHAP values."""

    values: Floats
    shap: Floats

    @property
    def importance(self) -> Floats:
        return np.abs(self.shap).mean(axis=0)


def explain_cohort(
    model: RiskModel, values: Floats, background: Floats, horizon: float, seed: int, threads: int
) -> Explained:
    count = int(np.clip(MOST_VALUES // values.shape[1], FEWEST_PATIENTS, MOST_PATIENTS))
    if isinstance(model.ensemble.members[0], Multistate):
        count = min(count, MOST_WITH_STATES)
    some = model.blueprint.fill(
        values[np.random.default_rng(seed).permutation(len(values))[:count]]
    )
    return Explained(some, shap_values(model, some, background, horizon, threads, STEPS))
