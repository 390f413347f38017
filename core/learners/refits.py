"""A range for each patient's risk, from refits on random halves of the cohort.

An estimate from half of the patients differs from the whole cohort's by as much as that differs
from the mean over all possible cohorts. Halves therefore do the bootstrap's job at half its cost,
and no patient appears twice in a leaf.

The spread is taken over each member of each refit, not over their means. Where the members
disagree some of them are biased, and a range from the means alone misses the truth too often.
"""

from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from core.arrays import Flags, Floats
from core.cohort import TimeToEvent
from core.estimators.compiled import on_threads
from core.estimators.ensemble import Ensemble
from core.learners.learner import Fit, Work
from core.learners.tuning import NotFitted

MOST_ROWS = 20_000  # past this a range is wider than chance alone would make it
FEWEST_TREES = 20
SMALLEST_RISK = 1e-4


def refit_on_halves(fit: Fit, outcome: TimeToEvent, work: Work) -> tuple[Ensemble, ...]:
    count = work.budget.refits
    budget = replace(work.budget, trees=max(FEWEST_TREES, work.budget.trees // count))

    def refit(seed: int) -> Ensemble | None:
        work.meter.advance(1 / count)
        try:
            half = random_half(outcome, np.random.default_rng(seed))
            return fit.refit(half, replace(work, budget=budget, seed=seed, threads=1))
        except NotFitted:
            return None

    seeds = np.random.default_rng(work.seed).integers(2**32, size=count).tolist()
    return tuple(each for each in on_threads(refit, seeds, work.threads) if each is not None)


def random_half(outcome: TimeToEvent, random: np.random.Generator) -> Flags:
    """Not stratified: the number of events is uncertain too. It has at least one."""
    size = min((len(outcome) + 1) // 2, max(MOST_ROWS, 500 * len(outcome) // outcome.events))
    while True:
        half = random.permutation(len(outcome)) < size
        if outcome.event[half].any():
            return half


def risk_range(
    risk: Floats,
    refits: tuple[Ensemble, ...],
    design: Floats,
    times: Floats,
    if_known: Floats | None = None,
) -> tuple[Floats, Floats]:
    """A range round `risk` (rows x times) that is meant to hold 95% of the spread.

    The spread is taken on the log cumulative hazard, so the range stays between 0 and 1.
    `if_known` has one patient's risks over possible values of their unknowns, which widen it.
    """
    refitted = np.array([one.risk(design, times) for refit in refits for one in refit.members])
    if len(refitted) < 2:
        return np.zeros_like(risk), np.ones_like(risk)
    hazard = -np.log1p(-risk.clip(SMALLEST_RISK, 1 - SMALLEST_RISK))

    def spread_of(risks: Floats) -> Floats:
        # A refit with no event yet says "lower", not "infinitely lower".
        hazards = np.maximum(-np.log1p(-risks.clip(max=1 - SMALLEST_RISK)), hazard / 10)
        return np.log(hazards).std(axis=0, ddof=1)

    spread = np.hypot(spread_of(refitted), 0 if if_known is None else spread_of(if_known))
    stretch = np.exp(stdtrit(len(refitted) - 1, 0.975) * spread)
    low, high = -np.expm1(-hazard / stretch), -np.expm1(-hazard * stretch)
    return np.minimum(low, risk), np.maximum(high, risk)
