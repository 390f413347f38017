"""A cohort's make-up in summary, and how two cohorts differ."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from core.arrays import Floats
from core.cohort import Cohort
from core.estimators.chi_squared import score_test


@dataclass(frozen=True)
class Summary:
    """One variable: counts by level, or a number's mean and standard deviation."""

    known: int
    missing: int
    counts: tuple[int, ...] = ()
    mean: float = 0.0
    spread: float = 0.0


@dataclass(frozen=True)
class Contrast:
    standardised: float | None  # the difference in pooled standard deviations; over 0.1 matters
    p_value: float | None  # Welch's t test, or the chi-squared test


def case_mix(cohort: Cohort) -> tuple[Summary, ...]:
    variables = cohort.schema.variables
    return tuple(
        _summary(cells, len(v.levels)) for v, cells in zip(variables, cohort.values.T, strict=True)
    )


def contrast(first: Summary, second: Summary) -> Contrast:
    if min(first.known, second.known) < 2:
        return Contrast(None, None)
    return _of_categories(first, second) if first.counts else _of_numbers(first, second)


def _summary(cells: Floats, levels: int) -> Summary:
    known = cells[~np.isnan(cells)]
    sizes = len(known), len(cells) - len(known)
    if levels:
        return Summary(*sizes, tuple(np.bincount(known.astype(int), minlength=levels).tolist()))
    if len(known) < 2:  # the mean would be one patient's value
        return Summary(*sizes)
    return Summary(*sizes, mean=float(known.mean()), spread=float(known.std(ddof=1)))


def _of_numbers(first: Summary, second: Summary) -> Contrast:
    gap, pooled = second.mean - first.mean, math.hypot(first.spread, second.spread) / math.sqrt(2)
    if not pooled:
        return Contrast(None, None)
    a, b = first.spread**2 / first.known, second.spread**2 / second.known
    freedom = (a + b) ** 2 / (a**2 / (first.known - 1) + b**2 / (second.known - 1))
    return Contrast(abs(gap) / pooled, float(2 * stdtr(freedom, -abs(gap) / math.sqrt(a + b))))


def _of_categories(first: Summary, second: Summary) -> Contrast:
    """Both are a Mahalanobis distance between the shares, under a multinomial covariance."""

    def covariance(shares: Floats) -> Floats:
        return np.diag(shares) - np.outer(shares, shares)

    a, b = np.divide(first.counts, first.known), np.divide(second.counts, second.known)
    together = np.add(first.counts, second.counts) / (first.known + second.known)
    distance = score_test(b - a, (covariance(a) + covariance(b)) / 2)
    test = score_test(b - a, covariance(together) * (1 / first.known + 1 / second.known))
    return Contrast(
        math.sqrt(distance.statistic) if distance else None, test.p_value if test else None
    )
