"""Finding patients in a new cohort on whom a model was trained."""

import hashlib

import numpy as np

from core.arrays import Flags, Floats
from core.cohort import Cohort

CHANCE_MARGIN = 3


def fingerprint(cohort: Cohort) -> str:
    """Tells whether two cohorts hold the same patients, in any order, and nothing about them."""
    return hashlib.sha256(np.sort(_keys(_whole_rows(cohort))).tobytes()).hexdigest()


def already_seen(training: Cohort, new: Cohort) -> Flags:
    """The new patients whose row is also a training row, if more are than chance would give.

    Where predictors alone tell patients apart they are matched on those, so that a later export
    with longer follow-up is still recognised.
    """
    for old, rows in ((training.values, new.values), (_whole_rows(training), _whole_rows(new))):
        keys = _keys(old)
        counts = np.unique(keys, return_counts=True)[1]
        by_chance, seen = counts[counts > 1].sum() / len(keys), np.isin(_keys(rows), keys)
        if by_chance < 0.01:
            break
    return (
        seen if seen.mean() > min(CHANCE_MARGIN * by_chance, (1 + by_chance) / 2) else seen & False
    )


def _whole_rows(cohort: Cohort) -> Floats:
    return np.c_[cohort.values, cohort.outcome.time, cohort.outcome.event]


def _keys(rows: Floats) -> np.ndarray:
    cells = np.ascontiguousarray(np.nan_to_num(rows.round(9), nan=np.inf) + 0.0)
    return cells.view(f"V{cells.shape[1] * cells.itemsize}")[:, 0]
