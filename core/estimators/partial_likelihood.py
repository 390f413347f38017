"""Cox's partial likelihood, with delayed entry and Efron's rule for tied events.

The usual running sum takes a patient out again on passing their entry time, which loses every
digit when their hazard dwarfs the others'. Here nothing is subtracted. Each patient's stretch of
event times is cut at an anchor that many patients share, and sums run from both sides towards the
anchor. Without delayed entry the only anchor is the first event time.
"""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.compiled import kernel
from core.estimators.kaplan_meier import entry_times, ever_at_risk

# Log hazards further than this below the largest are raised to that floor, so that the square of
# every risk set's total is a finite, non-zero number.
WIDEST_SPREAD = 600.0


class Layout(NamedTuple):
    """Who is at risk when. A run is a row of slots that leads away from an anchor.

    A patient is at risk at the event times from a run's start up to their slot in it. The slot
    after the last run stands for no time at all.
    """

    exit_slot: Integers  # per patient
    entry_slot: Integers  # per patient; empty without delayed entry
    slot_time: Integers  # per slot: an index to the event times
    run_edges: Integers
    cases: Integers  # the patients with an event
    case_time: Integers  # per case: an index to the event times
    event_times: Floats


class RiskSets:
    """An outcome, indexed once for many evaluations. Arrays are in the patients' own order."""

    def __init__(self, outcome: TimeToEvent) -> None:
        self.layout = _lay_out(outcome)
        self._once_each = np.ones(len(outcome))
        self._unobserved = np.flatnonzero(outcome.event & ~ever_at_risk(outcome))

    def evaluate(self, log_hazard: Floats) -> tuple[float, Floats]:
        """The log likelihood and each patient's expected events.

        The gradient with respect to `log_hazard` is `event - expected`.
        """
        log_likelihood, expected, _, _, _ = self._efron(log_hazard)
        if len(self._unobserved):
            expected[self._unobserved] = 1.0  # an event at the moment of entry says nothing
        return log_likelihood, expected

    def baseline(self, log_hazard: Floats) -> tuple[Floats, Floats]:
        """The event times, and the cumulative hazard at each for a log hazard of zero."""
        _, _, _, terms, centre = self._efron(log_hazard)
        return self.layout.event_times, np.cumsum(terms[0]) * np.exp(-centre)

    def _efron(self, log_hazard: Floats) -> tuple[float, Floats, Floats, Floats, float]:
        log_hazard = np.ascontiguousarray(log_hazard, dtype=np.float64)
        if log_hazard.shape != self._once_each.shape:
            raise ValueError("There must be one log hazard for each patient.")
        return efron(self.layout, self._once_each, log_hazard)


def _lay_out(outcome: TimeToEvent) -> Layout:
    cases = np.flatnonzero(outcome.event & ever_at_risk(outcome))
    event_times, case_time = np.unique(outcome.time[cases].astype(float), return_inverse=True)
    first = np.searchsorted(event_times, entry_times(outcome), side="right")
    last = np.searchsorted(event_times, outcome.time, side="right") - 1
    # The roundest binary number in first..last is shared by as many patients as can be.
    zeros = np.maximum(np.frexp((first - 1) ^ last)[1] - 1, 0)
    anchor = np.where((first > 0) & (first <= last), last >> zeros << zeros, 0)

    # Even runs go forwards in time from their anchor, odd runs backwards.
    run = np.concatenate([2 * anchor, 2 * anchor + 1])
    reach = np.concatenate([np.where(first <= last, last - anchor + 1, 0), anchor - first])
    lengths = np.zeros(2 * len(event_times) + 2, dtype=np.int64)
    np.maximum.at(lengths, run, reach)
    edges = np.concatenate([[0], np.cumsum(lengths)])
    slot_run = np.repeat(np.arange(len(lengths)), lengths)
    distance = np.arange(edges[-1]) - edges[slot_run]
    slot_time = slot_run // 2 + np.where(slot_run % 2, -1 - distance, distance)

    exit_slot, entry_slot = np.split(np.where(reach > 0, edges[run] + reach - 1, edges[-1]), 2)
    entry_slot = entry_slot if first.any() else entry_slot[:0]
    # Unsigned indices spare the kernels a test for negative ones at every access.
    indices = (exit_slot, entry_slot, slot_time, np.unique(edges), cases, case_time)
    return Layout._make([*(index.astype(np.uint32) for index in indices), event_times])


@kernel
def efron(
    layout: Layout, counts: Floats, log_hazard: Floats
) -> tuple[float, Floats, Floats, Floats, float]:
    """The likelihood of a cohort that holds each patient `counts` times (whole numbers).

    Returns the log likelihood; the expected events and the hazard of each patient's copies
    together; the sums of `_tie_terms`; and the centre that was taken off the log hazards.
    """
    centre, floor = _centre(log_hazard)
    hazard = np.empty(len(counts))
    for patient in range(len(counts)):
        hazard[patient] = counts[patient] * math.exp(max(log_hazard[patient] - centre, floor))
    log_denominators, terms = _tie_terms(
        sum_at_risk(layout, hazard), sum_of_cases(layout, hazard), sum_of_cases(layout, counts)
    )
    expected = _sum_while_at_risk(layout, terms[0])
    log_numerators = 0.0
    for case in range(len(layout.cases)):
        patient = layout.cases[case]
        expected[patient] -= terms[1, layout.case_time[case]]
        log_numerators += counts[patient] * max(log_hazard[patient] - centre, floor)
    for patient in range(len(counts)):
        expected[patient] *= hazard[patient]
    return log_numerators - log_denominators, expected, hazard, terms, centre


@kernel
def _centre(log_hazard: Floats) -> tuple[float, float]:
    lowest, highest = math.inf, -math.inf
    for patient in range(len(log_hazard)):
        lowest, highest = min(lowest, log_hazard[patient]), max(highest, log_hazard[patient])
    half = min(highest - lowest, WIDEST_SPREAD) / 2
    return highest - half, -half


@kernel
def _tie_terms(at_risk: Floats, of_cases: Floats, events: Floats) -> tuple[float, Floats]:
    """The k-th of d tied events has the denominator D = at_risk - f * of_cases, with f = k / d.

    Returns the sum of every log D, and per event time the sums of 1/D, f/D, 1/D², f/D² and f²/D².
    """
    terms = np.zeros((5, len(events)))
    log_denominators = 0.0
    for time in range(len(events)):
        for tied in range(int(events[time])):
            gone = tied / events[time]
            denominator = at_risk[time] - gone * of_cases[time]
            log_denominators += math.log(denominator)
            inverse = 1 / denominator
            terms[0, time] += inverse
            terms[1, time] += gone * inverse
            terms[2, time] += inverse * inverse
            terms[3, time] += gone * inverse * inverse
            terms[4, time] += gone * gone * inverse * inverse
    return log_denominators, terms


@kernel
def sum_at_risk(layout: Layout, values: Floats) -> Floats:
    """Per event time, the sum of the values of the patients at risk."""
    slots = np.zeros(len(layout.slot_time) + 1)
    for patient in range(len(layout.exit_slot)):
        slots[layout.exit_slot[patient]] += values[patient]
    for patient in range(len(layout.entry_slot)):
        slots[layout.entry_slot[patient]] += values[patient]
    totals = np.zeros(len(layout.event_times))
    for run in range(len(layout.run_edges) - 1):
        running = 0.0
        for slot in range(layout.run_edges[run + 1] - 1, layout.run_edges[run] - 1, -1):
            running += slots[slot]
            totals[layout.slot_time[slot]] += running
    return totals


@kernel
def sum_of_cases(layout: Layout, values: Floats) -> Floats:
    """Per event time, the sum of the values of the patients with an event then."""
    totals = np.zeros(len(layout.event_times))
    for case in range(len(layout.cases)):
        totals[layout.case_time[case]] += values[layout.cases[case]]
    return totals


@kernel
def _sum_while_at_risk(layout: Layout, per_time: Floats) -> Floats:
    """Per patient, the sum over the event times at which they are at risk."""
    slots = np.zeros(len(layout.slot_time) + 1)
    for run in range(len(layout.run_edges) - 1):
        running = 0.0
        for slot in range(layout.run_edges[run], layout.run_edges[run + 1]):
            running += per_time[layout.slot_time[slot]]
            slots[slot] = running
    totals = np.empty(len(layout.exit_slot))
    for patient in range(len(layout.exit_slot)):
        totals[patient] = slots[layout.exit_slot[patient]]
    for patient in range(len(layout.entry_slot)):
        totals[patient] += slots[layout.entry_slot[patient]]
    return totals
