"""Weights that stand in for the patients whom censoring or late entry hides.

At a time t a *case* has had the event and a *control* is known not to have. A case at T weighs
S(T-) / Y(T), where S is Kaplan-Meier survival and Y the number at risk, and the controls share
S(t) equally, so the weights add up to one. Without delayed entry these are the usual inverse
probabilities of censoring, 1 / (n G(T-)) and 1 / (n G(t)); with it they undo the truncation too.

A competing event is an outcome, not a censoring. S is then survival free of both events, and a
patient *ruled out* by the competing event at T weighs as a case at T does, but is a non-case.

Everything is computed for several resamples side by side, along the last axis of each array.
"""

from functools import cached_property

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.compiled import kernel
from core.estimators.incidence import either_event
from core.estimators.kaplan_meier import entry_times, event_spans, product_limit


class Timeline:
    """Where each patient stands among the event times and the ascending `times` to be scored.

    A patient is a case at times[case_from:] and a control at times[control_from:control_until].
    The event times are those of either event, and `ended` patients had one of the two.
    """

    def __init__(self, outcome: TimeToEvent, times: Floats) -> None:
        self.outcome, self.times = outcome, np.asarray(times, dtype=float)
        self.delayed = outcome.entry is not None and bool((outcome.entry > 0).any())
        self.event_times, self.ended, self.first, self.stop = event_spans(either_event(outcome))
        self.is_case, self.competed = self.ended & outcome.event, self.ended & ~outcome.event
        self.competes = bool(self.competed.any())
        self.events_by = np.searchsorted(self.event_times, self.times, side="right")
        reached = np.searchsorted(self.times, outcome.time)
        self.case_from = np.where(self.is_case, reached, len(self.times))
        self.ended_from = np.where(self.ended, reached, len(self.times))
        self.control_from = np.searchsorted(self.times, entry_times(outcome), side="right")
        self.control_until = reached + self._closes_follow_up(reached)

    def cases(self, column: int) -> Flags:
        return self.case_from <= column

    def controls(self, column: int) -> Flags:
        return (self.control_from <= column) & (column < self.control_until)

    def non_cases(self, column: int) -> Flags:
        """The controls, and those ruled out by then."""
        return self.controls(column) | (self.competed & (self.ended_from <= column))

    def whole_cohort(self) -> "Resamples":
        """The one resample that holds each patient once."""
        return Resamples(self, np.ones((len(self.outcome), 1), dtype=np.float32))

    def _closes_follow_up(self, reached: Integers) -> Flags:
        """Who is censored exactly at a time where that outnumbers being followed past it.

        Anyone censored at t is event-free at t. R's `Score` lets those followed further speak for
        them, which fails when follow-up closes at t. So then they are controls themselves.
        """
        size = len(self.times)
        tied = np.append(self.times, np.nan)[reached] == self.outcome.time
        tied &= ~either_event(self.outcome).event
        tied &= self.control_from <= reached
        further = _count_spanning(self.control_from, reached, self.whole_cohort().counts, size)
        closes = np.bincount(reached[tied], minlength=size + 1) > np.append(further, 0)
        return tied & closes[reached]


class Resamples:
    """Resamples of a cohort, as float32 `counts` (patients x resamples), and their weights."""

    def __init__(self, timeline: Timeline, counts: Floats) -> None:
        self.timeline, self.counts = timeline, counts

    @cached_property
    def at_risk(self) -> Floats:
        """Event times x resamples."""
        line = self.timeline
        return _count_spanning(line.first, line.stop, self.counts, len(line.event_times))

    @cached_property
    def events(self) -> Floats:
        """Event times x resamples."""
        return self._ending(self.timeline.is_case)

    @cached_property
    def exits(self) -> Floats:
        """Event times x resamples: events of either kind."""
        return self._ending(self.timeline.ended) if self.timeline.competes else self.events

    @cached_property
    def controls(self) -> Floats:
        """Times x resamples."""
        line = self.timeline
        return _count_spanning(line.control_from, line.control_until, self.counts, len(line.times))

    @cached_property
    def survival(self) -> Floats:
        """Times x resamples; NaN where unknown.

        That is past the end of follow-up, or where the estimate fell to zero before others entered.
        """
        survival = self._survival_before[self.timeline.events_by]
        return np.where((survival > 0) == (self.controls > 0), survival, np.nan)

    @cached_property
    def risk(self) -> Floats:
        """Times x resamples: the event's cumulative incidence; NaN where survival is unknown."""
        if not self.timeline.competes:
            return 1 - self.survival
        rises = np.vstack([np.zeros(self.counts.shape[1]), self.event_weight * self.events])
        incidence = rises.cumsum(axis=0)[self.timeline.events_by].round(14).clip(max=1)
        return np.where(np.isnan(self.survival), np.nan, incidence)

    @cached_property
    def event_weight(self) -> Floats:
        """Event times x resamples: the weight of one case."""
        return self._survival_before[:-1] / np.maximum(self.at_risk, 1)

    @cached_property
    def control_weight(self) -> Floats:
        """Times x resamples: the weight of one control."""
        return self.survival / np.maximum(self.controls, 1)

    @cached_property
    def case_weights(self) -> Floats:
        """Patients x resamples: the weight of a patient's copies, from either event on."""
        line = self.timeline
        return _case_weights(line.ended, line.stop, self.counts, self.event_weight)

    def weights(self, column: int) -> Floats:
        """Patients x resamples: the weights of the cases and non-cases at times[column]."""
        ended, controls = self.timeline.ended_from <= column, self.timeline.controls(column)
        of_controls = self.counts * controls[:, None] * self.control_weight[column]
        return self.case_weights * ended[:, None] + of_controls

    def population(self, column: int) -> Floats:
        """Patients x resamples: how many of the population each stands for, out of n in all.

        Late entrants are survivors, so under delayed entry a plain average of risks is too low.
        """
        return len(self.counts) * self.weights(column) if self.timeline.delayed else self.counts

    def mean(self, values: Floats, column: int) -> Floats:
        """Per resample, the population's mean of a value per patient."""
        return np.einsum("p,pr->r", values, self.population(column)) / len(values)

    @cached_property
    def _survival_before(self) -> Floats:
        start = np.ones((1, self.counts.shape[1]))
        return np.concatenate([start, product_limit(self.exits, self.at_risk)])

    def _ending(self, patients: Flags) -> Floats:
        line = self.timeline
        return _count_spanning(line.stop - patients, line.stop, self.counts, len(line.event_times))


def ratio(above: Floats, below: Floats) -> Floats:
    """NaN, the mark of a resample without an estimate, where `below` is not positive."""
    return above / np.where(below > 0, below, np.nan)


@kernel
def _count_spanning(starts: Integers, stops: Integers, counts: Floats, size: int) -> Floats:
    """Per index below `size`, how many patients have start <= index < stop."""
    totals = np.zeros((size + 1, counts.shape[1]))
    for patient in range(len(counts)):
        if starts[patient] < stops[patient]:
            start, stop, copies = totals[starts[patient]], totals[stops[patient]], counts[patient]
            for resample in range(len(copies)):
                start[resample] += copies[resample]
            for resample in range(len(copies)):
                stop[resample] -= copies[resample]
    for index in range(1, size):
        previous, current = totals[index - 1], totals[index]
        for resample in range(len(current)):
            current[resample] += previous[resample]
    return totals[:size]


@kernel
def _case_weights(is_case: Flags, stop: Integers, counts: Floats, event_weight: Floats) -> Floats:
    weights = np.zeros(counts.shape)
    for patient in range(len(counts)):
        if is_case[patient]:
            time = stop[patient] - 1
            for resample in range(counts.shape[1]):
                weights[patient, resample] = (
                    counts[patient, resample] * event_weight[time, resample]
                )
    return weights
