"""What each value of the status column stands for."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Integers
from core.reading.cells import quoted
from core.reading.column import Column
from core.reading.names import listed, name_key, offer
from core.reading.selection import Selection
from core.setup import FollowUp

BLANK = ("", "blank", "(blank)")  # names the empty cell as a status


@dataclass
class StatusRoles:
    """Every value of the status is the event, competing or censoring because the user said so."""

    selection: Selection
    column: Column
    states: Integers

    def states_of(self, values: tuple[str, ...]) -> list[int]:
        return [state for state in map(self._state, values) if state is not None]

    def settled(self, chosen: FollowUp) -> FollowUp | None:
        """With the file's spellings and the censoring filled in, or None with errors reported."""
        known = len(self.selection.problems)
        levels = self.column.levels
        counts = np.bincount(self.states[self.selection.kept], minlength=len(levels) + 1)
        self._check_names(chosen, counts)
        if len(self.selection.problems) > known:
            return None
        event, censored = self.states_of(chosen.event), self.states_of(chosen.censored)
        competing = self.states_of(chosen.competing)
        named = event + censored + competing
        others = [s for s in np.flatnonzero(counts[:-1]).tolist() if s not in named]
        if len(others) == 1 and not censored:
            censored = others
        elif others:
            message = f"It is not said what {self._counts(others, counts)} should count as."
            self._error(message, "Name each as the event, as censored or as competing.", "censored")
            return None
        if counts[-1] and not counts[censored].any() and len(levels) not in named:
            message = "Everyone with a status had the event, and the other cells are empty."
            self._error(message, 'If empty means no event, name "blank" as censored.', "censored")
            return None
        spelled = [
            tuple((*levels, "blank")[state] for state in dict.fromkeys(role))
            for role in (event, censored, competing)
        ]
        return replace(chosen, event=spelled[0], censored=spelled[1], competing=spelled[2])

    def _check_names(self, chosen: FollowUp, counts: Integers) -> None:
        if not chosen.event:
            found = self._counts(np.flatnonzero(counts[:-1]).tolist(), counts)
            self._error(
                "It is not said which value is the event.", f"Choose from {found}.", "event"
            )
        roles = {"event": chosen.event, "censored": chosen.censored, "competing": chosen.competing}
        for field, values in roles.items():
            for value in values:
                if self._state(value) is None:
                    remedy = offer(value, self.column.levels, "values")
                    self._error(f"No row has {quoted(value)}.", remedy, field)
        both = [v for v in chosen.censored if self._state(v) in self.states_of(chosen.event)]
        if both:
            message = f"{listed(both)} is named as the event and as censored."
            self._error(message, "Name it as one of them.", "censored")
        others = self.states_of(chosen.event + chosen.censored)
        if both := [value for value in chosen.competing if self._state(value) in others]:
            message = f"{listed(both)} is named as a competing event and as something else."
            self._error(message, "Name it as one of them.", "competing")

    def _state(self, value: str) -> int | None:
        level = self.column.level_of(value)
        return len(self.column.levels) if level is None and name_key(value) in BLANK else level

    def _counts(self, states: list[int], counts: Integers) -> str:
        return ", ".join(f"{quoted(self.column.levels[s])} ({counts[s]:,})" for s in states)

    def _error(self, message: str, remedy: str, field: str) -> None:
        self.selection.error(message, remedy, field, self.column.name)
