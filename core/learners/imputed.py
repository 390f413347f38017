"""Recursively imputed trees as a learner, with their authors' settings."""

from dataclasses import replace

from core.estimators.fitted_forest import Forest
from core.estimators.imputed_trees import ImputedTrees
from core.learners.ensemble import Method
from core.learners.forest import SMALLEST_LEAF
from core.learners.tuning import Rows, untuned

# Past the paper's size leaves grow, or a registry's model would take hundreds of megabytes.
PAPER_SIZE, ROWS_A_LEAF_PATIENT = 2_500, 100
USUAL = ImputedTrees(leaf_patients=SMALLEST_LEAF)


class Imputation:
    def fit(self, rows: Rows) -> Forest:
        trees = min(USUAL.trees, max(rows.budget.trees // 2, 1))
        most = rows.budget.rows_per_tree
        leaf = max(SMALLEST_LEAF, (min(len(rows.design), most) - PAPER_SIZE) // ROWS_A_LEAF_PATIENT)
        sized = replace(USUAL, trees=trees, leaf_patients=leaf, rows_per_tree=most)
        return sized.fit(rows.design, rows.outcome, rows.times, rows.seed, rows.threads)

    def describe(self) -> str:
        return (
            f"{USUAL.trees} extremely randomised trees, {USUAL.cycles} cycles of imputation, "
            f"leaves of at least {USUAL.leaf_events} events"
        )


IMPUTED_TREES = Method(
    "Imputed trees", "recursively imputed survival trees", lambda *_: untuned(Imputation()), 0.3
)
