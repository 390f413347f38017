"""The times at which a fitted model's hazard steps."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.cohort import TimeToEvent

MOST_STEPS = 1000


def time_grid(
    outcome: TimeToEvent, exact_at: Sequence[float] = (), most: int = MOST_STEPS
) -> Floats:
    """The event times; if there are very many, evenly ranked ones, and the times in `exact_at`.

    An event counts from the first grid time at or after it, so risks at grid times are exact.
    """
    times = np.unique(outcome.time[outcome.event])
    if len(times) <= most:
        return times
    ranks = np.linspace(0, len(times) - 1, most).round().astype(int)
    return np.union1d(times[ranks], exact_at)
