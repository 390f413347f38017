"""What a forest's ranking loses, out of bag, when one variable is shuffled."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.compiled import kernel
from core.estimators.forest import SurvivalForest
from core.validate.performance import Performance, Predictions, measure

COIN = -1  # in place of the patient who lends their value


@dataclass(frozen=True)
class Shuffled:
    """Each patient's out-of-bag score, and the same with each variable shuffled in turn."""

    outcome: TimeToEvent
    intact: Floats
    shuffled: Floats  # patients x variables

    def importance(self) -> Floats:
        """The fall in Harrell's C, by variable."""
        intact, *others = (
            concordance(self.outcome, each).estimates[0].value
            for each in (self.intact, *self.shuffled.T)
        )
        return np.array([(intact or 0) - (each or 0) for each in others])


def concordance(
    outcome: TimeToEvent, score: Floats, replicates: int = 0, seed: int = 0
) -> Performance:
    end = float(outcome.time.max())
    ranking = [Predictions(np.array([end]), score[:, None])]
    return measure(outcome, ranking, [end], replicates, seed, 1, ("harrell_c",))


def shuffle_out_of_bag(
    forest: SurvivalForest,
    design: Floats,
    outcome: TimeToEvent,
    variable: Integers,
    seed: int,
    *,
    random_branch: bool = False,
) -> Shuffled:
    """Column k belongs to `variable[k]`. Each tree shuffles among the patients it left out.

    With `random_branch`, a coin is tossed at each of the variable's splits instead.
    """
    trees, leaf_value = forest.forest_.trees, forest.forest_.mortality().value
    rows = np.ascontiguousarray(design, float)
    intact, counts = np.zeros((2, len(rows)))
    changes = np.zeros((len(rows), int(variable.max()) + 1))
    for first, left_out in forest.left_out(len(rows)):
        nodes = (
            trees.roots[first : first + len(left_out)],
            trees.column,
            trees.threshold,
            trees.child,
        )
        _shuffle(
            *nodes,
            leaf_value,
            rows,
            variable,
            left_out,
            (seed + first) % 2**32,
            random_branch,
            intact,
            changes,
        )
        counts += left_out.sum(axis=0)
    scored = counts > 0
    intact, changes = intact[scored] / counts[scored], changes[scored] / counts[scored, None]
    return Shuffled(outcome[scored], intact, intact[:, None] + changes)


@kernel
def _shuffle(
    roots: Integers,
    column: Integers,
    threshold: Floats,
    child: Integers,
    leaf_value: Floats,
    rows: Floats,
    variable: Integers,
    left_out: Flags,
    seed: int,
    random_branch: bool,
    intact: Floats,
    changes: Floats,
) -> None:
    """Only a variable on a patient's own path can move them, and only from its first split on."""
    np.random.seed(seed)
    patients, met = np.empty(len(rows), np.int64), np.full(changes.shape[1], -1)
    for tree in range(len(roots)):
        count = 0
        for row in range(len(rows)):
            if left_out[tree, row]:
                place = int(np.random.random() * (count + 1))
                patients[count] = patients[place]
                patients[place] = row
                count += 1
        for k in range(count):
            row, donor = patients[k], COIN if random_branch else patients[(k + 1) % count]
            own = leaf_value[
                _leaf(roots[tree], column, threshold, child, rows, variable, row, row, -1)
            ]
            intact[row] += own
            node, walk = roots[tree], tree * len(rows) + k
            while column[node] >= 0:
                swapped = variable[column[node]]
                if met[swapped] != walk:
                    met[swapped] = walk
                    leaf = _leaf(
                        node, column, threshold, child, rows, variable, row, donor, swapped
                    )
                    changes[row, swapped] += leaf_value[leaf] - own
                node = child[node] + (rows[row, column[node]] > threshold[node])


@kernel
def _leaf(
    node: int,
    column: Integers,
    threshold: Floats,
    child: Integers,
    rows: Floats,
    variable: Integers,
    row: int,
    donor: int,
    swapped: int,
) -> int:
    while column[node] >= 0:
        whose = donor if variable[column[node]] == swapped else row
        if whose == COIN:
            node = child[node] + (np.random.random() < 0.5)
        else:
            node = child[node] + (rows[whose, column[node]] > threshold[node])
    return child[node]
