"""The forest beside its peers: `python -m benchmarks.forest [--peer-trees N]`.

500 trees, root-p variables a split, leaves of 15, one thread. R's peers are timed if `Rscript` on
the PATH has them. Trees are independent, so on the largest cohort a peer's time is taken on
`--peer-trees` trees and scaled to 500, and its C is compared with that of as many of our trees.
"""

import argparse
import pickle
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sksurv.ensemble import RandomSurvivalForest
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

from benchmarks.simulated import BENCHMARK_SIZES, simulate
from core.arrays import Floats
from core.estimators.forest import SurvivalForest
from models_store.codec import encode

TREES, LEAF, UNSEEN = 500, 15, 5_000
R_SCRIPT = Path(__file__).with_name("forest.R")


def fastest(job: Callable[[], object], seconds: float = 3.0) -> float:
    """The best of as many runs as fit in `seconds`, and of one at least."""
    times: list[float] = []
    while not times or sum(times) + min(times) < seconds:
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def r_peer(
    name: str, table: pd.DataFrame, patients: int, trees: int, leaf: int = LEAF
) -> tuple[float, Floats] | None:
    if shutil.which("Rscript") is None:
        return None
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(file := Path(folder, "cohort.csv"), index=False)
        command = ["Rscript", str(R_SCRIPT), name, str(file), str(patients), str(trees), str(leaf)]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
    numbers = np.array(run.stdout.split(), float)
    return (numbers[0], numbers[1:]) if run.returncode == 0 else None


def compare(patients: int, variables: int, event_share: float, peer_trees: int) -> None:
    cohort = simulate(patients + UNSEEN, variables, event_share, seed=2)
    x, y = cohort.values, Surv.from_arrays(cohort.outcome.event, cohort.outcome.time)
    seen, unseen = slice(patients), slice(patients, None)

    def concordance(score: Floats) -> float:
        return concordance_index_censored(y["event"][unseen], y["time"][unseen], score)[0]

    def ours(trees: int = TREES, threads: int = 1) -> SurvivalForest:
        return SurvivalForest(trees, LEAF, threads, 0).fit(x[seen], y[seen])

    forest = ours()
    one, two = fastest(ours, 6), fastest(lambda: ours(threads=2), 6)
    size = sum(map(len, encode(forest.forest_))) / 1e6
    print(f"{patients:,} x {variables}: {one:.3f} s, {one / two:.2f}x on two threads, ", end="")
    print(f"{size:.1f} MB, C {concordance(forest.predict(x[unseen])):.4f}")
    trees = TREES if patients < 10_000 else peer_trees
    our_c = concordance(ours(trees).predict(x[unseen]))

    def report(name: str, seconds: float, score: Floats, extra: str = "") -> None:
        seconds *= TREES / trees
        gap = f"our C {our_c - concordance(score):+.4f} at {trees} trees"
        print(f"  {name}: {seconds:.1f} s, {seconds / one:.0f}x ours, {gap}{extra}", flush=True)

    table = pd.DataFrame(x).add_prefix("x").assign(time=y["time"], event=y["event"].astype(int))
    for name in ("randomForestSRC", "ranger-extratrees"):
        if result := r_peer(name, table, patients, trees):
            report(name, *result)
    peer = RandomSurvivalForest(trees, min_samples_leaf=LEAF, random_state=0)
    seconds = fastest(lambda: peer.fit(x[seen], y[seen]))
    size = sum(len(pickle.dumps(tree)) for tree in peer.estimators_) / 1e6 * TREES / trees
    report("scikit-survival", seconds, peer.predict(x[unseen]), f", {size:,.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-trees", type=int, default=25)
    peer_trees = parser.parse_args().peer_trees
    for size in BENCHMARK_SIZES:
        compare(*size, peer_trees)
