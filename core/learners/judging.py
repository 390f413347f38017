"""Risks for patients whom the fit never saw, from the whole pipeline."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.cohort import Cohort
from core.estimators.compiled import on_threads
from core.estimators.kaplan_meier import longest_horizon
from core.learners.learner import Fit, Learner, Work
from core.progress import Meter
from core.validate.performance import Predictions
from core.validate.splits import Plan, Split

POINTS_TO_A_HORIZON, POINTS_OVER_FOLLOW_UP = 10, 12


@dataclass(frozen=True)
class Judged:
    """`predictions` has the model first, then its rivals; each has one entry per repeat."""

    final: Fit
    held_out: Cohort
    predictions: dict[str, list[Predictions]]
    not_fitted: dict[str, str]  # rivals that some fold could not fit, and why
    idle_in_folds: dict[str, str]  # variables that said nothing in some fold, and why
    failed_trials: int


@dataclass(frozen=True)
class _Fold:
    risks: dict[str, Floats | str]
    left_out: dict[str, str]
    failed_trials: int
    fit: Fit | None


def fit_and_judge(learner: Learner, cohort: Cohort, plan: Plan, work: Work) -> Judged:
    """Fit once for each split and, unless the hold-out is sealed, once on everyone."""
    held_out = cohort[plan.judges]
    times = scoring_times(held_out, work.horizons)
    everyone = () if plan.sealed else (Split(np.zeros(len(cohort), bool)),)
    splits = (*everyone, *plan.splits)
    threads = -(-work.threads // len(splits))

    def run(task: tuple[Split, Meter]) -> _Fold:
        split, meter = task
        fit = learner.fit(cohort[~split.held_out], replace(work, threads=threads, meter=meter))
        values = cohort.values[split.held_out]
        risks = {
            title: model if isinstance(model, str) else model.risk(values, times)
            for title, model in {fit.title: fit.model, **fit.rivals}.items()
        }
        return _Fold(risks, fit.left_out, fit.failed_trials, fit if split is splits[0] else None)

    meters = work.meter.split(*((~split.held_out).sum() for split in splits))
    folds = on_threads(run, zip(splits, meters, strict=True), work.threads)
    assert folds[0].fit is not None
    judging = folds[len(everyone) :]
    reasons = {t: why for f in judging for t, why in f.risks.items() if isinstance(why, str)}
    return Judged(
        final=folds[0].fit,
        held_out=held_out,
        predictions={
            title: _gather([fold.risks[title] for fold in judging], plan, times)
            for title in folds[0].risks
            if title not in reasons
        },
        not_fitted=reasons,
        idle_in_folds={name: why for fold in judging for name, why in fold.left_out.items()},
        failed_trials=sum(fold.failed_trials for fold in folds),
    )


def scoring_times(cohort: Cohort, horizons: tuple[float, ...]) -> Floats:
    """The horizons, with enough times before each to integrate over, and the rest of follow-up."""
    times = [np.linspace(0, horizon, POINTS_TO_A_HORIZON + 1)[1:] for horizon in horizons]
    later = np.linspace(0, longest_horizon(cohort.outcome) or 0, POINTS_OVER_FOLLOW_UP + 1)
    return np.unique(np.concatenate([*times, later[later > max(horizons)]]))


def _gather(risks: list[Floats | str], plan: Plan, times: Floats) -> list[Predictions]:
    judges = plan.judges
    gathered = np.empty((plan.splits[-1].repeat + 1, judges.sum(), len(times)))
    for split, risk in zip(plan.splits, risks, strict=True):
        gathered[split.repeat, split.held_out[judges]] = risk
    return [Predictions(times, risk) for risk in gathered]
