"""Every check of a set-up against a table, before any training."""

from dataclasses import dataclass, replace

import numpy as np

from core.cohort import PatientFlow
from core.entry import read_number
from core.problems import Problem
from core.reading.cells import quoted
from core.reading.column import Column
from core.reading.follow_up import COLUMN_FIELDS
from core.reading.histories import among_kept
from core.reading.horizons import Support
from core.reading.names import counted, offer
from core.reading.patients import Patients, find_patients
from core.reading.predictors import Screen, choose_predictors
from core.reading.sample_size import patients_needed
from core.reading.selection import Selection
from core.reading.state_chart import state_chart
from core.reading.structure import final_phrase, with_arrows
from core.reading.table import Table
from core.reading.visit_review import Landmarked, at_landmark, check_visits
from core.review import Review
from core.setup import Setup

_MOST_OF_A_SEVERITY = 100
_MOST_SUMMARISED_AGAIN = 1_000  # columns; more would slow every change of a choice


@dataclass(frozen=True)
class Examined:
    """A review, with what a cohort is then built from."""

    review: Review
    patients: Patients
    selection: Selection
    predictors: list[Column]
    landmarked: Landmarked | None = None


def review(table: Table, setup: Setup) -> Review:
    """Never raises: what is missing or wrong comes back as errors, each with its field."""
    found = examine(table, setup)
    columns, rows = found.selection.table.columns, found.patients.included
    if setup.visits is None and (rows.all() or len(columns) > _MOST_SUMMARISED_AGAIN):
        return found.review
    included = table.remember(
        "included",
        (*columns, np.packbits(rows).tobytes()),
        lambda: {column.name: column.among(rows).summary for column in columns},
    )
    return replace(found.review, included=included)


def examine(table: Table, setup: Setup) -> Examined:
    table, landmarked = table.reread(setup.reading), None
    if setup.visits is not None:
        landmarked = at_landmark(table, setup)
        table = landmarked.table or table
        setup = replace(setup, id=landmarked.rows.id if landmarked.rows else setup.id)
    patients = find_patients(table, setup)
    selection = patients.selection.copy(table)
    setup = replace(setup, id=patients.id, outcome=patients.follow_up, design=patients.design)
    _check_choices(selection)
    screen = table.remember(
        "screen",
        patients,
        lambda: Screen(patients.selection.kept, patients.outcome, len(table.columns)),
    )
    candidates, predictors = choose_predictors(selection, screen, setup, patients.outcome_columns)
    of_visits = _of_visits(landmarked, selection, predictors) if landmarked else set()
    for column in predictors:
        if column.name not in of_visits:
            selection.use(column, predictor=True)
    patients = _on_arrows_taken(patients, selection)
    reviewed = Review(replace(setup, progression=patients.progression), (), candidates)
    if support := supported(selection, patients):
        reviewed = _with_outcome(reviewed, selection, support, predictors)
    reviewed = replace(reviewed, problems=ordered(selection.problems))
    if landmarked:
        reviewed = replace(reviewed, visits=landmarked.shown)
    return Examined(reviewed, patients, selection, predictors, landmarked)


def _on_arrows_taken(patients: Patients, selection: Selection) -> Patients:
    outcome, progression = patients.outcome, patients.progression
    if not (outcome and outcome.histories and progression):
        return patients
    if (diagram := among_kept(selection, outcome.histories)) == outcome.histories.diagram:
        return patients
    outcome = replace(outcome, histories=replace(outcome.histories, diagram=diagram))
    return replace(patients, outcome=outcome, progression=with_arrows(progression, diagram))


def _of_visits(landmarked: Landmarked, selection: Selection, predictors: list[Column]) -> set[str]:
    """Check the predictors that come from visits on every visit that counts, and name them."""
    if landmarked.table is None:  # until patients are known, the rest would only mislead
        selection.problems[:] = [p for p in selection.problems if p.field in COLUMN_FIELDS]
    selection.problems[:0] = landmarked.problems
    if (timed := landmarked.timed) is None:
        return set()
    names = {column.name for column in predictors}
    check_visits(selection, timed, used := [c for c in timed.columns if c.name in names])
    return {column.name for column in used}


def supported(selection: Selection, patients: Patients) -> Support | None:
    """The follow-up of the rows still kept, with an error if it is too little for a model."""
    outcome, kept = patients.outcome, selection.kept
    if outcome is None:
        return None
    if not kept.any():
        if not any(problem.severity == "error" for problem in selection.problems):
            selection.error("No patient is left.", "Check the outcome's columns.", "time")
        return None
    key = (patients, np.packbits(kept).tobytes())
    support = selection.table.remember(
        "support", key, lambda: Support(outcome[kept], patients.follow_up.time_unit)
    )
    if support.shortfall:
        selection.problems.append(support.shortfall)
    elif support.outcome.event.all():
        message, remedy = "Every patient had the event.", "Check that none who did not is missing."
        selection.problems.append(Problem("caution", message, remedy, field="event"))
    return support


def patient_flow(selection: Selection, support: Support) -> PatientFlow:
    outcome = support.outcome
    counts = (len(outcome), outcome.events, outcome.competing_events)
    return PatientFlow(len(selection.table), selection.excluded, *counts)


def ordered(problems: list[Problem]) -> tuple[Problem, ...]:
    """Errors first. Thousands of gene columns must not bury the rest under one kind of problem."""
    listed = []
    for severity in ("error", "caution", "note"):
        found = [problem for problem in problems if problem.severity == severity]
        listed += found[:_MOST_OF_A_SEVERITY]
        if more := found[_MOST_OF_A_SEVERITY:]:
            message = f"The list leaves out {counted(len(more), f'further {severity}')}."
            listed.append(Problem(more[0].severity, message, field=more[0].field))
    return tuple(listed)


def _with_outcome(
    reviewed: Review, selection: Selection, support: Support, predictors: list[Column]
) -> Review:
    flow = patient_flow(selection, support)
    chart, visits = support.chart, reviewed.setup.visits
    if visits and visits.landmark:
        axis = replace(chart.x, title=chart.x.title.replace("Time", "Time since the landmark"))
        chart = replace(chart, x=axis, reading=f"After the landmark, {chart.reading}")
    reviewed = replace(reviewed, flow=flow, kaplan_meier=chart, longest_horizon=support.longest)
    if histories := support.outcome.histories:
        phrase = reviewed.setup.event_phrase.strip() or final_phrase(histories.diagram)
        setup = replace(reviewed.setup, event_phrase=phrase)
        reviewed = replace(reviewed, setup=setup, states=state_chart(histories))
    if support.shortfall:
        return reviewed
    horizons = reviewed.setup.horizons or (support.default_horizon,)
    objections = support.check(horizons)
    selection.problems += objections
    times = [float(support.default_horizon)] if objections else list(map(read_number, horizons))
    parameters = sum(len(column.levels) - 1 if column.levels else 1 for column in predictors)
    needed = patients_needed(
        parameters, flow.events / flow.patients, 1 - float(support.curve.at(times[0]))
    )
    if needed > flow.patients and predictors:
        message = (
            f"{counted(parameters, 'predictor term')} call for about {needed:,} patients by Riley's"
            f" criteria, and there are {flow.patients:,}, so the model may overfit."
        )
        remedy = "Fewer predictors or more patients would help."
        selection.problems.append(Problem("caution", message, remedy, field="predictors"))
    outcome = replace(reviewed.setup.outcome, typical_time=float(f"{support.median_time:.2g}"))
    setup = replace(reviewed.setup, horizons=horizons, outcome=outcome)
    marks = () if objections else tuple((time, "Horizon") for time in times)
    return replace(
        reviewed,
        setup=setup,
        patients_needed=needed,
        kaplan_meier=replace(chart, marks=marks),
    )


def _check_choices(selection: Selection) -> None:
    """A correction that matches nothing is probably mistyped, and would do nothing unnoticed."""
    for name, choice in selection.table.reading.columns.items():
        column = selection.column(name, "columns")
        if column is None:
            continue
        if (
            choice.lowest is not None
            and choice.highest is not None
            and choice.lowest > choice.highest
        ):
            selection.error(
                "The possible range ends before it starts.",
                "Swap its ends.",
                "columns",
                column.name,
            )
        if column.levels and (choice.merges or choice.levels):
            written = selection.table.read_as(column, kind="category", merges={}, levels=())
            absent = [old for old in choice.merges if written.level_of(old) is None]
            absent += [level for level in choice.levels if column.level_of(level) is None]
            for value in absent:
                message, remedy = (
                    f"No row has {quoted(value)}.",
                    offer(value, written.levels, "answers"),
                )
                selection.problems.append(
                    Problem("caution", message, remedy, column.name, field="columns")
                )
