"""Bootstrap replicates of Uno's C, AUC and the Brier score, beside a loop over scikit-survival.

Run `python -m benchmarks.bootstrap`. Everything is on one thread, and ours includes its sorting.
"""

import argparse
import math
import sys
import time
import tracemalloc
from dataclasses import dataclass

import numpy as np
from sksurv.metrics import brier_score, concordance_index_ipcw, cumulative_dynamic_auc
from sksurv.util import Surv
from threadpoolctl import threadpool_limits

from benchmarks.simulated import simulate
from core.arrays import Floats, Integers
from core.cohort import TimeToEvent
from core.validate.performance import Performance, Predictions, measure

MEASURES = ("uno_c", "auc", "brier")
REPLICATES = 10_000
TARGET = 100
PEER_REPLICATES = {500: 200, 5_000: 30}  # by patients; the peer's time is scaled up from these
GROWTH_REPLICATES = {1_000: 3_200, 10_000: 640, 100_000: 96, 1_000_000: 48}


@dataclass(frozen=True)
class Job:
    outcome: TimeToEvent
    risk: Floats
    horizon: float

    def ours(self, replicates: int) -> Performance:
        repeats = [Predictions(np.array([self.horizon]), self.risk[:, None])]
        return measure(self.outcome, repeats, [self.horizon], replicates, 0, 1, MEASURES)

    def peer(self, rows: Integers) -> list[float]:
        outcome, risk = self.outcome[rows], self.risk[rows]
        y = Surv.from_arrays(outcome.event, outcome.time)
        # Follow-up is cut past the horizon, as the peer refuses an event where nobody is left.
        late = outcome.time > self.horizon
        cut = Surv.from_arrays(outcome.event & ~late, outcome.time)
        return [
            concordance_index_ipcw(y, cut, risk, tau=self.horizon)[0],
            cumulative_dynamic_auc(y, cut, risk, [self.horizon])[0][0],
            brier_score(y, cut, 1 - risk, [self.horizon])[1][0],
        ]

    def our_seconds(self, replicates: int) -> float:
        start = time.perf_counter()
        self.ours(replicates)
        return time.perf_counter() - start

    def peer_seconds(self, replicates: int) -> float:
        random, patients = np.random.default_rng(0), len(self.risk)
        start = time.perf_counter()
        for _ in range(replicates):
            self.peer(random.integers(patients, size=patients))
        return time.perf_counter() - start

    def our_megabytes(self, replicates: int) -> float:
        tracemalloc.start()
        self.ours(replicates)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak / 1e6


def job(patients: int) -> Job:
    """No two times are tied. That is our slowest case, and the one where the tie rules agree."""
    cohort = simulate(patients)
    times = cohort.outcome.time - np.random.default_rng(1).random(patients)
    horizon = float(np.median(times))
    return Job(TimeToEvent(times, cohort.outcome.event), cohort.true_risk(horizon), horizon)


def against_the_peer() -> bool:
    print(f"{REPLICATES:,} replicates. The peer is timed on a sample of them and scaled up.")
    print("patients   ours (s)   peer (s)   peer's sample   speed-up   largest gap in value")
    met = True
    for patients, sample in PEER_REPLICATES.items():
        work = job(patients)
        values = np.array([estimate.value for estimate in work.ours(32).estimates], dtype=float)
        gap = np.abs(values - work.peer(np.arange(patients))).max()
        ours = work.our_seconds(REPLICATES)
        peer = work.peer_seconds(sample) * REPLICATES / sample
        print(
            f"{patients:8,} {ours:10.2f} {peer:10.0f} {sample:15} {peer / ours:9.0f}x {gap:22.0e}"
        )
        met &= peer / ours >= TARGET and gap < 1e-6
    return met


def growth(largest: int) -> None:
    print("\n patients   set-up (s)   a replicate (ms)   ns / (n log2 n)   peak MB   at 3x as many")
    for patients, replicates in GROWTH_REPLICATES.items():
        if patients <= largest:
            work = job(patients)
            set_up = work.our_seconds(0)
            each = (work.our_seconds(replicates) - set_up) / replicates
            scaled = each / (patients * math.log2(patients))
            few, many = work.our_megabytes(replicates // 3), work.our_megabytes(replicates)
            print(
                f"{patients:9,} {set_up:12.3f} {each * 1e3:18.3f} {scaled * 1e9:17.2f}"
                f" {few:9.0f} {many:15.0f}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", type=int, default=1_000_000, help="most patients to time")
    largest = parser.parse_args().largest
    with threadpool_limits(1):
        met = against_the_peer()
        growth(largest)
    print(f"\nAt least {TARGET}x the peer, with the same values: {'met' if met else 'MISSED'}")
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
