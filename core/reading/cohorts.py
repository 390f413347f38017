"""A table as patients: to train on, to score, or to validate a stored model on."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from core import entry
from core.arrays import Floats, Integers
from core.cohort import Cohort, PatientFlow, PatientList
from core.problems import Problem, Refusal, refusal
from core.reading.cells import Fault
from core.reading.column import Column
from core.reading.follow_up import stated_time_unit
from core.reading.horizons import Support
from core.reading.names import name_key
from core.reading.patients import find_patients
from core.reading.review import Examined, examine, ordered, patient_flow, supported
from core.reading.selection import Selection, evident_id, passing, repeated_ids
from core.reading.table import Table
from core.reading.units import split_title, unit_key
from core.reading.variables import learn_variable, matched_values, read_as_variable
from core.reading.visit_rows import visit_rows
from core.reading.visit_values import learn_marker, matched_summaries
from core.reading.visits import orphans, snapshot, timed_visits
from core.review import Review
from core.schema import Schema, Variable, show_number
from core.setup import Design, Setup

# Follow-up can truly be a few times longer elsewhere; most units differ by more.
_ANOTHER_UNIT = 6
_UNLIKE_TRAINING = 3


def build_cohort(table: Table, setup: Setup) -> tuple[Cohort, Review]:
    """Raises `Refusal` with the review's errors."""
    examined = examine(table, setup)
    review, patients = examined.review, examined.patients
    if review.errors or patients.outcome is None:
        raise Refusal(*review.errors)
    positions = np.flatnonzero(examined.selection.kept)
    schema, values = _learned(examined, positions)
    cohort = Cohort(
        schema, values, patients.outcome[positions], ids=_ids(examined.selection, patients.id)
    )
    if patients.split_by is None:
        return cohort, review
    split_by = patients.split_by[positions]
    if not patients.sites:
        return replace(cohort, split_by=split_by), review
    present, index = np.unique(split_by, return_inverse=True)
    sites = tuple(patients.sites[int(site)] for site in present)
    return replace(cohort, split_by=index.astype(float), sites=sites), review


def _learned(examined: Examined, positions: Integers) -> tuple[Schema, Floats]:
    """A variable for each baseline predictor, and one for each summary of each marker."""
    landmarked, unit = examined.landmarked, examined.review.setup.outcome.time_unit or ""
    repeated = {column.name: column for column in landmarked.markers} if landmarked else {}
    variables, markers, values = list[Variable](), [], list[Floats]()
    for column in examined.predictors:
        if np.isnan(own := column.values(positions)).all():
            message = "No value is left once faulty rows are left out."
            raise refusal(
                message, "Remove it from the predictors.", column=column.name, field="predictors"
            )
        if landmarked and landmarked.timed and column.name in repeated:
            marker, summaries, columns = learn_marker(
                landmarked.timed, repeated[column.name], positions, unit
            )
            markers.append(marker)
        else:
            variable, own = learn_variable(column, own)
            summaries, columns = [variable], [own]
        variables += summaries
        values += columns
    return Schema(tuple(variables), tuple(markers)), np.column_stack(values)


def match_patients(table: Table, schema: Schema, setup: Setup) -> PatientList:
    """Every row, in order. A bad cell refuses its patient; a missing column refuses the file."""
    table, matched = _by_patient(table, schema, setup)
    refused: dict[int, list[str]] = {}
    for fault in (*table.sheet.faults, *matched.faults):
        for position in fault.positions.tolist():
            message = fault.message(np.array([position]))
            remedy = "Correct the file." if fault.cells or not fault.column else fault.remedy
            refused.setdefault(position, []).append(
                str(Problem("error", message, remedy, fault.column))
            )
    problems = [*table.sheet.problems, *matched.problems, *_outside_filters(table, setup)]
    reasons = {position: " ".join(refused[position]) for position in sorted(refused)}
    column = table.find(setup.id or "") or evident_id(table) or _first_identifier(table)
    if column is None:
        return PatientList(
            "Row",
            list(map(str, table.row_numbers.tolist())),
            matched.values,
            reasons,
            ordered(problems),
        )
    ids = table.read_as(column, kind="identifier")
    if len(shared := repeated_ids(ids, np.ones(len(table), dtype=bool))[0]):
        rows = tuple(table.row_numbers[shared].tolist())
        problems.append(
            Problem(
                "caution", "An ID is on more than one row.", "Each row is scored.", ids.name, rows
            )
        )
    texts = np.array(ids.cells.texts(), dtype=object)[ids.cells.codes].tolist()
    return PatientList(ids.name, texts, matched.values, reasons, ordered(problems))


def match_cohort(
    table: Table, schema: Schema, setup: Setup
) -> tuple[Cohort, PatientFlow, tuple[Problem, ...]]:
    """Another cohort in a model's terms. Patients whom it could not score are left out, counted."""
    adapted, cautions = _adapted(table.reread(setup.reading), setup)
    table, matched = _by_patient(table, schema, adapted)
    patients = find_patients(table, adapted, strict=False)
    selection = patients.selection.copy(table)
    selection.problems += cautions + matched.problems
    with_outcome = selection.kept.copy()
    for fault in matched.faults:
        selection.leave_out(fault.positions, fault.reason, named=False)
    if len(unscored := np.flatnonzero(with_outcome & ~selection.kept)):
        message = "The model cannot take a value of these patients, so they are left out."
        selection.problems.append(Problem("caution", message, rows=selection.rows(unscored)))
    if 2 * len(unscored) > with_outcome.sum():
        commonest = sorted(matched.faults, key=lambda fault: -len(fault.positions))[:5]
        raise Refusal(*(fault.problem(fault.positions, table.row_numbers) for fault in commonest))
    support = supported(selection, patients)
    if support:
        selection.problems += _unit_doubts(table, adapted, support)
    problems = ordered(selection.problems)
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise Refusal(*errors)
    assert support
    cohort = Cohort(
        schema, matched.values[selection.kept], support.outcome, ids=_ids(selection, patients.id)
    )
    return cohort, patient_flow(selection, support), problems


@dataclass(frozen=True)
class _Matched:
    values: Floats
    faults: list[Fault]
    problems: list[Problem]


def _by_patient(table: Table, schema: Schema, setup: Setup) -> tuple[Table, _Matched]:
    """The table with one row a patient, and their values."""
    table = table.reread(setup.reading)
    if setup.visits is None:
        return table, _match(table, schema)
    setup = replace(setup, id=setup.id if table.find(setup.id or "") else None)
    rows = visit_rows(table, setup, schema.asked.names)
    timed = timed_visits(rows, setup, setup.outcome.time_unit or "days")
    table, (summaries, faults) = snapshot(rows, setup, timed), matched_summaries(timed, schema)
    baseline = [k for k, variable in enumerate(schema.variables) if not variable.marker]
    matched, values = (
        _match(table, schema.of_variables(baseline)),
        np.empty((len(table), len(schema.variables))),
    )
    values[:, baseline] = matched.values
    for name, own in summaries.items():
        values[:, schema.names.index(name)] = own
    return table, _Matched(values, matched.faults + faults, matched.problems + orphans(rows))


def _match(table: Table, schema: Schema) -> _Matched:
    absent = [variable.name for variable in schema.variables if table.find(variable.name) is None]
    if absent:
        raise Refusal(*ordered([table.not_found(name, None) for name in absent[:101]]))
    matched = _Matched(np.empty((len(table), len(schema.variables))), [], [])
    for at, variable in enumerate(schema.variables):
        written = table.find(variable.name)
        assert written
        column = read_as_variable(table, written, variable)
        matched.values[:, at], faults = matched_values(column, variable)
        matched.faults.extend(faults)
        # Suspected codes and odd answers are judged against training instead, row by row.
        matched.problems.extend(p for p in column.problems if p.field not in ("missing", "columns"))
        matched.problems.extend(_differences(table, written, variable, matched.values[:, at]))
    if errors := [problem for problem in matched.problems if problem.severity == "error"]:
        raise Refusal(*errors)
    return matched


def _differences(table: Table, column: Column, variable: Variable, values: Floats) -> list[Problem]:
    """Signs that a column of the right name holds something else than it did in training."""
    declared = split_title(column.file.label)[1] if column.choice.unit is None else ""
    if declared and variable.unit and unit_key(declared) != unit_key(variable.unit):
        message = f"This is in {declared}, but the model was trained on {variable.unit}."
        return [Problem("error", message, "Convert it.", column.name)]
    if column.cells.entries == 1:
        message = "This is empty, so it is estimated for every patient."
        return [Problem("caution", message, "Fill it in if it is known.", column.name)]
    if variable.seen is None:
        return []
    if column.levels and column.file.value_labels:
        message = "This holds labelled codes, but the model was trained on plain numbers."
        return [Problem("caution", message, "Check that the codes are those numbers.", column.name)]
    outside = np.flatnonzero((values < variable.seen[0]) | (values > variable.seen[1]))
    if len(outside) >= 5 and 2 * len(outside) > np.isfinite(values).sum():
        message = f"Most values are outside the range in training, {entry.seen_range(variable)}."
        return [Problem("caution", message, "Check that the unit is the same.", column.name)]
    return []


def _ids(selection: Selection, name: str | None) -> NDArray[np.object_] | None:
    if (column := selection.table.find(name or "")) is None:
        return None
    cells = selection.table.read_as(column, kind="identifier").cells
    return np.array(cells.texts(), dtype=object)[cells.codes[selection.kept]]


def _first_identifier(table: Table) -> Column | None:
    return table.columns[0] if table.columns[0].kind == "identifier" else None


def _outside_filters(table: Table, setup: Setup) -> list[Problem]:
    problems = []
    for row_filter in setup.include:
        selection = Selection.of(table, leave_out_faulty=True)
        passed = passing(selection, row_filter, strict=False)
        if passed and (rows := selection.rows(np.flatnonzero(~passed[0]))):
            message = f"{passed[1]}, as it was for every patient in training."
            problems.append(Problem("caution", message, "The model may not apply.", rows=rows))
    return problems


def _adapted(table: Table, setup: Setup) -> tuple[Setup, list[Problem]]:
    """The training set-up without what another cohort may rightly lack."""
    message = "Training included patients by this column, which the file lacks."
    unfiltered = [one for one in setup.include if table.find(one.column) is None]
    cautions = [
        Problem("caution", message, "All rows are used.", one.column, field="include")
        for one in unfiltered
    ]
    outcome = setup.outcome
    if status := table.find(outcome.status or ""):
        level_of = table.read_as(status, kind="category").level_of
        event, censored = (
            tuple(value for value in role if value == "blank" or level_of(value) is not None)
            or role
            for role in (outcome.event, outcome.censored)
        )
        competing = (v for v in outcome.competing if v == "blank" or level_of(v) is not None)
        outcome = replace(outcome, event=event, censored=censored, competing=tuple(competing))
    if outcome.time and table.find(outcome.time) is None:
        outcome = replace(outcome, time=_renamed_time(table, outcome.time))
    include = tuple(one for one in setup.include if one not in unfiltered)
    ids = setup.id if setup.id and table.find(setup.id) else None
    return replace(setup, id=ids, include=include, outcome=outcome, design=Design()), cautions


def _renamed_time(table: Table, name: str) -> str:
    """The same column with a unit added or changed, which is then checked against training's."""
    label = name_key(split_title(name)[0])
    found = [c.name for c in table.columns if c.unit and name_key(split_title(c.name)[0]) == label]
    return found[0] if len(found) == 1 else name


def _unit_doubts(table: Table, setup: Setup, support: Support) -> list[Problem]:
    follow_up, progression = setup.outcome, setup.progression
    column = table.find((progression.states[-1].time if progression else follow_up.time) or "")
    if column is None or column.kind == "date":
        return []
    unit, trained, here = follow_up.time_unit, follow_up.typical_time, support.median_time
    stated = stated_time_unit(table.read_as(column, kind="number")) is not None
    ratio = max(here / trained, trained / here) if trained and here else 1.0
    if ratio < _UNLIKE_TRAINING:
        message = f"The name gives no time unit, so it is taken to be in {unit}."
        return [] if stated else [Problem("caution", message, "", column.name, field="time_unit")]
    message = (
        f"The median follow-up is {show_number(here, 3)} here and was about"
        f" {show_number(trained or 0, 2)} {unit} in training, so this may be in another unit."
    )
    if stated or ratio < _ANOTHER_UNIT:
        return [
            Problem(
                "caution", message, f"Check that it is in {unit}.", column.name, field="time_unit"
            )
        ]
    remedy = f'Convert it to {unit} if need be, and rename it "{column.name} ({unit})" to confirm.'
    return [Problem("error", message, remedy, column.name, field="time_unit")]
