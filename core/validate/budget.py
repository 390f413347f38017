"""How much work each effort does, for a cohort of a given size."""

from dataclasses import dataclass

from core.setup import Effort

PAPER_SIZE = 100  # the patients on whom the paper ran its 1,000 trials a learner
LARGE_COHORT = 30_000  # from here, one hold-out judges a model as well as five folds do


@dataclass(frozen=True)
class Budget:
    folds: int
    repeats: int
    trials: int  # for each learner; 0 takes sound defaults
    trees: int
    refits: int  # on halves of the cohort, for each patient's range
    replicates: int  # of the bootstrap
    inner_folds: int = 3
    inner_repeats: int = 1
    rows_to_tune: int = 8_000
    rows_per_tree: int = 25_000


def budget_for(effort: Effort, patients: int) -> Budget:
    if effort == "quick":
        return Budget(folds=3, repeats=1, trials=0, trees=100, refits=10, replicates=200)
    if effort == "standard":
        repeats = 3 if patients < 300 else 2 if patients < 600 else 1
        return Budget(folds=5, repeats=repeats, trials=8, trees=500, refits=20, replicates=1_000)
    trials = max(24, min(1_000, 1_000 * PAPER_SIZE // patients))
    return Budget(
        folds=5,
        repeats=3 if patients < LARGE_COHORT else 1,
        trials=trials,
        trees=1_000,
        refits=40,
        replicates=10_000,
        inner_folds=5,
        inner_repeats=3 if patients < 600 else 1,
        rows_to_tune=16_000,
        rows_per_tree=50_000,
    )
