"""The random survival forest (Ishwaran and others, 2008)."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.cohort import TimeToEvent
from core.estimators import growth
from core.estimators.binning import BINS, Binned, bin_columns
from core.estimators.compiled import cores, on_threads, shares
from core.estimators.fitted_forest import Forest, join_forests
from core.estimators.grid import time_grid
from core.estimators.trees import Trees

SplitRule = Literal["log-rank", "log-rank-score"]
Sampling = Literal["without-replacement", "with-replacement", "none"]
SAMPLE_SHARE = 0.632
SMALLEST_SAMPLE = 5  # so that even a tree with no split has five patients in its leaf
TREES_PER_MASK = 64  # bounds the memory of out-of-bag prediction


@dataclass
class SurvivalForest:
    """A scikit-learn style estimator. The same seed grows the same trees on any number of threads.

    `max_features` (default: the root of their number) variables are tried at each split, each at
    `n_cuts` cuts (None: all). A leaf has `min_samples_leaf` distinct patients and
    `min_events_leaf` events at least. `max_samples` caps the rows that a tree sees. `correct_ties`
    gives the leaves Fleming and Harrington's hazard, without which coarse times understate risk.
    """

    n_estimators: int = 500
    min_samples_leaf: int = 15
    n_jobs: int | None = None
    random_state: int | None = None
    max_features: int | None = None
    n_cuts: int | None = 16
    min_events_leaf: int = 0
    split_rule: SplitRule = "log-rank"
    sampling: Sampling = "without-replacement"
    max_samples: int | None = None
    correct_ties: bool = False

    def fit(self, X: Any, y: Any, times: Floats | None = None) -> Self:
        """`y` is a `TimeToEvent` or scikit-survival's (event, time) array.

        The leaves step at `times`, by default the event times.
        """
        design, outcome = _checked(X), _as_outcome(y)
        if len(design) != len(outcome) or not outcome.events:
            raise ValueError("y needs one outcome for each row of X, and at least one event")
        times = time_grid(outcome) if times is None else times
        records = follow_up_records(outcome, times)
        binned = bin_columns(design, records[:, growth.PATIENT], self._threads)
        self.n_features_in_ = design.shape[1]
        self._rules = self.rules_for(*design.shape)
        self._seeds = np.random.default_rng(self.random_state).integers(
            2**32, size=self.n_estimators
        )

        def grow(share: slice) -> Forest:
            return grow_forest(records, binned, self._rules, self._seeds[share], times)

        parts = shares(self.n_estimators, 1 if self._threads == 1 else 2 * self._threads)
        self.forest_ = join_forests(on_threads(grow, parts, self._threads))
        return self

    def predict(self, X: Any) -> Floats:
        """The cumulative hazard summed over the event times: higher means earlier events."""
        design, leaves = _checked(X, self.n_features_in_), self.forest_.mortality()
        totals = on_threads(
            lambda rows: self.forest_.trees.total(design[rows], leaves),
            shares(len(design), max(self._threads, len(design) // 4096)),
            self._threads,
        )
        return np.concatenate(totals)[:, 0] / self.n_estimators

    def out_of_bag_risk(self, X: Any, times: Floats) -> Floats:
        """Each training row's risk from the trees that did not draw it; NaN if all did."""
        design, leaves = _checked(X, self.n_features_in_), self.forest_.risk_steps(times)
        totals, trees = np.zeros((len(design), len(times))), np.zeros((len(design), 1))
        for first, left_out in self.left_out(len(design)):
            totals += self.forest_.trees.total(design, leaves, first, left_out)
            trees[:, 0] += left_out.sum(axis=0)
        return totals.cumsum(axis=1) / np.where(trees > 0, trees, np.nan)

    def out_of_bag_scores(self, X: Any, every: int = 10) -> Iterator[tuple[int, Floats]]:
        """As trees are added: their number, and each training row's out-of-bag `predict`."""
        design, leaves = _checked(X, self.n_features_in_), self.forest_.mortality()
        totals, trees = np.zeros((2, len(design)))
        for first, left_out in self.left_out(len(design), every):
            totals += self.forest_.trees.total(design, leaves, first, left_out)[:, 0]
            trees += left_out.sum(axis=0)
            yield first + len(left_out), totals / np.where(trees > 0, trees, np.nan)

    def left_out(self, rows: int, at_once: int = TREES_PER_MASK) -> Iterator[tuple[int, Flags]]:
        """The first of some trees, and which training rows each of them did not draw."""
        for first in range(0, self.n_estimators, at_once):
            seeds = self._seeds[first : first + at_once]
            draws = np.empty((len(seeds), rows), np.int32)
            for seed, drawn in zip(seeds, draws, strict=True):
                growth.draw_sample(seed, self._rules, drawn)
            yield first, draws == 0

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return asdict(self)

    def set_params(self, **parameters: Any) -> Self:
        vars(self).update(asdict(replace(self, **parameters)))
        return self

    def rules_for(self, patients: int, columns: int) -> growth.Rules:
        sampling, share = {
            "without-replacement": (growth.WITHOUT_REPLACEMENT, SAMPLE_SHARE),
            "with-replacement": (growth.WITH_REPLACEMENT, 1.0),
            "none": (growth.WITHOUT_REPLACEMENT, 1.0),
        }[self.sampling]
        sizes = (self.n_estimators, self.min_samples_leaf, self.max_features, self.n_cuts)
        if any(size is not None and size < 1 for size in (*sizes, self.max_samples)):
            raise ValueError("The numbers of trees, rows, variables and cuts must be at least 1")
        sample_size = max(math.ceil(share * patients), min(SMALLEST_SAMPLE, patients))
        return growth.Rules(
            sampling=sampling,
            sample_size=int(min(sample_size, self.max_samples or patients)),
            by_score={"log-rank": False, "log-rank-score": True}[self.split_rule],
            variables=int(self.max_features or math.ceil(math.sqrt(columns))),
            cuts=int(self.n_cuts or BINS),
            leaf_patients=int(self.min_samples_leaf),
            leaf_events=int(self.min_events_leaf),
            correct_ties=bool(self.correct_ties),
        )

    @property
    def _threads(self) -> int:
        return cores() if self.n_jobs == -1 else self.n_jobs or 1


def follow_up_records(outcome: TimeToEvent, times: Floats) -> Integers:
    """Exits and late entries by falling time, in the columns that `growth` names."""
    late = np.flatnonzero(outcome.entry > 0) if outcome.entry is not None else np.empty(0, int)
    time = outcome.time if outcome.entry is None else np.r_[outcome.time, outcome.entry[late]]
    records = np.empty((len(time), 4), np.int32)
    records[:, growth.PATIENT] = np.r_[np.arange(len(outcome)), late]
    records[:, growth.TIME_RANK] = np.unique(time, return_inverse=True)[1]
    records[:, growth.STEP] = steps_of(time, times)
    records[:, growth.KIND] = growth.ENTRY
    records[: len(outcome), growth.KIND] = np.where(outcome.event, growth.EVENT, growth.CENSORING)
    return records[np.argsort(-time, kind="stable")]


def steps_of(time: Floats, times: Floats) -> Integers:
    """The first of `times` at or after each time; -1 if there is none."""
    return np.where(time <= times[-1], np.searchsorted(times, time), -1)


def grow_forest(
    records: Integers, binned: Binned, rules: growth.Rules, seeds: Integers, times: Floats
) -> Forest:
    patients = int(np.count_nonzero(records[:, growth.KIND] != growth.ENTRY))
    events = int(np.count_nonzero(records[:, growth.KIND] == growth.EVENT))
    leaves = max(1, rules.sample_size // rules.leaf_patients)  # at most, in one tree
    scratch = growth.Scratch(
        draws=np.empty(patients, np.int32),
        score=np.empty(patients),
        members=np.empty(len(records) + 1, np.uint32),
        spare=np.empty(len(records) + 1, np.uint32),
        table=np.empty((len(records), growth.TABLE_WIDTH), np.float32),
        columns=np.empty(len(binned.bins), np.uint32),
        pending=np.empty((leaves + 1, 3), np.int64),
    )
    nodes, steps = 2 * leaves * len(seeds), min(events, rules.sample_size) * len(seeds)
    grown = growth.Grown(
        column=np.empty(nodes, np.int32),
        threshold=np.empty(nodes),
        child=np.empty(nodes, np.int32),
        leaf_end=np.empty(nodes // 2, np.int32),
        step=np.empty(steps, np.uint16),
        hazard=np.empty(steps, np.float32),
        used=np.zeros(3, np.int64),
    )
    roots = np.empty(len(seeds), np.int32)
    growth.grow_trees(records, binned, rules, seeds, scratch, grown, roots)
    nodes, leaves, steps = grown.used
    trees = Trees(roots, grown.column[:nodes], grown.threshold[:nodes], grown.child[:nodes])
    return Forest(trees, times, grown.leaf_end[:leaves], grown.step[:steps], grown.hazard[:steps])


def _checked(X: Any, columns: int | None = None) -> Floats:
    design = np.asarray(X, dtype=np.float64)
    if design.ndim != 2 or not design.shape[1] or not np.isfinite(design).all():
        raise ValueError("X must be a table of finite numbers")
    if columns not in (None, design.shape[1]):
        raise ValueError(f"X has {design.shape[1]} columns, but the forest was fitted on {columns}")
    return design


def _as_outcome(y: Any) -> TimeToEvent:
    if isinstance(y, TimeToEvent):
        return y
    event, time = (y[name] for name in y.dtype.names)
    if not np.isfinite(time).all():
        raise ValueError("The times in y must be finite")
    return TimeToEvent(time.astype(float), event.astype(bool))
