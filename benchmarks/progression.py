"""The multistate learners on the paper's shape: `python -m benchmarks.progression`.

2,473 patients, 11 variables, two transitions, one thread. The clock resets on entering a state,
because randomForestSRC has no delayed entry. It is timed if `Rscript` on the PATH has it. It counts
a leaf's patients, not its events, so it is given the number of patients who have six events.
"""

import time
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.forest import UNSEEN, fastest, r_peer
from benchmarks.simulated import follow_up, simulate
from core.arrays import Floats
from core.estimators.grid import time_grid
from core.explain.permutation import concordance
from core.learners.forest import SMALLEST_LEAF, ForestSettings
from core.learners.imputed import Imputation
from core.learners.progression import LEAF_EVENTS, multistate_forest
from core.learners.tuning import Rows, Trial
from core.validate.budget import budget_for

PATIENTS, VARIABLES, TREES = 2_473, 11, 1_000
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


def ours(name: str, trials: list[Trial], seen: list[Rows], unseen: list[Rows]) -> float:
    pairs = list(zip(trials, seen, strict=True))
    scores = [
        harrell_c(new, trial.fit(rows).risk(new.design, rows.times[::20]).sum(axis=1))
        for (trial, rows), new in zip(pairs, unseen, strict=True)
    ]
    seconds = fastest(lambda: [trial.fit(rows) for trial, rows in pairs], 6)
    print(f"{name}: {seconds:.2f} s, C {' and '.join(scores)}", flush=True)
    return seconds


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
    usual: list[ForestSettings] = [multistate_forest(*rows.design.shape) for rows in seen]
    papers: list[Trial] = [replace(each, leaf_size=SMALLEST_LEAF) for each in usual]
    forest = ours("The paper's forest, 6 events a leaf", papers, seen, unseen)
    study = ours("The study's forest, with larger leaves", [*usual], seen, unseen)
    imputed = ours("Imputed trees", [Imputation()] * 2, seen, unseen)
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
