"""The rows that have a usable outcome: the part of a review that no predictor bears on."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Flags, Floats
from core.cohort import TimeToEvent
from core.days import show_day, typed_day
from core.entry import read_number
from core.problems import Problem, Refusal
from core.reading.cells import Fault
from core.reading.column import Column
from core.reading.follow_up import COLUMN_FIELDS, read_follow_up
from core.reading.histories import read_histories
from core.reading.selection import Selection, check_copies, evident_id, one_row_each, passing
from core.reading.table import Table
from core.setup import Design, FollowUp, Progression, Setup


@dataclass(frozen=True, eq=False)
class Patients:
    """`outcome` and `split_by` have an element for every row of the table, kept or not."""

    selection: Selection
    id: str | None
    follow_up: FollowUp
    design: Design
    outcome: TimeToEvent | None
    split_by: Floats | None
    sites: tuple[str, ...]
    included: Flags  # by the filters
    progression: Progression | None

    @property
    def outcome_columns(self) -> set[str]:
        names = [getattr(self.follow_up, field) for field in COLUMN_FIELDS]
        return set(filter(None, names + _state_columns(self.progression)))


def _state_columns(progression: Progression | None) -> list[str | None]:
    states = progression.states if progression else ()
    return [name for state in states for name in (state.time, state.status)]


def find_patients(table: Table, setup: Setup, strict: bool = True) -> Patients:
    """`strict` is for training, where a filter that names an absent value is a slip."""
    evident = None if setup.id else evident_id(table)
    names = [setup.id, setup.design.split_column, *(one.column for one in setup.include)]
    names += [getattr(setup.outcome, field) for field in COLUMN_FIELDS]
    names += _state_columns(setup.progression)
    columns = [evident, *(table.find(name) for name in names if name)]
    key = (
        setup.id,
        setup.include,
        setup.outcome,
        setup.design,
        setup.leave_out_faulty,
        setup.visits,
        setup.progression,
        strict,
        *columns,
    )
    return table.remember("patients", key, lambda: _find(table, setup, evident, strict))


def _find(table: Table, setup: Setup, evident: Column | None, strict: bool) -> Patients:
    selection = Selection.of(table, setup.leave_out_faulty)
    selection.problems += table.sheet.problems
    for fault in table.sheet.faults:
        selection.reject(fault)
    for row_filter in setup.include:
        if passed := passing(selection, row_filter, strict):
            selection.leave_out(~passed[0], passed[1], named=False)
    if not selection.kept.any() and setup.include:
        selection.error("No row passes the filters.", "Widen or remove them.", "include")
    included = selection.kept.copy()
    if progression := setup.progression:
        follow_up, progression, outcome = read_histories(
            selection, setup.outcome, progression, strict
        )
    else:
        follow_up, outcome = read_follow_up(selection, setup.outcome)
    ids = selection.column(setup.id, "id") if setup.id else evident
    if ids:
        one_row_each(selection, table.read_as(ids, kind="identifier"))
    elif outcome is not None:
        check_copies(selection)
    if outcome is not None and setup.visits and setup.visits.landmark:
        outcome = _from_landmark(selection, outcome, setup.visits.landmark)
    design, split_by, sites = _split(selection, setup.design)
    selection.problems[:] = _gathered(selection.problems)
    identity = ids.name if ids else setup.id
    return Patients(
        selection, identity, follow_up, design, outcome, split_by, sites, included, progression
    )


def _from_landmark(selection: Selection, outcome: TimeToEvent, typed: str) -> TimeToEvent:
    """Only those followed past the landmark remain, and their clock starts there."""
    try:
        landmark = read_number(typed)
    except Refusal:  # the check of the visits reports it
        return outcome
    gone = outcome.time <= landmark
    selection.leave_out(gone & outcome.event, "Had the event by the landmark", named=False)
    if outcome.competing is not None:
        reason = "Had the competing event by the landmark"
        selection.leave_out(gone & outcome.competing, reason, named=False)
    selection.leave_out(gone, "Not followed past the landmark", named=False)
    entry = None if outcome.entry is None else (outcome.entry - landmark).clip(min=0).round(9)
    return replace(outcome, time=(outcome.time - landmark).clip(min=0).round(9), entry=entry)


def _gathered(problems: list[Problem]) -> list[Problem]:
    """One problem where several steps found the same thing in different rows."""
    rows: dict[Problem, set[int]] = {}
    for problem in problems:
        rows.setdefault(replace(problem, rows=()), set()).update(problem.rows)
    return [replace(problem, rows=tuple(sorted(found))) for problem, found in rows.items()]


def _split(selection: Selection, design: Design) -> tuple[Design, Floats | None, tuple[str, ...]]:
    needed = {"by-date": "dates", "by-site": "sites"}.get(design.kind)
    if needed and not design.split_column:
        message = f"No column of {needed} is chosen to split the patients by."
        selection.error(message, "Choose one.", "split_column")
    column = selection.column(design.split_column, "split_column") if design.split_column else None
    if column is None:
        return design, None, ()
    design = replace(design, split_column=column.name)
    if not needed:
        return design, None, ()
    column, split_by = _split_values(selection, column, by_date=needed == "dates")
    selection.use(column)
    reason, remedy = f'No value in "{column.name}"', "Fill it in, or leave out such rows."
    fact = "This is empty, so the patient has no side of the split"
    selection.reject(Fault(np.flatnonzero(column.empty()), reason, fact, remedy, column.name))
    kept = split_by[selection.kept]
    if len(kept) and kept.min() == kept.max():
        message = "Every patient has the same value, so it cannot split them."
        selection.error(message, "Choose another column.", "split_column", column.name)
    if needed == "dates" and design.split_date:
        if (day := typed_day(design.split_date)) is None:
            message = f'"{design.split_date}" is not a clear date.'
            selection.error(message, "Give it as YYYY-MM-DD.", "split_date")
        else:
            design = replace(design, split_date=show_day(day))
    return design, split_by, column.levels


def _split_values(selection: Selection, column: Column, by_date: bool) -> tuple[Column, Floats]:
    years = column.values()
    known = years[np.isfinite(years)]
    if by_date and column.kind == "number" and np.isin(known, np.arange(1900, 2101)).all():
        new_year = (np.nan_to_num(years) - 1970).astype(int).astype("datetime64[Y]")
        return column, np.where(
            np.isnan(years), np.nan, new_year.astype("datetime64[D]").astype(float)
        )
    column = selection.table.read_as(column, kind="date" if by_date else "category")
    return column, column.values()
