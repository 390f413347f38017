"""States of a disease, the arrows between them, and each patient's way along those."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Flags, Floats, Integers

# The patient form's own questions. No column's name ends in a space.
STATE, NOW, STAY, TARGET = "State ", "Time since the start ", "Time in the state ", "Reaching "


@dataclass(frozen=True)
class Diagram:
    """Follow-up begins in the first state, and every arrow leads to a later one."""

    states: tuple[str, ...]
    arrows: tuple[tuple[int, int], ...]

    @property
    def final(self) -> tuple[int, ...]:
        return tuple(state for state in range(len(self.states)) if not self.out_of(state))

    def out_of(self, state: int) -> list[int]:
        """The places of its arrows."""
        return [at for at, (source, _) in enumerate(self.arrows) if source == state]

    def into(self, states: tuple[int, ...]) -> list[int]:
        return [at for at, (_, end) in enumerate(self.arrows) if end in states]

    def after(self, state: int) -> tuple[int, ...]:
        """The states that can be reached from it."""
        found = {state}
        for source, end in sorted(self.arrows):
            found |= {end} if source in found else set()
        return tuple(sorted(found - {state}))

    def title(self, arrow: int) -> str:
        return " → ".join(self.states[state] for state in self.arrows[arrow])


@dataclass(frozen=True)
class Standing:
    """Where a patient is. Both times count from the start of follow-up."""

    state: int = 0
    entered: float = 0.0
    now: float = 0.0


@dataclass(frozen=True)
class Histories:
    """`reached` is patients x states: when each was entered, or NaN if it never was.

    Every patient has one state at time zero. Their times then rise strictly, along arrows of the
    diagram, and none is later than the end of their follow-up.
    """

    diagram: Diagram
    reached: Floats

    def __getitem__(self, patients: Integers | Flags) -> "Histories":
        return replace(self, reached=self.reached[patients])

    @property
    def first(self) -> Integers:
        return np.isfinite(self.reached).argmax(axis=1)

    def state_at(self, time: float | Floats) -> Integers:
        """The last state that each patient is known to have entered by then."""
        entered = self.reached <= np.reshape(time, (-1, 1))
        return entered.shape[1] - 1 - entered[:, ::-1].argmax(axis=1)

    def next_after(self, state: int) -> Integers:
        """For each patient the first later state that they reached, or -1."""
        later = np.isfinite(self.reached) & (np.arange(self.reached.shape[1]) > state)
        return np.where(later.any(axis=1), later.argmax(axis=1), -1)

    def stopped_at(self, horizon: float) -> "Histories":
        return replace(self, reached=np.where(self.reached <= horizon, self.reached, np.nan))
