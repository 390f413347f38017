"""A stored model on another cohort: validated as it is, or recalibrated to it."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from core.blocks import Block, Section, Text
from core.cohort import Cohort, PatientFlow
from core.estimators.kaplan_meier import first_event, longest_horizon
from core.learners.judging import risks_for, scoring_times
from core.learners.learner import Work
from core.learners.recalibration import Recalibration
from core.learners.state_readout import state_chances
from core.model import Examination, ExternalValidation, TrainedModel, Training, Validation
from core.pipeline import terms_of_work, train
from core.points import PointsScore
from core.problems import Problem, Refusal, refusal
from core.progress import Meter, Report
from core.reading.cohorts import match_cohort
from core.reading.review import review
from core.reading.state_chart import state_chart
from core.reading.structure import on_diagram
from core.reading.table import Table, read_table
from core.report.cluster_charts import cluster_blocks
from core.report.external_tab import external_section, external_status
from core.report.score_tab import TITLE as SCORE_TAB
from core.report.score_tab import fixed_trial, judge_score, points_table
from core.report.scored import Scored
from core.report.state_tabs import for_uneven_dropout, judge_states
from core.report.wording import duration, event_phrase
from core.review import Review
from core.setup import DAYS_IN, Design, Setup, Source
from core.validate.overlap import already_seen, fingerprint, register
from core.validate.performance import ALL, Predictions

SEEN = "Already in the training cohort"


def validate_on_file(
    training: Training,
    trained_from: Source,
    source: Source,
    setup: Setup,
    recalibrate_as: str | None = None,
    threads: int | None = None,
    progress: Report | None = None,
) -> Examination:
    """`setup` is the model's own, changed where this file is read or coded differently."""
    model, name = training.model, Path(source.path).name
    if recalibrate_as is not None and model.setup.progression:
        message = "A model of progression through states cannot be recalibrated."
        raise refusal(message, "Validate it, or train a new one here.", field="recalibrate")
    reading, judging, refitting = Meter(progress).split(0.2, 1, 2 if recalibrate_as else 0)
    reading.begin("Reading the file")
    whole = _matched(model, read_table(source, setup.reading), setup)
    cohort, flow, problems = _unseen(training, *whole)
    local = replace(_local_setup(model.setup, setup), name=recalibrate_as or "")
    local = _with_supported_horizons(local, model, cohort) if recalibrate_as else local
    reading.advance()
    judging.begin("Measuring performance")
    with threadpool_limits(1):
        scored = frozen_scores(
            model, cohort, terms_of_work(model.setup, len(cohort), threads, judging)
        )
        external = _examine(model, scored, name, flow, problems, trained_from)
    judging.advance()
    if recalibrate_as is None:
        return Examination(external, None)
    learner = Recalibration(model.predictor, model.refits, model.horizons[0], model.method)
    new = train(scored.cohort, Review(local, problems, flow=flow), threads, refitting, learner)
    recalibrated = replace(
        new.model, fingerprint=fingerprint(whole[0]), recalibrated_from=model.setup.name
    )
    if external.score is not None:
        recalibrated = _with_local_score(recalibrated, external.score, scored)
    return Examination(
        external, Training(recalibrated, new.findings, (*training.registers, register(cohort)))
    )


def review_against(training: Training, table: Table, setup: Setup) -> Review:
    """As `review`, for a cohort to validate on: its outcome first, then its predictors."""
    found = review(table, replace(setup, horizons=(), predictors=()))
    shown = replace(found, candidates=(), patients_needed=None)
    try:
        cohort, flow, problems = _unseen(training, *_matched(training.model, table, found.setup))
    except Refusal as refused:
        return replace(shown, problems=refused.problems, flow=None)
    chart = state_chart(cohort.outcome.histories) if cohort.outcome.histories else None
    return replace(shown, problems=problems, flow=flow, states=chart)


def _matched(
    model: TrainedModel, table: Table, setup: Setup
) -> tuple[Cohort, PatientFlow, tuple[Problem, ...]]:
    """The cohort in the model's terms, with follow-up in the model's time unit."""
    trained = model.setup.outcome
    unit = setup.outcome.time_unit or trained.time_unit
    assert unit and trained.time_unit
    factor = DAYS_IN[unit] / DAYS_IN[trained.time_unit]
    if factor != 1 and setup.visits:
        message = (
            f"The model's landmark and slopes are in {trained.time_unit}, and this follow-up "
            f"is in {unit}."
        )
        raise refusal(message, f"Convert it to {trained.time_unit}.", field="time_unit")
    typical = trained.typical_time and trained.typical_time / factor
    follow_up = replace(setup.outcome, time_unit=unit, typical_time=typical)
    if setup.visits and model.setup.visits:
        setup = replace(setup, visits=replace(setup.visits, landmark=model.setup.visits.landmark))
    if states := model.setup.progression:
        setup = replace(setup, progression=on_diagram(states, setup.progression))
    cohort, flow, problems = match_cohort(table, model.schema, replace(setup, outcome=follow_up))
    problems = (*problems, *_competing_caution(model, cohort))
    if factor == 1:
        return cohort, flow, problems
    old = cohort.outcome
    # Rounded, so that follow-up which closes at a horizon still ends exactly there.
    time, entry = (
        (each * factor).round(9)
        for each in (old.time, old.time if old.entry is None else old.entry)
    )
    outcome = replace(old, time=time, entry=None if old.entry is None else entry)
    if histories := old.histories:
        reached = (histories.reached * factor).round(9)
        outcome = replace(outcome, histories=replace(histories, reached=reached))
    note = Problem("note", f"Follow-up was converted from {unit} to {trained.time_unit}.")
    return replace(cohort, outcome=outcome), flow, (*problems, note)


def _competing_caution(model: TrainedModel, cohort: Cohort) -> tuple[Problem, ...]:
    if bool(model.setup.outcome.competing) == bool(cohort.outcome.competing_events):
        return ()
    message = (
        "The model allows for a competing event, and no patient here had one. If any is counted "
        "as censored, the observed risks are too high."
        if model.setup.outcome.competing
        else "The model was trained without a competing event, and is judged here with one."
    )
    return (Problem("caution", message),)


def frozen_scores(model: TrainedModel, cohort: Cohort, work: Work) -> Scored:
    """The model says nothing of what happens later than its own cohort was followed."""
    cohort = replace(cohort, outcome=cohort.outcome.stopped_at(model.longest_horizon))
    times = scoring_times(cohort, model.horizons)
    return Scored(
        model.setup, cohort, [Predictions(times, risks_for(model.predictor, cohort, times))], work
    )


def training_cohort(model: TrainedModel, source: Source) -> Cohort | None:
    """The patients whom the model learned from, if this file still holds just them."""
    try:
        cohort = match_cohort(read_table(source, model.setup.reading), model.schema, model.setup)[0]
    except Refusal:
        return None
    return cohort if fingerprint(cohort) == model.fingerprint else None


def _with_supported_horizons(setup: Setup, model: TrainedModel, cohort: Cohort) -> Setup:
    first, last = first_event(cohort.outcome), longest_horizon(cohort.outcome) or 0.0
    typed = tuple(
        text
        for text, time in zip(model.setup.horizons, model.horizons, strict=True)
        if first <= time <= last
    )
    if not typed:
        message = (
            f"This cohort supports risks from {duration(first, setup)} to {duration(last, setup)}, "
            "where the model has no horizon."
        )
        raise refusal(message, "Validate without recalibrating.", field="recalibrate")
    return replace(setup, horizons=typed)


def _local_setup(trained: Setup, given: Setup) -> Setup:
    """The model's wording, horizons and time unit, with how this file is read."""
    unit, typical = trained.outcome.time_unit, trained.outcome.typical_time
    return replace(
        trained,
        reading=given.reading,
        id=given.id,
        visits=given.visits,
        progression=trained.progression and on_diagram(trained.progression, given.progression),
        include=given.include,
        leave_out_faulty=given.leave_out_faulty,
        outcome=replace(given.outcome, time_unit=unit, typical_time=typical),
        event_phrase=event_phrase(trained),
        design=Design(),
    )


def _unseen(
    training: Training, cohort: Cohort, flow: PatientFlow, problems: tuple[Problem, ...]
) -> tuple[Cohort, PatientFlow, tuple[Problem, ...]]:
    seen = np.any([already_seen(each, cohort) for each in training.registers], axis=0)
    cohort, longest = cohort[~seen], training.model.longest_horizon
    if not cohort.outcome.stopped_at(longest).events:
        message = (
            "No patient had the event within the model's "
            f"{duration(longest, training.model.setup)}."
        )
        if seen.any():
            message = f"The model was trained on {seen.sum():,} of these {len(seen):,} patients."
        raise refusal(message, "Validate it on other patients.", field="include")
    if not seen.any():
        return cohort, flow, problems
    excluded = flow.excluded | {SEEN: int(seen.sum())}
    note = Problem("caution", f"Left out: {seen.sum():,} patients on whom the model was trained.")
    flow = PatientFlow(
        flow.rows, excluded, len(cohort), cohort.outcome.events, cohort.outcome.competing_events
    )
    return cohort, flow, (*problems, note)


def _examine(
    model: TrainedModel,
    scored: Scored,
    name: str,
    flow: PatientFlow,
    problems: tuple[Problem, ...],
    trained_from: Source,
) -> ExternalValidation:
    work, outcome, score = scored.work, scored.cohort.outcome, model.score
    estimates = scored.measure(ALL, model.horizons, work.budget.replicates).estimates
    work.meter.advance(0.5)
    words = f'applying the frozen model to "{name}"'
    validation = Validation("", words, len(outcome), outcome.events, estimates)
    of_study: tuple[Block, ...] = ()
    if outcome.histories:
        validation, of_study = for_uneven_dropout(validation, outcome), _of_states(model, scored)
    validation = replace(validation, status=external_status(validation, model.horizons[0]))
    findings: tuple[Block, ...] = ()
    if score is not None:
        score = replace(score, apparent=False, basis=f'In validation on "{name}"')
        score, of_study = judge_score(model, score, fixed_trial(model, score, scored, words))
        findings = (
            Text("Clustering needs the training file, which has moved or changed.", "muted"),
        )
        if (training := training_cohort(model, trained_from)) is not None:
            old, new = (model.predictor.blueprint.fill(c.values) for c in (training, scored.cohort))
            findings = cluster_blocks(model.schema, old, new, "This cohort", work.seed)
    section = external_section(name, model, scored, validation, flow, problems, of_study)
    return ExternalValidation(
        name, date.today().isoformat(), flow, problems, validation, section, findings, score
    )


def _of_states(model: TrainedModel, scored: Scored) -> tuple[Block, ...]:
    design = model.predictor.blueprint.design(scored.cohort.values)
    members = model.predictor.ensemble.multistate
    chances = state_chances(members, design, scored.cohort.outcome, model.horizons)
    return judge_states(scored, chances[None])


def _with_local_score(model: TrainedModel, score: PointsScore, scored: Scored) -> TrainedModel:
    """The same points and cut-offs, with the risks that their groups had in the local cohort."""
    basis = "the local patients, whom the score never saw; the model's figures here are apparent"
    times = scoring_times(scored.cohort, model.horizons)
    scored = replace(
        scored, repeats=[Predictions(times, model.predictor.risk(scored.cohort.values, times))]
    )
    score, blocks = judge_score(model, score, fixed_trial(model, score, scored, basis))
    section = Section(SCORE_TAB, (points_table(model.schema, score), *blocks))
    return replace(model, score=score, sections=(section, *model.sections))
