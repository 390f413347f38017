"""How well risks rank patients: Harrell's C, Uno's C and the cumulative/dynamic AUC.

Tied risks count a half. Two events at one time are not compared; an event and a censoring at one
time are, the event coming first. A patient ruled out by a competing event is compared with every
case from then on, as in Wolbers's C.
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
        self._forwards = _walk_forwards(timeline) if timeline.competes else None

    def pairs(self, resamples: Resamples) -> tuple[Floats, Floats]:
        """Concordant and comparable pairs, each event times x resamples."""
        concordant = np.zeros(resamples.events.shape)
        for ranks in self._ranks:
            _add_concordant(
                self._patients, self._actions, self._times, ranks, resamples.counts, concordant
            )
        comparable = resamples.events * (resamples.at_risk - resamples.exits)
        return concordant / len(self._ranks), comparable

    def with_ruled_out(
        self, pairs: tuple[Floats, Floats], resamples: Resamples, weighted: bool
    ) -> tuple[Floats, Floats]:
        """Add the pairs of a case and a patient whom the competing event had ruled out by then.

        If `weighted`, such a patient counts as the ratio of their own weight to the case's.
        """
        if self._forwards is None:
            return pairs
        counts = resamples.case_weights.astype(np.float32) if weighted else resamples.counts
        weight = resamples.event_weight if weighted else np.ones(1)
        concordant = np.zeros(resamples.events.shape)
        for ranks in self._ranks:
            _add_concordant(*self._forwards, ranks, counts, concordant)
        ruled_out = np.cumsum(weight * (resamples.exits - resamples.events), axis=0)
        unit = np.where(weight > 0, weight, np.inf)
        return (
            pairs[0] + concordant / len(self._ranks) / unit**2,
            pairs[1] + resamples.events * ruled_out / unit,
        )


def harrell_c(concordant: Floats, comparable: Floats) -> Floats:
    return ratio(concordant.sum(axis=0), comparable.sum(axis=0))


def uno_c(concordant: Floats, comparable: Floats, resamples: Resamples, column: int) -> Floats:
    """Over events up to and including times[column], weighted by 1 / G(T-)²."""
    by_then = slice(resamples.timeline.events_by[column])
    weight = resamples.event_weight[by_then] ** 2
    value = harrell_c(weight * concordant[by_then], weight * comparable[by_then])
    return np.where(np.isnan(resamples.survival[column]), np.nan, value)


class Auc:
    """The chance that a case at times[column] has a higher risk than a non-case."""

    def __init__(self, timeline: Timeline, risks: Sequence[Floats], column: int) -> None:
        self._column, self._is_case = column, timeline.cases(column)
        known = np.flatnonzero(self._is_case | timeline.non_cases(column))
        self._orders = []
        for risk in risks:
            order = known[np.argsort(risk[known], kind="stable")]
            ends_tie = np.diff(risk[order], append=np.inf) > 0
            self._orders.append((order, ends_tie))

    def __call__(self, resamples: Resamples) -> Floats:
        risk, others = resamples.risk[self._column], resamples.counts
        pairs = risk * resamples.controls[self._column]
        if resamples.timeline.competes:
            pairs, others = risk * (1 - risk), resamples.weights(self._column)
        outranked = [
            _controls_outranked(*order, self._is_case, resamples.case_weights, others)
            for order in self._orders
        ]
        return np.minimum(ratio(np.mean(outranked, axis=0), pairs), 1.0)


def _walk_backwards(timeline: Timeline) -> tuple[Integers, Integers, Integers]:
    """Each step's patient, action and event time. A case joins the others at the time before."""
    first, last = timeline.first, timeline.stop - 1
    joins_at = last - timeline.ended
    joiners = np.flatnonzero(first <= joins_at)
    leavers, cases = joiners[first[joiners] > 0], np.flatnonzero(timeline.is_case)
    patients = np.concatenate([joiners, leavers, cases])
    actions = np.repeat([JOIN, LEAVE, COMPARE], [len(joiners), len(leavers), len(cases)])
    times = np.concatenate([joins_at[joiners], first[leavers] - 1, last[cases]])
    order = np.argsort(-times, kind="stable")
    return patients[order], actions[order].astype(np.int8), times[order]


def _walk_forwards(timeline: Timeline) -> tuple[Integers, Integers, Integers]:
    """As `_walk_backwards`, but only those who had the competing event join."""
    patients = np.concatenate([np.flatnonzero(timeline.competed), np.flatnonzero(timeline.is_case)])
    patients = patients[np.argsort(timeline.stop[patients], kind="stable")]
    actions = np.where(timeline.is_case[patients], COMPARE, JOIN).astype(np.int8)
    return patients, actions, timeline.stop[patients] - 1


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
