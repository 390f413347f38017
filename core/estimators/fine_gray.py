"""Fine and Gray's regression of the cumulative incidence, on a few columns.

Whoever had the competing event stays at risk, weighted by their chance of still being followed.
The weights are Geskus's, which allow for delayed entry. Ties follow Efron's rule.
"""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.compiled import kernel
from core.estimators.cox import LONGEST_FINAL_STEP, TOLERANCE, fit_cox, standardised
from core.estimators.incidence import either_event
from core.estimators.kaplan_meier import event_spans, step_values
from core.estimators.partial_likelihood import MOST_EVALUATIONS, RiskSets, solve


class Solution(NamedTuple):
    coefficients: Floats
    estimable: Flags
    baseline: Floats  # risk by the k-th time = 1 - exp(-baseline[k] * exp(coefficients @ columns))


class FineGray:
    """An outcome, indexed once for many fits."""

    def __init__(self, outcome: TimeToEvent) -> None:
        self.times, ended, first, stop = event_spans(either_event(outcome))
        self._spans = (first, stop, ended & outcome.event, ended & ~outcome.event)

    def fit(
        self,
        columns: Floats,
        counts: Floats | None = None,
        start: Floats | None = None,
        tolerance: float | None = None,
        ridge: float = 0.0,
    ) -> Solution:
        """`columns` (columns x patients) are standardised; a patient is there `counts` times."""
        counts = np.ones(columns.shape[1]) if counts is None else counts
        columns, events = np.ascontiguousarray(columns), float(counts @ self._spans[2])
        step: Floats = np.zeros(len(columns))
        baseline: Floats = np.zeros(len(self.times))
        informative: Flags = np.zeros(len(columns), bool)
        best, height, stride = step if start is None else start, -math.inf, 0.0
        for _ in range(MOST_EVALUATIONS):
            trial = best + stride * step
            reached, score, information, rises = _evaluate(
                *self._spans, len(self.times), counts, columns, trial
            )
            if not (reached := reached - ridge * float(trial @ trial) / 2) >= height - 1e-9:
                stride /= 2
                continue
            best, height, stride, baseline = trial, reached, 1.0, rises
            score = score - ridge * best
            step, informative = solve(information + ridge * np.eye(len(best)), score, events)
            if step @ score <= (tolerance or TOLERANCE * TOLERANCE * events):
                break
        settled = tolerance is not None or np.abs(step) < LONGEST_FINAL_STEP
        return Solution(best, informative & settled, np.cumsum(baseline))


def rising_line(index: Floats, outcome: TimeToEvent, times: Floats) -> tuple[float, Floats]:
    """A slope, never negative, and a baseline at `times`, for the event's cumulative incidence.

    The risk is 1 - exp(-baseline * exp(slope * index)), from Cox's model if no event competes.
    """
    if outcome.competing is None:
        slope = max(0.0, float(fit_cox(index[:, None], outcome, ridge=1e-3).coefficients[0]))
        return slope, step_values(*RiskSets(outcome).baseline(slope * index), times)
    model, (column, scale) = FineGray(outcome), standardised(index[:, None])
    if (fit := model.fit(column, ridge=1e-2)).coefficients[0] < 0:
        fit = model.fit(0 * column)
    slope = float(fit.coefficients[0] / scale[0])
    return slope, step_values(model.times, fit.baseline * np.exp(-slope * index.mean()), times)


@kernel
def _evaluate(
    first: Integers,
    stop: Integers,
    is_case: Flags,
    competed: Flags,
    times: int,
    counts: Floats,
    columns: Floats,
    coefficients: Floats,
) -> tuple[float, Floats, Floats, Floats]:
    """The log likelihood, the score, the information and the baseline's rise at each time."""
    width = len(columns)
    sums, height, score = _tally(
        first, stop, is_case, competed, times, counts, columns, coefficients
    )
    joining, of_cases, of_competed = sums[0], sums[1], sums[2]
    terms = joining.shape[1]
    exposed, lingering, total = np.zeros(terms), np.zeros(terms), np.zeros(terms)
    information, rises, survival = np.zeros((width, width)), np.zeros(times), 1.0
    for time in range(times):
        for term in range(terms):
            exposed[term] += joining[time, term]
        weight, events = survival / max(exposed[0], 1.0), of_cases[time, 0]
        for tied in range(int(events)):
            for term in range(1, terms):
                total[term] = exposed[term] - tied / events * of_cases[time, term]
                total[term] += lingering[term] / weight if weight > 0 else 0.0
            hazard = max(total[1], 1e-300)
            height -= math.log(hazard)
            rises[time] += 1 / hazard
            for row in range(width):
                mean = total[2 + row] / hazard
                score[row] -= mean
                for column in range(width):
                    square = total[2 + width * (row + 1) + column]
                    information[row, column] += (square - mean * total[2 + column]) / hazard
        for term in range(terms):
            lingering[term] += weight * of_competed[time, term]
        survival *= 1 - (events + of_competed[time, 0]) / max(exposed[0], 1.0)
    return height, score, information, rises


@kernel
def _tally(
    first: Integers,
    stop: Integers,
    is_case: Flags,
    competed: Flags,
    times: int,
    counts: Floats,
    columns: Floats,
    coefficients: Floats,
) -> tuple[Floats, float, Floats]:
    """By time, sums over those who join or leave the risk set, the cases and the competed.

    The terms summed are 1, the hazard, and the hazard times each column and each pair of columns.
    Also the cases' sums of the log hazard and of each column.
    """
    width = len(columns)
    own, height, score = np.empty(2 + width * (width + 1)), 0.0, np.zeros(width)
    sums = np.zeros((3, times + 1, len(own)))
    for patient in range(len(counts)):
        if counts[patient] == 0 or first[patient] >= stop[patient]:
            continue
        log_hazard = 0.0
        for row in range(width):
            log_hazard += coefficients[row] * columns[row, patient]
        own[0], own[1] = counts[patient], counts[patient] * math.exp(min(log_hazard, 300.0))
        for row in range(width):
            own[2 + row] = own[1] * columns[row, patient]
            score[row] += is_case[patient] * own[0] * columns[row, patient]
            for column in range(width):
                own[2 + width * (row + 1) + column] = own[2 + row] * columns[column, patient]
        height += is_case[patient] * own[0] * log_hazard
        for term in range(len(own)):
            sums[0, first[patient], term] += own[term]
            sums[0, stop[patient], term] -= own[term]
            if is_case[patient] or competed[patient]:
                sums[1 + competed[patient], stop[patient] - 1, term] += own[term]
    return sums, height, score
