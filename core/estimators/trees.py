"""The array form of decision trees, and their predictor."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.estimators.compiled import kernel

ROWS_TOGETHER = 16  # walked side by side, so that one row's waiting hides behind the others'


class LeafValues(NamedTuple):
    """A sparse leaves x outputs matrix: leaf k's entries run from start[k] to start[k + 1]."""

    start: Integers
    output: Integers
    value: Floats
    outputs: int


@dataclass(frozen=True)
class Trees:
    """A row goes to node `child` if its value in `column` is at most `threshold`, else child + 1.

    A leaf has column -1, and its `child` is its number among the leaves of all the trees.
    """

    roots: Integers
    column: Integers
    threshold: Floats
    child: Integers

    def __len__(self) -> int:
        return len(self.roots)

    def total(
        self, design: Floats, leaves: LeafValues, first: int = 0, counted: Flags | None = None
    ) -> Floats:
        """Rows x outputs: the sum over trees of the leaf that each row reaches.

        `counted` (trees x rows) limits it to some rows in each tree, from tree `first` on.
        """
        roots = self.roots[first:] if counted is None else self.roots[first:][: len(counted)]
        rows = np.ascontiguousarray(design, dtype=np.float64)
        totals = np.zeros((len(rows), leaves.outputs))
        mask = np.empty((0, 0), np.bool_) if counted is None else counted
        _add_up(roots, self.column, self.threshold, self.child, rows, leaves, mask, totals)
        return totals


@kernel
def _add_up(
    roots: Integers,
    column: Integers,
    threshold: Floats,
    child: Integers,
    design: Floats,
    leaves: LeafValues,
    counted: Flags,
    totals: Floats,
) -> None:
    nodes = np.empty(ROWS_TOGETHER, np.int64)
    for tree in range(len(roots)):
        for first in range(0, len(design), ROWS_TOGETHER):
            count = min(ROWS_TOGETHER, len(design) - first)
            for k in range(count):
                nodes[k] = roots[tree]
            walking = True
            while walking:
                walking = False
                for k in range(count):
                    node = np.uint64(nodes[k])
                    splits = column[node] >= 0
                    value = design[np.uint64(first + k), np.uint64(max(column[node], 0))]
                    step = child[node] + (value > threshold[node]) - nodes[k]
                    nodes[k] += step * splits
                    walking |= splits
            for k in range(count):
                if len(counted) == 0 or counted[tree, first + k]:
                    leaf = child[nodes[k]]
                    for entry in range(leaves.start[leaf], leaves.start[leaf + 1]):
                        totals[first + k, leaves.output[entry]] += leaves.value[entry]
