"""Each arrow between states as a time to an event, and the estimates that need no predictor."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.kaplan_meier import ever_at_risk, nelson_aalen, step_values
from core.estimators.multistate import leave, occupation
from core.states import Diagram, Histories


@dataclass(frozen=True)
class Transition:
    """Those who were seen in an arrow's first state. A move along another arrow censors them."""

    patients: Integers
    entered: Floats
    forward: TimeToEvent  # counted from the start of follow-up
    diverted: Flags  # left along another arrow

    @property
    def reset(self) -> TimeToEvent:
        """Counted from entering the state."""
        forward = self.forward
        entry = None if forward.entry is None else (forward.entry - self.entered).round(9)
        late = entry is not None and bool(entry.any())
        time = (forward.time - self.entered).round(9)
        return TimeToEvent(time, forward.event, entry if late else None)


@dataclass(frozen=True)
class Unadjusted:
    """The Nelson-Aalen hazard, the same for everyone."""

    times: Floats
    hazard: Floats

    def risk(self, design: Floats, times: Floats) -> Floats:
        return -np.expm1(-self.cumulative_hazard(design, times))

    def cumulative_hazard(self, design: Floats, times: Floats) -> Floats:
        return np.tile(step_values(self.times, self.hazard, times), (len(design), 1))


def histories_of(outcome: TimeToEvent) -> Histories:
    assert outcome.histories is not None
    return outcome.histories


def transitions(outcome: TimeToEvent) -> list[Transition]:
    """By arrow."""
    histories, found = histories_of(outcome), []
    for source, end in histories.diagram.arrows:
        patients = np.flatnonzero(np.isfinite(histories.reached[:, source]))
        entered, went = histories.reached[patients, source], histories.next_after(source)[patients]
        left = np.where(went >= 0, histories.reached[patients, went], outcome.time[patients])
        seen = entered if outcome.entry is None else np.maximum(entered, outcome.entry[patients])
        forward = TimeToEvent(left, went == end, seen if seen.any() else None)
        counted = ever_at_risk(forward)
        diverted = ((went >= 0) & (went != end))[counted]
        found.append(Transition(patients[counted], entered[counted], forward[counted], diverted))
    return found


def unadjusted(outcome: TimeToEvent) -> Unadjusted:
    """With steps at the events alone, so that no patient's censoring time is kept."""
    times, hazard = nelson_aalen(outcome)
    rises = np.diff(hazard, prepend=0) > 0
    return Unadjusted(times[rises], hazard[rises])


def product_integral(diagram: Diagram, start: Floats, rises: Floats) -> Floats:
    """Steps x states, from each arrow's hazard increments (arrows x steps)."""
    flows = np.zeros((len(diagram.arrows), 1, rises.shape[1]))
    for state in range(len(diagram.states)):
        if out := diagram.out_of(state):
            arriving = np.diff(flows[diagram.into((state,))].sum(axis=0), prepend=0)
            flows[out] = leave(rises[out, None], arriving, float(start[state]))
    return occupation(diagram, start, flows)[0]


def state_shares(outcome: TimeToEvent, times: Floats) -> Floats:
    """Times x states: the Aalen-Johansen estimate."""
    histories = histories_of(outcome)
    hazards = [unadjusted(each.forward) for each in transitions(outcome)]
    steps = np.unique(np.concatenate([[0.0], *(each.times for each in hazards)]))
    rises = np.diff([step_values(each.times, each.hazard, steps) for each in hazards], prepend=0)
    start = np.bincount(histories.first, minlength=len(histories.diagram.states)) / len(outcome)
    shares = product_integral(histories.diagram, start, rises)
    return shares[np.searchsorted(steps, times, side="right") - 1]
