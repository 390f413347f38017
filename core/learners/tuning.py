"""Choosing a learner's settings by the index of prediction accuracy, within its training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.ensemble import Member
from core.estimators.hazard_model import HazardModel
from core.estimators.kaplan_meier import longest_horizon
from core.estimators.partial_likelihood import RiskSets
from core.progress import Meter
from core.validate.brier import BrierScorer
from core.validate.budget import Budget
from core.validate.splits import stratified_folds, stratified_share

FEWEST_EVENTS_TO_TUNE = 12
SCORING_SHARES = np.linspace(0.15, 0.9, 6)  # of the events


class NotFitted(Exception):
    """These rows give this trial no usable fit."""


@dataclass(frozen=True)
class Rows:
    """The rows that a fit may see, and how hard it may work."""

    design: Floats
    variable: Integers  # to which each column belongs
    outcome: TimeToEvent
    times: Floats  # at which the fitted hazard steps
    budget: Budget
    seed: int
    threads: int = 1

    def __getitem__(self, patients: Flags) -> "Rows":
        return replace(self, design=self.design[patients], outcome=self.outcome[patients])

    @cached_property
    def risk_sets(self) -> RiskSets:
        return RiskSets(self.outcome)


class Trial(Protocol):
    """One choice of a learner's settings."""

    def fit(self, rows: Rows) -> Member: ...

    def describe(self) -> str: ...


@dataclass(frozen=True)
class Search:
    """Each trial's Brier score, which ranks trials as IPA does. NaN: failed; inf: not needed."""

    trials: tuple[Trial, ...]
    losses: Floats

    @property
    def failed(self) -> int:
        return int(np.isnan(self.losses).sum())

    @property
    def best(self) -> Trial:
        return self.trials[int(np.fmin(self.losses, np.inf).argmin())]


def untuned(trial: Trial) -> Search:
    return Search((trial,), np.zeros(1))


def tuning_rows(rows: Rows) -> Rows | None:
    """At most as many rows as tuning needs, stepping only at the scoring times.

    None if the effort or the events do not allow tuning.
    """
    outcome = rows.outcome
    if not rows.budget.trials or outcome.events < FEWEST_EVENTS_TO_TUNE:
        return None
    share = max(rows.budget.rows_to_tune / len(outcome), 500 / outcome.events)
    if share < 1:
        rows = rows[stratified_share(outcome, share, np.random.default_rng(rows.seed))]
    times = np.quantile(rows.outcome.time[rows.outcome.event], SCORING_SHARES, method="lower")
    return replace(rows, times=np.unique(times.clip(max=longest_horizon(rows.outcome) or np.inf)))


Fitter = Callable[[Trial], Member]


def search_by_folds(
    paths: Sequence[Sequence[Trial]],
    rows: Rows,
    folds: int,
    patience: int,
    meter: Meter,
    fitter: Callable[[Rows], Fitter] = lambda rows: lambda trial: trial.fit(rows),
) -> Search:
    """Cross-validate each trial.

    A path runs from the strongest penalty to the weakest, and is given up after `patience` trials
    in a row that are clearly worse than its best. `fitter` lets a fold's trials share work.
    """
    random, repeats = np.random.default_rng(rows.seed), rows.budget.inner_repeats
    dealt = [stratified_folds(rows.outcome, folds, random) for _ in range(repeats)]
    splits = [(repeat, fold == each) for repeat, fold in enumerate(dealt) for each in range(folds)]
    fitters = [(fitter(rows[~held_out]), rows.design[held_out]) for _, held_out in splits]
    scorer = BrierScorer(rows.outcome, rows.times)

    def loss(trial: Trial) -> float:
        risks = np.empty((repeats, len(rows.design), len(rows.times)))
        try:
            for split, (fit, unseen) in zip(splits, fitters, strict=True):
                risks[split] = fit(trial).risk(unseen, rows.times)
        except NotFitted:
            return np.nan
        return float(np.mean([scorer.losses(risk) for risk in risks]))

    losses = []
    for path, part in zip(paths, meter.split(*map(len, paths)), strict=True):
        along, worse = np.full(len(path), np.inf), 0
        for place, trial in enumerate(path):
            along[place] = loss(trial)
            part.advance(1 / len(path))
            best = np.fmin.reduce(along)
            worse = 0 if along[place] <= best * 1.002 else worse + 1
            if worse == patience:
                break
        part.advance()
        losses.append(along)
    return Search(tuple(trial for path in paths for trial in path), np.concatenate(losses))


def checked(model: HazardModel) -> HazardModel:
    if not all(np.isfinite(each).all() for each in (model.baseline, model.layers[0].weights)):
        raise NotFitted("the fit did not converge")
    return model
