"""Estimating a patient's missing values from their other values."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from core.arrays import Floats
from core.estimators.compiled import shares

MOST_FACTORS = 30
PATIENTS_PER_FACTOR = 10
ROWS_TO_LEARN = 20_000
NOISE = 0.1  # added to each column's variance, so that near-copies do not amplify each other
CELLS_AT_ONCE = 4_000_000
SHARES = np.linspace(0.01, 0.99, 41)


@dataclass(frozen=True)
class GapModel:
    """Columns as normal scores that share a few factors (probabilistic principal components).

    A gap gets its expected value given the patient's other columns. With no factors, or nothing
    else known, that is the column's median, or for a flag its share.
    """

    quantiles: Floats  # columns x SHARES; NaN for a 0/1 flag, which is used as it is
    centre: Floats
    scale: Floats
    loadings: Floats  # columns x factors
    noise: float

    def estimates(self, columns: Floats) -> Floats:
        """An estimate for every cell, to be used where `columns` has NaN."""
        scores = (_scores(columns, self.quantiles) - self.centre) / self.scale
        cells = len(scores) * max(self.loadings.size, 1)
        for rows in shares(len(scores), 1 + cells // CELLS_AT_ONCE):
            scores[rows] = self._expected(scores[rows])
        estimates = scores * self.scale + self.centre
        for column in _measured(self.quantiles):
            share = ndtr(estimates[:, column] - self.centre[column])
            estimates[:, column] = np.interp(share, SHARES, self.quantiles[column])
        return estimates

    def _expected(self, scores: Floats) -> Floats:
        known = ~np.isnan(scores)
        precision = (known[:, None, :] * self.loadings.T) @ self.loadings
        precision += self.noise * np.eye(self.loadings.shape[1])
        evidence = np.where(known, scores, 0.0) @ self.loadings
        return np.linalg.solve(precision, evidence[:, :, None])[:, :, 0] @ self.loadings.T


def learn_gaps(columns: Floats, is_flag: list[bool], use_others: bool) -> GapModel:
    """Every column must have a known value."""
    quantiles = np.full((columns.shape[1], len(SHARES)), np.nan)
    for column in np.flatnonzero(np.logical_not(is_flag)):
        quantiles[column] = _quantiles(columns[:, column])
    scores = _scores(columns, quantiles)
    centre, scale = np.nanmean(scores, axis=0), np.nanstd(scores, axis=0).clip(min=0.1)
    sample = (scores[:: 1 + len(scores) // ROWS_TO_LEARN] - centre) / scale
    # Scaling by the known cells alone shrinks a correlation as its columns get emptier.
    sample = np.nan_to_num(sample) / np.sqrt((~np.isnan(sample)).sum(axis=0).clip(min=1))
    factors = min(MOST_FACTORS, len(columns) // PATIENTS_PER_FACTOR, columns.shape[1]) * use_others
    directions, variances = _principal_components(sample)
    rest = variances[factors:].sum() / max(columns.shape[1] - factors, 1)
    loadings = directions[:, :factors] * np.sqrt((variances[:factors] - rest).clip(min=0))
    return GapModel(quantiles, centre, scale, loadings, float(rest + NOISE))


def _principal_components(sample: Floats) -> tuple[Floats, Floats]:
    """Directions and variances, largest first, from the smaller of the two cross products."""
    wide = sample.shape[1] > len(sample)
    variances, vectors = np.linalg.eigh(sample @ sample.T if wide else sample.T @ sample)
    variances, vectors = variances[::-1].clip(min=1e-12), vectors[:, ::-1][:, :MOST_FACTORS]
    if wide:
        vectors = sample.T @ vectors / np.sqrt(variances[:MOST_FACTORS])
    return vectors, variances


def _quantiles(values: Floats) -> Floats:
    known = np.sort(values[~np.isnan(values)])
    return np.interp(SHARES * (len(known) - 1), np.arange(len(known)), known)


def _scores(columns: Floats, quantiles: Floats) -> Floats:
    scores = columns.astype(float)
    for column in _measured(quantiles):
        values, knots = scores[:, column], quantiles[column]
        # Tied values take the middle of their ranks.
        rising, falling = np.interp(values, knots, SHARES), np.interp(-values, -knots[::-1], SHARES)
        scores[:, column] = ndtri((rising + 1 - falling) / 2)
    return scores


def _measured(quantiles: Floats) -> list[int]:
    return np.flatnonzero(~np.isnan(quantiles[:, 0])).tolist()
