"""What is collected of each unseen patient, to judge the states and the arrows one by one."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.cohort import Cohort, TimeToEvent
from core.estimators.multistate import Multistate
from core.estimators.transitions import histories_of, transitions
from core.prepare.blueprint import Blueprint
from core.states import Diagram, Standing

STAYS = 8


@dataclass(frozen=True)
class Readout:
    """Each array starts with repeats x patients."""

    states: Floats  # x horizons x states
    moves: Floats  # x learners x arrows x stays; NaN for whoever was never in the arrow's state

    @staticmethod
    def of(readouts: Floats, diagram: Diagram, horizons: tuple[float, ...]) -> "Readout":
        states, moves = np.split(readouts, [len(horizons) * len(diagram.states)], axis=2)
        first = readouts.shape[:2]
        return Readout(
            states.reshape(*first, len(horizons), -1),
            moves.reshape(*first, -1, len(diagram.arrows), STAYS),
        )


def stays_scored(horizons: tuple[float, ...]) -> Floats:
    """Times since entering a state, closer together early on."""
    return max(horizons) * np.linspace(0, 1, STAYS + 1)[1:] ** 1.5


def state_chances(
    members: tuple[Multistate, ...],
    design: Floats,
    outcome: TimeToEvent,
    horizons: tuple[float, ...],
) -> Floats:
    """Patients x horizons x states, from the state in which each began."""
    chances = np.empty((len(design), len(horizons), len(members[0].diagram.states)))
    times, first = np.unique(horizons), histories_of(outcome).first
    for state in np.unique(first).tolist():
        own = (replace(one, standing=Standing(state)) for one in members)
        shares = np.mean([one.occupation(design[first == state], times) for one in own], axis=0)
        chances[first == state] = shares[:, times.searchsorted(horizons)]
    return chances


def read_out(
    blueprint: Blueprint,
    learners: dict[str, tuple[Multistate, ...]],
    horizons: tuple[float, ...],
    unseen: Cohort,
) -> Floats:
    """Patients x numbers, for `Readout.of`. The states are those of the first learner."""
    design, histories = blueprint.design(unseen.values), histories_of(unseen.outcome)
    states = state_chances(next(iter(learners.values())), design, unseen.outcome, horizons)
    moves = np.full((len(unseen), len(learners), len(histories.diagram.arrows), STAYS), np.nan)
    models = {id(one): one for members in learners.values() for one in members}
    for arrow, each in enumerate(transitions(unseen.outcome)):
        if len(each.patients):
            terms = (arrow, design[each.patients], each.entered, stays_scored(horizons))
            risks = {key: one.net_risk(*terms) for key, one in models.items()}
            for at, members in enumerate(learners.values()):
                moves[each.patients, at, arrow] = np.mean([risks[id(m)] for m in members], axis=0)
    return np.hstack([each.reshape(-1, math.prod(each.shape[1:])) for each in (states, moves)])
