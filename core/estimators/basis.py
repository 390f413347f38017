"""The shapes that Cox regression and the network give to each column."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Integers

STRAIGHT = 1e-9  # a stretch so slight that the logarithm is a line
STRETCHES = (1.0, 3.0, 10.0, 30.0)
SKEWED = 1.0
FEWEST_VALUES = 8  # with fewer, a column is a flag or a grade and stays as it is
ROWS_TO_JUDGE = 5000


@dataclass(frozen=True)
class Basis:
    """Feature k is log(1 + stretch * max(x - knot, 0)) of column `column[k]`, standardised.

    Measuring from a knot, not from zero, keeps risks the same when a column is shifted.
    """

    column: Integers
    knot: Floats
    stretch: Floats
    centre: Floats
    scale: Floats

    def features(self, design: Floats) -> Floats:
        features = np.maximum(design[:, self.column] - self.knot, 0.0)
        features *= self.stretch
        np.log1p(features, out=features)
        features -= self.centre
        features /= self.scale
        return features


def straight_basis(design: Floats) -> Basis:
    """Every column as it is."""
    width = design.shape[1]
    return _standardised(design, np.arange(width), design.min(axis=0), np.full(width, STRAIGHT))


def unskewed_basis(design: Floats, bend: float = 0.0) -> Basis:
    """Long right tails, as of most laboratory values, are pulled in by a logarithm.

    With `bend`, each measurement also gets hinges at its tertiles, scaled by it: under a penalty,
    the smaller it is, the more evidence a bend needs.
    """
    width, lowest = design.shape[1], design.min(axis=0)
    sample = np.sort(design[:: 1 + len(design) // ROWS_TO_JUDGE], axis=0).astype(float)
    measured = (np.diff(sample, axis=0) > 0).sum(axis=0) >= FEWEST_VALUES
    stretch = np.full(width, STRAIGHT)
    skewed = measured & (_skewness(sample) > SKEWED)
    tails = sample[:, skewed] - lowest[skewed]
    left = [np.abs(_skewness(np.log1p(each * tails))) for each in STRETCHES]
    stretch[skewed] = np.take(STRETCHES, np.argmin(left, axis=0))
    if not bend:
        return _standardised(design, np.arange(width), lowest, stretch)
    bent = np.tile(np.flatnonzero(measured), 2)
    knots = np.quantile(sample[:, measured], [1 / 3, 2 / 3], axis=0).ravel()
    # Past a knot, a hinge follows the same logarithm as its column.
    onward = stretch[bent] / (1 + stretch[bent] * (knots - lowest[bent]))
    column = np.r_[np.arange(width), bent]
    basis = _standardised(design, column, np.r_[lowest, knots], np.r_[stretch, onward])
    return replace(basis, scale=basis.scale / np.r_[np.ones(width), np.full(len(bent), bend)])


def _standardised(design: Floats, column: Integers, knot: Floats, stretch: Floats) -> Basis:
    """Each feature gets the spread of its column, which the blueprint has already set."""
    raw = Basis(column, knot.astype(float), stretch, np.zeros(len(column)), np.ones(len(column)))
    features = raw.features(design)
    spread, wanted = features.std(axis=0), design.std(axis=0, dtype=float)[column]
    varies = (spread > 0) & (wanted > 0)
    scale = np.divide(spread, wanted, out=np.ones(len(column)), where=varies)
    return replace(raw, centre=features.mean(axis=0), scale=scale)


def _skewness(columns: Floats) -> Floats:
    centred = columns - columns.mean(axis=0)
    squares = centred * centred
    return (squares * centred).mean(axis=0) / (squares.mean(axis=0) ** 1.5 + 1e-30)
