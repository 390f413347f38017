"""Ranks, and the correlation between them."""

import numpy as np

from core.arrays import Floats


def mid_ranks(columns: Floats) -> Floats:
    """From 0 to 1 within each column. Tied values share the middle of their ranks."""
    ranks = np.empty(columns.shape)
    for index, (ordered, cells) in enumerate(
        zip(np.sort(columns, axis=0).T, columns.T, strict=True)
    ):
        ranks[:, index] = ordered.searchsorted(cells) + ordered.searchsorted(cells, side="right")
    return ranks / (2 * len(columns))


def spearman(first: Floats, second: Floats) -> float:
    """NaN if either is constant."""
    ranks = mid_ranks(np.c_[first, second])
    return float(np.ravel(np.corrcoef(ranks.T))[1]) if np.ptp(ranks, axis=0).all() else np.nan
