"""A stored model on another cohort: validated as it is, or recalibrated to it."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from core.blocks import Block, Section
from core.cohort import Cohort, PatientFlow
from core.learners.judging import scoring_times
from core.learners.learner import Work
from core.learners.recalibration import Recalibration
from core.model import Examination, ExternalValidation, TrainedModel, Validation
from core.pipeline import terms_of_work, train
from core.points import PointsScore
from core.problems import Problem, Refusal, refusal
from core.progress import Meter, Report
from core.reading.cohorts import match_cohort
from core.reading.review import review
from core.reading.table import Table, read_table
from core.report.cluster_charts import cluster_blocks
from core.report.external_tab import external_section
from core.report.score_tab import TITLE as SCORE_TAB
from core.report.score_tab import fixed_trial, judge_score, points_table
from core.report.scored import Scored
from core.report.wording import event_phrase
from core.review import Review
from core.setup import DAYS_IN, Design, Setup, Source
from core.validate.overlap import already_seen, fingerprint
from core.validate.performance import Predictions, measure

TESTED = "Tested on another cohort"
SEEN = "Already in the training cohort"


def validate_on_file(
    model: TrainedModel,
    trained_from: Source,
    source: Source,
    setup: Setup,
    recalibrate_as: str | None = None,
    threads: int | None = None,
    progress: Report | None = None,
) -> Examination:
    """`setup` is the model's own, changed where this file is read or coded differently."""
    reading, judging, refitting = Meter(progress).split(0.2, 1, 2 if recalibrate_as else 0)
    reading.begin("Reading the file")
    table = read_table(source, setup.reading)
    whole = _matched(model, table, setup)
    setup = _local_setup(model.setup, setup)
    known = [training_cohort(model, each) for each in (table, trained_from)]
    training = [each for each in known if each is not None]
    cohort, flow, problems = _unseen(*whole, training)
    reading.advance()
    judging.begin("Measuring performance")
    with threadpool_limits(1):
        work = terms_of_work(setup, len(cohort), threads, judging)
        scored = frozen_scores(model, cohort, work)
        external, score = _examine(model, scored, Path(source.path).name, flow, problems, training)
    judging.advance()
    if recalibrate_as is None:
        return Examination(external, None)
    learner = Recalibration(model.predictor, model.refits, model.horizons[0], model.method)
    origin = Problem("note", f'Recalibrated from the model "{model.setup.name}".')
    intake = Review(replace(setup, name=recalibrate_as), (origin, *problems), flow=flow)
    local = train(scored.cohort, intake, threads, refitting, learner)
    seen = (fingerprint(whole[0]), *model.fingerprints)
    recalibrated = replace(local.model, fingerprints=seen)
    if score is not None:
        recalibrated = _with_local_score(recalibrated, score, scored)
    return Examination(external, replace(local, model=recalibrated))


def review_against(model: TrainedModel, table: Table, setup: Setup) -> Review:
    """As `review`, for a cohort to validate on: its outcome first, then its predictors."""
    found = review(table, replace(setup, horizons=(), predictors=()))
    shown = replace(found, candidates=(), patients_needed=None)
    try:
        matched = _matched(model, table, found.setup)
        if (training := training_cohort(model, table)) is not None:
            matched = _unseen(*matched, [training])
    except Refusal as refused:
        return replace(shown, problems=refused.problems, flow=None)
    return replace(shown, problems=matched[2], flow=matched[1])


def _matched(
    model: TrainedModel, table: Table, setup: Setup
) -> tuple[Cohort, PatientFlow, tuple[Problem, ...]]:
    """The cohort in the model's terms, with follow-up in the model's time unit."""
    trained = model.setup.outcome
    unit = setup.outcome.time_unit or trained.time_unit
    assert unit and trained.time_unit
    factor = DAYS_IN[unit] / DAYS_IN[trained.time_unit]
    typical = trained.typical_time and trained.typical_time / factor
    follow_up = replace(setup.outcome, time_unit=unit, typical_time=typical)
    cohort, flow, problems = match_cohort(table, model.schema, replace(setup, outcome=follow_up))
    if factor == 1:
        return cohort, flow, problems
    old = cohort.outcome
    # Rounded, so that follow-up which closes at a horizon still ends exactly there.
    time, entry = (
        (each * factor).round(9)
        for each in (old.time, old.time if old.entry is None else old.entry)
    )
    outcome = replace(old, time=time, entry=None if old.entry is None else entry)
    note = Problem("note", f"Follow-up was converted from {unit} to {trained.time_unit}.")
    return replace(cohort, outcome=outcome), flow, (*problems, note)


def frozen_scores(model: TrainedModel, cohort: Cohort, work: Work) -> Scored:
    """The model says nothing of what happens later than its own cohort was followed."""
    cohort = replace(cohort, outcome=cohort.outcome.stopped_at(model.longest_horizon))
    times = scoring_times(cohort, model.horizons)
    return Scored(
        model.setup, cohort, [Predictions(times, model.predictor.risk(cohort.values, times))], work
    )


def training_cohort(model: TrainedModel, file: Table | Source) -> Cohort | None:
    """The patients whom the model learned from, if this file still holds just them."""
    reading = model.setup.reading
    try:
        table = read_table(file, reading) if isinstance(file, Source) else file
        cohort = match_cohort(table, model.schema, model.setup)[0]
    except Refusal:
        return None
    return cohort if fingerprint(cohort) in model.fingerprints else None


def _local_setup(trained: Setup, given: Setup) -> Setup:
    """The model's wording, horizons and time unit, with how this file is read."""
    unit, typical = trained.outcome.time_unit, trained.outcome.typical_time
    return replace(
        trained,
        reading=given.reading,
        id=given.id,
        include=given.include,
        leave_out_faulty=given.leave_out_faulty,
        outcome=replace(given.outcome, time_unit=unit, typical_time=typical),
        event_phrase=event_phrase(trained),
        design=Design(),
    )


def _unseen(
    cohort: Cohort, flow: PatientFlow, problems: tuple[Problem, ...], training: list[Cohort]
) -> tuple[Cohort, PatientFlow, tuple[Problem, ...]]:
    if not training:
        message = "The training file has moved or changed, so shared patients were not looked for."
        remedy = "Make sure that the model was trained on none of these patients."
        return cohort, flow, (*problems, Problem("caution", message, remedy))
    seen = np.any([already_seen(each, cohort) for each in training], axis=0)
    if not seen.any():
        return cohort, flow, problems
    cohort = cohort[~seen]
    if not cohort.outcome.events:
        message = f"The model was trained on {seen.sum():,} of these {len(seen):,} patients."
        raise refusal(message, "Validate it on other patients.", field="include")
    excluded = flow.excluded | {SEEN: int(seen.sum())}
    note = Problem("caution", f"{seen.sum():,} patients were left out: it was trained on them.")
    flow = PatientFlow(flow.rows, excluded, len(cohort), cohort.outcome.events)
    return cohort, flow, (*problems, note)


def _examine(
    model: TrainedModel,
    scored: Scored,
    name: str,
    flow: PatientFlow,
    problems: tuple[Problem, ...],
    training: list[Cohort],
) -> tuple[ExternalValidation, PointsScore | None]:
    work, outcome, score = scored.work, scored.cohort.outcome, model.score
    terms = (model.horizons, work.budget.replicates, work.seed, work.threads)
    estimates = measure(outcome, scored.repeats, *terms).estimates
    work.meter.advance(0.5)
    words = f'applying the frozen model to "{name}"'
    validation = Validation(TESTED, words, len(outcome), outcome.events, estimates)
    of_score: tuple[Block, ...] = ()
    if score is not None:
        score = replace(score, apparent=False)
        score, of_score = judge_score(model, score, fixed_trial(model, score, scored, words))
        for cohort in training[:1]:
            both = (model.predictor.blueprint.fill(each.values) for each in (cohort, scored.cohort))
            of_score += cluster_blocks(
                model.schema, next(both), next(both), "This cohort", work.seed
            )
    section = external_section(name, model, scored, validation, flow, problems, of_score)
    found = (validation, section, score.performance if score else ())
    return ExternalValidation(name, date.today().isoformat(), flow, problems, *found), score


def _with_local_score(model: TrainedModel, score: PointsScore, scored: Scored) -> TrainedModel:
    """The same points and cut-offs, with the risks that their groups had in the local cohort."""
    basis = "the local patients, beside the model as it was before recalibration"
    score, blocks = judge_score(model, score, fixed_trial(model, score, scored, basis))
    section = Section(SCORE_TAB, (points_table(model.schema, score), *blocks))
    return replace(model, score=score, sections=(section, *model.sections))
