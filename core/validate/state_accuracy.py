"""How right the chances of being in each state are, at one time."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.cohort import TimeToEvent
from core.estimators.kaplan_meier import step_values
from core.estimators.transitions import histories_of, transitions, unadjusted
from core.prediction import Estimate
from core.validate.bootstrap import percentile_interval, replicate
from core.validate.censoring import Resamples, Timeline, ratio

MEASURES = ("observed", "predicted", "brier", "ipa")
GROUPS, FEWEST_IN_A_GROUP = 5, 30


def state_accuracy(
    outcome: TimeToEvent, chances: Floats, horizon: float, replicates: int, seed: int, threads: int
) -> list[dict[str, Estimate]]:
    """By state. `chances` is repeats x patients x states.

    Whoever is in a final state or still followed has a known state, and is weighted as a case or
    a control of reaching a final state.
    """
    states = chances.shape[2]
    there = np.eye(states)[histories_of(outcome).state_at(horizon)]
    errors, mean = np.square(there - chances).mean(axis=0), chances.mean(axis=0)
    timeline = Timeline(outcome, np.array([horizon]))
    scale = _for_dropout_by_state(outcome, horizon)

    def statistic(resamples: Resamples) -> Floats:
        weights = resamples.weights(0) * scale[:, None]
        weights /= weights.sum(axis=0)
        observed, brier = there.T @ weights, errors.T @ weights
        predicted = np.array([resamples.mean(each, 0) for each in mean.T])
        return np.r_[observed, predicted, brier, 1 - ratio(brier, observed * (1 - observed))]

    values, resampled = replicate(statistic, timeline, replicates, seed, threads)

    def estimate(name: str, row: int) -> Estimate:
        if not np.isfinite(values[row]):
            return Estimate(name, horizon, None, why_not="Too few were in this state.")
        low, high = percentile_interval(resampled[row]) or (None, None)
        return Estimate(name, horizon, float(values[row]), low, high)

    return [
        {name: estimate(name, at * states + state) for at, name in enumerate(MEASURES)}
        for state in range(states)
    ]


def observed_shares(outcome: TimeToEvent, horizon: float) -> Floats:
    """By state. Unlike Aalen-Johansen's, they need no Markov assumption when dropout is uneven."""
    histories, cohort = histories_of(outcome), Timeline(outcome, np.array([horizon])).whole_cohort()
    weights = cohort.weights(0)[:, 0] * _for_dropout_by_state(outcome, horizon)
    shares = np.bincount(histories.state_at(horizon), weights, len(histories.diagram.states))
    return ratio(shares.astype(float), shares.sum())


def _for_dropout_by_state(outcome: TimeToEvent, horizon: float) -> Floats:
    """What turns weights from one censoring curve into those from a curve for each state."""

    def before(dropout: TimeToEvent, times: Floats) -> Floats:
        found = unadjusted(dropout)
        return step_values(found.times, found.hazard, np.nextafter(times.clip(max=horizon), -1))

    everyone = TimeToEvent(outcome.time, ~outcome.event, outcome.entry)
    excess, diagram = -before(everyone, outcome.time), histories_of(outcome).diagram
    for arrow, each in enumerate(transitions(outcome)):
        if arrow == diagram.out_of(diagram.arrows[arrow][0])[0]:
            lost = replace(each.forward, event=~(each.forward.event | each.diverted))
            excess[each.patients] += before(lost, lost.time) - before(lost, each.entered)
    return np.exp(excess)


def state_calibration(
    outcome: TimeToEvent, chances: Floats, state: int, horizon: float
) -> tuple[Floats, Floats]:
    """In groups by the chance of one state: its mean, and the observed share."""
    count = int(np.clip(len(outcome) // FEWEST_IN_A_GROUP, 1, GROUPS))
    groups = np.array_split(np.argsort(chances[:, state], kind="stable"), count)
    observed = [observed_shares(outcome[each], horizon)[state] for each in groups]
    return np.array([chances[each, state].mean() for each in groups]), np.array(observed)
