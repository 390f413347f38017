"""Which patients a fit may see, and which ones judge it. A patient is one row, never split."""

import datetime
from dataclasses import dataclass

import numpy as np

from core.arrays import Flags, Integers
from core.cohort import Cohort, TimeToEvent
from core.problems import refusal
from core.setup import Design
from core.validate.budget import LARGE_COHORT, Budget

FEWEST_TO_TRAIN, FEWEST_EVENTS_TO_TRAIN = 8, 2
MOST_SITES = 100
EPOCH = datetime.date(1970, 1, 1)


@dataclass(frozen=True)
class Split:
    held_out: Flags
    repeat: int = 0


@dataclass(frozen=True)
class Plan:
    """Each repeat holds out the same patients, once each."""

    splits: tuple[Split, ...]
    sealed: bool  # the stored model is the one split's fit, and never sees the held-out patients
    status: str  # in a few words
    description: str  # completes "Performance comes from ..."

    @property
    def judges(self) -> Flags:
        return np.any([split.held_out for split in self.splits], axis=0)


def plan_splits(cohort: Cohort, design: Design, budget: Budget, seed: int) -> Plan:
    random = np.random.default_rng(seed)
    if design.kind == "cross-validation":
        plan = _cross_validation(cohort.outcome, design, budget, random)
    elif design.kind == "hold-out":
        held_out = stratified_share(cohort.outcome, design.hold_out_share, random)
        words = f"a sealed random hold-out of {held_out.sum():,} patients"
        plan = Plan((Split(held_out),), True, "Validated on a hold-out", words)
    else:
        plan = _by_date(cohort, design) if design.kind == "by-date" else _by_site(cohort, design)
    for split in plan.splits:
        _check(cohort.outcome, split, plan)
    return plan


def stratified_folds(outcome: TimeToEvent, folds: int, random: np.random.Generator) -> Integers:
    """A fold for each patient. Neighbours in status and time go to different folds."""
    rounds = -(-len(outcome) // folds)
    dealt = random.permuted(np.tile(np.arange(folds), (rounds, 1)), axis=1).ravel()
    fold = np.empty(len(outcome), int)
    fold[_by_outcome(outcome, random)] = dealt[: len(outcome)]
    return fold


def stratified_share(outcome: TimeToEvent, share: float, random: np.random.Generator) -> Flags:
    """About `share` of the patients, spread evenly over status and time."""
    if not 0 < share <= 1:
        raise refusal("The share to hold out must lie between 0 and 1.", field="hold_out_share")
    count = round(share * len(outcome))
    edges = np.linspace(0, len(outcome), count + 1).astype(int)
    chosen = np.zeros(len(outcome), bool)
    chosen[_by_outcome(outcome, random)[random.integers(edges[:-1], edges[1:])]] = True
    return chosen


def _by_outcome(outcome: TimeToEvent, random: np.random.Generator) -> Integers:
    competing = () if outcome.competing is None else (outcome.competing,)
    return np.lexsort((random.random(len(outcome)), outcome.time, *competing, ~outcome.event))


def _cross_validation(
    outcome: TimeToEvent, design: Design, budget: Budget, random: np.random.Generator
) -> Plan:
    if len(outcome) >= LARGE_COHORT and design.folds is None and design.repeats is None:
        held_out = stratified_share(outcome, 1 / budget.folds, random)
        if outcome[held_out].events >= 1_000:
            words = f"{held_out.sum():,} patients held out at random, before the final fit on all"
            return Plan((Split(held_out),), False, "Validated on a hold-out", words)
    folds, repeats = design.folds or budget.folds, design.repeats or budget.repeats
    if not (2 <= folds <= min(20, len(outcome)) and 1 <= repeats <= 100):
        raise refusal("Cross-validation takes 2 to 20 folds and 1 to 100 repeats.", field="folds")
    splits = []
    for repeat in range(repeats):
        fold = stratified_folds(outcome, folds, random)
        splits += [Split(fold == each, repeat) for each in range(folds)]
    times = {1: "", 2: ", run twice"}.get(repeats, f", run {repeats} times")
    return Plan(tuple(splits), False, "Cross-validated", f"{folds}-fold cross-validation{times}")


def _by_date(cohort: Cohort, design: Design) -> Plan:
    days = _split_values(cohort, "date")
    if design.split_date is None:
        first = np.floor(np.quantile(days, 1 - design.hold_out_share, method="higher"))
    else:
        try:
            first = (datetime.date.fromisoformat(design.split_date) - EPOCH).days
        except ValueError:
            message = f'"{design.split_date}" is not a date.'
            raise refusal(message, "Write it as 2024-12-31.", field="split_date") from None
    held_out, date = days >= first, EPOCH + datetime.timedelta(int(first))
    words = f'a sealed hold-out of the {held_out.sum():,} patients with "{design.split_column}"'
    return Plan((Split(held_out),), True, "Validated on later patients", f"{words} from {date} on")


def _by_site(cohort: Cohort, design: Design) -> Plan:
    site = _split_values(cohort, "site")
    sites = np.unique(site)
    if not 2 <= len(sites) <= MOST_SITES:
        message = f"Leaving out one site at a time takes 2 to {MOST_SITES} sites, not {len(sites)}."
        raise refusal(message, column=design.split_column, field="split_column")
    words = f'leaving out each of the {len(sites)} values of "{design.split_column}" in turn'
    words += ", with ranking and slope measured within each"
    return Plan(
        tuple(Split(site == each) for each in sites), False, "Validated across sites", words
    )


def _split_values(cohort: Cohort, kind: str) -> np.ndarray:
    if cohort.split_by is None or bool(cohort.sites) != (kind == "site"):
        message = f"A split by {kind} needs the column that holds each patient's {kind}."
        raise refusal(message, "Choose that column.", field="split_column")
    return cohort.split_by


def _check(outcome: TimeToEvent, split: Split, plan: Plan) -> None:
    training = outcome[~split.held_out]
    if len(training) < FEWEST_TO_TRAIN or training.events < FEWEST_EVENTS_TO_TRAIN:
        left = f"{len(training):,} patients and {training.events:,} events"
        message = f"Validation by {plan.description} leaves only {left} to train on."
        raise refusal(message, "Hold out fewer patients, or bring more.", field="design")
    if plan.sealed and not outcome[split.held_out].events:
        message = f"There is no event in {plan.description}, so it cannot judge the model."
        raise refusal(message, "Hold out more patients, or use cross-validation.", field="design")
