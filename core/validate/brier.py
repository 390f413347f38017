"""The Brier score, its integral over time, and its gain over Kaplan-Meier (IPA)."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.compiled import kernel
from core.validate.censoring import Resamples, Timeline, ratio


class Brier:
    """The weighted mean squared error at each time. `risks` has patients x times per repeat."""

    def __init__(self, timeline: Timeline, risks: Sequence[Floats]) -> None:
        had_event = _had_event(timeline)
        self._errors = np.zeros(had_event.shape)
        for risk in risks:
            self._errors += (had_event - risk) ** 2 / len(risks)

    def __call__(self, resamples: Resamples) -> Floats:
        """Times x resamples."""
        line, errors = resamples.timeline, self._errors
        to_the_end = np.full(len(errors), len(line.times))
        ended = _sum_errors(errors, line.ended_from, to_the_end, resamples.case_weights)
        controls = _sum_errors(errors, line.control_from, line.control_until, resamples.counts)
        return ended + controls * resamples.control_weight


def kaplan_meier_brier(resamples: Resamples) -> Floats:
    """The score of giving everyone the cohort's own risk. Times x resamples."""
    return resamples.risk * (1 - resamples.risk)


def ipa(brier: Floats, reference: Floats) -> Floats:
    return 1 - ratio(brier, reference)


def integrated_brier(brier: Floats, times: Floats, column: int) -> Floats:
    """The mean score from zero to times[column], as R's `Score` takes it.

    Each score holds until the next time, and the score before the first time is zero.
    """
    if column == 0:
        return np.full(brier.shape[1], np.nan)
    widths = np.diff(times[: column + 1])
    return (widths[:, None] * brier[:column]).sum(axis=0) / times[column]


class BrierScorer:
    """Scores many sets of risks (patients x times) on one outcome, for tuning.

    `times` ascend. Those at which these patients' survival is unknown are left out.
    """

    def __init__(self, outcome: TimeToEvent, times: Floats) -> None:
        timeline = Timeline(outcome, times)
        cohort = timeline.whole_cohort()
        reference = kaplan_meier_brier(cohort)[:, 0]
        known = np.flatnonzero(np.isfinite(reference))
        self._had_event = _had_event(timeline)
        self._weights = np.zeros(self._had_event.shape)
        for column in known.tolist():
            self._weights[:, column] = cohort.weights(column)[:, 0] * len(outcome) / len(known)
        self._reference = reference[known].sum() / max(len(known), 1)

    def losses(self, risk: Floats) -> Floats:
        """Each patient's weighted loss. Their mean is the Brier score, averaged over the times."""
        errors = self._had_event - np.reshape(risk, self._had_event.shape)
        return np.einsum("pt,pt,pt->p", self._weights, errors, errors)

    def ipa(self, risk: Floats) -> float | None:
        """One less the ratio of that mean to Kaplan-Meier's. None without a case and a control."""
        if self._reference == 0:
            return None
        return float(ipa(self.losses(risk).mean(), self._reference))


def _had_event(timeline: Timeline) -> Floats:
    return (timeline.case_from[:, None] <= np.arange(len(timeline.times))).astype(float)


@kernel
def _sum_errors(errors: Floats, starts: Integers, stops: Integers, weights: Floats) -> Floats:
    """Times x resamples, over the patients with start <= time < stop."""
    totals = np.zeros((errors.shape[1], weights.shape[1]))
    for patient in range(len(errors)):
        for time in range(starts[patient], stops[patient]):
            error = errors[patient, time]
            for resample in range(weights.shape[1]):
                totals[time, resample] += error * weights[patient, resample]
    return totals
