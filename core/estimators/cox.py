"""Plain Cox regression, and the test of its proportional hazards."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.chi_squared import ChiSquared, score_test
from core.estimators.kaplan_meier import kaplan_meier
from core.estimators.partial_likelihood import RiskSets, newton, solve

TOLERANCE = 1e-9  # per event
# Under separation the likelihood levels off while Newton's steps stay long. This is the longest
# further step of a finite coefficient, in log hazard per standard deviation.
LONGEST_FINAL_STEP = 1e-3


@dataclass(frozen=True)
class CoxFit:
    """Coefficients are always finite, so that the fit can predict.

    An aliased column (constant, or a combination of earlier ones) has a coefficient of zero. One
    that separates the outcome has a large one. Neither is `estimable`: report no hazard ratio
    for it. Its row and column of the covariance are NaN.
    """

    coefficients: Floats
    covariance: Floats
    estimable: Flags
    log_likelihood: float
    null_log_likelihood: float
    converged: bool


@dataclass(frozen=True)
class ProportionalHazards:
    """A test per group of columns, and of all together. None where nothing can be tested."""

    groups: tuple[ChiSquared | None, ...]
    overall: ChiSquared | None


def fit_cox(design: Floats, outcome: TimeToEvent, ridge: float = 0.0) -> CoxFit:
    """Fit `design` (patients x columns), with delayed entry and Efron's rule for ties.

    `ridge` takes ridge * sum(coefficient²) / 2 off the log likelihood, on the design's own scale.
    The log likelihoods returned are without it.
    """
    sets, no_effect = RiskSets(outcome), np.zeros(len(outcome))
    columns, scale = standardised(design)
    penalty, events = ridge / scale**2, float(outcome.events)
    score, information = sets.derivatives(columns, no_effect)
    used = np.flatnonzero(solve(information + np.diag(penalty), score, events)[1])
    columns, penalty = columns[used], penalty[used]

    fitted, _, converged = newton(
        sets.layout, no_effect + 1, columns, np.zeros(len(used)), penalty, TOLERANCE * events
    )
    log_hazard = fitted @ columns
    score, information = sets.derivatives(columns, log_hazard)
    information += np.diag(penalty)
    step, informative = solve(information, score - penalty * fitted, events)

    coefficients, estimable = np.zeros(len(scale)), np.zeros(len(scale), dtype=bool)
    coefficients[used] = fitted / scale[used]
    estimable[used] = informative & (np.abs(step) < LONGEST_FINAL_STEP)
    covariance = np.full((len(scale), len(scale)), np.nan)
    inverse = np.linalg.inv(information[np.ix_(informative, informative)])
    covariance[np.ix_(used[informative], used[informative])] = inverse
    covariance[~estimable] = covariance[:, ~estimable] = np.nan
    return CoxFit(
        coefficients,
        covariance / np.outer(scale, scale),
        estimable,
        sets.evaluate(log_hazard)[0],
        sets.evaluate(no_effect)[0],
        converged,
    )


def proportional_hazards_test(
    fit: CoxFit, design: Floats, outcome: TimeToEvent, groups: Sequence[Sequence[int] | Integers]
) -> ProportionalHazards:
    """Grambsch and Therneau's score test for effects that change with time, as R's `cox.zph`.

    Time is on the scale 1 - KM(t-). `fit` has no ridge, and each group lists columns of `design`,
    such as a category's. Columns that are not estimable are held fixed and not tested.
    """
    if not fit.estimable.any():
        return ProportionalHazards((None,) * len(groups), None)
    sets, log_hazard = RiskSets(outcome), design @ fit.coefficients
    columns = standardised(design[:, fit.estimable])[0]
    clock = 1 - kaplan_meier(outcome).at(np.nextafter(sets.layout.event_times, -np.inf))
    clock -= clock[sets.layout.case_time].mean()
    _, fixed = sets.derivatives(columns, log_hazard)
    score, mixed = sets.derivatives(columns, log_hazard, clock)
    _, changing = sets.derivatives(columns, log_hazard, clock**2)
    variance = changing - mixed @ np.linalg.solve(fixed, mixed)

    def test(group: Sequence[int] | Integers) -> ChiSquared | None:
        tested = np.isin(np.flatnonzero(fit.estimable), group)
        return score_test(score[tested], variance[np.ix_(tested, tested)])

    return ProportionalHazards(tuple(map(test, groups)), test(range(design.shape[1])))


def standardised(design: Floats) -> tuple[Floats, Floats]:
    """The design as columns x patients with mean 0 and variance 1, and the scales divided by.

    A column that is constant but for rounding becomes zeros.
    """
    columns = np.array(design.T, dtype=np.float64, order="C")
    size = np.abs(columns).max(axis=1)
    columns -= columns.mean(axis=1, keepdims=True)
    scale = columns.std(axis=1)
    constant = scale <= 1e-13 * size
    columns[constant], scale[constant] = 0.0, 1.0
    columns /= scale[:, None]
    return columns, scale
