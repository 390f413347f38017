"""Whether any of many columns has to do with the outcome at all."""

import numpy as np

from core.arrays import Floats
from core.cohort import TimeToEvent
from core.estimators.partial_likelihood import RiskSets
from core.estimators.ranks import mid_ranks

SHUFFLES = 999


def chance_of_no_signal(design: Floats, outcome: TimeToEvent, seed: int) -> float:
    """A permutation p value for all the columns at once.

    Log-rank scores are correlated with each column's ranks and with their distance from the middle.
    The largest squared correlation finds one strong effect and the ranks' sum finds many weak ones;
    the p value allows for trying both.
    """
    scores = outcome.event - RiskSets(outcome).evaluate(np.zeros(len(outcome)))[1]
    ranks = _standardised(mid_ranks(design))
    columns = np.c_[ranks, _standardised(np.abs(ranks))]
    random = np.random.default_rng(seed)
    shuffled = random.permuted(np.tile(scores, (SHUFFLES, 1)), axis=1)
    squares = np.square(np.vstack([scores, shuffled]) @ columns)
    statistics = np.array([squares.max(axis=1), squares[:, : design.shape[1]].sum(axis=1)])
    extremity = mid_ranks(statistics.T).max(axis=1)
    return float((extremity >= extremity[0]).mean())


def _standardised(columns: Floats) -> Floats:
    return (columns - columns.mean(axis=0)) / columns.std(axis=0).clip(min=1e-9)
