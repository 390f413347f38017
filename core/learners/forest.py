"""The survival forest and the search for its settings, scored out of bag."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.estimators.fitted_forest import Forest
from core.estimators.forest import Sampling, SplitRule, SurvivalForest
from core.learners.tuning import Rows, Search, tuning_rows, untuned
from core.progress import Meter
from core.validate.brier import BrierScorer

SMALLEST_LEAF = 5  # so that no leaf tells one patient's outcome
LEAF_SIZES = (6, 12, 24, 48)
TREES_TO_TUNE = 120
MOST_VARIABLES = 150


@dataclass(frozen=True)
class ForestSettings:
    leaf_size: int
    variables: int
    cuts: int = 8
    leaf_events: int = 0
    split_rule: SplitRule = "log-rank"
    sampling: Sampling = "without-replacement"

    def fit(self, rows: Rows) -> Forest:
        return self.grow(rows, rows.budget.trees).forest_

    def grow(self, rows: Rows, trees: int) -> SurvivalForest:
        forest = SurvivalForest(
            n_estimators=trees,
            min_samples_leaf=max(self.leaf_size, SMALLEST_LEAF),
            n_jobs=rows.threads,
            random_state=rows.seed,
            max_features=self.variables,
            n_cuts=self.cuts,
            min_events_leaf=self.leaf_events,
            split_rule=self.split_rule,
            sampling=self.sampling,
            max_samples=rows.budget.rows_per_tree,
            correct_ties=True,
        )
        return forest.fit(rows.design, rows.outcome, rows.times)

    def describe(self) -> str:
        events = f" and {self.leaf_events} events" if self.leaf_events else ""
        return (
            f"{self.split_rule} rule, sampling {self.sampling.replace('-', ' ')}, "
            f"{self.variables} variables and {self.cuts} cuts a split, "
            f"leaves of at least {self.leaf_size} patients{events}"
        )


def search_forest(rows: Rows, meter: Meter, fixed: dict[str, Any]) -> Search:
    """`fixed` holds the fields of `ForestSettings` that the user has set."""
    columns, usual = rows.design.shape[1], default_settings(*rows.design.shape)
    if (sample := tuning_rows(rows)) is None:
        return untuned(replace(usual, **fixed))
    grid = [ForestSettings(size, count) for size in LEAF_SIZES for count in _variables(columns)]
    candidates = [usual] if rows.budget.trials == 1 else grid
    candidates += random_settings(columns, rows.budget.trials - len(candidates), rows.seed, 60)
    trials = tuple(dict.fromkeys(replace(each, **fixed) for each in candidates))
    scorer, losses = BrierScorer(sample.outcome, sample.times), []
    for trial in trials:
        # Only a subsample leaves every patient out of some trees.
        forest = replace(trial, sampling="without-replacement").grow(sample, TREES_TO_TUNE)
        losses.append(scorer.losses(forest.out_of_bag_risk(sample.design, sample.times)).mean())
        meter.advance(1 / len(trials))
    return Search(trials, np.array(losses))


def default_settings(patients: int, columns: int) -> ForestSettings:
    leaf_size = int(np.clip(math.sqrt(patients) / 2, SMALLEST_LEAF, LEAF_SIZES[-1]))
    return ForestSettings(leaf_size, _variables(columns)[0])


def random_settings(columns: int, count: int, seed: int, largest_leaf: int) -> list[ForestSettings]:
    """Leaf sizes, variables and cuts, each uniform on a log scale."""
    least, most = [SMALLEST_LEAF, 1, 1], [largest_leaf, _variables(columns)[1] + 1, 17]
    drawn = np.random.default_rng(seed).uniform(np.log(least), np.log(most), (max(count, 0), 3))
    return [ForestSettings(*each) for each in np.exp(drawn).astype(int).tolist()]


def _variables(columns: int) -> tuple[int, int]:
    """Few and many to try at a split."""
    few = math.ceil(math.sqrt(columns))
    return few, min(max(few, math.ceil(columns / 2)), MOST_VARIABLES)
