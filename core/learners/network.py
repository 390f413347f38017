"""The survival network and the search for its penalty."""

import math
from dataclasses import dataclass

import numpy as np

from core.estimators.basis import unskewed_basis
from core.estimators.hazard_model import HazardModel, hazard_model
from core.estimators.network import HIDDEN_UNITS, fit_network
from core.learners.tuning import Rows, Search, checked, search_by_folds, tuning_rows, untuned
from core.progress import Meter

STRONGEST, WEAKEST = 4.0, 0.4


@dataclass(frozen=True)
class Network:
    """The penalty grows with the root of the columns and falls with the root of the events."""

    strength: float

    def fit(self, rows: Rows) -> HazardModel:
        crowding = max(1.0, rows.design.shape[1] / 12) / rows.outcome.events
        basis = unskewed_basis(rows.design)
        penalty = self.strength * math.sqrt(crowding)
        layers = fit_network(basis.features(rows.design), rows.outcome, penalty, rows.seed)
        return checked(hazard_model(basis, layers, rows.design, rows.risk_sets, rows.times))

    def describe(self) -> str:
        return f"{HIDDEN_UNITS} hidden units, L2 penalty at strength {self.strength:.2g}"


def search_network(rows: Rows, meter: Meter) -> Search:
    if (sample := tuning_rows(rows)) is None:
        return untuned(Network(1.4 if rows.outcome.events < 10 * rows.design.shape[1] else 0.8))
    steps = max(4, rows.budget.trials // 10)
    folds = rows.budget.inner_folds
    return search_by_folds([penalty_path(steps)], sample, folds, max(1, steps // 5), meter)


def penalty_path(steps: int) -> list[Network]:
    return [Network(each) for each in np.geomspace(STRONGEST, WEAKEST, steps).tolist()]
