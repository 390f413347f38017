"""Why a measure cannot be estimated, in words for the user."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.validate.censoring import Resamples

_NO_PAIR = "No patient had the event while another was known to be still free of it."
_UNDEFINED = {
    "harrell_c": _NO_PAIR,
    "uno_c": _NO_PAIR,
    "ibs": "It needs risks at earlier times than this horizon, and patients followed at each.",
    "observed_expected": "Every predicted risk is zero.",
    "calibration_slope": (
        "The predicted risks are all equal, or they put the events in perfect order, so no slope "
        "fits best."
    ),
}


def obstacle(measure: str, column: int, cohort: Resamples, risks: Sequence[Floats]) -> str:
    """What rules out a measure at times[column] before it is computed, or "" if nothing does."""
    used = slice(0 if measure == "ibs" else column, column + 1)
    if not all(np.isfinite(each[:, used]).all() for each in risks):
        return "The model gave no risk for some patients."
    if measure == "harrell_c":
        return ""
    risk = cohort.risk[column, 0]
    if np.isnan(risk) and cohort.controls[column, 0] == 0:
        return "No patient was being followed at this horizon."
    if np.isnan(risk):
        return (
            "Everyone at risk had the event before later patients entered, so survival to this "
            "horizon is unknown."
        )
    if risk == 0 and measure not in ("brier", "ibs"):
        return "No patient had the event by this horizon."
    if risk == 1 and measure in ("auc", "ipa"):
        return "No patient was still free of the event at this horizon."
    return ""


def why_undefined(measure: str) -> str:
    """Why a measure that met no obstacle still came out without a value."""
    return _UNDEFINED.get(measure, "These patients hold too little information to estimate it.")
