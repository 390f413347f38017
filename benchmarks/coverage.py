"""How often a patient's range holds the true risk: `python -m benchmarks.coverage [COHORTS]`.

Each simulated cohort is trained at standard effort and gives ranges for 300 new patients, at its
median event time.
"""

import sys

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.simulated import simulate
from core.estimators.compiled import cores, on_threads
from core.learners.learner import Work
from core.learners.refits import refit_on_halves, risk_range
from core.progress import Meter
from core.setup import Setup
from core.studies.catalogue import study_named
from core.validate.budget import budget_for

NEW_PATIENTS = 300
# learner, patients, variables, share with the event, whether the log hazard is linear
CASES = (
    ("ensemble", 150, 6, 0.5, True),
    ("ensemble", 500, 10, 0.4, True),
    ("ensemble", 500, 10, 0.4, False),
    ("ensemble", 2_500, 11, 0.5, False),
    ("ensemble", 560, 73, 0.11, False),
    ("cox", 500, 10, 0.4, True),
    ("cox", 500, 10, 0.4, False),
)


def coverage(
    learner: str, patients: int, variables: int, event_share: float, linear: bool, seed: int
) -> tuple[float, float]:
    """The share of new patients whose range holds their true risk, and the ranges' mean width."""
    simulated = simulate(patients + NEW_PATIENTS, variables, event_share, seed, linear=linear)
    cohort = simulated.cohort()[np.arange(patients)]
    horizon = float(np.median(cohort.outcome.time[cohort.outcome.event]))
    work = Work((horizon,), budget_for("standard", patients), seed, 1, Meter())
    setup = Setup("risk", settings={"learner": learner})
    fit = study_named(setup.study).learner_for(setup).fit(cohort, work)
    new, times = simulated.values[patients:], np.array([horizon])
    refits, design = refit_on_halves(fit, cohort.outcome, work), fit.model.blueprint.design(new)
    low, high = risk_range(fit.model.risk(new, times), refits, design, times)
    truth = simulated.true_risk(horizon)[patients:, None]
    return float(((low <= truth) & (truth <= high)).mean()), float((high - low).mean())


if __name__ == "__main__":
    seeds = range(100, 100 + (int(sys.argv[1]) if sys.argv[1:] else 20))
    with threadpool_limits(1):
        for case in CASES:
            held, width = np.transpose(
                on_threads(lambda seed, c=case: coverage(*c, seed), seeds, cores())
            )
            error = held.std(ddof=1) / len(held) ** 0.5
            print(f"{case}: {held.mean():.0%} covered (SE {error:.1%}), width {width.mean():.2f}")
