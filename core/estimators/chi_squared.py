"""The chi-squared test of a score against its variance."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from core.arrays import Floats


@dataclass(frozen=True)
class ChiSquared:
    statistic: float
    degrees_of_freedom: int
    p_value: float


def score_test(score: Floats, variance: Floats) -> ChiSquared | None:
    """One degree of freedom for each direction in which the score varies; None if it cannot."""
    spreads, directions = np.linalg.eigh(variance)
    varies = spreads > 1e-11 * spreads.max(initial=1.0)
    if not varies.any():
        return None
    statistic = float(((score @ directions[:, varies]) ** 2 / spreads[varies]).sum())
    degrees = int(varies.sum())
    return ChiSquared(statistic, degrees, float(chdtrc(degrees, statistic)))
