"""The checks of a cohort's visits, and what the wizard draws of them."""

from dataclasses import dataclass, field, replace

import numpy as np

from core.arrays import Floats
from core.blocks import Axis, Curves, Series
from core.cohort import TimeToEvent
from core.problems import Problem, Refusal
from core.reading.column import Column
from core.reading.follow_up import read_follow_up
from core.reading.selection import Selection
from core.reading.table import Table
from core.reading.visit_layouts import time_named
from core.reading.visit_rows import VisitRows, visit_rows
from core.reading.visits import (
    NO_VISIT,
    Timed,
    marker_faults,
    orphans,
    repeated_times,
    snapshot,
    timed_visits,
)
from core.review import VisitReview
from core.schema import show_number
from core.setup import Setup, TimeUnit, Visits

MOST_DRAWN, LINES_DRAWN = 60, 40


@dataclass(frozen=True, eq=False)
class Landmarked:
    """As far as the choices allow. `table` has a row for each patient, once they are known."""

    table: Table | None
    rows: VisitRows | None = None
    timed: Timed | None = None
    markers: tuple[Column, ...] = ()  # of the visits' table
    problems: tuple[Problem, ...] = ()
    shown: VisitReview = field(default_factory=VisitReview)


def at_landmark(table: Table, setup: Setup) -> Landmarked:
    """Never raises."""
    key = (setup.id, setup.visits, setup.outcome, setup.design, table.reading)
    return table.remember("landmark", key, lambda: _at_landmark(table, setup))


def _at_landmark(table: Table, setup: Setup) -> Landmarked:
    try:
        rows = visit_rows(table, setup)
    except Refusal as refused:
        return Landmarked(None, problems=refused.problems, shown=_offered(table, None, "days"))
    untimed = snapshot(rows, setup, None)
    follow_up, outcome = read_follow_up(followed := Selection.of(untimed, True), setup.outcome)
    unit = follow_up.time_unit or "days"
    shown = _offered(table, rows, unit)
    try:
        timed = timed_visits(rows, setup, unit)
    except Refusal as refused:
        return Landmarked(untimed, rows, problems=refused.problems, shown=shown)
    chosen, problems = setup.visits or Visits(), orphans(rows)
    markers = tuple(column for column in timed.columns if _is_marker(timed, column, chosen))
    if np.isnan(timed.landmark):
        remedy = "Give the time up to which visits are used, and from which risk is counted."
        problems.append(Problem("error", "No landmark is chosen.", remedy, field="landmark"))
    elif not markers:
        message = "No variable changes between a patient's visits up to the landmark."
        problems.append(Problem("error", message, "Choose a later one.", field="landmark"))
    for name in (*chosen.baseline, *chosen.repeated):
        if rows.visits.find(name) is None:
            problems.append(rows.visits.not_found(name, "baseline"))
    shown = replace(
        shown,
        repeated=tuple(column.name for column in markers),
        baseline=tuple(
            c.name for c in timed.columns if c not in markers and c.kind in ("number", "category")
        ),
        trajectories={
            c.name: _trajectories(timed, c, unit) for c in markers[:MOST_DRAWN] if not c.levels
        },
    )
    if outcome is not None and followed.kept.any():
        problems += _after_follow_up(timed, outcome)
        shown = replace(shown, remaining=_remaining(timed, outcome[followed.kept], unit))
    return Landmarked(snapshot(rows, setup, timed), rows, timed, markers, tuple(problems), shown)


def check_visits(selection: Selection, timed: Timed, used: list[Column]) -> None:
    """Count the visits' own faults against their patients. `used` are columns of the visits."""
    rows, numbers = timed.rows, timed.rows.visits.row_numbers
    theirs = (rows.of_visit >= 0) & selection.kept[rows.of_visit]
    faults = [
        (fault, theirs)
        for fault in (
            *timed.faults,
            *(rows.visits.sheet.faults if rows.visits is not rows.patients else ()),
        )
    ]
    counted = theirs & timed.counted
    for column in used:
        faults += [(fault, counted) for fault in (*column.faults, *marker_faults(timed, column))]
        for problem in column.problems:
            visits = np.flatnonzero(np.isin(numbers, problem.rows) & counted)
            if len(visits) or not problem.rows:
                selection.problems.append(
                    replace(problem, rows=tuple(np.unique(numbers[visits]).tolist()))
                )
        repeats = repeated_times(timed, column)
        if len(repeats := repeats[counted[repeats]]) and not column.levels:
            message = "A patient has two values at one time; their mean is used."
            selection.problems.append(
                Problem("caution", message, "", column.name, tuple(numbers[repeats].tolist()))
            )
    for fault, among in faults:
        faulty, patients = timed.for_patients(fault, among)
        if len(faulty) and not selection.leave_out_faulty:
            selection.problems.append(fault.problem(faulty, numbers))
        else:
            selection.leave_out(np.unique(patients), fault.reason)
    visited = np.bincount(rows.of_visit[timed.counted], minlength=rows.count) > 0
    selection.leave_out(~visited, NO_VISIT)


def _is_marker(timed: Timed, column: Column, chosen: Visits) -> bool:
    visits = timed.rows.visits
    if column.kind not in ("number", "category") or column in map(visits.find, chosen.baseline):
        return False
    return column in map(visits.find, chosen.repeated) or timed.varies(column)


def _offered(table: Table, rows: VisitRows | None, unit: TimeUnit) -> VisitReview:
    """The columns to choose a visit's time, test and result from."""
    try:
        own = table.companion()
    except Refusal:
        return VisitReview()
    times = {visit: time_named(visit, unit) for visit in rows.named_visits} if rows else {}
    holder = rows.visits if rows and times else own or table
    return VisitReview(
        tuple(column.name for column in holder.columns),
        own.sheet.sheets if own else (),
        own.source.sheet if own else None,
        {visit: "" if np.isnan(time) else show_number(time, 4) for visit, time in times.items()},
        tuple(column.summary for column in rows.visits.columns) if rows else (),
    )


def _after_follow_up(timed: Timed, outcome: TimeToEvent) -> list[Problem]:
    rows = timed.rows
    has_value = np.any([~column.empty() for column in timed.columns], axis=0)
    late = (rows.of_visit >= 0) & has_value & (timed.time > outcome.time[rows.of_visit])
    message = "This visit is after the patient's event or last contact, so it is not used."
    numbers = tuple(np.unique(rows.visits.row_numbers[late]).tolist())
    late_visits = Problem("caution", message, "Check its time.", rows=numbers, field="visit_time")
    return [late_visits] if numbers else []


def _marks(timed: Timed) -> tuple[tuple[float, str], ...]:
    return () if np.isnan(timed.landmark) else ((timed.landmark, "Landmark"),)


def _trajectories(timed: Timed, column: Column, unit: str) -> Curves:
    patient, value = timed.rows.of_visit, column.values()
    drawn = (patient >= 0) & (patient % (timed.rows.count // LINES_DRAWN + 1) == 0)
    visits = np.flatnonzero(drawn & ~np.isnan(value + timed.time))
    visits = visits[np.lexsort((timed.time[visits], patient[visits]))]
    breaks = np.flatnonzero(np.diff(patient[visits])) + 1
    x, y = (np.insert(each[visits], breaks, np.nan) for each in (timed.time, value))
    return Curves(
        f"{column.label} over time",
        f"A line for each of {len(breaks) + 1} patients; only visits up to the landmark are used.",
        Axis(f"Time ({unit})"),
        Axis(column.name),
        (Series("Patients", x, y),),
        _marks(timed),
    )


def _remaining(timed: Timed, outcome: TimeToEvent, unit: str) -> Curves:
    def left(times: Floats) -> list[Floats]:
        ends = (np.sort(outcome.time), np.sort(outcome.time[outcome.event]))
        return [len(each) - each.searchsorted(times, side="right") * 1.0 for each in ends]

    times = np.linspace(0, np.quantile(outcome.time, 0.9), 100)
    reading = "A later landmark gives more visits to learn from, but fewer patients and events."
    if not np.isnan(timed.landmark):
        (patients,), (events,) = left(np.array([timed.landmark]))
        reading = (
            f"After {show_number(timed.landmark)} {unit}, {patients:,.0f} patients and "
            f"{events:,.0f} events remain."
        )
    series = (
        Series(name, times, y) for name, y in zip(("Patients", "Events"), left(times), strict=True)
    )
    x, y = Axis(f"Landmark ({unit})", low=0), Axis("Remaining", low=0)
    return Curves("Who remains after the landmark", reading, x, y, tuple(series), _marks(timed))
