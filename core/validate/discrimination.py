"""How well risks rank patients: Harrell's C, Uno's C and the cumulative/dynamic AUC.

Tied risks count a half. Two events at one time are not compared; an event and a censoring at one
time are, the event coming first.
"""

from collections.abc import Sequence

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.estimators.compiled import kernel
from core.validate.censoring import Resamples, Timeline, ratio

# What happens at one event time, in order, when time is walked backwards.
JOIN, LEAVE, COMPARE = 0, 1, 2


class Concordance:
    """Pairs of a case and a patient still at risk then. `risks` has a vector per repeat."""

    def __init__(self, timeline: Timeline, risks: Sequence[Floats]) -> None:
        self._ranks = [np.unique(risk, return_inverse=True)[1] for risk in risks]
        self._patients, self._actions, self._times = _walk_backwards(timeline)

    def pairs(self, resamples: Resamples) -> tuple[Floats, Floats]:
        """Concordant and comparable pairs, each event times x resamples."""
        concordant = np.zeros(resamples.events.shape)
        for ranks in self._ranks:
            _add_concordant(
                self._patients, self._actions, self._times, ranks, resamples.counts, concordant
            )
        comparable = resamples.events * (resamples.at_risk - resamples.events)
        return concordant / len(self._ranks), comparable


def harrell_c(concordant: Floats, comparable: Floats) -> Floats:
    return ratio(concordant.sum(axis=0), comparable.sum(axis=0))


def uno_c(concordant: Floats, comparable: Floats, resamples: Resamples, column: int) -> Floats:
    """Over events up to and including times[column], weighted by 1 / G(T-)²."""
    by_then = slice(resamples.timeline.events_by[column])
    weight = resamples.event_weight[by_then] ** 2
    value = harrell_c(weight * concordant[by_then], weight * comparable[by_then])
    return np.where(np.isnan(resamples.survival[column]), np.nan, value)


class Auc:
    """The chance that a case at times[column] has a higher risk than a control."""

    def __init__(self, timeline: Timeline, risks: Sequence[Floats], column: int) -> None:
        self._column, self._is_case = column, timeline.cases(column)
        known = np.flatnonzero(self._is_case | timeline.controls(column))
        self._orders = []
        for risk in risks:
            order = known[np.argsort(risk[known], kind="stable")]
            ends_tie = np.diff(risk[order], append=np.inf) > 0
            self._orders.append((order, ends_tie))

    def __call__(self, resamples: Resamples) -> Floats:
        outranked = [
            _controls_outranked(*order, self._is_case, resamples.case_weights, resamples.counts)
            for order in self._orders
        ]
        pairs = (1 - resamples.survival[self._column]) * resamples.controls[self._column]
        return np.minimum(ratio(np.mean(outranked, axis=0), pairs), 1.0)


def _walk_backwards(timeline: Timeline) -> tuple[Integers, Integers, Integers]:
    """Each step's patient, action and event time. A case joins the others at the time before."""
    first, last = timeline.first, timeline.stop - 1
    joins_at = last - timeline.is_case
    joiners = np.flatnonzero(first <= joins_at)
    leavers, cases = joiners[first[joiners] > 0], np.flatnonzero(timeline.is_case)
    patients = np.concatenate([joiners, leavers, cases])
    actions = np.repeat([JOIN, LEAVE, COMPARE], [len(joiners), len(leavers), len(cases)])
    times = np.concatenate([joins_at[joiners], first[leavers] - 1, last[cases]])
    order = np.argsort(-times, kind="stable")
    return patients[order], actions[order].astype(np.int8), times[order]


@kernel
def _add_concordant(
    patients: Integers,
    actions: Integers,
    times: Integers,
    ranks: Integers,
    counts: Floats,
    concordant: Floats,
) -> None:
    """A Fenwick tree over the ranks counts the patients at risk below each case: O(n log n)."""
    size, width = counts.shape
    tree, tied = np.zeros((size + 1, width), np.float32), np.zeros((size, width), np.float32)
    below = np.empty(width, np.float32)
    for step in range(len(patients)):
        patient, node = patients[step], ranks[patients[step]]
        if actions[step] == COMPARE:
            for resample in range(width):
                below[resample] = tied[node, resample] * np.float32(0.5)
            while node > 0:
                for resample in range(width):
                    below[resample] += tree[node, resample]
                node &= node - 1
            time = times[step]
            for resample in range(width):
                concordant[time, resample] += (
                    np.float64(below[resample]) * counts[patient, resample]
                )
        else:
            sign = np.float32(1 if actions[step] == JOIN else -1)
            for resample in range(width):
                tied[node, resample] += sign * counts[patient, resample]
            node += 1
            while node <= size:
                for resample in range(width):
                    tree[node, resample] += sign * counts[patient, resample]
                node += node & -node


@kernel
def _controls_outranked(
    order: Integers, ends_tie: Flags, is_case: Flags, case_weights: Floats, counts: Floats
) -> Floats:
    """The weighted sum, over cases, of the controls with a lower risk. `order` is by risk."""
    width = counts.shape[1]
    total, below = np.zeros(width), np.zeros(width)
    cases, controls = np.zeros(width), np.zeros(width)
    for position in range(len(order)):
        patient = order[position]
        if is_case[patient]:
            for resample in range(width):
                cases[resample] += case_weights[patient, resample]
        else:
            for resample in range(width):
                controls[resample] += counts[patient, resample]
        if ends_tie[position]:
            for resample in range(width):
                total[resample] += cases[resample] * (below[resample] + controls[resample] / 2)
                below[resample] += controls[resample]
                cases[resample] = controls[resample] = 0.0
    return total
