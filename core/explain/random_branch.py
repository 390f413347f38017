"""What a forest's ranking loses when patients take a random branch wherever a variable splits."""

import numpy as np

from core.arrays import Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.forest import SurvivalForest
from core.explain.permutation import concordance, shuffle_out_of_bag
from core.prediction import Estimate
from core.validate.performance import difference

REPLICATES = 200
MOST_JUDGED = 20_000  # patients, which already makes the intervals narrow


def branch_importance(
    forest: SurvivalForest, design: Floats, outcome: TimeToEvent, variable: Integers, seed: int
) -> tuple[Estimate, ...]:
    """The fall in out-of-bag Harrell's C, by variable. Column k belongs to `variable[k]`.

    The intervals resample the patients, and hold the forest fixed.
    """
    scores = shuffle_out_of_bag(forest, design, outcome, variable, seed, random_branch=True)
    judged = np.random.default_rng(seed).permutation(len(scores.intact)) < MOST_JUDGED
    intact, *others = (
        concordance(scores.outcome[judged], each[judged], REPLICATES, seed)
        for each in (scores.intact, *scores.shuffled.T)
    )
    return tuple(difference(intact, each)[0] for each in others)
