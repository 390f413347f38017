"""How well risks agree with what happened: observed/expected, the slope, and a smooth curve.

The slope and the curve are Cox models of the outcome, stopped at the horizon, on
log(-log(1 - risk)): a straight line, and a restricted cubic spline with three knots (Austin,
Harrell and van Klaveren's method). Each resample is refitted, starting from the cohort's own fit.
With a competing event the models are Fine and Gray's.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from core.arrays import Floats, Integers
from core.estimators.compiled import kernel
from core.estimators.cox import CoxFit, fit_cox, standardised
from core.estimators.fine_gray import FineGray, Solution
from core.estimators.partial_likelihood import RiskSets, efron, newton
from core.validate.censoring import Resamples, Timeline, ratio

KNOT_SHARES = np.array([0.1, 0.5, 0.9])
ERROR_SHARES = np.array([0.5, 0.9])
NEAR_CERTAINTY = 1e-4
# A refit ends with a step of under a tenth of a standard error. Newton's error after that step
# is far smaller again, and is lost in the bootstrap's own noise.
REFIT_TOLERANCE = 1e-2
FINE_GRAY_TOLERANCE = 1e-4  # it stops before its last step


def observed_expected(resamples: Resamples, risk: Floats, column: int) -> Floats:
    return ratio(resamples.risk[column], resamples.mean(risk, column))


class Calibration:
    """One set of risks at times[column]. Patients are kept in order of risk."""

    def __init__(self, timeline: Timeline, risk: Floats, column: int) -> None:
        self._column, self._order = column, np.argsort(risk, kind="stable")
        self._risk = risk[self._order]
        self._outcome = timeline.outcome[self._order].stopped_at(timeline.times[column])
        self._layout = RiskSets(self._outcome).layout
        self._log_hazard = _log_cumulative_hazard(self._risk)
        self._line, self._scale = standardised(self._log_hazard[:, None])
        self._fine_gray = FineGray(self._outcome) if timeline.competes else None
        self._line_fit = self._first_fit(self._line)

    def slope(self, resamples: Resamples) -> Floats:
        """NaN for risks that are all equal, or that separate the cohort's outcomes."""
        slopes = np.full(resamples.counts.shape[1], np.nan)
        if not self._line_fit.estimable[0]:
            return slopes
        for resample, counts in self._each(resamples):
            fitted, informative = self._refit(counts, self._line, self._line_fit.coefficients)
            if informative:
                slopes[resample] = fitted[0] / self._scale[0]
        return slopes

    def errors(self, resamples: Resamples) -> Floats:
        """3 x resamples: the mean, median and 90th centile of the gaps between risk and curve."""
        errors = np.full((3, resamples.counts.shape[1]), np.nan)
        population = self._by_risk(resamples.population(self._column))
        for resample, counts in self._each(resamples):
            gaps, weights = np.abs(self._observed(counts) - self._risk), population[resample]
            errors[0, resample] = (gaps * weights).sum() / len(gaps)
            errors[1:, resample] = _quantiles(gaps, weights, np.argsort(gaps), ERROR_SHARES)
        return errors

    def curve(self, resamples: Resamples, risks: Floats) -> Floats:
        """Risks x resamples: the observed risk, interpolated between the patients' own."""
        curve = np.full((len(risks), resamples.counts.shape[1]), np.nan)
        for resample, counts in self._each(resamples):
            curve[:, resample] = np.interp(risks, self._risk, self._observed(counts))
        return curve

    def _observed(self, counts: Floats) -> Floats:
        """The smooth curve at each patient's risk."""
        columns = self._spline(counts)
        if self._fine_gray:
            fit = self._fine_gray.fit(columns, counts, self._spline_start, FINE_GRAY_TOLERANCE)
            return -np.expm1(-fit.baseline[-1] * np.exp((fit.coefficients @ columns).clip(max=300)))
        fitted, _ = self._refit(counts, columns, self._spline_start)
        log_hazard = fitted[0] * columns[0] + fitted[1] * columns[1]
        _, _, terms, centre = efron(self._layout, counts, log_hazard)
        return -np.expm1(-terms[0].sum() * np.exp(log_hazard - centre))

    @cached_property
    def _spline_start(self) -> Floats:
        return self._first_fit(self._spline(np.ones(len(self._risk)))).coefficients

    def _first_fit(self, columns: Floats) -> CoxFit | Solution:
        if self._fine_gray:
            return self._fine_gray.fit(columns)
        return fit_cox(columns.T, self._outcome)

    @cached_property
    def _ascending(self) -> Integers:
        return np.arange(len(self._risk))

    def _spline(self, counts: Floats) -> Floats:
        line = self._line[0]
        return _restricted_cubic(line, _quantiles(line, counts, self._ascending, KNOT_SHARES))

    def _refit(self, counts: Floats, columns: Floats, start: Floats) -> tuple[Floats, bool]:
        if self._fine_gray:
            fit = self._fine_gray.fit(columns, counts, start, FINE_GRAY_TOLERANCE)
            return fit.coefficients, fit.estimable[0]
        no_penalty = np.zeros(len(start))
        fitted, informative, _ = newton(
            self._layout, counts, columns, start, no_penalty, REFIT_TOLERANCE
        )
        return fitted, informative[0]

    def _each(self, resamples: Resamples) -> Iterator[tuple[int, Floats]]:
        """The counts of each resample whose survival at the horizon is known."""
        counts = self._by_risk(resamples.counts)
        for resample in np.flatnonzero(np.isfinite(resamples.survival[self._column])):
            yield int(resample), counts[resample]

    def _by_risk(self, weights: Floats) -> Floats:
        return np.ascontiguousarray(weights.take(self._order, axis=0).T, dtype=np.float64)


def _log_cumulative_hazard(risk: Floats) -> Floats:
    # Risks of 0 and 1 would be infinite, and a tiny margin would let them dominate the fit.
    inside = risk[(risk > 0) & (risk < 1)]
    lowest, highest = inside.min(initial=NEAR_CERTAINTY), inside.max(initial=1 - NEAR_CERTAINTY)
    return np.log(-np.log1p(-risk.clip(lowest, highest)))


@kernel
def _restricted_cubic(values: Floats, knots: Floats) -> Floats:
    """2 x patients: the values, and the spline's curved term, which is zero if knots coincide."""
    low, middle, high = knots[0], knots[1], knots[2]
    scale = 1 / (high - low) ** 3 if low < middle < high else 0.0
    columns = np.empty((2, len(values)))
    for patient in range(len(values)):
        value = values[patient]
        columns[0, patient] = value
        columns[1, patient] = scale * (
            (high - middle) * max(value - low, 0.0) ** 3
            - (high - low) * max(value - middle, 0.0) ** 3
            + (middle - low) * max(value - high, 0.0) ** 3
        )
    return columns


@kernel
def _quantiles(values: Floats, weights: Floats, order: Integers, shares: Floats) -> Floats:
    """R's default quantiles of a sample that holds each value `weights` times, n in all.

    `order` sorts the values, and `shares` ascend. Laid end to end, the weights cover 0 to n, and
    a quantile is the mean value over the unit stretch that starts at share * (n - 1).
    """
    quantiles = np.zeros(len(shares))
    position, passed = 0, 0.0
    for index in range(len(shares)):
        start = shares[index] * (len(values) - 1)
        while position < len(order) - 1 and passed + weights[order[position]] <= start:
            passed += weights[order[position]]
            position += 1
        first, reached = values[order[position]], passed
        quantiles[index] = first
        for later in range(position + 1, len(order)):
            reached += weights[order[later - 1]]
            if reached >= start + 1:
                break
            covered = min(weights[order[later]], start + 1 - reached)
            quantiles[index] += covered * (values[order[later]] - first)
    return quantiles
