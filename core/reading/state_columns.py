"""From each state's columns to whether and when every row reached it."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Flags, Floats
from core.days import typed_day
from core.problems import Problem
from core.reading.cells import quoted
from core.reading.column import Column
from core.reading.follow_up import MOST_STATUSES, NO_OUTCOME, FollowUpReader, stated_time_unit
from core.reading.names import name_key, offer
from core.reading.status import BLANK
from core.setup import State

_LONGEST_DURATION = 20_000  # as a day number, 1954


@dataclass(frozen=True)
class Recorded:
    """Rows x states, with the first state at time zero for everyone."""

    states: tuple[State, ...]  # as the file spells them
    reached: Floats  # NaN if it was not
    free_until: Floats  # the time of a state that was not reached
    last_contact: Floats  # by row, or NaN
    closed: Floats  # by row: the end of the study, or NaN


class StateReader(FollowUpReader):
    """Times, dates, units and entry obey the rules of any other follow-up."""

    def recorded(self, states: tuple[State, ...], strict: bool) -> Recorded | None:
        """Unless `strict`, a value may be absent from a status that has another state's."""
        self._spell_as_the_file_does()
        states = tuple(map(self._spelled, states))
        names = [state.time for state in states] + [self.chosen.last_contact]
        self._began = self._start(names)
        times = [self._state_times(state) for state in states]
        flags = [self._flags(state, states, strict) for state in states]
        contact = self._clock(self.chosen.last_contact, "last_contact")
        closed, repeated = self._closed(), self._repeated(states)
        if repeated or any(each is None for each in (*times, *flags, contact, closed)):
            return None
        assert contact is not None and closed is not None
        everyone = len(self.selection.table)
        time = np.column_stack([np.zeros(everyone), *times])  # type: ignore[list-item]
        reached = np.column_stack([np.ones(everyone, dtype=bool), *flags])  # type: ignore[list-item]
        self.selection.leave_out((reached & np.isnan(time)).any(axis=1), NO_OUTCOME, named=False)
        reached &= ~(time > closed[:, None])
        reached[:, 0] = True
        when, until = np.where(reached, time, np.nan), np.where(reached, np.nan, time)
        return Recorded(states, when, until, contact, closed)

    def entry(self, end: Floats) -> Floats | None:
        return self._entry(end)

    def _spelled(self, state: State) -> State:
        time, status = (self.selection.table.find(n or "") for n in (state.time, state.status))
        return replace(
            state,
            time=time.name if time else state.time,
            status=status.name if status else state.status,
        )

    def _repeated(self, states: tuple[State, ...]) -> bool:
        meanings = [
            (state.time, state.status, name_key(value))
            for state in states
            if state.time
            for value in (set(state.reached) if state.status else {""})
        ]
        if repeated := len(set(meanings)) < len(meanings):
            message = "Two states are read from the same columns and value."
            self.selection.error(message, "Change or remove one.", "states")
        return repeated

    def _timing(self, name: str | None) -> Column | None:
        """Read as dates or as numbers. Given a start date, Excel's day numbers are dates too."""
        table = self.selection.table
        if (column := table.find(name or "")) is None or column.kind == "date":
            return column
        numbers = table.read_as(column, kind="number")
        plain = numbers.gaps.all() or (numbers.meanings < _LONGEST_DURATION).any()
        if plain or not self.chosen.start_date or stated_time_unit(numbers):
            return numbers
        return table.read_as(column, kind="date")

    def _start(self, names: list[str | None]) -> Column | None:
        columns = [self._timing(name) for name in names]
        dated = [column for column in columns if column and column.kind == "date"]
        if not (dated or self.chosen.start_date or self.chosen.study_end):
            return None
        if not self.chosen.time_unit and len(dated) == len(list(filter(None, columns))):
            self.chosen = replace(self.chosen, time_unit="days")
        for column in filter(None, columns):  # durations among the dates give the unit
            if column.kind == "number" and not self.chosen.time_unit:
                self._settle_unit(column, "time")
        if start := self._dates("start_date", "the start dates"):
            self._require(start, "No start date")
        return start

    def _state_times(self, state: State) -> Floats | None:
        if not state.time:
            message = f"No column is chosen for the time of {quoted(state.name)}."
            self.selection.error(message, "Choose one.", "states")
            return None
        return self._clock(state.time, "states")

    def _clock(self, name: str | None, field: str) -> Floats | None:
        """A column of durations or dates, as time since the start."""
        if not name:
            return np.full(len(self.selection.table), np.nan)
        if (column := self._timing(name)) is None:
            self.selection.problems.append(self.selection.table.not_found(name, field))
            return None
        if column.kind != "date":
            return self._durations(column, field)
        if self._began is None:
            return None
        if not FollowUpReader(self.selection, replace(self.chosen, end_date=name))._dates(
            "end_date", "the state's dates"
        ):
            return None
        days = column.values() - self._began.values()
        before = f'is before the date in "{self._began.name}"'
        self._reject(days < 0, column, "Ends before it starts", before)
        return days / self._days_in_unit

    def _durations(self, column: Column, field: str) -> Floats | None:
        if column.gaps.all():
            return column.values()
        if not np.isfinite(column.meanings).any() and not column.problems:
            remedy = "Choose a column of times or dates."
            self.selection.error("This holds no numbers.", remedy, field, column.name)
            return None
        self._settle_unit(column, "time")
        if column.bounded is not None:
            inexact = column.bounded[column.cells.codes]
            self._reject(inexact, column, "An inexact time", "is not an exact time")
        self._reject(column.values() < 0, column, "A negative time", "is negative")
        self.selection.use(column)
        return column.values()

    def _closed(self) -> Floats | None:
        if not self.chosen.study_end:
            return np.full(len(self.selection.table), np.nan)
        if (day := typed_day(self.chosen.study_end)) is None:
            message = f"{quoted(self.chosen.study_end)} is not a clear date."
            self.selection.error(message, "Give the end of the study as YYYY-MM-DD.", "study_end")
        if day is None or self._began is None:
            return None
        days = day - self._began.values()
        self._reject(days < 0, self._began, "Starts after the study", "is after the study's end")
        return days / self._days_in_unit

    def _flags(self, state: State, states: tuple[State, ...], strict: bool) -> Flags | None:
        time = self._timing(state.time)
        if not state.status:
            return self._timed(time, state) if time else None
        if (column := self.selection.column(state.status, "states", "category")) is None:
            return None
        shared = [value for s in states if s.status == state.status for value in s.reached]
        if not self._is_status(column, state, shared, strict) or time is None:
            return None
        statuses = np.nan_to_num(column.values(), nan=len(column.levels))
        reached = np.isin(statuses, _codes(column, state.reached))
        named = _codes(column, shared)
        if len(column.levels) not in named and set(range(len(column.levels))) - set(named):
            # Where "no" is written out, an empty status beside a time is not known.
            self.selection.leave_out(column.empty() & ~time.empty(), NO_OUTCOME)
        self._require(time, f"No time of {quoted(state.name)}", reached)
        return reached

    def _timed(self, time: Column, state: State) -> Flags:
        if not time.empty().any():
            message = f"Every patient has a time, so all count as reaching {quoted(state.name)}."
            remedy = "If some did not, choose its status column."
            self.selection.problems.append(
                Problem("caution", message, remedy, time.name, field="states")
            )
        return ~time.empty()

    def _is_status(self, column: Column, state: State, shared: list[str], strict: bool) -> bool:
        absent = [value for value in state.reached if not _codes(column, [value])]
        if not 0 < len(column.levels) <= MOST_STATUSES:
            message = (
                f"This is not a status: it has {'too many' if column.levels else 'no'} values."
            )
            remedy = f"Choose the column that says who reached {quoted(state.name)}."
        elif not state.reached:
            message = f"It is not said which value means that {quoted(state.name)} was reached."
            counts = column.summary.levels.items()
            remedy = f"Choose from {', '.join(f'{quoted(v)} ({n:,})' for v, n in counts)}."
        elif absent and (strict or not _codes(column, shared)):
            message = f"No row has {quoted(absent[0])}."
            remedy = offer(absent[0], column.levels, "values")
        else:
            return True
        self.selection.error(message, remedy, "states", column.name)
        return False


def _codes(column: Column, values: tuple[str, ...] | list[str]) -> list[int]:
    """The empty cell takes the place after the last level."""
    levels = [(column.level_of(value), name_key(value) in BLANK) for value in values]
    return [
        len(column.levels) if at is None else at for at, blank in levels if blank or at is not None
    ]
