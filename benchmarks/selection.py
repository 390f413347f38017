"""Real and false variables chosen, beside lasso Cox: `python -m benchmarks.selection [COHORTS]`.

Each simulated cohort has 150 patients, about 70% with the event, and 58 correlated candidates of
which 7 are real.
"""

import sys

import numpy as np
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.util import Surv
from threadpoolctl import threadpool_limits

from benchmarks.simulated import REAL, simulate_candidates
from core.cohort import Cohort
from core.estimators.compiled import cores, on_threads
from core.estimators.partial_likelihood import RiskSets
from core.learners.learner import Work
from core.learners.selection import select
from core.progress import Meter
from core.validate.budget import budget_for
from core.validate.splits import stratified_folds


def ours(cohort: Cohort, seed: int) -> list[int]:
    horizon = float(np.median(cohort.outcome.time[cohort.outcome.event]))
    return select(
        cohort, Work((horizon,), budget_for("standard", len(cohort)), seed, 1, Meter())
    ).chosen


def lasso(cohort: Cohort, seed: int) -> list[int]:
    """Coxnet at the penalty with the least 10-fold cross-validated deviance, as glmnet's."""
    x, outcome = cohort.values / cohort.values.std(axis=0), cohort.outcome
    y = Surv.from_arrays(outcome.event, outcome.time)
    path = CoxnetSurvivalAnalysis(l1_ratio=1.0, n_alphas=30, alpha_min_ratio=0.1).fit(x, y)
    fold, likelihood = stratified_folds(outcome, 10, np.random.default_rng(seed)), 0
    for seen in (fold != each for each in range(10)):
        fitted = CoxnetSurvivalAnalysis(l1_ratio=1.0, alphas=path.alphas_).fit(x[seen], y[seen])
        everyone, own = RiskSets(outcome), RiskSets(outcome[seen])
        scores = (x @ fitted.coef_).T
        likelihood += np.array([everyone.evaluate(s)[0] - own.evaluate(s[seen])[0] for s in scores])
    return np.flatnonzero(path.coef_[:, np.argmax(likelihood)]).tolist()


def counts(signal: float, seed: int) -> list[int]:
    cohort = simulate_candidates(150, seed, signal).cohort()
    found = [np.array(method(cohort, seed)) for method in (ours, lasso)]
    return [n for each in found for n in ((each < REAL).sum(), (each >= REAL).sum(), not len(each))]


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 50)
    with threadpool_limits(1):
        for name, signal in (("strong", 1.5), ("moderate", 1.0), ("none", 0.0)):
            means = np.mean(
                on_threads(lambda seed, s=signal: counts(s, seed), seeds, cores()), axis=0
            )
            for method, (real, false, empty) in zip(
                ("ours", "lasso"), means.reshape(2, 3), strict=True
            ):
                chosen = (
                    f"{real:.1f} real, {false:.1f} false" if signal else f"{real + false:.2f} false"
                )
                print(f"Signal {name}, {method}: {chosen}, none chosen in {empty:.0%}")
