"""Repeated measurements on the paper's shape: `python -m benchmarks.biomarkers`.

randomForestSRC is timed if `Rscript` on the PATH has it.
"""

import tempfile
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.forest import LEAF, TREES, fastest, r_peer
from benchmarks.simulated import BENCHMARK_SIZES, Simulated, simulate, simulate_visits
from benchmarks.training import SETUP
from core.estimators.forest import SurvivalForest
from core.explain.permutation import shuffle_out_of_bag
from core.learners.svm import Svm
from core.learners.tuning import Rows
from core.pipeline import train_from_file
from core.setup import Source, Visits
from core.validate.budget import budget_for


def importance(cohort: Simulated) -> None:
    x, outcome = cohort.values, cohort.outcome
    forest = SurvivalForest(TREES, LEAF, 1, 0).fit(x, outcome)
    ours = fastest(
        lambda: shuffle_out_of_bag(forest, x, outcome, np.arange(x.shape[1]), 0).importance()
    )
    print(f"Permutation importance, 560 x 73: {ours:.3f} s")
    table = (
        pd.DataFrame(x).add_prefix("x").assign(time=outcome.time, event=outcome.event.astype(int))
    )
    if peer := r_peer("importance", table, len(x), TREES):
        print(f"  randomForestSRC: {peer[0]:.2f} s, {peer[0] / ours:.0f}x ours")


def svm(cohort: Simulated) -> None:
    patients, columns = cohort.values.shape
    rows = Rows(
        cohort.values,
        np.arange(columns),
        cohort.outcome,
        np.array([700.0]),
        budget_for("quick", patients),
        0,
    )
    seconds = fastest(lambda: Svm("additive").fit(rows))
    tracemalloc.start()
    Svm("additive").fit(rows)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(
        f"Additive SVM with its four calibration fits, {patients:,} x {columns}: {seconds:.2f} s, "
        f"{peak:.0f} MB"
    )


def whole_study() -> None:
    setup = replace(SETUP, study="biomarkers", visits=Visits("365", "Visit day"))
    with tempfile.TemporaryDirectory() as folder:
        simulate_visits(812, markers=48, baseline=25).to_csv(
            file := Path(folder, "c.csv"), index=False
        )
        started = time.perf_counter()
        train_from_file(Source(str(file)), setup, 2)
    print(
        "The whole study, 812 patients, 48 markers, two threads: "
        f"{time.perf_counter() - started:.0f} s"
    )


if __name__ == "__main__":
    small, large = (simulate(*size, seed=2) for size in BENCHMARK_SIZES[::2])
    with threadpool_limits(1):
        importance(small)
        svm(small)
        svm(large)
    whole_study()
