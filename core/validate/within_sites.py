"""Performance when each site was scored by a fit to the other sites."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.arrays import Flags, Floats
from core.validate.bootstrap import percentile_interval
from core.validate.performance import RANKING, Performance

WITHIN = (*RANKING, "calibration_slope")


def within_sites(
    pooled: Performance, site: Floats, event: Flags, measure_among: Callable[[Flags], Performance]
) -> Performance:
    """`pooled`, with ranking and slope as the mean of the sites' own, weighted by their events.

    Leaving out a site with many events lowers the others' fit's risks, so across sites the pooled
    risks would rank patients backwards.
    """
    sites = [site == each for each in np.unique(site[event])]
    found, weights = (
        [measure_among(each) for each in sites],
        np.array([event[each].sum() for each in sites]),
    )
    estimates, replicates = list(pooled.estimates), pooled.replicates.copy()
    for row, estimate in enumerate(estimates):
        values = np.array([each.estimates[row].value for each in found], float)
        if estimate.measure not in WITHIN:
            continue
        if np.isnan(values).all():
            estimates[row] = found[0].estimates[row]
            continue
        resampled = np.array([each.replicates[row] for each in found])
        # A small site's resample may give no estimate, and its own value then stands in.
        resampled = np.where(np.isnan(resampled), values[:, None], resampled)
        known = ~np.isnan(values)
        replicates[row] = np.average(resampled[known], axis=0, weights=weights[known])
        low, high = percentile_interval(replicates[row]) or (None, None)
        value = float(np.average(values[known], weights=weights[known]))
        estimates[row] = replace(estimate, value=value, low=low, high=high, why_not="")
    return replace(pooled, estimates=tuple(estimates), replicates=replicates)
