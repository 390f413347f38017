"""A column as a model's variable, and a later file's column read as that variable."""

import numpy as np

from core import entry
from core.arrays import Flags, Floats
from core.reading.cells import Fault
from core.reading.column import OLDEST, Column
from core.reading.gaps import is_usual_code, stands_apart
from core.reading.levels import level_key
from core.reading.table import Table
from core.reading.units import unit_key
from core.schema import Variable, show_number

_SPANS_POSSIBLE = 10


def learn_variable(column: Column, values: Floats) -> tuple[Variable, Floats]:
    """From the training patients' values, which come back indexed to the levels that they have."""
    known = values[np.isfinite(values)]
    if column.levels:
        present = np.unique(known)
        levels = tuple(column.levels[int(level)] for level in present)
        values = np.where(np.isnan(values), np.nan, present.searchsorted(values))
        return Variable(column.name, column.label, column.unit, levels), values
    seen, whole = (float(known.min()), float(known.max())), bool((known == np.floor(known)).all())
    low, high = _possible(column, known, seen, whole)
    low = low if column.choice.lowest is None else column.choice.lowest
    high = high if column.choice.highest is None else column.choice.highest
    return Variable(column.name, column.label, column.unit, (), seen, (low, high), whole), values


def _possible(
    column: Column, known: Floats, seen: tuple[float, float], whole: bool
) -> tuple[float, float]:
    low, high = seen
    if whole and high - low == 1:  # a code, such as 1 and 2 for the sexes
        return seen
    if column.is_age() and low >= 0 and 18 <= high <= OLDEST:
        return 0.0, float(OLDEST)
    reach = _SPANS_POSSIBLE * (high - low)
    return (max(0.0, low - reach) if low >= 0 else low - reach), high + reach


def read_as_variable(table: Table, column: Column, variable: Variable) -> Column:
    """By the model's kind, so that a ward list of one row reads as a large file would."""
    if variable.levels:
        return table.read_as(column, kind="category", levels=variable.levels)
    # The model's possible range is applied afterwards, in the patient form's words.
    return table.read_as(column, kind="number", unit=variable.unit, lowest=-np.inf, highest=np.inf)


def matched_values(column: Column, variable: Variable) -> tuple[Floats, list[Fault]]:
    """Each row's value in the model's terms, and the rows for which there can be none."""
    meanings, objections = (_matched_levels if variable.levels else _matched_numbers)(
        column, variable
    )
    faults = list(column.faults)
    if objections:
        rejected = np.zeros(len(meanings), dtype=bool)
        rejected[list(objections)] = True
        positions = column.cells.holding(rejected)
        entries = column.cells.codes[positions]
        order = entries.argsort(kind="stable")
        found, starts = np.unique(entries[order], return_index=True)
        reason = f'A value in "{column.name}" that the model cannot take'
        for at, rows in zip(found.tolist(), np.split(positions[order], starts[1:]), strict=True):
            message, remedy = objections[at]
            fact = message.removesuffix(".")
            faults.append(Fault(rows, reason, fact, remedy, column.name, field=None))
        meanings[rejected] = np.nan
    return meanings[column.cells.codes], faults


def _matched_levels(
    column: Column, variable: Variable
) -> tuple[Floats, dict[int, tuple[str, str]]]:
    index = {level_key(level): at for at, level in enumerate(variable.levels)}
    meanings, objections = np.full(len(column.meanings), np.nan), {}
    for at in np.flatnonzero(~column.gaps).tolist():
        answer = column.shown(at)
        key = level_key(answer)
        if key in index:
            meanings[at] = index[key]
        elif key != entry.UNKNOWN:
            objections[at] = entry.unseen_level(variable, answer)
    return meanings, objections


def _matched_numbers(
    column: Column, variable: Variable
) -> tuple[Floats, dict[int, tuple[str, str]]]:
    meanings, objections = column.meanings.copy(), {}
    if variable.seen:
        low, high = variable.seen
        genuine = set(map(level_key, column.choice.genuine))
        for at in np.flatnonzero(
            is_usual_code(meanings) & ((meanings < low) | (meanings > high))
        ).tolist():
            code = show_number(meanings[at])
            if code not in genuine and stands_apart(meanings[at], low, high):
                message = f'{code} looks like a code for "not known".'
                objections[at] = message, "Leave the cell empty if the value is not known."
    if variable.possible:
        outside = (meanings < variable.possible[0]) | (meanings > variable.possible[1])
        for at in np.flatnonzero(outside).tolist():
            objections[at] = entry.impossible_value(variable, meanings[at])
    doubtful, fact, remedy = _hundredfold(column, variable)
    for at in np.flatnonzero(doubtful).tolist():
        objections[at] = f"{show_number(meanings[at])} {fact}", remedy
    return meanings, objections


def _hundredfold(column: Column, variable: Variable) -> tuple[Flags, str, str]:
    """The entries that may be 45 where training had 0.45, or the other way round."""
    values, in_percent = column.meanings, unit_key(variable.unit) == "%"
    signed = column.file.percent or any("%" in word for word in column.cells.words)
    if variable.seen and variable.seen[1] <= 1 and (signed or in_percent):
        fact = "is a percentage, but training had values up to 1, which may be fractions."
        return values > (2 if in_percent else 0), fact, "Give it on the scale used in training."
    fractions = (values > 0) & (values < 1)
    unclear = in_percent and not signed and fractions.any() and not (values > 1).any()
    fact = "may be a fraction, but the model takes percentages."
    return (values > 0) & unclear, fact, "Write percentages with their sign, as in 45%."
