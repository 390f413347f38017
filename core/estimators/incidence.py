"""Cumulative incidence without predictors, and Gray's test of it between groups."""

from dataclasses import replace

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.chi_squared import ChiSquared, score_test
from core.estimators.kaplan_meier import (
    NORMAL_95,
    KaplanMeier,
    at_risk,
    ever_at_risk,
    kaplan_meier,
    product_limit,
)
from core.estimators.logrank import logrank

TINY = 1e-12


def cause_specific(outcome: TimeToEvent) -> TimeToEvent:
    """For models of the event's own hazard. What they give is not a probability of the event."""
    return replace(outcome, competing=None)


def either_event(outcome: TimeToEvent) -> TimeToEvent:
    if outcome.competing is None:
        return outcome
    return replace(outcome, event=outcome.event | outcome.competing, competing=None)


def swapped(outcome: TimeToEvent) -> TimeToEvent:
    """The competing event as the event, and the other way round."""
    assert outcome.competing is not None
    return replace(outcome, event=outcome.competing, competing=outcome.event)


def aalen_johansen(outcome: TimeToEvent) -> tuple[Floats, Floats, Floats]:
    """The distinct times, the event's incidence by each, and its Greenwood-type standard error."""
    either, own = kaplan_meier(either_event(outcome)), kaplan_meier(outcome).events
    exposed, exits = either.at_risk.astype(float), either.events
    rise = np.r_[1.0, either.survival[:-1]] * own / exposed
    incidence, greenwood = np.cumsum(rise), exits / exposed / np.maximum(exposed - exits, 1)
    # Sums over earlier times of (incidence now - incidence then)², expanded into running sums.
    variance = (
        incidence**2 * np.cumsum(greenwood)
        - 2 * incidence * np.cumsum(incidence * greenwood + rise / exposed)
        + np.cumsum(incidence**2 * greenwood + 2 * incidence * rise / exposed)
        + np.cumsum(rise**2 * (exposed - own) / exposed / own.clip(min=1))
    )
    return either.time, incidence.clip(max=1), np.sqrt(variance.clip(min=0))


def spared(outcome: TimeToEvent) -> KaplanMeier:
    """One less the event's cumulative incidence: Kaplan-Meier, unless an event competes."""
    curve = kaplan_meier(outcome)
    if outcome.competing is None or not outcome.competing.any():
        return curve
    _, incidence, error = aalen_johansen(outcome)
    share = 1 - incidence
    inside, low, high = (share > TINY) & (share < 1), share.copy(), share.copy()
    stretch = np.exp(NORMAL_95 * error[inside] / share[inside] / -np.log(share[inside]))
    low[inside], high[inside] = share[inside] ** stretch, share[inside] ** (1 / stretch)
    high[share <= TINY] = high[inside][-1] if inside.any() else 1.0
    return replace(curve, survival=share, low=low, high=high)


def compare_groups(outcome: TimeToEvent, groups: Integers | Flags | Floats) -> ChiSquared | None:
    """The log-rank test or, with a competing event, Gray's."""
    return logrank(outcome, groups).test if outcome.competing is None else _gray(outcome, groups)


def _gray(outcome: TimeToEvent, groups: Integers | Flags | Floats) -> ChiSquared | None:
    """Gray (Annals of Statistics, 1988), with equal weights. Arrays are times x groups."""
    exposed, own, other = _life_tables(outcome, groups)
    after = product_limit(own + other, exposed)
    before = np.vstack([np.ones((1, exposed.shape[1])), after])[:-1]
    weight = np.where(exposed > 0, before / exposed.clip(min=1), 0)
    size = np.where(weight > 0, 1 / weight.clip(min=TINY), 0)  # were nobody's outcome to end them
    own = own * (size > 0)
    unspent = size * (1 - np.cumsum(weight * own, axis=0) + weight * own)
    events, everyone = own.sum(axis=1), size.sum(axis=1).clip(min=TINY)
    score = own.sum(axis=0) - events / unspent.sum(axis=1).clip(min=TINY) @ unspent
    rise = events / everyone
    left = 1 - np.cumsum(rise)
    hazard, variance = rise / (left + rise).clip(min=TINY), np.zeros((len(score), len(score)))
    for k, unit in enumerate(np.eye(len(score))):
        now = size[:, [k]] * (unit - size / everyone[:, None])
        later = hazard @ now - np.cumsum(hazard[:, None] * now, axis=0)
        odds = np.where(after[:, k] > 0, left / after[:, k].clip(min=TINY), 0)[:, None]
        of_event = _untied(events, everyone * before[:, k]) * weight[:, k] * rise
        of_other = _untied(other[:, k], exposed[:, k]) * weight[:, k] ** 2 * other[:, k]
        for effect, spread in ((now + (1 - odds) * later, of_event), (odds * later, of_other)):
            variance += (effect.T * spread) @ effect
    return score_test(score, variance)


def _life_tables(outcome: TimeToEvent, groups: Integers | Flags | Floats) -> Floats:
    """The numbers at risk, the events and the competing events."""
    assert outcome.competing is not None
    seen, (labels, group) = ever_at_risk(outcome), np.unique(groups, return_inverse=True)
    times = np.unique(outcome.time[seen & either_event(outcome).event])
    tables = np.zeros((3, len(times), len(labels)))
    for k in range(len(labels)):
        tables[0, :, k] = at_risk(outcome[group == k], times)
    for table, ended in zip(tables[1:], (outcome.event, outcome.competing), strict=True):
        np.add.at(table, (times.searchsorted(outcome.time[seen & ended]), group[seen & ended]), 1)
    return tables


def _untied(events: Floats, exposed: Floats) -> Floats:
    return (1 - (events - 1).clip(min=0) / (exposed - 1).clip(min=TINY)).clip(min=0)
