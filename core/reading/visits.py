"""Patients as they stood at the landmark. Nothing measured later gets past this file."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.entry import read_number
from core.problems import Problem, refusal
from core.reading.cells import Fault, FileColumn
from core.reading.column import Column
from core.reading.follow_up import COLUMN_FIELDS
from core.reading.table import Table, table_of
from core.reading.visit_layouts import gathered
from core.reading.visit_rows import VisitRows, visit_times
from core.setup import ColumnChoice, Setup, TimeUnit, Visits

VARYING = 0.02  # a column is repeated if it changes in more than this share of patients
NO_VISIT = "No visit by the landmark"
_CORRECT = "Correct the file, or leave out such patients."


@dataclass(frozen=True, eq=False)
class Timed:
    """The visits in time. `counted` are those of a known patient, up to the landmark."""

    rows: VisitRows
    time: Floats
    landmark: float
    counted: Flags
    columns: list[Column]  # of the visits' table: all that could be variables
    faults: list[Fault]  # by visit

    def known(self, column: Column) -> Integers:
        return np.flatnonzero(self.counted & ~column.empty())

    def for_patients(self, fault: Fault, shown: Flags | None = None) -> tuple[Integers, Integers]:
        """The faulty visits that count, and their patients."""
        visits = fault.positions[(self.counted if shown is None else shown)[fault.positions]]
        return visits, self.rows.of_visit[visits]

    def varies(self, column: Column) -> bool:
        known = self.known(column)
        patient, value = self.rows.of_visit[known], column.values(known)
        measured = np.bincount(patient, minlength=self.rows.count) > 1
        return bool(differing(patient, value, self.rows.count).sum() > VARYING * measured.sum())


def timed_visits(rows: VisitRows, setup: Setup, unit: TimeUnit) -> Timed:
    time, timing, faults = visit_times(rows, setup, unit)
    chosen = setup.visits or Visits()
    whole = lasting_columns(rows, setup) | rows.spent | {timing.name if timing else ""}
    columns = [column for column in rows.visits.columns if column.name not in whole]
    has_value = np.any([~column.empty() for column in columns], axis=0)
    if not columns:
        raise refusal("The visits hold no measurement.", "Check the file.", field="visits")
    untimed = np.isnan(time) & has_value
    for fault in faults:
        untimed[fault.positions] = False
    fact = "This visit has no time, or its patient has no start date"
    faults.append(
        Fault(np.flatnonzero(untimed), "A visit without a time", fact, _CORRECT, chosen.visit_time)
    )
    landmark = read_number(chosen.landmark, field="landmark") if chosen.landmark else np.nan
    if landmark < 0:
        raise refusal("The landmark cannot be negative.", field="landmark")
    counted = (
        (rows.of_visit >= 0) & has_value & (time <= (np.inf if np.isnan(landmark) else landmark))
    )
    return Timed(rows, time, landmark, counted, columns, faults)


def lasting_columns(rows: VisitRows, setup: Setup) -> set[str]:
    """Those that are true of a patient whichever row they are on, and are never predictors."""
    names = [rows.id, setup.design.split_column, setup.visits.origin if setup.visits else None]
    names += [getattr(setup.outcome, field) for field in COLUMN_FIELDS]
    return {column.name for name in names if name and (column := rows.patients.find(name))}


def snapshot(rows: VisitRows, setup: Setup, timed: Timed | None) -> Table:
    """One row a patient. A column of the visits holds its last value up to the landmark.

    So does a column that never changes: it may have been filled in only at a later visit.
    """
    patients, count = rows.patients, rows.count
    first_rows = np.unique(rows.of_row, return_index=True)[1]
    faults = [_by_patient(fault, rows) for fault in patients.sheet.faults]
    columns: dict[str, FileColumn] = {}
    kinds = {}
    lasting = lasting_columns(rows, setup)
    for column in patients.columns:
        if rows.visits is not patients and column.name not in rows.spent - lasting:
            columns[column.name] = column.file
        elif rows.visits is patients and (column.name in lasting or timed is None):
            known = np.flatnonzero(~column.empty())
            columns[column.name] = gathered(column.file, _last(rows.of_row, known, count))
            faults += _disagreements(column, rows, known) if column.name in lasting else []
    for column in timed.columns if timed else ():
        assert timed
        visits = timed.known(column)
        visits = visits[np.argsort(timed.time[visits], kind="stable")]
        columns[column.name] = gathered(column.file, _last(rows.of_visit, visits, count))
        kinds[column.name] = replace(column.choice, kind=column.kind)
    sheet = replace(
        patients.sheet,
        row_numbers=patients.row_numbers[first_rows],
        columns=tuple(columns.values()),
        faults=tuple(faults),
    )
    choices: dict[str, ColumnChoice] = {
        name: choice for name, choice in patients.reading.columns.items() if name not in rows.spent
    }
    return table_of(sheet, replace(patients.reading, columns=choices | kinds))


def marker_faults(timed: Timed, column: Column) -> list[Fault]:
    """Two answers at one time. Two numbers are averaged instead."""
    if not column.levels:
        return []
    repeats = repeated_times(timed, column)
    fact = "differs from another answer at the same visit"
    return [Fault(repeats, "Two answers at one visit", fact, _CORRECT, column.name, column.cells)]


def repeated_times(timed: Timed, column: Column) -> Integers:
    """The visits that share a patient and a time with another, and not its value."""
    known = timed.known(column)
    known = known[np.lexsort((timed.time[known], timed.rows.of_visit[known]))]
    same = (np.diff(timed.rows.of_visit[known]) == 0) & (np.diff(timed.time[known]) == 0)
    occasion = np.cumsum(np.r_[0, ~same])[: len(known)]
    return np.sort(known[differing(occasion, column.values(known), len(known))[occasion]])


def orphans(rows: VisitRows) -> list[Problem]:
    found = tuple(rows.visits.row_numbers[rows.of_visit < 0].tolist())
    message = "In the visits file, this ID is not in the patient file, so the visit is ignored."
    return (
        [Problem("caution", message, "Check the ID.", rows=found, field="visits")] if found else []
    )


def differing(group: Integers, value: Floats, groups: int) -> Flags:
    """Which groups hold more than one value."""
    low, high = np.full(groups, np.inf), np.full(groups, -np.inf)
    np.fmin.at(low, group, value)
    np.fmax.at(high, group, value)
    return high > low


def _last(patient: Integers, rows: Integers, count: int) -> Integers:
    """Each patient's last among these rows, or -1."""
    last = np.full(count, -1)
    who, from_the_end = np.unique(patient[rows][::-1], return_index=True)
    last[who] = rows[::-1][from_the_end]
    return last


def _by_patient(fault: Fault, rows: VisitRows) -> Fault:
    return replace(fault, positions=np.unique(rows.of_row[fault.positions]), cells=None)


def _disagreements(column: Column, rows: VisitRows, known: Integers) -> list[Fault]:
    values = (
        column.cells.codes[known] if column.kind in ("identifier", "text") else column.values(known)
    )
    patients = np.flatnonzero(differing(rows.of_row[known], values * 1.0, rows.count))
    fact = "This differs between the rows of one patient, and must be the same on all"
    return [Fault(patients, "An outcome that differs between visits", fact, _CORRECT, column.name)]
