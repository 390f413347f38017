"""The multistate learners on the paper's shape: `python -m benchmarks.progression`.

2,473 patients, 11 variables, two transitions, one thread. The clock resets on entering a state,
because randomForestSRC has no delayed entry. It is timed if `Rscript` on the PATH has it. It counts
a leaf's patients, not its events, so it is given the number of patients who have six events.
Its time is by the clock, so run this on an idle machine.
"""

import time
import tracemalloc
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.forest import UNSEEN, r_peer
from benchmarks.simulated import follow_up, simulate
from core.arrays import Floats
from core.estimators.grid import time_grid
from core.explain.permutation import concordance
from core.learners.forest import SMALLEST_LEAF
from core.learners.imputed import Imputation
from core.learners.progression import LEAF_EVENTS, multistate_forest
from core.learners.tuning import Rows, Trial
from core.validate.budget import budget_for

PATIENTS, VARIABLES, TREES = 2_473, 11, 1_000
ROUNDS = 10
EVENT_SHARES = (1_249 / 2_473, 292 / 1_249)  # of those at risk of each transition, as in the paper


def transitions(patients: int, seed: int) -> list[Rows]:
    """Healthy to ill, then ill to dead among those who fell ill."""
    first = simulate(patients, VARIABLES, EVENT_SHARES[0], seed)
    ill = first.values[first.outcome.event]
    log_hazard = 0.6 * ill[:, 1] + 0.5 * ill[:, 5] - 0.6 * ill[:, 7] + 0.3 * ill[:, 1] * ill[:, 5]
    second = follow_up(log_hazard, EVENT_SHARES[1], np.random.default_rng([seed, 1]))
    budget = replace(budget_for("standard", patients), trees=TREES)
    return [
        Rows(design, np.arange(VARIABLES), outcome, time_grid(outcome), budget, 0)
        for design, outcome in ((first.values, first.outcome), (ill, second))
    ]


def harrell_c(unseen: Rows, score: Floats) -> str:
    return f"{concordance(unseen.outcome, score).estimates[0].value:.3f}"


def ours(learners: dict[str, Sequence[Trial]], seen: list[Rows], unseen: list[Rows]) -> Floats:
    """Each learner's best processor time. They take turns, so a busy spell slows them alike."""
    seconds = np.empty((ROUNDS, len(learners)))
    for turn, times in enumerate(seconds, start=1):
        for place, (name, trials) in enumerate(learners.items()):
            started = time.process_time()
            fits = [trial.fit(rows) for trial, rows in zip(trials, seen, strict=True)]
            times[place] = time.process_time() - started
            if turn == ROUNDS:
                scores = " and ".join(
                    harrell_c(new, fit.risk(new.design, rows.times[::20]).sum(axis=1))
                    for fit, rows, new in zip(fits, seen, unseen, strict=True)
                )
                print(f"{name}: {seconds[:, place].min():.2f} s, C {scores}", flush=True)
    return seconds.min(axis=0)


def peer(seen: list[Rows], unseen: list[Rows]) -> float | None:
    seconds, scores = 0.0, []
    for rows, new in zip(seen, unseen, strict=True):
        table = pd.concat(
            pd.DataFrame(each.design)
            .add_prefix("x")
            .assign(time=each.outcome.time, event=each.outcome.event.astype(int))
            for each in (rows, new)
        )
        patients = len(rows.design)
        leaf = round(LEAF_EVENTS * patients / rows.outcome.events)
        if (result := r_peer("randomForestSRC", table, patients, TREES, leaf)) is None:
            return None
        seconds += result[0]
        scores.append(harrell_c(new, result[1]))
    print(f"randomForestSRC: {seconds:.1f} s, C {' and '.join(scores)}")
    return seconds


def speed() -> None:
    seen, unseen = transitions(PATIENTS, 2), transitions(UNSEEN, 3)
    usual = [multistate_forest(*rows.design.shape) for rows in seen]
    learners: dict[str, Sequence[Trial]] = {
        "The paper's forest": [replace(each, leaf_size=SMALLEST_LEAF) for each in usual],
        "The study's forest, with larger leaves": usual,
        "Imputed trees": [Imputation()] * len(seen),
    }
    forest, study, imputed = ours(learners, seen, unseen)
    print(
        f"  {imputed / forest:.2f} of the paper's forest's time, {imputed / study:.2f} "
        "of the study's"
    )
    if seconds := peer(seen, unseen):
        print(
            f"  {seconds / forest:.1f}x the paper's forest's time, "
            f"{seconds / study:.1f}x the study's"
        )


def memory(patients: int) -> None:
    rows = transitions(patients, 2)[0]
    tracemalloc.start()
    started = time.perf_counter()
    Imputation().fit(rows)
    seconds, peak = time.perf_counter() - started, tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"Imputed trees, {patients:,} patients: {seconds:.1f} s, {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    speed()
    for size in (20_000, 200_000):
        memory(size)
