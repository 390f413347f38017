"""Markers as a model's variables: learned in training, and read from later files."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats, Integers
from core.prepare.summaries import SUMMARIES, summarise, summary_variable
from core.problems import Problem, Refusal, refusal
from core.reading.cells import Fault
from core.reading.column import Column
from core.reading.table import read_table
from core.reading.variables import learn_variable, matched_values, read_as_variable
from core.reading.visit_layouts import column_of
from core.reading.visit_rows import VisitRows, visit_times
from core.reading.visits import NO_VISIT, Timed, marker_faults
from core.schema import Marker, Schema, Variable, show_number
from core.setup import Setup, Source

BANDS, FEWEST_IN_A_BAND = 6, 10


def learn_marker(
    timed: Timed, column: Column, patients: Integers, time_unit: str
) -> tuple[Marker, list[Variable], list[Floats]]:
    """From these patients' visits: the marker, and each summary's variable and values."""
    visits = timed.known(column)
    visits = visits[np.isin(timed.rows.of_visit[visits], patients)]
    variable, values = learn_variable(column, column.values(visits))
    found = summarise(timed.rows.of_visit[visits], timed.time[visits], values, timed.rows.count)
    own = {
        name: found[name][patients] for name in (("first", "last") if column.levels else SUMMARIES)
    }
    variables = [summary_variable(variable, name, each, time_unit) for name, each in own.items()]
    return _with_bands(variable, timed.time[visits], values), variables, list(own.values())


def matched_summaries(timed: Timed, schema: Schema) -> tuple[dict[str, Floats], list[Fault]]:
    """Each summary's values by name, and the patients who cannot have them."""
    rows, table = timed.rows, timed.rows.visits
    if absent := [
        each.variable.name for each in schema.markers if table.find(each.variable.name) is None
    ]:
        raise Refusal(*(table.not_found(name, "visits") for name in absent[:20]))
    faults = [_of_patients(timed, fault, rows.of_visit >= 0) for fault in timed.faults]
    by_marker = {}
    for marker in (each.variable for each in schema.markers):
        column = read_as_variable(table, table.find(marker.name) or table.columns[0], marker)
        if errors := _unsettled(column):
            raise Refusal(*errors)
        values, found = matched_values(column, marker)
        faults += [
            _of_patients(timed, fault, None) for fault in (*found, *marker_faults(timed, column))
        ]
        known = np.flatnonzero(timed.counted & ~np.isnan(values))
        by_marker[marker.name] = summarise(
            rows.of_visit[known], timed.time[known], values[known], rows.count
        )
    unvisited = np.flatnonzero(np.bincount(rows.of_visit[timed.counted], minlength=rows.count) == 0)
    faults.append(Fault(unvisited, NO_VISIT, "There is no visit by the landmark", "", None))
    return {v.name: by_marker[v.marker][v.summary] for v in schema.variables if v.marker}, faults


def typed_visits(source: Source, schema: Schema, setup: Setup) -> dict[str, str]:
    """One patient's file of visits, as the answers that would be typed for each marker."""
    table = read_table(source, setup.reading)
    if setup.visits is None or not setup.visits.visit_time:
        raise refusal("This model takes no file of visits.", 'Type them as "CD4=350@0; 280@6".')
    if (ids := table.find(setup.id or "")) and ids.cells.entries > 2:
        raise refusal("This holds more than one patient.", "Score them as a list.", column=ids.name)
    one = np.zeros(len(table), int)
    times = visit_times(
        VisitRows(table, table, None, one, one, frozenset()),
        setup,
        setup.outcome.time_unit or "days",
    )[0]
    answers = {}
    for marker in (each.variable for each in schema.markers):
        column = read_as_variable(table, column_of(table, marker.name, "visits"), marker)
        cells = zip(map(column.shown, column.cells.codes.tolist()), times.tolist(), strict=True)
        answers[marker.name] = "; ".join(
            f"{cell}@{show_number(time)}" for cell, time in cells if cell
        )
    return answers


def _unsettled(column: Column) -> list[Problem]:
    """Suspected codes and odd answers are judged against training instead, visit by visit."""
    return [
        p
        for p in column.problems
        if p.severity == "error" and p.field not in ("missing", "columns")
    ]


def _of_patients(timed: Timed, fault: Fault, among: np.ndarray | None) -> Fault:
    _, patients = timed.for_patients(fault, among)
    fact = fault.fact if fault.cells is None else f"A visit's value {fault.fact}"
    return replace(fault, positions=np.unique(patients), fact=fact, cells=None)


def _with_bands(variable: Variable, time: Floats, values: Floats) -> Marker:
    """The cohort's centiles in a few stretches of time, each with enough visits to hide any one."""
    if variable.levels:
        return Marker(variable)
    stretch = np.searchsorted(np.quantile(time, np.arange(1, BANDS) / BANDS), time)
    bands = [
        (
            float(np.median(time[stretch == each])),
            *np.quantile(values[stretch == each], [0.1, 0.5, 0.9]).tolist(),
        )
        for each in np.flatnonzero(np.bincount(stretch) >= FEWEST_IN_A_BAND)
    ]
    return Marker(variable, tuple(bands))
