"""How well groups of patients tell who has the event by a horizon."""

import numpy as np

from core.arrays import Floats
from core.cohort import TimeToEvent
from core.estimators.kaplan_meier import kaplan_meier
from core.points import GroupRisk
from core.prediction import Estimate
from core.validate.bootstrap import percentile_interval, replicate
from core.validate.censoring import Resamples, Timeline, ratio

MEASURES = ("sensitivity", "specificity", "ppv", "npv")


def classing_accuracy(
    outcome: TimeToEvent, positive: Floats, horizon: float, replicates: int, seed: int, threads: int
) -> tuple[Estimate, ...]:
    """`positive` is repeats x patients: 1, 0, or NaN for a patient who was not classed.

    Cases and controls are weighted for censoring as in the AUC.
    """
    timeline = Timeline(outcome, np.array([horizon]))
    cases, controls = timeline.cases(0), timeline.controls(0)
    called, cleared = (positive == 1).mean(axis=0), (positive == 0).mean(axis=0)
    cells = np.array([called * cases, cleared * cases, called * controls, cleared * controls])

    def statistic(resamples: Resamples) -> Floats:
        hit, missed, false_alarm, right = cells @ resamples.weights(0)
        pairs = ((hit, missed), (right, false_alarm), (hit, false_alarm), (right, missed))
        return np.array([ratio(good, good + bad) for good, bad in pairs])

    estimates = []
    for name, value, row in zip(
        MEASURES, *replicate(statistic, timeline, replicates, seed, threads), strict=True
    ):
        if np.isfinite(value):
            estimates.append(
                Estimate(name, horizon, float(value), *percentile_interval(row) or (None, None))
            )
        else:
            why_not = "No such patient's outcome is known at this horizon."
            estimates.append(Estimate(name, horizon, None, why_not=why_not))
    return tuple(estimates)


def group_risk(outcome: TimeToEvent, times: Floats) -> GroupRisk:
    if not len(outcome):
        return GroupRisk(0, *np.full((3, len(times)), np.nan))
    curve = kaplan_meier(outcome)
    survival, (low, high) = curve.at(times), curve.band_at(times)
    # Greenwood's band has no width before the first event, so take the exact binomial limit.
    followed = np.maximum((outcome.time[:, None] >= times[survival == 1]).sum(axis=0), 1)
    low[survival == 1] = 0.025 ** (1 / followed)
    known = (times <= outcome.time.max()) | (survival == 0)
    return GroupRisk(len(outcome), *np.where(known, 1 - np.array([survival, high, low]), np.nan))
