"""Training: the only place that orders the stages."""

import platform
from dataclasses import replace
from importlib.metadata import version

import numpy as np
from threadpoolctl import threadpool_limits

import core
from core.arrays import Floats
from core.blocks import Section
from core.cohort import Cohort
from core.entry import read_number
from core.estimators.compiled import cores
from core.estimators.incidence import spared
from core.estimators.kaplan_meier import first_event, longest_horizon
from core.explain.background import synthetic_background
from core.explain.importance import explain_cohort
from core.learners.judging import Judged, fit_and_judge
from core.learners.learner import Learner, Work
from core.learners.refits import refit_on_halves
from core.model import TrainedModel, Training, Validation
from core.problems import Problem, Refusal, refusal
from core.progress import Meter, Report
from core.reading.cohorts import build_cohort
from core.reading.table import Table, read_table
from core.report.evidence import Analysis, Evidence
from core.report.scored import Scored
from core.report.wording import duration, listed, quoted
from core.review import Review
from core.risk_model import RiskModel
from core.schema import Schema
from core.setup import Setup, Source
from core.studies.catalogue import study_named
from core.validate.budget import budget_for
from core.validate.case_mix import case_mix
from core.validate.overlap import fingerprint, register
from core.validate.performance import ALL, Performance
from core.validate.splits import Plan, plan_splits

CURVE_POINTS = 101
ROWS_FOR_MEAN_RISK = 50_000
RIVALS_MEASURES = ("harrell_c", "auc", "brier", "ipa")


def train_from_file(
    source: Source, setup: Setup, threads: int | None = None, progress: Report | None = None
) -> Training:
    study_named(setup.study).learner_for(setup)  # refuses a bad setting before a long read
    reading, training = Meter(progress).split(0.03, 0.97)
    reading.begin("Reading the file")
    cohort, review = build_cohort(read_table(source, setup.reading), setup)
    reading.advance()
    return train(cohort, review, threads, training)


def train(
    cohort: Cohort,
    review: Review,
    threads: int | None = None,
    meter: Meter | None = None,
    learner: Learner | None = None,
) -> Training:
    """With the study's learner, unless another is given.

    The same seed gives the same model on any number of threads.
    """
    setup, study = review.setup, study_named(review.setup.study)
    work = terms_of_work(setup, len(cohort), threads, meter or Meter())
    plan = plan_splits(cohort, setup.design, work.budget, work.seed)
    fits = (len(plan.splits) + 1) * (1 if work.budget.trials and not learner else 0.2)
    fitting, finishing, analysing = work.meter.split(fits, 1.6, 1.0)
    # Our threads already fill the cores, and a threaded BLAS would round differently.
    with threadpool_limits(1):
        seen = cohort[~plan.judges] if plan.sealed else cohort
        times = _curve_times(seen, setup, work.horizons)
        fitting.begin("Fitting and validating")
        learner = learner or study.learner_for(setup, cohort.schema)
        judged = fit_and_judge(learner, cohort, plan, replace(work, meter=fitting))
        evidence = _finish(
            cohort, seen, times, review, plan, judged, replace(work, meter=finishing)
        )
        analysing.begin("Drawing the charts")
        stored, apart = analysing.split(len(study.analyses), len(study.findings))
        model = study.complete(evidence)
        evidence = replace(evidence, model=model)
        sections = (*model.sections, *_analyse(study.analyses, evidence, stored))
        findings = _analyse(study.findings, evidence, apart)
        return Training(replace(model, sections=sections), findings, (register(evidence.cohort),))


def design_problems(table: Table, setup: Setup) -> tuple[Problem, ...]:
    """What `train` would refuse about the validation design, without fitting anything."""
    try:
        cohort, review = build_cohort(table, setup)
        work = terms_of_work(review.setup, len(cohort), 1, Meter())
        plan = plan_splits(cohort, setup.design, work.budget, work.seed)
        _curve_times(cohort[~plan.judges] if plan.sealed else cohort, review.setup, work.horizons)
    except Refusal as refused:
        return refused.problems
    return ()


def terms_of_work(setup: Setup, patients: int, threads: int | None, meter: Meter) -> Work:
    horizons = tuple(read_number(typed, field="horizons") for typed in setup.horizons)
    budget = budget_for(setup.effort, patients)
    return Work(horizons, budget, setup.seed, min(threads or cores(), cores()), meter)


def _finish(
    cohort: Cohort,
    seen: Cohort,
    times: Floats,
    review: Review,
    plan: Plan,
    judged: Judged,
    work: Work,
) -> Evidence:
    fit, judges = judged.final, judged.held_out.outcome
    candidates, held_out = (
        tuple(dict.fromkeys(v.column for v in cohort.schema.variables)),
        judged.held_out,
    )
    if fit.kept is not None:
        cohort, seen, held_out = (each.of_variables(fit.kept) for each in (cohort, seen, held_out))
    used = set(cohort.schema.asked.names)
    passed_over = [name for name in candidates if name not in used]
    refitting, measuring, explaining = work.meter.split(1, 1, 0.6)
    refitting.begin("Finding how sure the risks are")
    refits = refit_on_halves(fit, seen.outcome, replace(work, meter=refitting))
    measuring.begin("Measuring performance")
    performance = _measure(judged, review.setup, replace(work, meter=measuring))
    explaining.begin("Explaining the model")
    background = _background(fit.model, seen, times, work)
    terms = (work.horizons[0], work.seed, work.threads)
    explained = explain_cohort(fit.model, seen.values, background, *terms)
    explaining.advance()
    assert review.flow is not None
    estimates = performance[fit.title].estimates
    model = TrainedModel(
        setup=replace(review.setup, predictors=candidates),
        schema=_as_seen(seen),
        flow=review.flow,
        trained_on=(len(seen), seen.outcome.events),
        left_out=review.left_out | dict.fromkeys(passed_over, "A candidate that was not selected."),
        problems=(*review.problems, *_fitting_notes(judged), *_entry_note(seen, review.setup)),
        patients_needed=review.patients_needed,
        case_mix=case_mix(seen),
        fingerprint=fingerprint(cohort),
        learner=fit.title,
        method=fit.method,
        settings=fit.settings,
        predictor=fit.model,
        refits=refits,
        background=background,
        importance=explained.importance,
        horizons=work.horizons,
        first_event=first_event(seen.outcome),
        times=times,
        cohort_risk=1 - spared(seen.outcome).at(times),
        validation=Validation(plan.status, plan.description, len(judges), judges.events, estimates),
        software=_software(),
    )
    return Evidence(model, cohort, seen, held_out, judged, performance, explained, work)


def _analyse(
    analyses: tuple[Analysis, ...], evidence: Evidence, meter: Meter
) -> tuple[Section, ...]:
    sections = []
    for analysis in analyses:
        sections.append(analysis(evidence))
        meter.advance(1 / len(analyses))
    return tuple(sections)


def _curve_times(seen: Cohort, setup: Setup, horizons: tuple[float, ...]) -> Floats:
    longest = longest_horizon(seen.outcome) or 0.0
    if max(horizons) > longest:
        last = duration(longest, setup)
        message = f"Fewer than 10 of the patients to train on are followed past {last}."
        raise refusal(message, "The horizons must not go beyond that.", field="horizons")
    if min(horizons) < (first := first_event(seen.outcome)):
        message = f"None of the patients to train on had the event before {duration(first, setup)}."
        raise refusal(message, "The horizons must not come before that.", field="horizons")
    return np.union1d(np.linspace(0, longest, CURVE_POINTS), horizons)


def _as_seen(seen: Cohort) -> Schema:
    """Ranges from the patients whom the fit saw, so that a value beyond them is cautioned."""
    ranges = zip(
        np.fmin.reduce(seen.values).tolist(), np.fmax.reduce(seen.values).tolist(), strict=True
    )
    variables = (
        replace(variable, seen=own) if variable.seen and own[0] <= own[1] else variable
        for variable, own in zip(seen.schema.variables, ranges, strict=True)
    )
    return replace(seen.schema, variables=tuple(variables))


def _entry_note(seen: Cohort, setup: Setup) -> list[Problem]:
    if seen.outcome.entry is None or not (earliest := float(seen.outcome.entry.min())):
        return []
    message = (
        f"No one was followed before {duration(earliest, setup)}, so risks are for patients who "
        "get that far without the event."
    )
    return [Problem("caution", message)]


def _measure(judged: Judged, setup: Setup, work: Work) -> dict[str, Performance]:
    performance = {}
    for title, repeats in judged.predictions.items():
        measures = ALL if title == judged.final.title else RIVALS_MEASURES
        scored = Scored(setup, judged.held_out, repeats, work)
        performance[title] = scored.measure(measures, work.horizons, work.budget.replicates)
        work.meter.advance(1 / len(judged.predictions))
    return performance


def _background(model: RiskModel, seen: Cohort, curve_times: Floats, work: Work) -> Floats:
    times = np.union1d(curve_times[::20], work.horizons)
    rows = np.random.default_rng(work.seed).permutation(len(seen))[:ROWS_FOR_MEAN_RISK]
    mean_risk = model.risk(seen.values[rows], times).mean(axis=0)
    return synthetic_background(model, seen.schema, seen.values, times, mean_risk, work.seed)


def _fitting_notes(judged: Judged) -> list[Problem]:
    notes = [
        Problem(
            "note",
            f"Has no effect on the risk: among the training patients it is {why}.",
            column=name,
        )
        for name, why in judged.final.left_out.items()
    ]
    if idle := quoted(name for name in judged.idle_in_folds if name not in judged.final.left_out):
        message = "Left out of a validation fold in which it was constant, empty or a copy"
        notes.append(Problem("note", f"{message}: {listed(idle)}."))
    if judged.failed_trials:
        message = f"{judged.failed_trials:,} tuning trials did not converge and were skipped."
        notes.append(Problem("note", message))
    return notes


def _software() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "numba", "pandas", "autograd")}
    return {"Prognoscope": core.__version__, "Python": platform.python_version(), **libraries}
