"""Cox's partial likelihood, with delayed entry and Efron's rule for tied events.

The usual running sum takes a patient out again on passing their entry time, which loses every
digit when their hazard dwarfs the others'. Here nothing is subtracted. Each patient's stretch of
event times is cut at an anchor that many patients share, and sums run from both sides towards the
anchor. Without delayed entry the only anchor is the first event time.

Newton's method lives here too: numba would not recompile it after a change in another file.
"""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.compiled import kernel
from core.estimators.kaplan_meier import event_spans, ever_at_risk

# Log hazards further than this below the largest are raised to that floor, so that the square of
# every risk set's total is a finite, non-zero number.
WIDEST_SPREAD = 600.0
# Per event, for a column of unit variance. With less information a column counts as aliased.
LEAST_INFORMATION = 1e-11
MOST_EVALUATIONS = 60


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
        log_likelihood, hazard, terms, _ = self._efron(log_hazard)
        expected = _expected_events(self.layout, hazard, terms)
        if len(self._unobserved):
            expected[self._unobserved] = 1.0  # an event at the moment of entry says nothing
        return log_likelihood, expected

    def baseline(self, log_hazard: Floats) -> tuple[Floats, Floats]:
        """The event times, and the cumulative hazard at each for a log hazard of zero."""
        _, _, terms, centre = self._efron(log_hazard)
        return self.layout.event_times, np.cumsum(terms[0]) * np.exp(-centre)

    def derivatives(
        self, columns: Floats, log_hazard: Floats, time_weights: Floats | float = 1.0
    ) -> tuple[Floats, Floats]:
        """The score and information for `columns` (columns x patients), centred for precision.

        Each event time's share of both is multiplied by its weight.
        """
        _, hazard, terms, _ = self._efron(log_hazard)
        weights = np.broadcast_to(time_weights, len(self.layout.event_times))
        events = np.zeros(len(hazard))
        events[self.layout.cases] = weights[self.layout.case_time]
        return _derivatives(self.layout, columns, events, hazard, terms * weights)

    def _efron(self, log_hazard: Floats) -> tuple[float, Floats, Floats, float]:
        log_hazard = np.ascontiguousarray(log_hazard, dtype=np.float64)
        if log_hazard.shape != self._once_each.shape:
            raise ValueError("There must be one log hazard for each patient.")
        return efron(self.layout, self._once_each, log_hazard)


def _lay_out(outcome: TimeToEvent) -> Layout:
    event_times, is_case, first, stop = event_spans(outcome)
    cases, last = np.flatnonzero(is_case), stop - 1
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
    indices = (exit_slot, entry_slot, slot_time, np.unique(edges), cases, last[cases])
    return Layout._make([*(index.astype(np.uint32) for index in indices), event_times])


@kernel
def efron(
    layout: Layout, counts: Floats, log_hazard: Floats
) -> tuple[float, Floats, Floats, float]:
    """The likelihood of a cohort that holds each patient `counts` times (whole numbers).

    Returns the log likelihood, the hazard of each patient's copies together, the sums of
    `_tie_terms`, and the centre that was taken off the log hazards.
    """
    centre, floor = _centre(log_hazard)
    hazard = np.empty(len(counts))
    for patient in range(len(counts)):
        hazard[patient] = counts[patient] * math.exp(max(log_hazard[patient] - centre, floor))
    log_denominators, terms = _tie_terms(
        _sum_at_risk(layout, hazard), _sum_of_cases(layout, hazard), _sum_of_cases(layout, counts)
    )
    log_numerators = 0.0
    for case in range(len(layout.cases)):
        patient = layout.cases[case]
        log_numerators += counts[patient] * max(log_hazard[patient] - centre, floor)
    return log_numerators - log_denominators, hazard, terms, centre


@kernel
def _expected_events(layout: Layout, hazard: Floats, terms: Floats) -> Floats:
    expected = _sum_while_at_risk(layout, terms[0])
    for case in range(len(layout.cases)):
        expected[layout.cases[case]] -= terms[1, layout.case_time[case]]
    for patient in range(len(hazard)):
        expected[patient] *= hazard[patient]
    return expected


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
    log_denominators, product = 0.0, 1.0
    for time in range(len(events)):
        for tied in range(int(events[time])):
            gone = tied / events[time]
            denominator = at_risk[time] - gone * of_cases[time]
            product *= denominator
            if not 1e-150 < product < 1e150:  # one logarithm serves many events
                log_denominators, product = log_denominators + math.log(product), 1.0
            inverse = 1 / denominator
            terms[0, time] += inverse
            terms[1, time] += gone * inverse
            terms[2, time] += inverse * inverse
            terms[3, time] += gone * inverse * inverse
            terms[4, time] += gone * gone * inverse * inverse
    return log_denominators + math.log(product), terms


@kernel
def _sum_at_risk(layout: Layout, values: Floats) -> Floats:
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
def _sum_of_cases(layout: Layout, values: Floats) -> Floats:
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


@kernel
def newton(
    layout: Layout,
    counts: Floats,
    columns: Floats,
    start: Floats,
    penalty: Floats,
    tolerance: float,
) -> tuple[Floats, Flags, bool]:
    """Maximise the log likelihood less sum(penalty * coefficient²) / 2, halving a bad step.

    `columns` is columns x patients, of about unit variance. It stops after a step whose squared
    length, in standard errors, is under `tolerance`. Returns the coefficients, which columns
    were informative at the last step, and whether it converged.
    """
    events, all_events = np.zeros(len(counts)), 0.0
    for case in range(len(layout.cases)):
        events[layout.cases[case]] = counts[layout.cases[case]]
        all_events += counts[layout.cases[case]]
    best, height, stride = start, -math.inf, 0.0
    step: Floats = np.zeros(len(start))
    informative: Flags = np.zeros(len(start), np.bool_)
    for _ in range(MOST_EVALUATIONS):
        trial = _moved(best, step, stride)
        reached, hazard, terms, _ = efron(layout, counts, _linear_predictor(columns, trial))
        reached -= _dot(_times(penalty, trial), trial) / 2
        if not reached >= height:
            stride /= 2
            continue
        best, height, stride = trial, reached, 1.0
        score, information = _derivatives(layout, columns, events, hazard, terms)
        for column in range(len(best)):
            score[column] -= penalty[column] * best[column]
            information[column, column] += penalty[column]
        step, informative = solve(information, score, all_events)
        if _dot(step, score) <= tolerance:
            return _moved(best, step, stride), informative, True
    return best, informative, False


@kernel
def _derivatives(
    layout: Layout, columns: Floats, events: Floats, hazard: Floats, terms: Floats
) -> tuple[Floats, Floats]:
    width, times = len(columns), len(layout.event_times)
    score, information = np.empty(width), np.empty((width, width))
    at_risk, of_cases = np.empty((width, times)), np.empty((width, times))
    with_at_risk, with_cases = np.empty(times), np.empty(times)
    expected = _expected_events(layout, hazard, terms)
    for row in range(width):
        weighted = _times(hazard, columns[row])
        everyone, cases = _sum_at_risk(layout, weighted), _sum_of_cases(layout, weighted)
        for time in range(times):
            at_risk[row, time], of_cases[row, time] = everyone[time], cases[time]
            with_at_risk[time] = terms[2, time] * everyone[time] - terms[3, time] * cases[time]
            with_cases[time] = terms[4, time] * cases[time] - terms[3, time] * everyone[time]
        score[row] = _dot(events, columns[row]) - _dot(expected, columns[row])
        weighted = _times(expected, columns[row])
        for column in range(row + 1):
            means = _dot(with_at_risk, at_risk[column]) + _dot(with_cases, of_cases[column])
            information[row, column] = _dot(weighted, columns[column]) - means
            information[column, row] = information[row, column]
    return score, information


@kernel
def solve(information: Floats, score: Floats, events: float) -> tuple[Floats, Flags]:
    """The Newton step, by Cholesky's method, and which columns add to those before them.

    The others get a step of zero.
    """
    width = len(score)
    root, step = np.zeros((width, width)), np.zeros(width)
    informative = np.zeros(width, np.bool_)
    for row in range(width):
        for column in range(row):
            if informative[column]:
                shared = _dot(root[row, :column], root[column])
                root[row, column] = (information[row, column] - shared) / root[column, column]
        remainder = information[row, row] - _dot(root[row], root[row])
        if remainder > LEAST_INFORMATION * events:
            informative[row], root[row, row] = True, math.sqrt(remainder)
            step[row] = (score[row] - _dot(root[row], step)) / root[row, row]
    for row in range(width - 1, -1, -1):
        if informative[row]:
            step[row] /= root[row, row]
            for column in range(row):
                step[column] -= root[row, column] * step[row]
    return step, informative


@kernel
def _linear_predictor(columns: Floats, coefficients: Floats) -> Floats:
    log_hazard = np.zeros(columns.shape[1])
    for column in range(len(coefficients)):
        for patient in range(len(log_hazard)):
            log_hazard[patient] += coefficients[column] * columns[column, patient]
    return log_hazard


@kernel
def _moved(start: Floats, step: Floats, stride: float) -> Floats:
    end = np.empty(len(start))
    for index in range(len(start)):
        end[index] = start[index] + stride * step[index]
    return end


@kernel
def _times(left: Floats, right: Floats) -> Floats:
    product = np.empty(len(left))
    for index in range(len(left)):
        product[index] = left[index] * right[index]
    return product


@kernel
def _dot(left: Floats, right: Floats) -> float:
    """Over the length of `left`. Four running sums, since the compiler may not reorder one."""
    first = second = third = fourth = 0.0
    for block in range(len(left) // 4):
        first += left[4 * block] * right[4 * block]
        second += left[4 * block + 1] * right[4 * block + 1]
        third += left[4 * block + 2] * right[4 * block + 2]
        fourth += left[4 * block + 3] * right[4 * block + 3]
    for index in range(len(left) // 4 * 4, len(left)):
        first += left[index] * right[index]
    return first + second + third + fourth
