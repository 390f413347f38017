"""The numbers behind the validation charts.

Each function takes the predictions of every repeat and gives their mean, like the measures. One
that needs a horizon returns None when the measure of the same kind cannot be estimated there.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.incidence import spared
from core.estimators.kaplan_meier import FEWEST_AT_RISK
from core.validate.bootstrap import percentile_interval, replicate
from core.validate.brier import Brier, kaplan_meier_brier
from core.validate.calibration import Calibration
from core.validate.censoring import Resamples, Timeline
from core.validate.discrimination import Auc
from core.validate.obstacles import obstacle
from core.validate.performance import Predictions

THRESHOLDS = np.arange(1, 50) / 50
CALIBRATION_POINTS = 50
ROC_MARKS = 200
MOST_GROUPS = 10
EVENTS_PER_GROUP = 10


@dataclass(frozen=True)
class Band:
    """A curve with pointwise 95% limits, which are None without replicates.

    It holds no NaN: a point that cannot be estimated, or whose limits cannot, is left out.
    """

    x: Floats
    value: Floats
    low: Floats | None
    high: Floats | None


@dataclass(frozen=True)
class CalibrationCurve:
    """Observed against predicted risk: a smooth curve, and the incidence in groups of like risk."""

    smooth: Band
    groups: Band


@dataclass(frozen=True)
class RocCurve:
    """From (0, 0) to (1, 1). A patient is positive when their risk is the threshold or more."""

    threshold: Floats
    false_positive_rate: Floats
    sensitivity: Floats


@dataclass(frozen=True)
class OverTime:
    auc: Band
    brier: Band
    kaplan_meier_brier: Band


@dataclass(frozen=True)
class DecisionCurve:
    """Net benefit against the threshold of risk for treating. Treating nobody scores zero."""

    model: Band
    treat_all: Band


def calibration_curve(
    outcome: TimeToEvent,
    repeats: Sequence[Predictions],
    horizon: float,
    replicates: int,
    seed: int,
    threads: int,
) -> CalibrationCurve | None:
    """The smooth curve spans the 1st to the 99th centile of the risks."""
    if (found := _at_horizon("ici", outcome, repeats, horizon)) is None:
        return None
    timeline, risks = found
    lowest, highest = np.quantile(risks, [0.01, 0.99])
    grid = np.unique(np.linspace(lowest, highest, CALIBRATION_POINTS))
    fits = [Calibration(timeline, risk, 0) for risk in risks]

    def smooth(resamples: Resamples) -> Floats:
        return np.mean([fit.curve(resamples, grid) for fit in fits], axis=0)

    curve = _band(grid, *replicate(smooth, timeline, replicates, seed, threads))
    return CalibrationCurve(curve, _risk_groups(timeline, risks))


def roc_curve(
    outcome: TimeToEvent, repeats: Sequence[Predictions], horizon: float
) -> RocCurve | None:
    """Cases by the horizon against controls at it, with the AUC's weights, thinned for drawing."""
    if (found := _at_horizon("auc", outcome, repeats, horizon)) is None:
        return None
    timeline, risks = found
    weights = timeline.whole_cohort().weights(0)[:, 0]
    known = weights > 0
    negated, level = np.unique(-risks[:, known].ravel(), return_inverse=True)
    rates = []
    for members in (timeline.non_cases(0), timeline.cases(0)):
        positive = np.cumsum(np.bincount(level, np.tile((weights * members)[known], len(risks))))
        rates.append(np.append(0.0, positive / positive[-1]))
    # Both ends of the step at each mark are kept, or long steps would have their corners cut.
    ends = np.searchsorted(rates[0] + rates[1], np.linspace(0, 2, ROC_MARKS))
    kept = np.union1d(ends, ends[1:] - 1)
    thresholds = np.append(np.nextafter(risks.max(), np.inf), -negated)
    return RocCurve(thresholds[kept], rates[0][kept], rates[1][kept])


def over_time(
    outcome: TimeToEvent, repeats: Sequence[Predictions], replicates: int, seed: int, threads: int
) -> OverTime:
    """At each time of the predictions."""
    complete = np.all([np.isfinite(repeat.risk).all(axis=0) for repeat in repeats], axis=0)
    times = repeats[0].times[complete]
    timeline, risks = Timeline(outcome, times), [repeat.at(times) for repeat in repeats]
    brier = Brier(timeline, risks)
    aucs = [Auc(timeline, [risk[:, at] for risk in risks], at) for at in range(len(times))]

    def curves(resamples: Resamples) -> Floats:
        areas = [auc(resamples) for auc in aucs]
        return np.vstack([*areas, brier(resamples), kaplan_meier_brier(resamples)])

    return OverTime(*_bands(times, 3, *replicate(curves, timeline, replicates, seed, threads)))


def decision_curve(
    outcome: TimeToEvent,
    repeats: Sequence[Predictions],
    horizon: float,
    replicates: int,
    seed: int,
    threads: int,
    thresholds: Floats = THRESHOLDS,
) -> DecisionCurve | None:
    """A patient is treated when their risk is the threshold or more. Thresholds are below one."""
    if (found := _at_horizon("ici", outcome, repeats, horizon)) is None:
        return None
    timeline, risks = found

    def curves(resamples: Resamples) -> Floats:
        model = [_net_benefits(resamples, risk, thresholds) for risk in risks]
        treat_all = _benefit_of_treating(resamples.risk[0], thresholds[:, None])
        return np.vstack([np.mean(model, axis=0), treat_all])

    values, resampled = replicate(curves, timeline, replicates, seed, threads)
    return DecisionCurve(*_bands(thresholds, 2, values, resampled))


def _net_benefits(resamples: Resamples, risk: Floats, thresholds: Floats) -> Floats:
    """Thresholds x resamples. The risk among the treated is estimated from them alone."""
    benefits = np.zeros((len(thresholds), resamples.counts.shape[1]))
    for row in np.flatnonzero(thresholds <= risk.max()):
        treated = risk >= thresholds[row]
        share = resamples.mean(treated.astype(float), 0)
        observed = Resamples(resamples.timeline, resamples.counts * treated[:, None]).risk[0]
        benefit = share * _benefit_of_treating(observed, thresholds[row])
        benefits[row] = np.where(share == 0, 0.0, benefit)
    return benefits


def _benefit_of_treating(risk: Floats, threshold: Floats) -> Floats:
    return risk - (1 - risk) * threshold / (1 - threshold)


def _risk_groups(timeline: Timeline, risks: Floats) -> Band:
    """Groups of about equal size, fewer when events are few. Equal risks stay together."""
    events, controls = timeline.cases(0).sum(), timeline.controls(0).sum()
    count = np.clip(min(events // EVENTS_PER_GROUP, controls // FEWEST_AT_RISK), 1, MOST_GROUPS)
    edges = np.quantile(risks, np.arange(1, count) / count)
    points = []
    for group in range(count):
        members = [np.flatnonzero(np.searchsorted(edges, risk) == group) for risk in risks]
        found = [_group_point(timeline, *each) for each in zip(risks, members, strict=True)]
        if found := [point for point in found if point is not None]:
            points.append(np.mean(found, axis=0))
    return Band(*np.reshape(points, (-1, 4)).T)


def _group_point(timeline: Timeline, risk: Floats, members: Integers) -> Floats | None:
    """A group's mean predicted risk, then its observed risk and that estimate's limits."""
    outcome, horizon = timeline.outcome[members], timeline.times[0]
    group = Timeline(outcome, timeline.times).whole_cohort()
    if np.isnan(observed := group.risk[0, 0]):
        return None
    low, high = spared(outcome).band_at(horizon)
    return np.array([group.mean(risk[members], 0)[0], observed, 1 - high, 1 - low])


def _at_horizon(
    measure: str, outcome: TimeToEvent, repeats: Sequence[Predictions], horizon: float
) -> tuple[Timeline, Floats] | None:
    """The timeline of one horizon and the risks at it (repeats x patients), if fit for use."""
    timeline = Timeline(outcome, np.array([horizon]))
    risks = [repeat.at([horizon]) for repeat in repeats]
    if obstacle(measure, 0, timeline.whole_cohort(), risks):
        return None
    return timeline, np.array(risks)[:, :, 0]


def _bands(x: Floats, count: int, values: Floats, replicates: Floats) -> list[Band]:
    """The bands of `count` curves that were stacked into one statistic."""
    pieces = zip(np.split(values, count), np.split(replicates, count), strict=True)
    return [_band(x, *piece) for piece in pieces]


def _band(x: Floats, values: Floats, replicates: Floats) -> Band:
    kept = np.isfinite(values)
    if replicates.shape[1] == 0:
        return Band(x[kept], values[kept], None, None)
    limits = [percentile_interval(row) or (np.nan, np.nan) for row in replicates]
    low, high = np.reshape(limits, (-1, 2)).T
    kept &= np.isfinite(low)
    return Band(x[kept], values[kept], low[kept], high[kept])
