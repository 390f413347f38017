"""The kernels that grow survival trees.

They share one file because numba renews a cached kernel only when its own file changes.

Follow-up is a list of records sorted once by falling time: one for each patient's exit and, with
delayed entry, one of negative weight for the entry. Nodes are split stably, so in every node the
running sum of the weights is the number at risk.

Both split rules take the form (sum of left residuals)^2 / sum_j Y_Lj (Y_j - Y_Lj) spread_j, so
they differ only in how a node's table is filled, and share the pass that scores the cuts.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from core.arrays import Floats, Integers
from core.estimators.binning import BINS, Binned
from core.estimators.compiled import kernel
from core.estimators.lanes import WIDTH, lane_numbers, lanes

# The columns of the records
PATIENT, TIME_RANK, STEP, KIND = range(4)
ENTRY, CENSORING, EVENT = range(3)
# The columns of a node's table, which has a row for each of its records
WEIGHT, IS_EXIT, IS_EVENT, AT_RISK, HAZARD, RESIDUAL, SPREAD, BIN = range(8)
TABLE_WIDTH = 8

WITH_REPLACEMENT, WITHOUT_REPLACEMENT = range(2)
LEAF = -1
LEAST_SURVIVING = 1e-3  # of a Kaplan-Meier step, so that its hazard is finite


class Rules(NamedTuple):
    sampling: int
    sample_size: int
    by_score: bool
    variables: int
    cuts: int
    leaf_patients: int
    leaf_events: int
    random_cut: bool = False  # one allowed cut a variable, in place of the best of `cuts`
    product_limit: bool = False  # leaves hold Kaplan-Meier curves, not Nelson-Aalen
    correct_ties: bool = False  # tied events leave the risk set one by one


class Grown(NamedTuple):
    """Room for some trees, laid out as in `Trees` and `Forest`, and how much of it is used."""

    column: Integers
    threshold: Floats
    child: Integers
    leaf_end: Integers
    step: Integers
    hazard: Floats
    used: Integers  # nodes, leaves, steps


class Scratch(NamedTuple):
    draws: Integers  # by patient: how often this tree drew them
    score: Floats  # by patient
    members: Integers  # records, grouped by node
    spare: Integers
    table: Floats
    columns: Integers
    pending: Integers  # nodes yet to be split: node, start, stop


@kernel
def grow_trees(
    records: Integers,
    binned: Binned,
    rules: Rules,
    seeds: Integers,
    scratch: Scratch,
    grown: Grown,
    roots: Integers,
) -> None:
    """One tree for each seed. A tree depends on nothing but its seed."""
    for tree in range(len(seeds)):
        draw_sample(seeds[tree], rules, scratch.draws)
        count = 0
        for record in range(len(records)):
            scratch.members[count] = record
            count += scratch.draws[records[record, PATIENT]] > 0
        for column in range(len(scratch.columns)):
            scratch.columns[column] = column
        roots[tree] = grown.used[0]
        _grow_tree(records, binned, rules, count, scratch, grown)


@kernel
def draw_sample(seed: int, rules: Rules, draws: Integers) -> None:
    np.random.seed(seed)
    patients, wanted = len(draws), rules.sample_size
    if rules.sampling == WITH_REPLACEMENT:
        for patient in range(patients):
            draws[patient] = 0
        for _ in range(wanted):
            draws[int(np.random.random() * patients)] += 1
    else:
        for patient in range(patients):
            drawn = np.random.random() * (patients - patient) < wanted
            draws[patient] = drawn
            wanted -= drawn


@kernel
def _grow_tree(
    records: Integers, binned: Binned, rules: Rules, count: int, scratch: Scratch, grown: Grown
) -> None:
    pending, table = scratch.pending, scratch.table
    pending[0, 0], pending[0, 1], pending[0, 2] = grown.used[0], 0, count
    grown.used[0] += 1
    waiting = 1
    while waiting:
        waiting -= 1
        node, start, stop = pending[waiting, 0], pending[waiting, 1], pending[waiting, 2]
        members = scratch.members[start:stop]
        patients, events = fill_risk_sets(records, members, scratch.draws, table)
        column, cut = LEAF, 0
        if patients >= 2 * rules.leaf_patients and events >= max(1, 2 * rules.leaf_events):
            if rules.by_score:
                fill_scores(records, members, scratch.score, table)
            else:
                fill_residuals(len(members), table)
            column, cut = _best_split(
                binned.bins, members, table, scratch.columns, rules, patients, events
            )
        grown.column[node] = column
        if column == LEAF:
            if rules.by_score:  # which has written over the numbers at risk
                fill_risk_sets(records, members, scratch.draws, table)
            _add_leaf(records, members, table, rules, node, grown)
            continue
        left, grown.threshold[node] = _partition(binned, column, cut, members, scratch.spare)
        child = grown.child[node] = grown.used[0]
        grown.used[0] += 2
        for side, first, last in ((1, start + left, stop), (0, start, start + left)):
            pending[waiting, 0], pending[waiting, 1], pending[waiting, 2] = (
                child + side,
                first,
                last,
            )
            waiting += 1


@kernel
def fill_risk_sets(
    records: Integers, members: Integers, draws: Integers, table: Floats
) -> tuple[int, int]:
    """Count the node's patients and events, and note each time's hazard at its last record."""
    patients = events = at_risk = deaths = 0
    last = len(members) - 1
    for i in range(last + 1):
        record = members[i]
        kind, drawn = records[record, KIND], draws[records[record, PATIENT]]
        weight = -drawn if kind == ENTRY else drawn
        at_risk += weight
        deaths += drawn * (kind == EVENT)
        patients += kind != ENTRY
        events += kind == EVENT
        closes = (i == last) | (
            records[members[min(i + 1, last)], TIME_RANK] != records[record, TIME_RANK]
        )
        table[i, WEIGHT], table[i, AT_RISK] = weight, at_risk
        table[i, IS_EXIT], table[i, IS_EVENT] = kind != ENTRY, kind == EVENT
        table[i, HAZARD] = deaths * closes / max(at_risk, 1)
        deaths *= not closes
    return patients, events


@kernel
def fill_residuals(count: int, table: Floats) -> None:
    """The log-rank rule: observed minus expected events, and the hypergeometric variance."""
    cumulative = 0.0
    for i in range(count - 1, -1, -1):
        hazard, at_risk = table[i, HAZARD], table[i, AT_RISK]
        cumulative += hazard
        table[i, RESIDUAL] = table[i, WEIGHT] * (table[i, IS_EVENT] - cumulative)
        table[i, SPREAD] = hazard * (1.0 - hazard) / max(at_risk - 1.0, 1.0)


@kernel
def fill_scores(records: Integers, members: Integers, score: Floats, table: Floats) -> None:
    """The log-rank score rule: Hothorn and Lausen's scores, and their permutation variance."""
    count = len(members)
    for i in range(count):
        score[records[members[i], PATIENT]] = 0.0
    cumulative = total = 0.0
    for i in range(count - 1, -1, -1):
        if table[i, HAZARD] > 0:
            cumulative += _score_hazard(records, members, table, i)
        change = table[i, IS_EVENT] - cumulative if table[i, IS_EXIT] else cumulative
        score[records[members[i], PATIENT]] += change
        total += abs(table[i, WEIGHT]) * change
    size = 0.0
    for i in range(count):
        table[i, WEIGHT] *= table[i, IS_EXIT]
        size += table[i, WEIGHT]
    squares = 0.0
    for i in range(count):
        centred = score[records[members[i], PATIENT]] - total / size
        table[i, RESIDUAL], table[i, SPREAD] = table[i, WEIGHT] * centred, 0.0
        squares += table[i, WEIGHT] * centred * centred
    table[count - 1, AT_RISK] = size
    table[count - 1, SPREAD] = squares / (size - 1.0) / size


@kernel
def _score_hazard(records: Integers, members: Integers, table: Floats, last: int) -> float:
    """The events at one time, over one more than the number who outlast it."""
    deaths, outlasting = 0.0, table[last, AT_RISK] + 0.0
    i = last
    while i >= 0 and records[members[i], TIME_RANK] == records[members[last], TIME_RANK]:
        deaths += table[i, WEIGHT] * table[i, IS_EVENT]
        outlasting -= table[i, WEIGHT] * table[i, IS_EXIT]
        i -= 1
    return deaths / (outlasting + 1.0)


@kernel
def _best_split(
    bins: Integers,
    members: Integers,
    table: Floats,
    columns: Integers,
    rules: Rules,
    patients: int,
    events: int,
) -> tuple[int, int]:
    """The best column and cut among random candidates. A constant column is no candidate,
    nor is one that has no allowed cut to draw.
    """
    best, best_column, best_cut = 0.0, LEAF, 0
    tried = 0
    for drawn in range(len(columns)):
        pick = drawn + int(np.random.random() * (len(columns) - drawn))
        column = columns[pick]
        columns[pick], columns[drawn] = columns[drawn], column
        low, high = fill_bins(bins, column, members, table)
        if low == high:
            continue
        if rules.random_cut:
            statistic, cut = _random_cut(table, len(members), low, high, rules, patients, events)
        else:
            statistic, cut = _best_cut(table, len(members), low, high, rules, patients, events)
        if statistic > best:
            best, best_column, best_cut = statistic, column, cut
        tried += statistic >= 0
        if tried == rules.variables:
            break
    return best_column, best_cut


@kernel
def _spaced(low: int, high: int, cuts: int) -> tuple[float, float]:
    """The first cut and the spacing: even from a random start, or every cut if there are few."""
    spacing = max(1.0, (high - low) / cuts)
    return low + spacing * np.random.random() if spacing > 1 else low, spacing


@kernel
def _best_cut(
    table: Floats, count: int, low: int, high: int, rules: Rules, patients: int, events: int
) -> tuple[float, int]:
    best, best_cut = 0.0, 0
    start, spacing = _spaced(low, high, rules.cuts)
    for first in range(0, min(rules.cuts, high - low), WIDTH):
        cuts = (lane_numbers() + first) * spacing + start
        statistic = score_cuts(table, count, cuts, rules, patients, events)
        for lane in range(WIDTH):
            if statistic[lane] > best:
                best, best_cut = statistic[lane], int(cuts[lane])
    return best, best_cut


@kernel
def _random_cut(
    table: Floats, count: int, low: int, high: int, rules: Rules, patients: int, events: int
) -> tuple[float, int]:
    """One of the cuts that leave enough on each side; its statistic is -1 if there is none.

    Those cuts are one run of bins, so a pass that steps over the run has bracketed it.
    """
    while low < high:
        start, spacing = _spaced(low, high, WIDTH)
        cuts = lane_numbers() * spacing + start
        statistic, left_fits, right_fits = _try_cuts(table, count, cuts, rules, patients, events)
        first, stop = WIDTH, 0
        for lane in range(WIDTH):
            first -= int(left_fits[lane])
            stop += int(right_fits[lane])
        if first < stop:
            lane = first + int(np.random.random() * (stop - first))
            return statistic[lane], int(cuts[lane])
        if first > stop:
            break
        if first > 0:
            low = int(cuts[first - 1]) + 1
        if stop < WIDTH:
            high = min(high, int(cuts[stop]))
    return -1.0, 0


@kernel
def fill_bins(bins: Integers, column: int, members: Integers, table: Floats) -> tuple[int, int]:
    low, high = BINS, 0
    for i in range(len(members)):
        value = int(bins[column, members[i]])
        table[i, BIN] = value
        low, high = min(low, value), max(high, value)
    return low, high


@kernel
def score_cuts(
    table: Floats, count: int, cuts: Any, rules: Rules, patients: int, events: int
) -> Any:
    """The squared statistic for sending bins up to each cut left; 0 if a leaf would be small."""
    statistic, left_fits, right_fits = _try_cuts(table, count, cuts, rules, patients, events)
    return statistic * left_fits * right_fits


@kernel
def _try_cuts(
    table: Floats, count: int, cuts: Any, rules: Rules, patients: int, events: int
) -> tuple[Any, Any, Any]:
    """For each cut: the squared statistic, and whether each side is enough for a leaf."""
    at_risk = residual = variance = left_patients = left_events = lanes(0)
    for i in range(count):
        left = table[i, BIN] <= cuts
        at_risk += left * table[i, WEIGHT]
        residual += left * table[i, RESIDUAL]
        variance += at_risk * (table[i, AT_RISK] - at_risk) * table[i, SPREAD]
        left_patients += left * table[i, IS_EXIT]
        left_events += left * table[i, IS_EVENT]
    left_fits = (rules.leaf_patients <= left_patients) * (rules.leaf_events <= left_events)
    right_fits = rules.leaf_patients <= patients - left_patients
    right_fits *= rules.leaf_events <= events - left_events
    varies = lanes(1e-9) <= variance
    return varies * residual * residual / (variance + 1e-30), left_fits, right_fits


@kernel
def _partition(
    binned: Binned, column: int, cut: int, members: Integers, spare: Integers
) -> tuple[int, float]:
    """Move the left child's records to the front. The threshold is midway between the sides."""
    left = right = 0
    below, above = 0, BINS - 1
    for i in range(len(members)):
        record = members[i]
        value = int(binned.bins[column, record])
        goes_left = value <= cut
        members[left] = spare[right] = record
        left += goes_left
        right += not goes_left
        below = max(below, value * goes_left)
        above = min(above, value + BINS * goes_left)
    for i in range(right):
        members[left + i] = spare[i]
    lower, upper = binned.highest[column, below], binned.lowest[column, above]
    middle = lower / 2 + upper / 2
    return left, middle if middle < upper else lower


@kernel
def _add_leaf(
    records: Integers, members: Integers, table: Floats, rules: Rules, node: int, grown: Grown
) -> None:
    """Store the hazard's increments, by rising time, at their steps of the shared grid."""
    leaf, first = grown.used[1], grown.used[2]
    end = first
    for i in range(len(members) - 1, -1, -1):
        step = records[members[i], STEP]
        if table[i, HAZARD] > 0 and step >= 0:
            if end == first or grown.step[end - 1] != step:
                grown.step[end], grown.hazard[end] = step, 0.0
                end += 1
            hazard = table[i, HAZARD]
            if rules.product_limit:
                hazard = -math.log(max(1.0 - hazard, LEAST_SURVIVING))
            elif rules.correct_ties:
                deaths, hazard = round(hazard * table[i, AT_RISK]), 0.0
                for before in range(deaths):
                    hazard += 1.0 / (table[i, AT_RISK] - before)
            grown.hazard[end - 1] += hazard
    grown.child[node], grown.threshold[node], grown.leaf_end[leaf] = leaf, 0.0, end
    grown.used[1], grown.used[2] = leaf + 1, end
