"""Recursively imputed survival trees (Zhu and Kosorok, 2012).

Leaves hold Kaplan-Meier curves. A small leaf's Nelson-Aalen curve understates its risk, and each
cycle would impute from that error and add to it.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from core.arrays import Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.binning import bin_columns
from core.estimators.compiled import kernel, on_threads, shares
from core.estimators.fitted_forest import Forest, join_forests
from core.estimators.forest import SurvivalForest, follow_up_records, grow_forest, steps_of
from core.estimators.grid import time_grid
from core.estimators.growth import CENSORING, EVENT, KIND, PATIENT, STEP, TIME_RANK

CURVES_AT_ONCE = 256


@dataclass(frozen=True)
class ImputedTrees:
    """The same seed grows the same trees on any number of threads."""

    trees: int = 50
    cycles: int = 5
    leaf_events: int = 6
    leaf_patients: int = 5
    rows_per_tree: int | None = None

    def fit(
        self, design: Floats, outcome: TimeToEvent, times: Floats, seed: int = 0, threads: int = 1
    ) -> Forest:
        """The last cycle's forest, stepping at `times`. The others step at the event times."""
        rules = SurvivalForest(
            self.trees,
            self.leaf_patients,
            min_events_leaf=self.leaf_events,
            sampling="none",
            max_samples=self.rows_per_tree,
        ).rules_for(*design.shape)
        rules = rules._replace(random_cut=True, product_limit=True)
        follow_up, random = _FollowUp(outcome), np.random.default_rng(seed)
        binned = bin_columns(design, follow_up.records[:, PATIENT], threads)
        unfinished = follow_up.records[follow_up.censored, PATIENT]
        cycles = self.cycles if len(unfinished) else 0

        def grow(tree: int, seeds: Integers, drawn: Integers | None, grid: Floats) -> Forest:
            records, order = follow_up.completed(None if drawn is None else drawn[tree], grid)
            own = binned._replace(bins=binned.bins.take(order, axis=1))
            return grow_forest(records, own, rules, seeds[tree : tree + 1], grid)

        drawn = None
        for cycle in range(cycles + 1):
            seeds = random.integers(2**32, size=self.trees + 1)
            grid = times if cycle == cycles else follow_up.grid
            each = partial(grow, seeds=seeds, drawn=drawn, grid=grid)
            forest = join_forests(on_threads(each, range(self.trees), threads))
            if cycle < cycles:
                drawn = impute(forest, design, outcome.time, unfinished, int(seeds[-1]), threads)
        return forest


def impute(
    forest: Forest, design: Floats, time: Floats, patients: Integers, seed: int, threads: int = 1
) -> Integers:
    """Trees x patients: a draw from each one's curve, given that they outlast their `time`.

    A draw is a place in `forest.times`, or one past the last for outlasting the study.
    """
    leaves, trees = forest.risk_steps(forest.times), len(forest.trees)
    passed = np.searchsorted(forest.times, time[patients], "right")
    drawn = np.empty((len(patients), trees), np.uint16)

    def draw(part: slice) -> None:
        masses = forest.trees.total(design[patients[part]], leaves)
        chances = np.random.default_rng([seed, part.start]).random(drawn[part].shape)
        _draw(masses, trees, passed[part], chances, drawn[part])

    on_threads(draw, shares(len(patients), 1 + len(patients) // CURVES_AT_ONCE), threads)
    return np.ascontiguousarray(drawn.T)


class _FollowUp:
    """The records as observed, and as they would be with some censored patients' times drawn."""

    def __init__(self, outcome: TimeToEvent) -> None:
        self.grid = time_grid(outcome)
        self.records = follow_up_records(outcome, self.grid)
        self.censored = np.flatnonzero(self.records[:, KIND] == CENSORING)
        late = np.empty(0) if outcome.entry is None else outcome.entry[outcome.entry > 0]
        ranked = np.unique(np.r_[outcome.time, late])
        self._drawn_ranks = np.r_[np.searchsorted(ranked, self.grid), len(ranked) - 1]
        self._ranked, self._own_steps = ranked, steps_of(ranked, self.grid)

    def completed(self, drawn: Integers | None, times: Floats) -> tuple[Integers, Integers]:
        """Records by falling time that step at `times`, and where each was in `records`."""
        changed = self.records.copy()
        if drawn is not None:
            changed[self.censored, TIME_RANK] = self._drawn_ranks[drawn]
            changed[self.censored, KIND] = np.where(drawn < len(self.grid), EVENT, CENSORING)
        steps = self._own_steps if times is self.grid else steps_of(self._ranked, times)
        records, order = np.empty_like(changed), np.empty(len(changed), np.intp)
        _sort(changed, steps, np.zeros(len(steps) + 1, np.int64), records, order)
        return records, order


@kernel
def _draw(masses: Floats, total: int, passed: Integers, chances: Floats, drawn: Integers) -> None:
    """`masses` (patients x steps) are out of `total`; the rest lies beyond the last step."""
    steps = masses.shape[1]
    for patient in range(len(masses)):
        risk, first = masses[patient], passed[patient]
        so_far = 0.0
        for step in range(steps):
            so_far += risk[step]
            risk[step] = so_far
        spent = risk[first - 1] if first else 0.0
        for tree in range(chances.shape[1]):
            reached = spent + chances[patient, tree] * (total - spent)
            low, count = first, steps - first + 1
            while count > 1:
                half = count // 2
                low += half * (risk[np.uint64(low + half - 1)] <= reached)
                count -= half
            drawn[patient, tree] = low


@kernel
def _sort(
    records: Integers, steps: Integers, places: Integers, ordered: Integers, order: Integers
) -> None:
    """A counting sort by falling rank. `steps` has each rank's step."""
    for record in range(len(records)):
        places[records[record, TIME_RANK]] += 1
    for rank in range(len(steps) - 1, -1, -1):
        places[rank] += places[rank + 1]
    for record in range(len(records) - 1, -1, -1):
        rank = records[record, TIME_RANK]
        places[rank] -= 1
        place = places[rank]
        order[place] = record
        ordered[place, PATIENT], ordered[place, KIND] = (
            records[record, PATIENT],
            records[record, KIND],
        )
        ordered[place, TIME_RANK], ordered[place, STEP] = rank, steps[rank]
