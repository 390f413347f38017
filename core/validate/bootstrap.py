"""The bootstrap over patients, as counts of how often each was drawn."""

from collections.abc import Callable

import numpy as np

from core.arrays import Floats
from core.estimators.compiled import on_threads
from core.validate.censoring import Resamples, Timeline

# Resamples -> quantities x resamples, with NaN where a resample gives no estimate.
Statistic = Callable[[Resamples], Floats]

# With fewer usable resamples than this, their percentiles are not a 95% interval.
LEAST_USABLE_SHARE = 0.9


def replicate(
    statistic: Statistic, timeline: Timeline, replicates: int, seed: int, threads: int
) -> tuple[Floats, Floats]:
    """The quantities in the cohort itself, and in each resample (quantities x replicates).

    The resamples depend only on the seed and the number of patients. They are drawn a batch at
    a time, so memory does not grow with their number.
    """
    patients = len(timeline.outcome)
    width = 32 if patients <= 50_000 else 8

    def run(batch: int) -> Floats:
        size = min(width, replicates - batch * width)
        return statistic(Resamples(timeline, draw_counts(patients, size, seed, batch)))

    values = statistic(timeline.whole_cohort())
    batches = on_threads(run, range(-(-replicates // width)), threads)
    return values[:, 0], np.concatenate([values[:, :0], *batches], axis=1)


def draw_counts(patients: int, resamples: int, seed: int, batch: int) -> Floats:
    """Patients x resamples. Whole numbers are exact in float32, which halves the kernels' work."""
    random = np.random.default_rng([seed, batch])
    counts = np.empty((resamples, patients), dtype=np.float32)
    for row in counts:
        row[:] = np.bincount(random.integers(patients, size=patients), minlength=patients)
    return np.ascontiguousarray(counts.T)


def percentile_interval(replicates: Floats) -> tuple[float, float] | None:
    """The middle 95% of the replicates that gave an estimate, if enough did."""
    usable = replicates[np.isfinite(replicates)]
    if len(usable) < max(LEAST_USABLE_SHARE * len(replicates), 2):
        return None
    low, high = np.quantile(usable, [0.025, 0.975])
    return float(low), float(high)
