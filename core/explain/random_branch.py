"""What a forest's ranking loses when patients take a random branch wherever a variable splits."""

from core.arrays import Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.forest import SurvivalForest
from core.explain.permutation import concordance, shuffle_out_of_bag
from core.prediction import Estimate
from core.validate.performance import difference

REPLICATES = 200


def branch_importance(
    forest: SurvivalForest, design: Floats, outcome: TimeToEvent, variable: Integers, seed: int
) -> tuple[Estimate, ...]:
    """The fall in out-of-bag Harrell's C, by variable. Column k belongs to `variable[k]`.

    The intervals resample the patients, and hold the forest fixed.
    """
    scores = shuffle_out_of_bag(forest, design, outcome, variable, seed, random_branch=True)
    intact = concordance(scores.outcome, scores.intact, REPLICATES, seed)
    return tuple(
        difference(intact, concordance(scores.outcome, each, REPLICATES, seed))[0]
        for each in scores.shuffled.T
    )
