"""Which rows become patients, with every other row counted under its first reason."""

import math
import re
from dataclasses import dataclass, field, replace

import numpy as np

from core.arrays import Flags, Integers
from core.days import typed_day
from core.entry import read_number
from core.problems import Problem, Refusal
from core.reading.cells import Fault, quoted
from core.reading.column import Column
from core.reading.names import names_id, names_patient_id, names_personal_detail, offer
from core.reading.table import Table
from core.schema import Kind
from core.setup import RowFilter

_LEADING_COLUMNS = 50
_ROUNDED = re.compile(r"[1-9][.,][0-9]+E\+[0-9]+")


@dataclass
class Selection:
    """A row with a faulty outcome leaves `kept` even unasked, so that the rest can be shown."""

    table: Table
    kept: Flags
    leave_out_faulty: bool
    excluded: dict[str, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    @staticmethod
    def of(table: Table, leave_out_faulty: bool) -> "Selection":
        return Selection(table, np.ones(len(table), dtype=bool), leave_out_faulty)

    def copy(self, table: Table) -> "Selection":
        excluded, problems = dict(self.excluded), list(self.problems)
        return Selection(table, self.kept.copy(), self.leave_out_faulty, excluded, problems)

    def error(self, message: str, remedy: str, choice: str, column: str | None = None) -> None:
        self.problems.append(Problem("error", message, remedy, column, field=choice))

    def rows(self, positions: Integers) -> tuple[int, ...]:
        return tuple(self.table.row_numbers[positions].tolist())

    def column(self, name: str, choice: str, kind: Kind | None = None) -> Column | None:
        """The column that the user named for `choice`, read as the kind that it needs."""
        column = self.table.find(name)
        if column is None:
            self.problems.append(self.table.not_found(name, choice))
        return self.table.read_as(column, kind=kind) if column and kind else column

    def leave_out(self, rows: Flags | Integers, reason: str, named: bool = True) -> None:
        positions = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(int)
        positions = positions[self.kept[positions]]
        if len(positions):
            self.kept[positions] = False
            self.excluded[reason] = self.excluded.get(reason, 0) + len(positions)
            if named:
                self.problems.append(
                    Problem("caution", f"{reason}: left out.", rows=self.rows(positions))
                )

    def reject(self, fault: Fault, predictor: bool = False) -> None:
        positions = fault.positions[self.kept[fault.positions]]
        if len(positions) and not self.leave_out_faulty:
            self.problems.append(fault.problem(positions, self.table.row_numbers))
        if self.leave_out_faulty or not predictor:
            self.leave_out(positions, fault.reason, named=self.leave_out_faulty)

    def use(self, column: Column, predictor: bool = False) -> None:
        """From here on the column's problems count, as far as they touch the rows still kept."""
        for problem in column.problems:
            positions = np.searchsorted(self.table.row_numbers, problem.rows)
            if not problem.rows or self.kept[positions].any():
                self.problems.append(
                    replace(problem, rows=self.rows(positions[self.kept[positions]]))
                )
        for fault in column.faults:
            self.reject(fault, predictor)


def passing(selection: Selection, row_filter: RowFilter, strict: bool) -> tuple[Flags, str] | None:
    """The rows that a filter lets in, and its words. `strict` refuses a value that no row has."""
    ranged = row_filter.lowest is not None or row_filter.highest is not None
    column = selection.column(row_filter.column, "include")
    if column is None or not (ranged or row_filter.values):
        return None
    passes, words = np.zeros(len(selection.table), dtype=bool), []
    if row_filter.values:
        passes |= _among(selection, column, row_filter.values, strict)
        private = column.kind in ("identifier", "text")
        words.append(
            "one of those chosen" if private else " or ".join(map(quoted, row_filter.values))
        )
    if ranged:
        passes |= _within(selection, column, row_filter)
        ends = {"from": row_filter.lowest, "up to": row_filter.highest}
        words.append(" ".join(f"{word} {end}" for word, end in ends.items() if end is not None))
    return passes, f'"{column.name}" is not {" or ".join(words)}'


def _among(selection: Selection, column: Column, values: tuple[str, ...], strict: bool) -> Flags:
    column = selection.table.read_as(column, kind="category")
    selection.problems += [problem for problem in column.problems if problem.severity == "error"]
    levels = {value: column.level_of(value) for value in values}
    for value, level in levels.items():
        if level is None and strict:
            remedy = offer(value, column.levels, "values")
            selection.error(f"No row has {quoted(value)}.", remedy, "include", column.name)
    return np.isin(column.values(), [level for level in levels.values() if level is not None])


def _within(selection: Selection, column: Column, row_filter: RowFilter) -> Flags:
    ends = (row_filter.lowest, row_filter.highest)
    dated = column.kind == "date" or any(end and typed_day(end) is not None for end in ends)
    column = selection.table.read_as(column, kind="date" if dated else "number")
    selection.use(column)
    limits = [-math.inf, math.inf]
    for side, end in enumerate(ends):
        try:
            limit = None if end is None else typed_day(end) if dated else read_number(end)
        except Refusal:
            limit = None
        if limit is not None:
            limits[side] = limit
        elif end is not None:
            wanted = "a date as YYYY-MM-DD" if dated else "a number such as 12.5"
            selection.error(
                f"{quoted(end)} cannot be a limit.", f"Give {wanted}.", "include", column.name
            )
    values = column.values()
    return (values >= limits[0]) & (values <= limits[1])


def evident_id(table: Table) -> Column | None:
    """A column named as the patient's number, or else the first that tells all rows apart."""
    named = [
        column
        for column in table.columns[:_LEADING_COLUMNS]
        if names_patient_id(column.name) and column.choice.kind in (None, "identifier")
    ]
    # "Study ID" may number the patients, or name the one study that they all come from.
    best = max(named, key=lambda column: column.cells.entries, default=None)
    if best and best.cells.entries > min(2, len(table)):
        return best
    identifiers = [
        column
        for column in table.columns
        if column.kind == "identifier"
        and column.summary.distinct == len(table)
        and not (column.file.personal or names_personal_detail(column.name))
    ]
    return max(identifiers, key=lambda column: names_id(column.name), default=None)


def repeated_ids(ids: Column, kept: Flags) -> tuple[Integers, Integers]:
    """The rows that share their ID with another, and those of them that are not its first."""
    positions = np.flatnonzero(kept & ~ids.empty())
    codes = ids.cells.codes[positions]
    shared = positions[np.bincount(codes, minlength=ids.cells.entries)[codes] > 1]
    firsts = np.unique(ids.cells.codes[shared], return_index=True)[1]
    return shared, np.delete(shared, firsts)


def one_row_each(selection: Selection, ids: Column) -> None:
    """A patient on two rows could end up on both sides of a validation split."""
    shared, later = repeated_ids(ids, selection.kept)
    if len(shared) and _ROUNDED.fullmatch(rounded := ids.cells.text_at(shared[0])):
        message = f"A spreadsheet has rounded IDs to {quoted(rounded)}, so patients share them."
        remedy = "Export the file again with the IDs as text, or remove this column from it."
        selection.problems.append(
            Problem("error", message, remedy, ids.name, selection.rows(shared))
        )
    elif len(shared) and not selection.leave_out_faulty:
        remedy = "Keep one row a patient, or leave out faulty rows to use each patient's first."
        fault = Fault(shared, "", "is on more than one row", remedy, ids.name, ids.cells)
        selection.problems.append(fault.problem(shared, selection.table.row_numbers))
    selection.leave_out(later, "A further row of the same patient", selection.leave_out_faulty)


def check_copies(selection: Selection) -> None:
    """With no ID, a patient pasted twice shows only as two equal rows."""
    columns = selection.table.columns[:_LEADING_COLUMNS]
    variety = sum(math.log(column.cells.entries - 1 or 1) for column in columns)
    if variety < 3 * math.log(len(selection.table)):  # equal rows would be no surprise
        return
    positions = np.flatnonzero(selection.kept)
    digests = np.zeros(len(positions), dtype=np.uint64)
    for column in columns:
        digests = digests * np.uint64(0x9E3779B97F4A7C15) + column.cells.codes[positions].astype(
            np.uint64
        )
    ordered = np.sort(digests)
    copies = positions[np.isin(digests, ordered[1:][ordered[1:] == ordered[:-1]])]
    if len(copies):
        message = (
            "These rows are copies of one another, which flatters a model if they are one patient."
        )
        remedy = "Remove the copies, or choose the column of patient IDs."
        selection.problems.append(
            Problem("caution", message, remedy, rows=selection.rows(copies), field="id")
        )
