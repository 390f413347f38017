"""The number of patients that a survival model needs (Riley and others, BMJ 2020)."""

import math

SHRINKAGE = 0.9
EXPLAINED_SHARE = 0.15  # of the largest possible Cox-Snell R2, when no earlier model says more
MARGIN = 0.05


def patients_needed(parameters: int, event_share: float, risk: float) -> int:
    """Enough for little overfitting, little optimism in R2, and the overall `risk` within 0.05."""
    most = 1 - math.exp(2 * event_share * (math.log(event_share) - 1))
    explained = EXPLAINED_SHARE * most
    sizes = [
        parameters / ((shrinkage - 1) * math.log(1 - explained / shrinkage))
        for shrinkage in (SHRINKAGE, explained / (explained + MARGIN * most))
    ]
    return math.ceil(max(*sizes, (1.96 / MARGIN) ** 2 * risk * (1 - risk)))
