"""The paper's search beside scikit-survival and shap: `python -m benchmarks.triage`.

On 94 simulated patients x 58 candidates, on one thread: 1,000 elastic-net, 1,000 forest and 100
network trials, each cross-validated 5-fold, and SHAP for each learner's best 100. The peer is timed
on a sample of trials and patients and scaled up. It has no survival network, so its time leaves
those trials out, while ours includes them.
"""

import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import shap
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.metrics import brier_score
from sksurv.util import Surv
from threadpoolctl import threadpool_limits

from benchmarks.simulated import simulate_candidates
from benchmarks.training import SETUP
from core.cohort import Cohort
from core.learners import forest, selection
from core.learners.learner import Work
from core.pipeline import train_from_file
from core.progress import Meter
from core.setup import Source
from core.validate.budget import budget_for
from core.validate.splits import stratified_folds

TRIALS, KEPT, SAMPLE, PATIENTS_TIMED = 1_000, 100, 10, 2


def timed(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def peer_seconds(cohort: Cohort, models: list[Any], horizon: float) -> tuple[float, float]:
    """For the search, and for the SHAP values, with our background and number of orders."""
    x, y = cohort.values, Surv.from_arrays(cohort.outcome.event, cohort.outcome.time)
    fold = stratified_folds(cohort.outcome, selection.FOLDS, np.random.default_rng(0))

    def cross_validate(model: Any) -> None:
        for held_out in (fold == each for each in range(selection.FOLDS)):
            curves = model.fit(x[~held_out], y[~held_out]).predict_survival_function(x[held_out])
            brier_score(y, y[held_out], [curve(horizon) for curve in curves], horizon)

    def explain(model: Any) -> float:
        explainer = shap.PermutationExplainer(model.fit(x, y).predict, x[: selection.BACKGROUND])
        options = {"max_evals": 2 * x.shape[1] + 1, "silent": True}
        explainer(x[-1:], **options)  # it compiles at first use
        return timed(lambda: explainer(x[-PATIENTS_TIMED:], **options)) * len(x) / PATIENTS_TIMED

    searching = np.mean([timed(lambda model=model: cross_validate(model)) for model in models])
    return TRIALS * float(searching), KEPT * float(np.mean([explain(model) for model in models]))


def full_search() -> None:
    cohort = simulate_candidates(94, seed=0, signal=1.5).cohort()
    horizon = float(np.median(cohort.outcome.time[cohort.outcome.event]))
    selection.select(cohort, Work((horizon,), budget_for("quick", 94), 1, 1, Meter()))
    work = Work((horizon,), budget_for("thorough", 94), 1, 1, Meter())
    ours = timed(lambda: selection.select(cohort, work))
    alphas, shares = np.geomspace(0.5, 0.05, SAMPLE), np.geomspace(0.05, 1, SAMPLE)
    nets = [
        CoxnetSurvivalAnalysis(alphas=[alpha], l1_ratio=share, fit_baseline_model=True)
        for alpha, share in zip(alphas, shares, strict=True)
    ]
    forests = [
        RandomSurvivalForest(
            selection.TREES, min_samples_leaf=each.leaf_size, max_features=each.variables
        )
        for each in forest.random_settings(58, SAMPLE, 1, largest_leaf=25)
    ]
    search, explaining = np.sum(
        [peer_seconds(cohort, each, horizon) for each in (nets, forests)], axis=0
    )
    print(f"The full search with SHAP: {ours:.0f} s")
    print(
        f"  peer: {search:.0f} s searching + {explaining:.0f} s SHAP, "
        f"{(search + explaining) / ours:.0f}x ours"
    )


def standard_effort() -> None:
    with tempfile.TemporaryDirectory() as folder:
        simulate_candidates(94, seed=0, signal=1.5).table().to_csv(
            file := Path(folder, "c.csv"), index=False
        )
        seconds = timed(
            lambda: train_from_file(Source(str(file)), replace(SETUP, study="triage"), 2)
        )
    print(f"Standard effort, validation included, two threads: {seconds:.0f} s")


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # Coxnet's, when a penalty leaves no coefficient
    with threadpool_limits(1):
        full_search()
    standard_effort()
