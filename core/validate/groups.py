"""How well groups of patients tell who has the event by a horizon."""

import numpy as np

from core.arrays import Flags, Floats
from core.cohort import TimeToEvent
from core.estimators.incidence import either_event, spared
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
    cases, controls = timeline.cases(0), timeline.non_cases(0)
    called, cleared = (positive == 1).mean(axis=0), (positive == 0).mean(axis=0)
    cells = np.array([called * cases, cleared * cases, called * controls, cleared * controls])

    def statistic(resamples: Resamples) -> Floats:
        hit, missed, false_alarm, right = cells @ resamples.weights(0)
        pairs = ((hit, missed), (right, false_alarm), (hit, false_alarm), (right, missed))
        return np.array([ratio(good, good + bad) for good, bad in pairs])

    hit, missed, false_alarm, right = cells.sum(axis=1)
    counts = (hit + missed, right + false_alarm, hit + false_alarm, right + missed)
    found = zip(
        MEASURES, *replicate(statistic, timeline, replicates, seed, threads), counts, strict=True
    )
    return tuple(_share(name, horizon, *each) for name, *each in found)


def _share(name: str, horizon: float, value: float, resampled: Floats, count: float) -> Estimate:
    if not np.isfinite(value):
        return Estimate(name, horizon, None, why_not="No such patient's outcome is known then.")
    if value in (0, 1):  # every resample agrees, so take the exact binomial limit
        limit = 0.025 ** (1 / count)
        return Estimate(name, horizon, float(value), *((limit, 1.0) if value else (0.0, 1 - limit)))
    return Estimate(name, horizon, float(value), *percentile_interval(resampled) or (None, None))


def group_risk(outcome: TimeToEvent, members: Flags, times: Floats) -> GroupRisk:
    """The mean over the repeats that placed anyone here. `members` is repeats x patients."""
    found = [_risks(outcome[each], times) for each in members if each.any()]
    if not found:
        return GroupRisk(0, *np.full((3, len(times)), np.nan))
    return GroupRisk(round(members.sum() / len(found)), *np.mean(found, axis=0))


def _risks(outcome: TimeToEvent, times: Floats) -> Floats:
    curve = spared(outcome)
    survival, (low, high) = curve.at(times), curve.band_at(times)
    known = (times <= outcome.time.max()) | (kaplan_meier(either_event(outcome)).at(times) == 0)
    return np.where(known, 1 - np.array([survival, high, low]), np.nan)
