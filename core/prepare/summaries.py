"""A marker's measurements up to the landmark, as a few numbers a patient."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats, Integers
from core.schema import Variable

SUMMARIES = {
    "first": "first value",
    "mean": "mean",
    "change": "change",
    "last": "last value",
    "slope": "slope",
}


def summarise(patient: Integers, time: Floats, value: Floats, patients: int) -> dict[str, Floats]:
    """Every summary, for patients 0 to `patients` - 1, from known values in any order.

    Values at one time count as their mean. One time gives no change and no slope, not zero.
    """
    found = {name: np.full(patients, np.nan) for name in SUMMARIES}
    if not len(patient):
        return found
    order = np.lexsort((value, time, patient))
    patient, time, value = patient[order], time[order], value[order]
    opens = np.flatnonzero(np.r_[True, (np.diff(patient) != 0) | (np.diff(time) != 0)])
    value = np.add.reduceat(value, opens) / np.diff(opens, append=len(value))
    patient, time = patient[opens], time[opens]
    who, first, count = np.unique(patient, return_index=True, return_counts=True)
    last, again = first + count - 1, count > 1
    mean = np.add.reduceat(value, first) / count
    centred = time - np.repeat(np.add.reduceat(time, first) / count, count)
    rise = np.add.reduceat(centred * (value - np.repeat(mean, count)), first)
    found["first"][who], found["mean"][who], found["last"][who] = value[first], mean, value[last]
    found["change"][who[again]] = (value[last] - value[first])[again]
    found["slope"][who[again]] = rise[again] / np.add.reduceat(centred**2, first)[again]
    return found


def summary_variable(marker: Variable, summary: str, values: Floats, time_unit: str) -> Variable:
    """The variable for one summary, with the range that it has in `values`."""
    words = SUMMARIES[summary]
    named = replace(
        marker,
        name=f"{marker.name}, {words}",
        label=f"{marker.label}, {words}",
        marker=marker.name,
        summary=summary,
    )
    known = values[~np.isnan(values)]
    if marker.levels or not len(known):
        return named
    unit = f"{marker.unit} a {time_unit[:-1]}".strip() if summary == "slope" else marker.unit
    seen, whole = (float(known.min()), float(known.max())), not (known % 1).any()
    return replace(named, unit=unit, seen=seen, possible=None, whole=whole)
