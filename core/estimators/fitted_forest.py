"""A grown survival forest: trees, and each leaf's few hazard steps on a shared time grid."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Integers
from core.estimators.compiled import kernel, shares
from core.estimators.trees import LeafValues, Trees

LARGEST_RISE = 1.5  # a Kaplan-Meier leaf that falls to zero would swamp a mean of hazards
ROWS_AT_ONCE = 8192  # so that they stay in the cache from one tree to the next


@dataclass(frozen=True)
class Forest:
    """Leaf k's hazard increments are the entries of `hazard` that end at `leaf_end[k]`."""

    trees: Trees
    times: Floats
    leaf_end: Integers
    step: Integers  # the place in `times` of each increment
    hazard: Floats

    def risk(self, design: Floats, times: Floats) -> Floats:
        """Rows x ascending times: the mean of the trees' risks."""
        return self._mean(design, self.risk_steps(times))

    def cumulative_hazard(self, design: Floats, times: Floats) -> Floats:
        """The mean of the trees' own."""
        outputs = np.searchsorted(times, self.times).astype(np.uint32)[self.step]
        start, rises = np.r_[0, self.leaf_end].astype(np.uint32), self.hazard.clip(max=LARGEST_RISE)
        return self._mean(design, LeafValues(start, outputs, rises.astype(float), len(times) + 1))[
            :, :-1
        ]

    def _mean(self, design: Floats, leaves: LeafValues) -> Floats:
        parts = shares(len(design), 1 + len(design) // ROWS_AT_ONCE)
        totals = np.concatenate([self.trees.total(design[rows], leaves) for rows in parts])
        return totals.cumsum(axis=1) / len(self.trees)

    def risk_steps(self, times: Floats) -> LeafValues:
        """How much each leaf's risk rises up to each of the ascending times, from the last."""
        leaves = LeafValues(
            np.zeros(len(self.leaf_end) + 1, np.uint32),
            np.empty(len(self.step), np.uint32),
            np.empty(len(self.step)),
            len(times),
        )
        outputs = np.searchsorted(times, self.times)
        _risk_steps(self.leaf_end, self.step, self.hazard, outputs, leaves)
        return leaves

    def leaf_risk(self, horizon: float) -> Floats:
        leaves = self.risk_steps(np.array([horizon]))
        risk = np.zeros(len(self.leaf_end))
        risk[np.diff(leaves.start) > 0] = leaves.value[: leaves.start[-1]]
        return risk

    def mortality(self) -> LeafValues:
        """Each leaf's cumulative hazard, summed over the grid."""
        sums = np.r_[0, np.cumsum(self.hazard * (len(self.times) - self.step.astype(float)))]
        leaves = len(self.leaf_end)
        value = np.diff(sums[self.leaf_end], prepend=0)
        return LeafValues(
            np.arange(leaves + 1, dtype=np.uint32), np.zeros(leaves, np.uint32), value, 1
        )


def join_forests(parts: Sequence[Forest]) -> Forest:
    """One forest from several on the same time grid."""
    roots, children, leaf_ends = [], [], []
    nodes = leaves = steps = 0
    for part in parts:
        roots.append(part.trees.roots + nodes)
        offset = np.where(part.trees.column < 0, np.int32(leaves), np.int32(nodes))
        children.append(part.trees.child + offset)
        leaf_ends.append(part.leaf_end + steps)
        nodes += len(part.trees.column)
        leaves += len(part.leaf_end)
        steps += len(part.step)
    trees = Trees(
        np.concatenate(roots),
        np.concatenate([part.trees.column for part in parts]),
        np.concatenate([part.trees.threshold for part in parts]),
        np.concatenate(children),
    )
    step = np.concatenate([part.step for part in parts])
    hazard = np.concatenate([part.hazard for part in parts])
    return Forest(trees, parts[0].times, np.concatenate(leaf_ends), step, hazard)


@kernel
def _risk_steps(
    leaf_end: Integers, step: Integers, hazard: Floats, outputs: Integers, leaves: LeafValues
) -> None:
    entry = written = 0
    for leaf in range(len(leaf_end)):
        cumulative, survival, end = 0.0, 1.0, leaf_end[leaf]
        while entry < end and outputs[step[entry]] < leaves.outputs:
            output = outputs[step[entry]]
            while entry < end and outputs[step[entry]] == output:
                cumulative += hazard[entry]
                entry += 1
            remaining = math.exp(-cumulative)
            leaves.output[written], leaves.value[written] = output, survival - remaining
            survival = remaining
            written += 1
        entry, leaves.start[leaf + 1] = end, written
