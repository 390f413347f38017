"""SHAP values of Cox regression and the network, on the scale of risk."""

import numpy as np

from core.arrays import Floats, Integers
from core.estimators.compiled import summing_kernel
from core.estimators.hazard_model import HazardModel
from core.explain.routes import Routes


def hazard_shap(
    model: HazardModel,
    horizon: float,
    design: Floats,
    background: Floats,
    variable: Integers,
    routes: Routes,
) -> Floats:
    """Patients x variables. Column k of the design belongs to `variable[k]`."""
    owner = variable[model.basis.column]
    order = np.argsort(owner, kind="stable")
    first_feature = np.searchsorted(owner[order], np.arange(routes.variables + 1))
    weights = model.layers[0].weights[order].astype(float)
    others = np.ascontiguousarray(model.basis.features(background)[:, order])
    starts = others @ weights + model.layers[0].bias
    read_out = model.layers[1].weights[:, 0].astype(float) if model.layers[1:] else np.empty(0)
    log_hazard = np.empty((len(background), 1 + len(routes.direction)))
    shap = np.empty((len(design), routes.variables))
    for row, patient in enumerate(model.basis.features(design)[:, order]):
        steps = (routes.switched, routes.direction)
        _follow(*steps, first_feature, patient - others, weights, starts, read_out, log_hazard)
        shap[row] = routes.shap(model.risk_at(log_hazard, np.array([horizon]))[..., 0])
    return shap


@summing_kernel
def _follow(
    switched: Integers,
    direction: Floats,
    first_feature: Integers,
    changes: Floats,
    weights: Floats,
    starts: Floats,
    read_out: Floats,
    log_hazard: Floats,
) -> None:
    """The first layer is linear, so a step only adds the switched variable's part of it."""
    sums = np.empty(weights.shape[1])
    for row in range(len(starts)):
        for unit in range(len(sums)):
            sums[unit] = starts[row, unit]
        for step in range(-1, len(direction)):
            if step >= 0:
                own = switched[row, step]
                for feature in range(first_feature[own], first_feature[own + 1]):
                    change = direction[step] * changes[row, feature]
                    for unit in range(len(sums)):
                        sums[unit] += change * weights[feature, unit]
            total = 0.0 if len(read_out) else sums[0]
            for unit in range(len(read_out)):
                total += read_out[unit] * sums[unit] * (sums[unit] > 0)
            log_hazard[row, step + 1] = total
