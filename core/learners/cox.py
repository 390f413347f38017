"""Cox regression, plain and with the elastic net."""

import math
from dataclasses import dataclass
from typing import cast

import numpy as np

from core.arrays import Floats
from core.estimators.basis import Basis, straight_basis, unskewed_basis
from core.estimators.cox import fit_cox
from core.estimators.elastic_net import fit_elastic_net
from core.estimators.hazard_model import HazardModel, hazard_model
from core.estimators.layers import Layer
from core.learners.tuning import (
    Fitter,
    NotFitted,
    Rows,
    Search,
    checked,
    search_by_folds,
    tuning_rows,
    untuned,
)
from core.progress import Meter

BEND = 0.6
MOST_COLUMNS_TO_BEND = 200
MOST_PLAIN_COLUMNS = 500
WEAKEST = 0.15


@dataclass(frozen=True)
class PlainCox:
    """Every column as it is, unpenalised: what any other learner has to beat."""

    def fit(self, rows: Rows) -> HazardModel:
        columns = rows.design.shape[1]
        if columns > min(MOST_PLAIN_COLUMNS, max(rows.outcome.events, 1)):
            raise NotFitted(
                f"{columns:,} coefficients are too many for {rows.outcome.events:,} events"
            )
        basis = straight_basis(rows.design)
        # A trace of ridge keeps the coefficient of a level without events finite.
        fit = fit_cox(basis.features(rows.design), rows.outcome, ridge=1e-3)
        return _model(basis, np.nan_to_num(fit.coefficients), rows)

    def describe(self) -> str:
        return "no penalty, no transformation"


@dataclass(frozen=True)
class ElasticNet:
    """The penalty is `strength` times the root of the events, which is how noise grows."""

    strength: float
    lasso_share: float

    def fit(self, rows: Rows) -> HazardModel:
        return _Path(rows).fit(self)

    def describe(self) -> str:
        return f"penalty {self.strength:.2g} × √events, lasso share {self.lasso_share:.2g}"


class _Path:
    """Fits on the same rows, each starting from the last."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        bend = BEND if rows.design.shape[1] <= MOST_COLUMNS_TO_BEND else 0.0
        self._basis = unskewed_basis(rows.design, bend)
        self._columns = np.ascontiguousarray(self._basis.features(rows.design).T)
        self._last: Floats | None = None

    def fit(self, trial: ElasticNet) -> HazardModel:
        rows, penalty = self._rows, trial.strength * math.sqrt(self._rows.outcome.events)
        lasso, ridge = penalty * trial.lasso_share, penalty * (1 - trial.lasso_share)
        self._last = fit_elastic_net(
            self._columns, rows.outcome.event, rows.risk_sets, lasso, ridge, self._last
        )
        return _model(self._basis, self._last, rows)


def search_elastic_net(rows: Rows, meter: Meter) -> Search:
    columns = rows.design.shape[1]
    if (sample := tuning_rows(rows)) is None:
        crowding = min(1.0, columns / rows.outcome.events) ** 0.5
        return untuned(ElasticNet(_chance(columns) * (0.3 + 0.7 * crowding) / 0.7, 0.5))
    steps = int(np.clip(rows.budget.trials, 14, 40))
    paths = elastic_net_paths(columns, rows.budget.trials, steps)
    return search_by_folds(paths, sample, 5, steps // 5, meter, path_fitter)


def elastic_net_paths(columns: int, trials: int, steps: int) -> list[list[ElasticNet]]:
    """For each of two lasso shares or more, penalties from strong to weak."""
    shares = np.geomspace(0.05, 0.5 if steps < 40 else 1, max(2, trials // steps)).tolist()
    strengths = {
        share: np.geomspace(2 * _chance(columns) / share, WEAKEST, steps) for share in shares
    }
    return [[ElasticNet(each, share) for each in strengths[share].tolist()] for share in shares]


def _chance(columns: int) -> float:
    """The largest effect that chance gives any of the columns, in roots of the events."""
    return math.sqrt(2 * math.log(columns + 1))


def search_plain_cox(rows: Rows, meter: Meter) -> Search:
    return untuned(PlainCox())


def path_fitter(rows: Rows) -> Fitter:
    return cast(Fitter, _Path(rows).fit)


def _model(basis: Basis, coefficients: Floats, rows: Rows) -> HazardModel:
    layers = (Layer(coefficients[:, None], np.zeros(1)),)
    return checked(hazard_model(basis, layers, rows.design, rows.risk_sets, rows.times))
