"""Exact interventional SHAP values of trees, for whole variables (Lundberg and others, 2020).

Each background row is a bit in a 64-bit word, so rows that take the same turns are walked as one.
"""

import numpy as np

from core.arrays import Floats, Integers
from core.estimators.compiled import kernel
from core.estimators.trees import Trees

MOST_BACKGROUND = 64
NEITHER, PATIENT, BACKGROUND = range(3)  # whose value of a variable a walk has followed


def tree_shap(
    trees: Trees,
    leaf_value: Floats,
    design: Floats,
    background: Floats,
    variable: Integers,
    variables: int,
) -> Floats:
    """Patients x variables, for the mean over trees. Column k belongs to `variable[k]`."""
    if len(background) > MOST_BACKGROUND:
        raise ValueError(f"The background takes at most {MOST_BACKGROUND} rows")
    goes_left = np.zeros(len(trees.column), np.int64)
    _mark_turns(trees.column, trees.threshold, np.ascontiguousarray(background.T, float), goes_left)
    everyone = -1 if len(background) == MOST_BACKGROUND else (1 << len(background)) - 1
    room = 3 + 2 * int(np.diff(trees.roots, append=len(trees.column)).max())
    walks, shares = np.empty((room, 6), np.int64), np.empty(room)
    path, shap = np.empty((room, 2), np.int64), np.zeros((len(design), variables))
    nodes = (trees.roots, trees.column, trees.threshold, trees.child, goes_left)
    for patient, values in zip(np.ascontiguousarray(design, float), shap, strict=True):
        _explain(*nodes, leaf_value, variable, patient, everyone, walks, shares, path, values)
    return shap / (len(trees) * len(background))


@kernel
def _mark_turns(column: Integers, threshold: Floats, columns: Floats, goes_left: Integers) -> None:
    for node in range(len(column)):
        if column[node] >= 0:
            bits = 0
            for row in range(columns.shape[1]):
                bits |= int(columns[column[node], row] <= threshold[node]) << row
            goes_left[node] = bits


@kernel
def _explain(
    roots: Integers,
    column: Integers,
    threshold: Floats,
    child: Integers,
    goes_left: Integers,
    leaf_value: Floats,
    variable: Integers,
    patient: Floats,
    everyone: int,
    walks: Integers,
    shares: Floats,
    path: Integers,
    shap: Floats,
) -> None:
    """A walk that followed the patient on a variables and the background on b has the share
    a! b! / (a + b)!: the chance that a random order puts all of the first before the second."""
    for root in roots:
        top = _push(walks, shares, 0, (root + 0, everyone, 0, 0, 0, NEITHER), 1.0)
        while top:
            top -= 1
            node, rows, a, b = walks[top, 0], walks[top, 1], walks[top, 2], walks[top, 3]
            share = shares[top]
            if walks[top, 5] != NEITHER:
                path[a + b - 1, 0], path[a + b - 1, 1] = walks[top, 4], walks[top, 5]
            if column[node] < 0:
                _credit(path, a, b, share * leaf_value[child[node]] * _count(rows), shap)
                continue
            own = variable[column[node]]
            right = patient[column[node]] > threshold[node]
            near, far = child[node] + right, child[node] + 1 - right
            apart = rows & (goes_left[node] if right else ~goes_left[node])
            followed = NEITHER
            for step in range(a + b):
                followed += path[step, 1] * (path[step, 0] == own)
            if followed == PATIENT:
                apart = 0
            top = _push(walks, shares, top, (near, rows & ~apart, a, b, 0, NEITHER), share)
            if followed == BACKGROUND:
                top = _push(walks, shares, top, (far, apart, a, b, 0, NEITHER), share)
            else:
                share /= a + b + 1
                walk = (near, apart, a + 1, b, own, PATIENT)
                top = _push(walks, shares, top, walk, share * (a + 1))
                walk = (far, apart, a, b + 1, own, BACKGROUND)
                top = _push(walks, shares, top, walk, share * (b + 1))


@kernel
def _push(walks: Integers, shares: Floats, top: int, walk: tuple[int, ...], share: float) -> int:
    """Node, rows, a, b, and the variable just followed and whose. One with no rows is dropped."""
    walks[top, 0], walks[top, 1], walks[top, 2], walks[top, 3], walks[top, 4], walks[top, 5] = walk
    shares[top] = share
    return top + (walk[1] != 0)


@kernel
def _credit(path: Integers, a: int, b: int, value: float, shap: Floats) -> None:
    gain, loss = value / max(a, 1), -value / max(b, 1)
    for step in range(a + b):
        shap[path[step, 0]] += gain if path[step, 1] == PATIENT else loss


@kernel
def _count(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count
