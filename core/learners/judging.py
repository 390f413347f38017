"""Risks for patients whom the fit never saw, from the whole pipeline."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.arrays import Floats
from core.cohort import Cohort
from core.estimators.compiled import on_threads
from core.estimators.kaplan_meier import longest_horizon
from core.learners.learner import Fit, Learner, OnSome, Rival, Work
from core.problems import Refusal
from core.progress import Meter
from core.risk_model import RiskModel
from core.states import Standing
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
    probes: dict[str, list[Predictions]]  # those that every fold had
    readouts: Floats  # repeats x held-out patients
    kept_in_folds: list[tuple[int, ...]]


@dataclass(frozen=True)
class _Fold:
    """What is needed of a fold, without its models, which would fill the memory."""

    risks: dict[str, Floats | str]
    probes: dict[str, Floats]
    readout: Floats
    left_out: dict[str, str]
    failed_trials: int
    kept: tuple[int, ...]


def fit_and_judge(learner: Learner, cohort: Cohort, plan: Plan, work: Work) -> Judged:
    """Fit once for each split and, unless the hold-out is sealed, once on everyone."""
    held_out = cohort[plan.judges]
    times = scoring_times(held_out, work.horizons)
    everyone = () if plan.sealed else (Split(np.zeros(len(cohort), bool)),)
    splits, final = (*everyone, *plan.splits), list[Fit]()
    threads = -(-work.threads // len(splits))

    def run(task: tuple[Split, Meter]) -> _Fold:
        split, meter = task
        fit = learner.fit(cohort[~split.held_out], replace(work, threads=threads, meter=meter))
        if split is splits[0]:
            if fit.obstacle:
                raise Refusal(fit.obstacle)
            final.append(fit)
        return _judge(fit, cohort[split.held_out], times)

    meters = work.meter.split(*((~split.held_out).sum() for split in splits))
    every_fit = on_threads(run, zip(splits, meters, strict=True), work.threads)
    folds = every_fit[len(everyone) :]
    reasons = {t: why for fold in folds for t, why in fold.risks.items() if isinstance(why, str)}

    def predictions(risks: list[Any]) -> list[Predictions]:
        return [Predictions(times, risk) for risk in _gather(risks, plan)]

    return Judged(
        final=final[0],
        held_out=held_out,
        predictions={
            title: predictions([fold.risks[title] for fold in folds])
            for title in every_fit[0].risks
            if title not in reasons
        },
        not_fitted=reasons,
        idle_in_folds={name: why for fold in folds for name, why in fold.left_out.items()},
        failed_trials=sum(fold.failed_trials for fold in every_fit),
        probes={
            title: predictions([fold.probes[title] for fold in folds])
            for title in final[0].probes
            if all(title in fold.probes for fold in folds)
        },
        readouts=_gather([fold.readout for fold in folds], plan),
        kept_in_folds=[fold.kept for fold in folds],
    )


def _judge(fit: Fit, unseen: Cohort, times: Floats) -> _Fold:
    values = unseen.values
    own = fit.model if fit.kept is None else OnSome(fit.kept, fit.model)
    return _Fold(
        risks={
            title: model if isinstance(model, str) else risks_for(model, unseen, times)
            for title, model in {fit.title: own, **fit.rivals}.items()
        },
        probes={title: model.risk(values, times) for title, model in fit.probes.items()},
        readout=fit.readout(unseen) if fit.readout else np.full(len(values), np.nan),
        left_out=fit.left_out,
        failed_trials=fit.failed_trials,
        kept=() if fit.obstacle else fit.kept or (),
    )


def risks_for(model: Rival, cohort: Cohort, times: Floats) -> Floats:
    """From the start of follow-up, in whichever state each patient was then."""
    if (histories := cohort.outcome.histories) is None or not isinstance(model, RiskModel):
        return model.risk(cohort.values, times)
    risks, first = np.empty((len(cohort), len(times))), histories.first
    for state in np.unique(first).tolist():
        own = model.asked(Standing(state))
        risks[first == state] = own.risk(cohort.values[first == state], times)
    return risks


def scoring_times(cohort: Cohort, horizons: tuple[float, ...]) -> Floats:
    """The horizons, with enough times before each to integrate over, and the rest of follow-up."""
    times = [np.linspace(0, horizon, POINTS_TO_A_HORIZON + 1)[1:] for horizon in horizons]
    later = np.linspace(0, longest_horizon(cohort.outcome) or 0, POINTS_OVER_FOLLOW_UP + 1)
    return np.unique(np.concatenate([*times, later[later > max(horizons)]]))


def _gather(by_split: list[Floats], plan: Plan) -> Floats:
    """Repeats x held-out patients, with whatever further axes the splits' arrays have."""
    judges = plan.judges
    gathered = np.empty((plan.splits[-1].repeat + 1, judges.sum(), *by_split[0].shape[1:]))
    for split, own in zip(plan.splits, by_split, strict=True):
        gathered[split.repeat, split.held_out[judges]] = own
    return gathered
