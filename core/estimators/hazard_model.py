"""A proportional-hazards model. Cox regression has one layer, the network two, an SVM either."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.estimators.basis import Basis
from core.estimators.compiled import shares
from core.estimators.kaplan_meier import step_values
from core.estimators.layers import Layer, dense, relu
from core.estimators.partial_likelihood import RiskSets

LARGEST_LOG_HAZARD = 300.0
ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class HazardModel:
    """Risk by t = 1 - exp(-baseline(t) * exp(log hazard))."""

    basis: Basis
    layers: tuple[Layer, ...]
    times: Floats
    baseline: Floats  # the cumulative hazard at `times`
    periodic: bool = False  # the hidden units are cosines, not rectifiers

    def risk(self, design: Floats, times: Floats) -> Floats:
        """Rows x times."""
        return self.risk_at(self.log_hazard(design), times)

    def cumulative_hazard(self, design: Floats, times: Floats) -> Floats:
        ratio = np.exp(self.log_hazard(design).clip(max=LARGEST_LOG_HAZARD))
        return ratio[:, None] * step_values(self.times, self.baseline, times)

    def log_hazard(self, design: Floats) -> Floats:
        parts = shares(len(design), 1 + len(design) // ROWS_AT_ONCE)
        return np.concatenate([self._forward(design[rows]) for rows in parts])

    def risk_at(self, log_hazard: Floats, times: Floats) -> Floats:
        hazard = np.exp(log_hazard.clip(max=LARGEST_LOG_HAZARD))
        return -np.expm1(-hazard[..., None] * step_values(self.times, self.baseline, times))

    def _forward(self, design: Floats) -> Floats:
        signal = self.basis.features(design)
        for depth, layer in enumerate(self.layers):
            signal = (np.cos if self.periodic else relu)(signal) if depth else signal
            signal = dense(signal, layer.weights, layer.bias)
        return signal[:, 0]


def hazard_model(
    basis: Basis, layers: tuple[Layer, ...], design: Floats, risk_sets: RiskSets, times: Floats
) -> HazardModel:
    """Complete fitted layers with the baseline hazard of their training rows."""
    model = HazardModel(basis, layers, times, np.zeros(len(times)))
    return replace(
        model, baseline=step_values(*risk_sets.baseline(model.log_hazard(design)), times)
    )
