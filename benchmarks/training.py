"""Training and explaining beside scikit-survival and shap: `python -m benchmarks.training`."""

import tempfile
import time
from functools import partial
from pathlib import Path

import shap
from sksurv.ensemble import RandomSurvivalForest
from sksurv.util import Surv

from benchmarks.forest import LEAF, TREES, fastest
from benchmarks.simulated import BENCHMARK_SIZES, Simulated, simulate
from core.assess import assess
from core.model import TrainedModel
from core.pipeline import train_from_file
from core.setup import FollowUp, Setup, Source
from models_store.codec import encode

SETUP = Setup(
    "risk", "Benchmark", outcome=FollowUp(time="Follow-up (days)", status="Status", event=("Dead",))
)
FEW_ROWS = 10  # the peer is timed with as many background rows as ours, and with these


def standard_training(cohort: Simulated, threads: int) -> tuple[float, TrainedModel]:
    """From the file to the finished model, validation and charts included."""
    with tempfile.TemporaryDirectory() as folder:
        cohort.table().to_csv(file := Path(folder, "cohort.csv"), index=False)
        started = time.perf_counter()
        model = train_from_file(Source(str(file)), SETUP, threads).model
        return time.perf_counter() - started, model


def peer_forest(cohort: Simulated) -> tuple[float, RandomSurvivalForest]:
    forest = RandomSurvivalForest(TREES, min_samples_leaf=LEAF, random_state=0)
    y = Surv.from_arrays(cohort.outcome.event, cohort.outcome.time)
    return fastest(lambda: forest.fit(cohort.values, y)), forest


def explaining() -> None:
    cohort = simulate(*BENCHMARK_SIZES[0], seed=2)
    model, forest = standard_training(cohort, 2)[1], peer_forest(cohort)[1]
    patient = cohort.table().iloc[0]
    entries = {name: str(patient[name]) for name in model.schema.names}
    ours = fastest(lambda: assess(model, entries))
    print(f"One patient, 73 variables: risk, range and SHAP in {ours * 1000:.0f} ms")
    for rows in (len(model.background), FEW_ROWS):
        explainer = shap.PermutationExplainer(forest.predict, cohort.values[1 : 1 + rows])
        # One order and its reverse, the least that this explainer does.
        explain = partial(explainer, cohort.values[:1], max_evals=2 * 73 + 1, silent=True)
        theirs = fastest(explain, 20)
        print(f"  shap, {rows} background rows: {theirs:.2f} s, {theirs / ours:.0f}x ours")


def training() -> None:
    cohort = simulate(*BENCHMARK_SIZES[1], seed=2)
    (one, model), (two, _) = standard_training(cohort, 1), standard_training(cohort, 2)
    size, theirs = sum(map(len, encode(model))) / 1e6, peer_forest(cohort)[0]
    print(f"Standard training, 2,473 x 11: {one:.1f} s, {two:.1f} s on two threads, {size:.1f} MB")
    print(f"  one scikit-survival forest: {theirs:.1f} s, {theirs / one:.1f}x ours on one thread")


if __name__ == "__main__":
    explaining()
    training()
