"""A stored model on another cohort: validated as it is, or recalibrated to it."""

from dataclasses import replace
from datetime import date
from pathlib import Path

from threadpoolctl import threadpool_limits

from core.cohort import Cohort, PatientFlow
from core.learners.judging import scoring_times
from core.learners.recalibration import Recalibration
from core.model import Examination, ExternalValidation, TrainedModel, Validation
from core.pipeline import terms_of_work, train
from core.problems import Problem, Refusal, refusal
from core.progress import Meter, Report
from core.reading.cohorts import match_cohort
from core.reading.table import Table, read_table
from core.report.external_tab import external_section
from core.report.scored import Scored
from core.review import Review
from core.setup import Design, Setup, Source
from core.validate.overlap import already_seen, fingerprint
from core.validate.performance import Predictions, measure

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
    setup = replace(setup, design=Design(), horizons=model.setup.horizons)
    cohort, flow, problems = _unseen_cohort(model, trained_from, source, setup)
    reading.advance()
    # The model says nothing of what happens later than its own cohort was followed.
    cohort = replace(cohort, outcome=cohort.outcome.stopped_at(model.longest_horizon))
    judging.begin("Measuring performance")
    work, name = terms_of_work(setup, len(cohort), threads, judging), Path(source.path).name
    with threadpool_limits(1):
        times = scoring_times(cohort, model.horizons)
        repeats = [Predictions(times, model.predictor.risk(cohort.values, times))]
        terms = (model.horizons, work.budget.replicates, work.seed, work.threads)
        estimates = measure(cohort.outcome, repeats, *terms).estimates
        judging.advance(0.5)
        words = f'applying the frozen model to "{name}"'
        validation = Validation(
            "Tested on another cohort", words, len(cohort), cohort.outcome.events, estimates
        )
        scored, today = Scored(setup, cohort, repeats, work), date.today().isoformat()
        section = external_section(name, model, scored, validation, flow, problems)
    judging.advance()
    external = ExternalValidation(name, today, flow, problems, validation, section)
    if recalibrate_as is None:
        return Examination(external, None)
    learner = Recalibration(model.predictor, model.refits, model.horizons[0], model.method)
    local = replace(setup, name=recalibrate_as, example=model.setup.example)
    origin = Problem("note", f'Recalibrated from the model "{model.setup.name}".')
    review = Review(local, (origin, *problems), flow=flow)
    return Examination(external, train(cohort, review, threads, refitting, learner))


def _unseen_cohort(
    model: TrainedModel, trained_from: Source, source: Source, setup: Setup
) -> tuple[Cohort, PatientFlow, tuple[Problem, ...]]:
    table = read_table(source, setup.reading)
    cohort, flow, problems = match_cohort(table, model.schema, setup)
    if (training := _training_cohort(model, trained_from, table)) is None:
        message = (
            "The training file has moved or changed, so shared patients could not be looked for."
        )
        remedy = "Make sure that the model was trained on none of these patients."
        return cohort, flow, (*problems, Problem("caution", message, remedy))
    seen = already_seen(training, cohort)
    if not seen.any():
        return cohort, flow, problems
    cohort = cohort[~seen]
    if not cohort.outcome.events:
        message = f"The model was trained on {seen.sum():,} of these {len(seen):,} patients."
        raise refusal(message, "Validate it on other patients.", field="include")
    excluded = flow.excluded | {SEEN: int(seen.sum())}
    flow = PatientFlow(flow.rows, excluded, len(cohort), cohort.outcome.events)
    note = Problem(
        "caution", f"{seen.sum():,} patients were left out: the model was trained on them."
    )
    return cohort, flow, (*problems, note)


def _training_cohort(model: TrainedModel, trained_from: Source, table: Table) -> Cohort | None:
    """Read again, from this very file if it holds them, or else from where they were."""
    reading = model.setup.reading
    for read in (lambda: table.reread(reading), lambda: read_table(trained_from, reading)):
        try:
            cohort = match_cohort(read(), model.schema, model.setup)[0]
        except Refusal:
            continue
        if fingerprint(cohort) == model.fingerprint:
            return cohort
    return None
