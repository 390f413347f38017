"""The hybrid survival SVM (Van Belle and others, 2011), in memory linear in the patients.

With f(x) = w . phi(x) + b, and j(i) the nearest earlier patient with an event, it minimises

    w . w / 2 + gamma sum_i max(0, (y_i - y_j) - (f_i - f_j))
              + mu sum_i [max(0, y_i - f_i) + event_i max(0, f_i - y_i)]

Each kernel has explicit features, so there is no patients x patients matrix and no support vector.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.estimators.basis import STRAIGHT, Basis, straight_basis
from core.estimators.compiled import summing_kernel
from core.estimators.layers import Layer

Kernel = Literal["additive", "linear", "rbf"]
PENALTY = 0.5  # gamma and mu alike
MOST_PIECES, MOST_FEATURES = 12, 4_000
RANDOM_FEATURES = 200
MOST_PASSES, TOLERANCE = 1_000, 1e-3


@dataclass(frozen=True)
class Machine:
    """f without its constant, as a `HazardModel` holds it: the basis, then the layers."""

    basis: Basis
    layers: tuple[Layer, ...]
    periodic: bool = False

    def scaled(self, factor: float) -> "Machine":
        last = replace(self.layers[-1], weights=self.layers[-1].weights * factor)
        return replace(self, layers=(*self.layers[:-1], last))


@dataclass(frozen=True)
class Features:
    """A kernel's features for some rows, and the way back from their weights to a `Machine`."""

    values: Floats
    basis: Basis
    hidden: Layer | None = None
    # Additive: what turns the weight of a piece into its slope, and which pieces begin a column.
    to_slope: Floats | None = None
    opens: Flags | None = None

    def machine(self, weights: Floats) -> Machine:
        if self.to_slope is not None and self.opens is not None:
            slopes = weights * self.to_slope
            weights = slopes - np.where(self.opens, 0, np.roll(slopes, 1))
        read_out = Layer(weights[:, None], np.zeros(1))
        layers = (read_out,) if self.hidden is None else (self.hidden, read_out)
        return Machine(self.basis, layers, periodic=self.hidden is not None)


def kernel_features(design: Floats, kernel: Kernel, variable: Integers, seed: int) -> Features:
    """Column k of the design belongs to `variable[k]`."""
    if kernel == "additive":
        return _additive(design.astype(float), variable)
    basis = straight_basis(design)
    scaled = basis.features(design)
    if kernel == "linear":
        return Features(scaled.astype(np.float32), basis)
    # Rahimi and Recht's features, for a width of the mean squared distance between patients
    random, spread = np.random.default_rng(seed), 1 / np.sqrt(scaled.var(axis=0).sum() + 1e-12)
    weights = random.normal(0, spread, (scaled.shape[1], RANDOM_FEATURES))
    hidden = Layer(weights, random.uniform(0, 2 * np.pi, RANDOM_FEATURES))
    return Features(np.cos(scaled @ weights + hidden.bias).astype(np.float32), basis, hidden)


def fit_svm(features: Floats, y: Floats, event: Flags, seed: int = 0) -> Floats:
    """The weights. A higher f means a later event. `y` sets the scale that the penalties act on."""
    order = np.lexsort((~event, y))
    earlier = np.maximum.accumulate(np.where(event[order], np.arange(len(y)), -1))
    # Tied patients are not comparable, so each looks before the first of its ties.
    before = np.r_[-1, earlier][np.searchsorted(y[order], y[order])]
    ranked = before >= 0
    first = np.r_[order[ranked], np.arange(len(y))]
    second = np.r_[order[before[ranked]], np.full(len(y), -1)]
    lowest = np.r_[np.zeros(ranked.sum()), -PENALTY * event]
    centred = features - features.mean(axis=0)
    # A large constant feature stands for b, whose penalty it makes negligible.
    constant = 2 * np.sqrt(np.square(centred).sum(axis=1).mean()) + np.sqrt(y.std() / len(y))
    rows = np.zeros((len(y) + 1, centred.shape[1] + 1), np.float32)
    rows[:-1, :-1], rows[:-1, -1] = centred, constant
    targets = np.r_[y - np.median(y), 0]
    gaps, weights = targets[first] - targets[second], np.zeros(rows.shape[1], np.float32)
    _ascend(rows, first, second % len(rows), gaps, lowest, TOLERANCE * y.std(), seed, weights)
    return weights[:-1].astype(float)


def _additive(design: Floats, variable: Integers) -> Features:
    """Under 1 - |x - z| / range, a curve's squared norm is half the integral of its squared slope.

    So the features are ramps between quantiles, each as high as the root of twice its width. A
    category's flags count half each, which makes their sum [x = z].
    """
    pieces = int(np.clip(MOST_FEATURES // design.shape[1], 1, MOST_PIECES))
    edges = np.quantile(design, np.linspace(0, 1, pieces + 1), axis=0, method="nearest").T
    column, piece = np.nonzero(np.diff(edges) > 0)
    knot, width = edges[column, piece], np.diff(edges)[column, piece]
    share = np.where(np.bincount(variable)[variable] > 1, 0.5, 1.0)[column]
    to_slope = np.sqrt(2 * share / (width * (edges[column, -1] - edges[column, 0])))
    values = (design[:, column] - knot).clip(0, width) * to_slope
    stretch = np.full(len(column), STRAIGHT)
    means = np.maximum(design[:, column] - knot, 0).mean(axis=0)
    basis = Basis(column, knot, stretch, means * STRAIGHT, stretch)
    return Features(
        values.astype(np.float32), basis, None, to_slope, np.diff(column, prepend=-1) > 0
    )


@summing_kernel
def _ascend(
    rows: Floats,
    first: Integers,
    second: Integers,
    gaps: Floats,
    lowest: Floats,
    tolerance: float,
    seed: int,
    weights: Floats,
) -> None:
    """Coordinate ascent on the dual. Constraint k asks w . (rows[first] - rows[second]) >= gap.

    One that sits firmly at a bound is set aside, and all are checked again before stopping.
    """
    np.random.seed(seed)
    count, width = len(gaps), len(weights)
    dual, size, active = np.zeros(count), np.zeros(count), np.arange(count)
    for k in range(count):
        for j in range(width):
            size[k] += (rows[first[k], j] - rows[second[k], j]) ** 2
    left, firmly = count, np.inf
    for _ in range(MOST_PASSES):
        worst, place, was_whole = 0.0, 0, left == count
        while place < left:
            pick = place + int(np.random.random() * (left - place))
            k = active[pick]
            active[pick], active[place] = active[place], k
            one, other, reached = rows[first[k]], rows[second[k]], np.float32(0)
            for j in range(width):
                reached += weights[j] * (one[j] - other[j])
            short = gaps[k] - reached
            at_bound = (dual[k] == PENALTY and short > 0) or (dual[k] == lowest[k] and short < 0)
            if at_bound and abs(short) > firmly:
                left -= 1
                active[place], active[left] = active[left], k
                continue
            place += 1
            if not at_bound:
                worst = max(worst, abs(short))
                moved = min(max(dual[k] + short / (size[k] + 1e-12), lowest[k]), PENALTY)
                step, dual[k] = np.float32(moved - dual[k]), moved
                for j in range(width):
                    weights[j] += step * (one[j] - other[j])
        if worst < tolerance and was_whole:
            break
        left, firmly = (count, np.inf) if worst < tolerance else (left, worst)
