"""Elastic-net Cox regression by coordinate descent (Simon and others, 2011), with delayed entry."""

import numpy as np

from core.arrays import Flags, Floats
from core.estimators.compiled import summing_kernel
from core.estimators.partial_likelihood import RiskSets

MOST_ROUNDS, MOST_SWEEPS, MOST_HALVINGS = 100, 30, 12
TOLERANCE = 1e-6  # the gain in log likelihood per event at which a fit stops


def fit_elastic_net(
    columns: Floats,
    event: Flags,
    risk_sets: RiskSets,
    lasso: float,
    ridge: float,
    start: Floats | None = None,
    tolerance: float = TOLERANCE,
) -> Floats:
    """The b that minimises -log likelihood + lasso |b| + ridge / 2 b.b.

    `columns` is features x patients. Each round solves a weighted least-squares model of the
    likelihood, and is shortened if it overshoots.
    """

    def cost(coefficients: Floats) -> tuple[float, Floats]:
        log_likelihood, expected = risk_sets.evaluate(coefficients @ columns)
        penalty = lasso * np.abs(coefficients).sum() + ridge / 2 * coefficients @ coefficients
        return penalty - log_likelihood, expected

    coefficients = np.zeros(len(columns)) if start is None else start
    enough = tolerance * event.sum()
    current, expected = cost(coefficients)
    for _ in range(MOST_ROUNDS):
        proposal = coefficients.copy()
        _descend(columns, expected, event - expected, lasso, ridge, enough, proposal)
        for _ in range(MOST_HALVINGS):
            proposed, expected = cost(proposal)
            if proposed <= current:
                break
            proposal = (proposal + coefficients) / 2
        if not proposed < current:
            break
        gain, current, coefficients = current - proposed, proposed, proposal
        if gain < enough:
            break
    return coefficients


@summing_kernel
def _descend(
    columns: Floats,
    weight: Floats,
    residual: Floats,
    lasso: float,
    ridge: float,
    enough: float,
    coefficients: Floats,
) -> None:
    """Columns are centred by weight as they are used, since the likelihood has no intercept."""
    features, patients = columns.shape
    total = 1e-300
    for i in range(patients):
        total += weight[i]
    mean, curvature = np.zeros(features), np.full(features, -1.0)
    for sweep in range(MOST_SWEEPS):
        gain = 0.0
        for j in range(features):
            if sweep and coefficients[j] == 0:  # newcomers wait for the next round
                continue
            slope = 0.0
            for i in range(patients):
                slope += columns[j, i] * residual[i]
            if coefficients[j] == 0 and abs(slope) <= lasso:
                continue
            if curvature[j] < 0:
                first = second = 0.0
                for i in range(patients):
                    first += weight[i] * columns[j, i]
                    second += weight[i] * columns[j, i] * columns[j, i]
                mean[j], curvature[j] = first / total, max(second - first * first / total, 1e-9)
            pull = slope + curvature[j] * coefficients[j]
            shrunk = max(pull - lasso, 0.0) + min(pull + lasso, 0.0)
            change, centre = shrunk / (curvature[j] + ridge) - coefficients[j], mean[j]
            coefficients[j] = shrunk / (curvature[j] + ridge)
            gain += (curvature[j] + ridge) * change * change
            for i in range(patients):
                residual[i] -= weight[i] * change * (columns[j, i] - centre)
        if gain < enough:
            break
