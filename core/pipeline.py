"""Training: the only place that orders the stages."""

import platform
from dataclasses import replace
from importlib.metadata import version

import numpy as np
from threadpoolctl import threadpool_limits

import core
from core.arrays import Floats
from core.cohort import Cohort
from core.entry import read_number
from core.estimators.compiled import cores
from core.estimators.kaplan_meier import kaplan_meier, longest_horizon
from core.explain.background import synthetic_background
from core.learners.judging import Judged, fit_and_judge
from core.learners.learner import Work
from core.learners.refits import refit_on_halves
from core.model import TrainedModel, Training, Validation
from core.problems import Problem, refusal
from core.progress import Meter, Report
from core.reading.cohorts import build_cohort
from core.reading.table import read_table
from core.report.evidence import Evidence
from core.report.wording import duration, listed, quoted
from core.review import Review
from core.risk_model import RiskModel
from core.setup import Setup, Source
from core.studies.catalogue import study_named
from core.validate.budget import budget_for
from core.validate.performance import ALL, Performance, measure
from core.validate.splits import plan_splits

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
    cohort: Cohort, review: Review, threads: int | None = None, meter: Meter | None = None
) -> Training:
    """The same seed gives the same model on any number of threads."""
    setup = review.setup
    horizons = tuple(read_number(typed, field="horizons") for typed in setup.horizons)
    budget = budget_for(setup.effort, len(cohort))
    work = Work(horizons, budget, setup.seed, min(threads or cores(), cores()), meter or Meter())
    # Our threads already fill the cores, and a threaded BLAS would round differently.
    with threadpool_limits(1):
        return _stages(cohort, review, work)


def _stages(cohort: Cohort, review: Review, work: Work) -> Training:
    setup, study = review.setup, study_named(review.setup.study)
    plan = plan_splits(cohort, setup.design, work.budget, work.seed)
    seen = cohort[~plan.judges] if plan.sealed else cohort
    times = _curve_times(seen, setup, work.horizons)
    fits = (len(plan.splits) + 1) * (1 if work.budget.trials else 0.2)
    fitting, refitting, measuring, analysing = work.meter.split(fits, 0.8, 0.7, 0.8)

    fitting.begin("Fitting and validating")
    judged = fit_and_judge(study.learner_for(setup), cohort, plan, replace(work, meter=fitting))
    refitting.begin("Finding how sure the risks are")
    refits = refit_on_halves(judged.final, seen.outcome, replace(work, meter=refitting))
    measuring.begin("Measuring performance")
    performance = _measure(judged, replace(work, meter=measuring))
    analysing.begin("Explaining the model")
    assert review.flow is not None
    judges = judged.held_out.outcome
    estimates = performance[judged.final.title].estimates
    model = TrainedModel(
        setup=setup,
        schema=cohort.schema,
        flow=review.flow,
        left_out=review.left_out,
        problems=(*review.problems, *_fitting_notes(judged)),
        learner=judged.final.title,
        settings=judged.final.settings,
        predictor=judged.final.model,
        refits=refits,
        background=_background(judged.final.model, seen, times, work),
        horizons=work.horizons,
        times=times,
        cohort_risk=1 - kaplan_meier(seen.outcome).at(times),
        validation=Validation(plan.status, plan.description, len(judges), judges.events, estimates),
        software=_software(),
    )
    evidence, sections = Evidence(model, cohort, judged, performance, work), []
    for analysis in (*study.analyses, *study.findings):
        sections.append(analysis(evidence))
        analysing.advance(1 / len((*study.analyses, *study.findings)))
    stored = len(study.analyses)
    return Training(replace(model, sections=tuple(sections[:stored])), tuple(sections[stored:]))


def _curve_times(seen: Cohort, setup: Setup, horizons: tuple[float, ...]) -> Floats:
    longest = longest_horizon(seen.outcome) or 0.0
    if max(horizons) > longest:
        last = duration(longest, setup)
        message = f"Without the hold-out, fewer than 10 patients are followed past {last}."
        raise refusal(message, "Choose a horizon up to that, or another design.", field="horizons")
    return np.union1d(np.linspace(0, longest, CURVE_POINTS), horizons)


def _measure(judged: Judged, work: Work) -> dict[str, Performance]:
    performance = {}
    shared = (work.horizons, work.budget.replicates, work.seed, work.threads)
    for title, repeats in judged.predictions.items():
        measures = ALL if title == judged.final.title else RIVALS_MEASURES
        performance[title] = measure(judged.held_out.outcome, repeats, *shared, measures)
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
