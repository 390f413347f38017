"""SHAP values of any model, from its outputs along a route through the sets of known variables.

A route starts at a background row. Each step switches one whole variable to the patient's value,
or back again.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import beta

from core.arrays import Flags, Floats, Integers
from core.estimators.compiled import shares

CELLS_AT_ONCE = 1_000_000
STEPS = 1024  # for each background row, or one order and its reverse if that is more


@dataclass(frozen=True)
class Routes:
    variables: int
    switched: Integers  # background rows x steps
    direction: Floats  # by step: 1 to the patient's value, -1 back
    weights: Floats | None  # variables x sets, if the route visits every set

    def shap(self, outputs: Floats) -> Floats:
        """From background rows x (1 + steps) outputs. The values add up exactly."""
        if self.weights is not None:
            return self.weights @ outputs.mean(axis=0)
        gains = np.diff(outputs, axis=1) * self.direction
        total = np.bincount(self.switched.ravel(), gains.ravel(), self.variables)
        return total * self.variables / gains.size

    def known(self, row: int) -> Flags:
        """(1 + steps) x variables: which hold the patient's value along one row's route."""
        switches = np.zeros((1 + len(self.direction), self.variables), bool)
        switches[np.arange(1, len(switches)), self.switched[row]] = True
        return np.logical_xor.accumulate(switches, axis=0)


def plan_routes(variables: int, rows: int, seed: int, steps: int = STEPS) -> Routes:
    """Every set, if the variables are few. Otherwise random orders with their reverses, which are
    exact up to pairwise interactions."""
    if 2**variables <= steps:
        return _every_set(variables, rows)
    pairs = max(1, steps // (2 * variables))
    orders = np.random.default_rng(seed).random((rows, pairs, variables)).argsort(axis=2)
    # Switching back in the same order passes through the sets of the reverse order.
    direction = np.tile(np.repeat([1.0, -1.0], variables), pairs)
    return Routes(variables, np.tile(orders, 2).reshape(rows, -1), direction, None)


def black_box_shap(
    output: Callable[[Floats], Floats],
    design: Floats,
    background: Floats,
    variable: Integers,
    routes: Routes,
) -> Floats:
    """Patients x variables, of any function of rows, in a few batched calls."""
    known = np.array([routes.known(row) for row in range(len(background))])[:, :, variable]
    shap = np.empty((len(design), routes.variables))
    for some in shares(len(design), 1 + len(design) * known.size // CELLS_AT_ONCE):
        rows = np.where(known, design[some, None, None], background[:, None])
        outputs = output(rows.reshape(-1, design.shape[1])).reshape(rows.shape[:-1])
        shap[some] = np.reshape([routes.shap(each) for each in outputs], shap[some].shape)
    return shap


def _every_set(variables: int, rows: int) -> Routes:
    count = np.arange(2**variables)
    known = ((count ^ count >> 1)[:, None] >> np.arange(variables)) & 1  # Gray's code
    changes, size = np.diff(known, axis=0), known.sum(axis=1, keepdims=True)
    others = size - known
    weights = (2 * known - 1) * beta(others + 1, variables - others)
    switched = np.tile(np.abs(changes).argmax(axis=1), (rows, 1))
    return Routes(variables, switched, changes.sum(axis=1).astype(float), weights.T)
