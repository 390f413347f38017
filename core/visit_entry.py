"""One patient's visits as they are typed or pasted into the form: a row each, time first."""

import csv
import io
import math
from dataclasses import dataclass, replace
from itertools import zip_longest

from core.days import read_day, typed_day
from core.entry import problem_with, read_number, read_visits
from core.prediction import VisitsAsked
from core.problems import Problem, Refusal, refusal
from core.schema import show_number
from core.setup import DAYS_IN, DateOrder

MOST_VISITS = 500
HEADED_BY = 5  # the line by which a paste's headings come, under any title
NOT_MEASURED = ("", "?", "-", ".", "na", "n/a")
TIME_WORDS = {"time", "date", "day", "week", "month", "year", "days", "weeks", "months", "years"}
Place = tuple[int, int]  # row, column
START: Place = (-1, 0)  # the place of a problem with the start date
Rows = list[list[str]]


@dataclass(frozen=True)
class VisitTable:
    asked: VisitsAsked
    cells: dict[Place, str]  # those that are not empty
    start: str = ""  # the date on which follow-up began, if the visits have dates

    @staticmethod
    def of_text(asked: VisitsAsked, text: str) -> "VisitTable":
        """The reverse of `text`."""
        start, *rows = [line.split("\t") for line in text.split("\n")]
        return VisitTable(asked, {}, start[0]).changed(_placed(rows, (0, 0)))

    @staticmethod
    def of_entries(asked: VisitsAsked, entries: dict[str, str]) -> "VisitTable":
        """The reverse of `entries`."""
        visits = [read_visits(each, entries.get(each.name, "")) for each in asked.markers]
        times = sorted({time for own in visits for time, _ in own})
        cells = {(row, 0): show_number(time) for row, time in enumerate(times)}
        for column, (marker, own) in enumerate(zip(asked.markers, visits, strict=True), 1):
            for time, value in own:
                cells[times.index(time), column] = replace(marker, unit="").show(value)
        return VisitTable(asked, cells)

    @property
    def rows(self) -> int:
        return max((row + 1 for row, _ in self.cells), default=0)

    @property
    def columns(self) -> int:
        return 1 + len(self.asked.markers)

    @property
    def dated(self) -> bool:
        return any(_is_date(cell) for (_, column), cell in self.cells.items() if column == 0)

    @property
    def text(self) -> str:
        """Empty until something has been measured."""
        if not self._measured():
            return ""
        rows = (
            "\t".join(self.cells.get((row, column), "") for column in range(self.columns))
            for row in range(self.rows)
        )
        return "\n".join((self.start, *rows))

    def changed(self, cells: dict[Place, str]) -> "VisitTable":
        tidy = self.cells | {place: " ".join(cell.split()) for place, cell in cells.items()}
        return replace(self, cells={place: cell for place, cell in tidy.items() if cell})

    def pasted(self, text: str, at: Place) -> tuple["VisitTable", str]:
        """With headings it replaces the table; otherwise it goes in `at` a cell. And a remark."""
        rows = [row for row in csv.reader(io.StringIO(text, newline=None), "excel-tab") if any(row)]
        turned = [list(each) for each in zip_longest(*rows, fillvalue="")]  # a column a visit
        headed = [way[first:] for way in (rows, turned) for first in range(len(way[:HEADED_BY]))]
        best: Rows = max(headed, key=lambda way: self._as_headings(way[0]), default=[[]])
        if any(self._columns_headed(best[0])):
            return self._under_headings(best[0], best[1:])
        if at[1] + max(map(len, rows), default=0) > self.columns:
            message = "The paste has more columns than fit from this cell on."
            raise refusal(message, "Copy it with its headings, so that each finds its place.")
        _check_length(at[0] + len(rows))
        return self.changed(_placed(rows, at)), ""

    def problems(self) -> dict[Place, Problem]:
        times, found = self._times()
        for (row, column), cell in self._measured().items():
            marker = self.asked.markers[column - 1]
            if row in times and times[row] <= self.asked.landmark:
                if problem := problem_with(marker, cell):
                    found[row, column] = _in_row(problem, row, f", {marker.label}")
            elif row in times:
                late = Problem("caution", "This is after the landmark, so it is not used.")
                found[row, 0] = _in_row(late, row)
        return found

    def entries(self) -> dict[str, str]:
        """Each marker's answer as the model takes it. For a table with no errors."""
        times, _ = self._times()
        own: list[list[str]] = [[] for _ in self.asked.markers]
        for (row, column), cell in self._measured().items():
            if times[row] <= self.asked.landmark:
                own[column - 1].append(f"{cell}@{show_number(times[row])}")
        return {m.name: "; ".join(v) for m, v in zip(self.asked.markers, own, strict=True)}

    def _measured(self) -> dict[Place, str]:
        cells = sorted(self.cells.items())
        return {at: cell for at, cell in cells if at[1] and cell.casefold() not in NOT_MEASURED}

    def _times(self) -> tuple[dict[int, float], dict[Place, Problem]]:
        """Of the rows with a measurement: the times that can be read, and why others cannot."""
        written = {row: self.cells.get((row, 0), "") for row, _ in self._measured()}
        days = map(read_day, (self.start, *written.values()))
        orders = {day.order for day in days if day and day.order}
        times, problems = {}, {}
        try:
            start = _day(self.start, orders, "The start of follow-up") if self.dated else None
        except Refusal as refused:
            return {}, {START: refused.problems[0]}
        for row, cell in written.items():
            try:
                if not cell:
                    raise refusal("This has no time.", "Type it in the first column.")
                if start is None:
                    times[row] = read_number(cell.casefold().removesuffix(self.asked.time_unit))
                else:
                    elapsed = _day(cell, orders, "Its time") - start
                    times[row] = round(elapsed / DAYS_IN[self.asked.time_unit], 9)
            except Refusal as refused:
                problems[row, 0] = _in_row(refused.problems[0], row)
        return times, problems

    def _columns_headed(self, headings: list[str]) -> list[int | None]:
        """The table's column for each heading that names a marker."""
        names: dict[str, int] = {}
        for column, marker in enumerate(self.asked.markers, 1):
            names |= dict.fromkeys(map(_key, (marker.label, marker.title, marker.name)), column)
        return [names.get(_key(heading)) for heading in headings]

    def _as_headings(self, line: list[str]) -> tuple[int, int]:
        """The more markers a line names, and the fewer numbers it has, the likelier it is."""
        return sum(map(bool, self._columns_headed(line))), -sum(each[:1].isdigit() for each in line)

    def _under_headings(self, headings: list[str], rows: Rows) -> tuple["VisitTable", str]:
        _check_length(len(rows))
        places = self._columns_headed(headings)
        if len(matched := list(filter(None, places))) > len(set(matched)):
            raise refusal("The paste has two columns for one marker.", "Leave one out.")
        keys = list(map(_key, headings))
        if (identity := _key(self.asked.id_name)) and identity in keys:
            at = keys.index(identity)
            if len({_key(row[at]) for row in rows if at < len(row)} - {""}) > 1:
                raise refusal("The paste holds more than one patient.", "Copy one patient's rows.")
        places[self._time_column(headings, places)] = 0
        cells = {
            (row, column): cell
            for row, line in enumerate(rows)
            for column, cell in zip(places, line, strict=False)
            if column is not None
        }
        unused = [name for name, at in zip(headings, places, strict=True) if name and at is None]
        remark = f"Not used from the paste: {', '.join(unused)}." if unused else ""
        return replace(self, cells={}).changed(cells), remark

    def _time_column(self, headings: list[str], places: list[int | None]) -> int:
        free = {at: _key(name) for at, name in enumerate(headings) if places[at] is None}
        named = [at for at, key in free.items() if key and key == _key(self.asked.time_name)]
        timed = {at: TIME_WORDS & set(_words(key)) for at, key in free.items()}
        likely = named or [at for at, words in timed.items() if words] or list(free)
        if len(likely) != 1 or not (named or timed[likely[0]] or not free[likely[0]]):
            message = "It is not clear which column of the paste holds the visit's time."
            raise refusal(message, 'Give just one the heading "Time".')
        unit = self.asked.time_unit
        stated = {word.removesuffix("s") + "s" for word in timed[likely[0]]} & set(DAYS_IN)
        if not named and stated - {unit}:
            message = f"The paste's times are in {min(stated - {unit})}; the model's are in {unit}."
            raise refusal(message, f"Convert them to {unit}, or paste dates.")
        return likely[0]


def _day(text: str, orders: set[DateOrder], what: str) -> float:
    """`orders` are those that the table's dates prove."""
    if (day := read_day(text.strip())) is None:
        raise refusal(f"{what} must be a date, as the visits have dates.", "Write it YYYY-MM-DD.")
    if (clear := typed_day(text)) is not None:
        return clear
    value = day.day_first if orders == {"day-first"} else day.month_first
    if len(orders) != 1 or math.isnan(value):
        raise refusal(f'In "{text}", day and month cannot be told apart.', "Write it YYYY-MM-DD.")
    return value


def _is_date(cell: str) -> bool:
    return read_day(cell) is not None


def _placed(rows: Rows, at: Place) -> dict[Place, str]:
    return {
        (row, column): cell
        for row, line in enumerate(rows, at[0])
        for column, cell in enumerate(line, at[1])
    }


def _check_length(rows: int) -> None:
    if rows > MOST_VISITS:
        raise refusal(f"That is {rows:,} visits, and {MOST_VISITS} is the limit.", "Copy fewer.")


def _in_row(problem: Problem, row: int, more: str = "") -> Problem:
    return replace(problem, message=f"Visit {row + 1}{more}: {problem.message}", column=None)


def _key(heading: str) -> str:
    return " ".join(heading.casefold().split())


def _words(key: str) -> list[str]:
    return "".join(letter if letter.isalpha() else " " for letter in key).split()
