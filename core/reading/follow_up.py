"""From the outcome's columns to a time, an event and an entry for every row."""

import datetime
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Flags, Floats
from core.cohort import TimeToEvent
from core.days import typed_day
from core.problems import Problem
from core.reading.cells import Fault, quoted
from core.reading.column import Column
from core.reading.names import name_words
from core.reading.selection import Selection
from core.reading.status import StatusRoles
from core.reading.units import SHORT_TIMES, time_unit, time_unit_named
from core.setup import DAYS_IN, FollowUp, TimeUnit

COLUMN_FIELDS = ("time", "start_date", "end_date", "last_contact", "status", "entry")

MOST_STATUSES = 50
NO_OUTCOME = "No outcome recorded"
_CORRECT = "Correct the file, or leave out such rows."
_REAL_DATES = (-25566, 47482)  # 2 January 1900 to 2100: databases use dates beyond for "none"


def read_follow_up(selection: Selection, chosen: FollowUp) -> tuple[FollowUp, TimeToEvent | None]:
    """The choices with what follows from the file filled in, and the outcome of every row."""
    reader = FollowUpReader(selection, chosen)
    outcome = reader.read()
    return reader.chosen, outcome


def stated_time_unit(column: Column) -> TimeUnit | None:
    if column.unit:
        return time_unit(column.unit)
    named = (time_unit_named(name_words(title).split()) for title in (column.name, column.label))
    return next(filter(None, named), None)


@dataclass
class FollowUpReader:
    selection: Selection
    chosen: FollowUp
    competing: Flags | None = None

    def read(self) -> TimeToEvent | None:
        self._spell_as_the_file_does()
        chosen = self.chosen
        dated = bool(chosen.end_date or (chosen.start_date and not chosen.time))
        if chosen.time and dated:
            remedy = "Give either a duration or two dates."
            self.selection.error("Follow-up is given twice.", remedy, "time")
            return None
        by_end_date = dated and not chosen.status and bool(chosen.last_contact or chosen.study_end)
        if chosen.competing and by_end_date:
            message = "A competing event needs a status column that tells it from the event."
            self.selection.error(message, "Choose that column.", "status")
            return None
        event = None if by_end_date else self._event()
        time, event = (
            self._between_dates(event, by_end_date) if dated else (self._duration(), event)
        )
        entry = self._entry(time) if chosen.entry and time is not None else None
        if time is None or event is None or (chosen.entry and entry is None):
            return None
        self.selection.leave_out(np.isnan(time), NO_OUTCOME, named=False)  # not yet settled
        if self.competing is None:
            return TimeToEvent(time, event, entry)
        return TimeToEvent(time, event & ~self.competing, entry, event & self.competing)

    def _spell_as_the_file_does(self) -> None:
        names = {field: getattr(self.chosen, field) for field in COLUMN_FIELDS}
        found = {field: self.selection.table.find(name) for field, name in names.items() if name}
        spelled = {field: column.name for field, column in found.items() if column}
        self.chosen = replace(self.chosen, **spelled)  # type: ignore[arg-type]
        for field, name in spelled.items():
            first = next(other for other in spelled if spelled[other] == name)
            if first != field and (first, field) != ("end_date", "last_contact"):
                message = "One column is chosen for two parts of the outcome."
                self.selection.error(message, "Choose another for one of them.", field, name)

    def _column(self, field: str, what: str) -> Column | None:
        name = getattr(self.chosen, field)
        if not name:
            self.selection.error(f"No column is chosen for {what}.", "Choose one.", field)
            return None
        return self.selection.column(name, field)

    def _reject(self, rows: Flags, column: Column, reason: str, fact: str) -> None:
        fault = Fault(np.flatnonzero(rows), reason, fact, _CORRECT, column.name, column.cells)
        self.selection.reject(fault)

    def _event(self) -> Flags | None:
        """Who had the event or the competing event."""
        column = self._column("status", "the status, which says whether the event happened")
        if column is None:
            return None
        column = self.selection.table.read_as(column, kind="category")
        if not 0 < len(column.levels) <= MOST_STATUSES:
            message = (
                "This is not a status: it has "
                + ("no" if column.gaps.all() else "too many")
                + " values."
            )
            self.selection.error(
                message, "Choose the column that says who had the event.", "status", column.name
            )
            return None
        # The empty cell takes the place after the last level, so that it can be given a meaning.
        states = np.nan_to_num(column.values(), nan=len(column.levels)).astype(int)
        roles = StatusRoles(self.selection, column, states)
        chosen = roles.settled(self.chosen)
        if chosen is None:
            return None
        self.chosen = chosen
        named = roles.states_of(chosen.event + chosen.censored + chosen.competing)
        self.selection.leave_out(~np.isin(states, named), NO_OUTCOME)
        if chosen.competing:
            self.competing = np.isin(states, roles.states_of(chosen.competing))
        return np.isin(states, roles.states_of(chosen.event + chosen.competing))

    def _duration(self) -> Floats | None:
        column = self._column("time", "the follow-up time")
        if column and column.kind == "date":
            remedy = "Choose a start date and an end date instead."
            self.selection.error("This holds dates, not durations.", remedy, "time", column.name)
            return None
        return self._times(column, "time") if column else None

    def _times(self, column: Column, field: str) -> Floats | None:
        column = self.selection.table.read_as(column, kind="number")
        if not np.isfinite(column.meanings).any() and not column.problems:
            remedy = "Choose a column of durations."
            self.selection.error("This holds no numbers.", remedy, field, column.name)
            return None
        self._settle_unit(column, field)
        times = column.values()
        if column.bounded is not None:
            self._reject(
                column.bounded[column.cells.codes],
                column,
                "An inexact time",
                "is not an exact time",
            )
        self._reject(times < 0, column, "A negative time", "is negative")
        self.selection.use(column)
        if field == "time":
            self.selection.leave_out(column.empty(), NO_OUTCOME)
        else:
            self._require(column, "No entry time")
        return times

    def _require(self, column: Column, reason: str, rows: Flags | bool = True) -> None:
        empty = np.flatnonzero(column.empty() & rows)
        self.selection.reject(Fault(empty, reason, f"{reason} is recorded", _CORRECT, column.name))

    def _settle_unit(self, column: Column, field: str) -> None:
        stated, chosen = stated_time_unit(column), self.chosen.time_unit
        short = filter(SHORT_TIMES.fullmatch, name_words(column.name).split())
        other = column.unit or next((word for word in short if len(word) > 2), "")
        if other and not stated:
            message = f"This is in {other}, not in days, weeks, months or years."
            self.selection.error(message, "Convert it to one of those.", field, column.name)
        elif stated and chosen and stated != chosen:
            message = f"This column is in {stated}, but the time unit is {chosen}."
            remedy = f"Use a column in {chosen}, or make the time unit {stated}."
            self.selection.error(message, remedy, "time_unit", column.name)
        elif not (stated or chosen) and field == "time":
            remedy = "Say whether it is in days, weeks, months or years."
            self.selection.error(
                "The name does not give the time unit.", remedy, "time_unit", column.name
            )
        elif field == "time":
            self.chosen = replace(self.chosen, time_unit=chosen or stated)

    def _dates(self, field: str, what: str) -> Column | None:
        column = self._column(field, what)
        if column is None:
            return None
        column = self.selection.table.read_as(column, kind="date")
        if (
            column.strays is not None
            and (column.strays | column.gaps).all()
            and not column.gaps.all()
        ):
            self.selection.error(
                "This holds no dates.", f"Choose the column of {what}.", field, column.name
            )
            return None
        self.selection.use(column)
        days = column.values()
        unreal = (days < _REAL_DATES[0]) | (days > _REAL_DATES[1])
        self._reject(unreal, column, "An impossible date", "cannot be a real date")
        today = (datetime.date.today() - datetime.date(1970, 1, 1)).days
        if rows := self.selection.rows(np.flatnonzero((days > today) & self.selection.kept)):
            problem = Problem(
                "caution", "The date is in the future.", "Check it.", column.name, rows
            )
            self.selection.problems.append(problem)
        return column

    def _between_dates(
        self, event: Flags | None, by_end_date: bool
    ) -> tuple[Floats | None, Flags | None]:
        self.chosen = chosen = replace(self.chosen, time_unit=self.chosen.time_unit or "days")
        start = self._dates("start_date", "the start dates")
        end = self._dates("end_date", "the end dates")
        contact = self._dates("last_contact", "the last contacts") if chosen.last_contact else None
        closed = typed_day(chosen.study_end) if chosen.study_end else np.nan
        if closed is None:
            message = f"{quoted(chosen.study_end or '')} is not a clear date."
            self.selection.error(message, "Give the end of the study as YYYY-MM-DD.", "study_end")
        if not start or not end or closed is None or (chosen.last_contact and not contact):
            return None, event
        if by_end_date:
            event = self._event_by_date(end)
        elif event is not None:
            self._require(end, "No date of the event", event)
        left = np.where(end.empty(), contact.values() if contact else closed, end.values())
        self.selection.leave_out(start.empty() | (end.empty() & np.isnan(left)), NO_OUTCOME)
        began = start.values()
        before = f'is before the date in "{start.name}"'
        self._reject(end.values() < began, end, "Ends before it starts", before)
        self._reject(
            began > closed, start, "Starts after the study", "is after the end of the study"
        )
        if contact:
            self._reject(left < began, contact, "Ends before it starts", before)
        if event is not None and (late := event & (left > closed) & self.selection.kept).any():
            message = "The event came after the end of the study, so follow-up is censored there."
            rows = self.selection.rows(np.flatnonzero(late))
            self.selection.problems.append(Problem("note", message, "", end.name, rows))
            event = event & ~late
        return (np.where(left > closed, closed, left) - began) / self._days_in_unit, event

    def _event_by_date(self, end: Column) -> Flags | None:
        if not end.empty().any():
            message = "Every patient has an end date, so that cannot show who had the event."
            self.selection.error(message, "Choose a status column too.", "status", end.name)
            return None
        message = "A patient with a date here counts as having had the event."
        self.selection.problems.append(Problem("note", message, "", end.name))
        return ~end.empty()

    @property
    def _days_in_unit(self) -> float:
        return DAYS_IN[self.chosen.time_unit or "days"]

    def _entry(self, time: Floats) -> Floats | None:
        column = self._column("entry", "the entry")
        if column is None:
            return None
        start = self.selection.table.find(self.chosen.start_date or "")
        if column.kind == "date" and start:
            self.selection.use(column)
            self._require(column, "No entry time")
            began = self.selection.table.read_as(start, kind="date").values()
            entry: Floats | None = (column.values() - began).clip(min=0) / self._days_in_unit
        elif column.kind == "date":
            remedy = "Give the entry as a duration, or the follow-up as two dates."
            self.selection.error(
                "This holds dates, but follow-up is a duration.", remedy, "entry", column.name
            )
            return None
        else:
            entry = self._times(column, "entry")
        if entry is not None:
            self._reject(
                entry > time, column, "Enters after leaving", "is after the end of follow-up"
            )
            self.selection.leave_out(
                (entry == time) & (time > 0), "Left on entering, so never at risk"
            )
            self.selection.leave_out(np.isnan(entry), NO_OUTCOME, named=False)
        return entry
