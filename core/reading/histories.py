"""From the states that each row reached to a diagram, and a history along it for every patient."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Flags, Floats
from core.cohort import TimeToEvent
from core.problems import Problem, Refusal, Severity
from core.reading.cells import Fault, quoted
from core.reading.selection import Selection
from core.reading.state_chart import moves
from core.reading.state_columns import Recorded, StateReader
from core.reading.structure import allowed, diagram_of, in_order, names_of, with_arrows
from core.setup import DAYS_IN, FollowUp, Progression
from core.states import Diagram, Histories

_WELL_BEFORE = 0.9  # of the follow-up


def read_histories(
    selection: Selection, chosen: FollowUp, progression: Progression, strict: bool
) -> tuple[FollowUp, Progression, TimeToEvent | None]:
    """As `read_follow_up`. Unless `strict`, the arrows are a stored model's, and stay."""
    chosen = replace(chosen, time=None, end_date=None, status=None)
    reader = StateReader(selection, replace(chosen, event=(), censored=(), competing=()))
    try:
        progression = in_order(progression)
    except Refusal as refused:
        selection.problems += refused.problems
        return reader.chosen, progression, None
    if (recorded := reader.recorded(progression.states, strict)) is None:
        return reader.chosen, progression, None
    progression = replace(progression, states=recorded.states)
    stored = not strict and bool(progression.arrows)
    plan = diagram_of(progression) if stored else allowed(progression)
    outcome = _Paths(reader, recorded, progression, plan, stored).outcome()
    if outcome is not None and outcome.histories:
        progression = with_arrows(progression, outcome.histories.diagram)
    return reader.chosen, progression, outcome


def among_kept(selection: Selection, histories: Histories) -> Diagram:
    """Without the arrows whose only patients were left out after the outcome was read."""
    diagram, counts = histories.diagram, moves(histories[selection.kept])
    taken = replace(diagram, arrows=tuple(arrow for arrow in diagram.arrows if counts[arrow]))
    whole = len({state for arrow in taken.arrows for state in arrow}) == len(diagram.states)
    harmless = whole and taken.final == diagram.final
    for at, arrow in enumerate(diagram.arrows if selection.kept.any() else ()):
        if not counts[arrow]:
            message = f"Every patient who moved {diagram.title(at)} is left out."
            problem = Problem("error", message, "Correct their rows.", field="states")
            dropped = replace(problem, severity="note", remedy="That arrow is dropped.")
            selection.problems.append(dropped if harmless else problem)
    return taken if harmless else diagram


def untied(reached: Floats, open_end: Floats, half_day: float) -> Floats:
    """States that share a time with a later one, or with `open_end`, are spread out before it.

    They take up half a day, or half the time since the state before if that is less.
    """
    marks, moved = np.column_stack([reached, open_end]), reached.copy()
    for state in range(1, reached.shape[1]):
        time = reached[:, [state]]
        tied = marks == time
        previous = np.where(reached < time, reached, 0).max(axis=1)
        room = np.minimum(half_day, (time[:, 0] - previous) / 2)
        share = tied[:, state + 1 :].sum(axis=1) / (tied.sum(axis=1) - 1).clip(min=1)
        moved[:, state] -= room * share
    return moved


@dataclass
class _Paths:
    reader: StateReader
    recorded: Recorded
    progression: Progression
    plan: Diagram | None
    stored: bool

    def __post_init__(self) -> None:
        self.selection, self.names = self.reader.selection, names_of(self.progression)
        written = self.recorded.reached
        self.ignored = self._not_first() if self._competing else self._overtaken()
        self.path = np.where(self.ignored, np.nan, written)
        at_zero = self.path == 0
        self.path[at_zero & (at_zero[:, ::-1].cumsum(axis=1)[:, ::-1] > 1)] = np.nan

    def outcome(self) -> TimeToEvent | None:
        if self.plan:
            self._reject_after_final(self.plan)
            self._reject_forbidden(self.plan)
        diagram = None
        # A row that is rejected may have been the only one on its arrow.
        while diagram != (taken := self._taken()):
            diagram = taken
            self._reject_after_final(self.plan or diagram)
            event, end = self._ends(diagram)
            entry = self.reader.entry(end) if self.reader.chosen.entry else None
            if self.reader.chosen.entry and entry is None:
                return None
        assert diagram
        if not self.stored and not self._is_whole(diagram):
            return None
        half_day = 0.5 / DAYS_IN[self.reader.chosen.time_unit or "days"]
        end = self._start_before_the_end(diagram, end, half_day)
        reached = untied(self.path, np.where(event, np.nan, end), half_day)
        self._tell_of_times(diagram, reached, end)
        self._tell_of_arrows(diagram)
        return TimeToEvent(end, event, entry, histories=Histories(diagram, reached))

    @property
    def _competing(self) -> bool:
        return self.progression.structure == "competing"

    def _overtaken(self) -> Flags:
        written = self.recorded.reached
        return written > np.fmin.accumulate(written[:, ::-1], axis=1)[:, ::-1]

    def _not_first(self) -> Flags:
        times = np.nan_to_num(self.recorded.reached, nan=np.inf)
        times[:, 0] = np.inf
        return np.isfinite(times) & (np.arange(len(self.names)) != times.argmin(axis=1)[:, None])

    def _taken(self) -> Diagram:
        if self.stored and self.plan:
            return self.plan
        counts = moves(Histories(Diagram(self.names, ()), self.path[self.selection.kept]))
        return Diagram(self.names, tuple((a, b) for a, b in np.argwhere(counts).tolist()))

    def _reject(self, rows: Flags, fact: str, remedy: str, state: int) -> None:
        reason, column = "An impossible history", self.progression.states[state - 1].time
        self.selection.reject(Fault(np.flatnonzero(rows), reason, fact, remedy, column))

    def _reject_after_final(self, diagram: Diagram) -> None:
        written = self.recorded.reached
        for final in () if self._competing else diagram.final:
            ended = np.where(self.ignored[:, final], np.nan, written[:, final])
            for state in range(1, len(self.names)) if final else ():
                fact = f"{self._name(state)} comes after {self._name(final)}, a final state"
                remedy = "Correct the file or the order of the states, or leave out such rows."
                self._reject(written[:, state] > ended, fact, remedy, state)

    def _reject_forbidden(self, plan: Diagram) -> None:
        paths, whose = Histories(plan, self.path), "model" if self.stored else "structure"
        remedy = "Correct the file, or leave out such rows."
        remedy = remedy if self.stored else "Allow that move, correct the file, or leave them out."
        for source, end in np.argwhere(moves(paths[self.selection.kept])).tolist():
            if (source, end) not in plan.arrows:
                rows = np.isfinite(self.path[:, source]) & (paths.next_after(source) == end)
                fact = f"The {whose} has no move from {self._name(source)} to {self._name(end)}"
                self._reject(rows, fact, remedy, end)

    def _ends(self, diagram: Diagram) -> tuple[Flags, Floats]:
        """Who reached a final state, and when follow-up ended."""
        recorded, final = self.recorded, list(diagram.final)
        event: Flags = np.logical_or.reduce(np.isfinite(self.path[:, final]), axis=1)
        last = np.fmax.reduce(self.path, axis=1)
        seen = np.fmax(np.fmax.reduce(recorded.free_until[:, final], 1), recorded.last_contact)
        seen = np.where(np.isnan(seen), recorded.closed, np.fmin(seen, recorded.closed))
        seen = np.where(np.isnan(seen), np.fmax.reduce(recorded.free_until, 1), seen)
        unknown = np.flatnonzero(np.isnan(seen) & ~event & (last == 0))
        fact = "No state was reached, and there is no time of last contact"
        remedy = "Choose the column of last contact, correct the file, or leave out such rows."
        column = self.progression.states[-1].time
        self.selection.reject(Fault(unknown, "No follow-up time", fact, remedy, column))
        return event, np.where(event, last, np.fmax(last, seen))

    def _start_before_the_end(self, diagram: Diagram, end: Floats, half_day: float) -> Floats:
        """A final state at time zero is a move from the first state, if there is such an arrow."""
        for final in diagram.final:
            at_once = self.path[:, final] == 0
            if (0, final) in diagram.arrows:
                message = f"{self._name(final)} is at time zero, so it is counted half a day in."
                self._tell("note", at_once, message, final)
                self.path[at_once, 0], self.path[at_once, final] = 0, half_day
                end = np.where(at_once, half_day, end)
            else:
                self.selection.leave_out(at_once, "In a final state from the start")
        return end

    def _is_whole(self, diagram: Diagram) -> bool:
        joined = {state for arrow in diagram.arrows for state in arrow}
        loose = [state for state in range(len(self.names)) if state not in joined]
        for state in loose[1:] if loose[:1] == [0] and loose[1:] else loose:
            anyone = np.isfinite(self.path[self.selection.kept, state]).any() or not state
            fact = "moves into or out of" if anyone else "reached"
            remedy = "Check its columns, or remove the state." if state else "Check the times."
            self.selection.error(f"No patient {fact} {self._name(state)}.", remedy, "states")
        return not loose

    def _tell_of_times(self, diagram: Diagram, reached: Floats, end: Floats) -> None:
        for state in range(1, len(self.names)):
            name, until = self._name(state), self.recorded.free_until[:, state]
            message = f"{name} is on the day of a later state or of last contact"
            message += ", so it is counted up to half a day earlier."
            self._tell("note", reached[:, state] < self.path[:, state], message, state)
            message = f"{name} is at time zero, so these patients start there."
            self._tell("note", reached[:, state] == 0, message, state)
            message = (
                f"{name} is not reached, and its time is after follow-up ends; that is ignored."
            )
            self._tell("note", (until > end) & ~(until > self.recorded.closed), message, state)
            if self._competing:
                message = f"{name} is not the first state reached, so it is not counted."
                self._tell("note", self.ignored[:, state], message, state)
            else:
                message = f"{name} comes after a later state, so it is ignored."
                remedy = "Check the order of the states."
                self._tell("caution", self.ignored[:, state], message, state, remedy)
            message = f"The watch for {name} stops well before follow-up ends"
            message += "; it is taken not to have been reached in between."
            early = until < _WELL_BEFORE * self._open_until(diagram, state, end)
            self._tell("caution", early, message, state, "Check that this is so.")

    def _open_until(self, diagram: Diagram, state: int, end: Floats) -> Floats:
        """The last time at which a patient was one move from the state, or NaN."""
        until = np.full(len(end), np.nan)
        for source in (a for a, b in diagram.arrows if b == state):
            left = np.fmin(np.fmin.reduce(self.path[:, source + 1 :], axis=1), end)
            until = np.where(np.isfinite(self.path[:, source]), left, until)
        return until

    def _tell_of_arrows(self, diagram: Diagram) -> None:
        for source, end in self.plan.arrows if self.plan else ():
            if (source, end) not in diagram.arrows:
                move = f"from {self._name(source)} to {self._name(end)}"
                message = f"No patient moved {move}, so that arrow is dropped."
                self.selection.problems.append(Problem("note", message, field="arrows"))

    def _tell(
        self, severity: Severity, rows: Flags, message: str, state: int, remedy: str = ""
    ) -> None:
        if numbers := self.selection.rows(np.flatnonzero(rows & self.selection.kept)):
            column = self.progression.states[state - 1].time
            self.selection.problems.append(
                Problem(severity, message, remedy, column, numbers, "states")
            )

    def _name(self, state: int) -> str:
        return quoted(self.names[state])
