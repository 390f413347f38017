"""Whose visit each row is, and when it took place, in any of the layouts."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.arrays import Floats, Integers
from core.problems import Problem, Refusal, refusal
from core.reading.cells import Fault
from core.reading.column import Column
from core.reading.follow_up import stated_time_unit
from core.reading.selection import evident_id
from core.reading.table import Table
from core.reading.visit_layouts import column_of, melted, named_times, pivoted
from core.setup import DAYS_IN, Setup, TimeUnit, Visits


@dataclass(frozen=True)
class VisitRows:
    """`patients` and `visits` are one table when the patient file has a row for each visit."""

    patients: Table
    visits: Table
    id: str | None
    of_row: Integers  # the patient on each row of `patients`, numbered as they first appear
    of_visit: Integers  # -1 for a visit of no known patient
    spent: frozenset[str]  # columns that are not variables: wide ones, the visits' IDs
    named_visits: tuple[str, ...] = ()  # of a wide layout

    @property
    def count(self) -> int:
        return int(self.of_row.max()) + 1


def visit_rows(table: Table, setup: Setup, wanted: tuple[str, ...] = ()) -> VisitRows:
    """`wanted` are the markers of a trained model, which a short wide file may have only once."""
    chosen = setup.visits or Visits()
    is_export = bool(chosen.test_name or chosen.test_value)
    ids = column_of(table, setup.id, "id") if setup.id else evident_id(table)
    if (visits := table.companion()) is not None:
        of_visit, spent = _linked(table, visits, _required(ids))
        keep = {*spent, *(c.name for c in [visits.find(chosen.visit_time or "")] if c)}
        visits = pivoted(visits, chosen, keep) if is_export else visits
        return VisitRows(table, visits, _required(ids).name, np.arange(len(table)), of_visit, spent)
    if (
        not is_export
        and table.find(chosen.visit_time or "") is None
        and (wide := melted(table, wanted))
    ):
        rows = np.arange(len(table))
        of_visit = np.repeat(rows, len(wide.visits))
        return VisitRows(
            table, wide.table, ids.name if ids else None, rows, of_visit, wide.columns, wide.visits
        )
    ids = table.read_as(_required(ids), kind="identifier")
    if len(blank := np.flatnonzero(ids.empty())):
        numbers = tuple(table.row_numbers[blank].tolist())
        raise Refusal(
            Problem(
                "error",
                "This visit has no ID.",
                "Put the ID on every row.",
                ids.name,
                numbers,
                "id",
            )
        )
    table, of_row = (
        pivoted(table, chosen, None) if is_export else table,
        pd.factorize(ids.cells.codes)[0],
    )
    return VisitRows(table, table, ids.name, of_row, of_row, frozenset())


def visit_times(
    rows: VisitRows, setup: Setup, unit: TimeUnit
) -> tuple[Floats, Column | None, list[Fault]]:
    """Each visit's time since the start of follow-up, in `unit`; its column; and faulty visits."""
    chosen, visits = setup.visits or Visits(), rows.visits
    if rows.named_visits and not chosen.visit_time:
        return np.tile(named_times(rows.named_visits, chosen, unit), rows.count), None, []
    if not chosen.visit_time:
        raise refusal(
            "No column is chosen for the time of each visit.", "Choose one.", field="visit_time"
        )
    column = column_of(visits, chosen.visit_time, "visit_time")
    column = visits.read_as(column, kind="date" if column.kind == "date" else "number")
    if errors := [problem for problem in column.problems if problem.severity == "error"]:
        raise Refusal(*errors)
    if column.kind == "date":
        time = (column.values() - _origins(rows, setup)[rows.of_visit]) / DAYS_IN[unit]
    else:
        time = column.values() * DAYS_IN[stated_time_unit(column) or unit] / DAYS_IN[unit]
    return time.round(9), column, list(column.faults)


def _origins(rows: VisitRows, setup: Setup) -> Floats:
    """The date on which each patient's follow-up starts."""
    name = (setup.visits.origin if setup.visits else None) or setup.outcome.start_date
    if name is None:
        message = "The visits have dates, but follow-up is a duration."
        raise refusal(
            message, "Choose the column with the date on which it starts.", field="origin"
        )
    column = rows.patients.read_as(column_of(rows.patients, name, "origin"), kind="date")
    if errors := [problem for problem in column.problems if problem.severity == "error"]:
        raise Refusal(*errors)
    origins = np.full(rows.count, np.nan)
    np.fmin.at(origins, rows.of_row, column.values())
    return origins


def _required(ids: Column | None) -> Column:
    if ids is None:
        message = "No column is chosen to say whose visit each row is."
        raise refusal(message, "Choose the patient ID.", field="id")
    return ids


def _linked(patients: Table, visits: Table, ids: Column) -> tuple[Integers, frozenset[str]]:
    if (theirs := visits.find(ids.name) or evident_id(visits)) is None:
        message = f'The visits file has no column "{ids.name}" to say whose visit each row is.'
        raise refusal(message, "Give the ID the same name in both files.", field="visits")
    ours, named = _keys(patients, ids), _keys(visits, theirs)
    row_of = pd.Series(np.arange(len(ours)), ours)
    row_of = row_of[~row_of.index.duplicated() & (row_of.index != "")]
    of_visit = row_of.reindex(named, fill_value=-1).to_numpy()
    if (of_visit < 0).all():
        message = "No ID in the visits file is in the patient file."
        raise refusal(
            message, "Check both, and their leading zeros.", column=theirs.name, field="visits"
        )
    return of_visit, frozenset({theirs.name})


def _keys(table: Table, ids: Column) -> NDArray[np.object_]:
    """By row. Some programs write every whole number as 12.0."""
    cells = table.read_as(ids, kind="identifier").cells
    texts = [text.casefold() for text in cells.texts()]
    if all(re.fullmatch(r"([0-9]+[.,]0+)?", text) for text in texts):
        texts = [text.rstrip("0")[:-1] for text in texts]
    return np.array(texts, dtype=object)[cells.codes]
