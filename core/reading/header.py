"""Finding the row of column names among titles, comments, group headings and units."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from core.days import read_day
from core.problems import Problem, refusal
from core.reading.gaps import GAP_WORDS_AMONG_NUMBERS
from core.reading.numerals import read_numeral
from core.reading.units import is_unit

HEAD_ROWS = 100
_COLUMNS_JUDGED = 300
_CBIOPORTAL_TYPES = ("#STRING", "#NUMBER", "#BOOLEAN")


@dataclass(frozen=True)
class Header:
    row: int  # counted from one, like `last_row`
    last_row: int
    names: list[str]
    labels: list[str]
    problems: tuple[Problem, ...]


def is_figure(text: str) -> bool:
    """A number or a date."""
    return read_numeral(text) is not None or read_day(text) is not None


def find_header(rows: list[list[str]], chosen: int | None) -> Header:
    """`rows` are the first rows of the table as text; `chosen` is the user's header row."""
    if not any(map(any, rows)):
        raise refusal("There is no table in the file.", "Check that the export finished.")
    width = max(map(len, rows))
    rows = [row + [""] * (width - len(row)) for row in rows]
    start = min(next(at for at, cell in enumerate(row) if cell) for row in rows if any(row))
    head = _Head([row[start : start + _COLUMNS_JUDGED] for row in rows])
    types_at = next((at for at, row in enumerate(rows[:5]) if row[0] in _CBIOPORTAL_TYPES), None)
    if chosen is not None and not (1 <= chosen <= len(rows) and any(rows[chosen - 1])):
        message = f"Row {chosen} holds no column names."
        raise refusal(message, "Choose the row that does.", field="header_row")
    if types_at is not None:
        at = next((at for at, row in enumerate(rows) if not row[0].startswith("#")), 0)
        labels = [label.removeprefix("#") for label in rows[0]]
        return Header(chosen or at + 1, chosen or at + 1, rows[(chosen or at + 1) - 1], labels, ())
    at = head.header() if chosen is None else chosen - 1
    if chosen is None and head.is_patient(at):
        message = f"Row {at + 1} holds values where the column names should be."
        raise refusal(message, "Add a row of names, or choose the header row.", field="header_row")
    return _with_neighbours(rows, head, at)


def _with_neighbours(rows: list[list[str]], head: "_Head", at: int) -> Header:
    names, labels, first, last = rows[at], [""] * len(rows[at]), at, at
    below = rows[at + 1] if at + 1 < len(rows) else []
    if at and _groups(rows[at - 1], names):
        names, first = _stacked(rows[at - 1], names), at - 1
    if below and head.is_units(at + 1):
        units = [unit.strip("()[]") if _is_unit_cell(unit) else "" for unit in below]
        names = [f"{n} ({unit})" if unit else n for n, unit in zip(names, units, strict=True)]
        last = at + 1
    elif below and first == at and head.is_second_header(at + 1):
        grouped = _repeats(names) or any(b and not n for n, b in zip(names, below, strict=True))
        names, labels = (_stacked(names, below), labels) if grouped else (names, below)
        last = at + 1
    problems = []
    if above := tuple(row + 1 for row in range(first) if any(rows[row])):
        message = "This stands above the column names and was not read."
        problems.append(Problem("note", message, rows=above, field="header_row"))
    if first < last:
        message, both = "Together these name the columns.", tuple(range(first + 1, last + 2))
        problems.append(Problem("note", message, rows=both, field="header_row"))
    return Header(at + 1, last + 1, names, labels, tuple(problems))


def _repeats(names: list[str]) -> bool:
    filled = [name for name in names if name]
    return len(set(filled)) < len(filled)


def _groups(upper: list[str], names: list[str]) -> bool:
    """Headings count only where the names need them, so a title never changes a name."""
    if sum(map(bool, upper)) < 2:
        return False
    fills_a_blank = any(above and not name for above, name in zip(upper, names, strict=True))
    return (_repeats(names) or fills_a_blank) and not _repeats(_stacked(upper, names))


def _stacked(upper: list[str], lower: list[str]) -> list[str]:
    names, heading = [], ""
    for above, below in zip(upper, lower, strict=True):
        heading = (above or heading) if below else ""
        names.append(f"{heading} {below}".strip() if below and below != above else above)
    return names


def _is_unit_cell(text: str) -> bool:
    return is_unit(text.strip("()[]"))


class _Head:
    """The first rows, judged against the columns that hold numbers or dates further down."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows
        self.filled = [sum(map(bool, row)) for row in rows]
        self.wide = [at for at, filled in enumerate(self.filled) if filled > max(self.filled) / 2]

    @cached_property
    def figure_columns(self) -> list[int]:
        body = [self.rows[at] for at in self.wide[len(self.wide) // 2 :]]
        columns = [
            [cell for cell in column if _is_answer(cell)] for column in zip(*body, strict=True)
        ]
        return [
            at for at, cells in enumerate(columns) if 2 * sum(map(is_figure, cells)) > len(cells)
        ]

    def header(self) -> int:
        """The fullest row of words before the first patient."""
        best = None
        for at in self.wide:
            words, figures = self._over_figures(at)
            if words > figures:
                if best is None or self._outranks(at, best):
                    best = at
            elif figures and (best is not None or self.filled[at] > max(2, 0.8 * max(self.filled))):
                return at if best is None else best
        nearly_full = (at for at in self.wide if self.filled[at] >= 0.75 * max(self.filled))
        return next(nearly_full) if best is None else best

    def _outranks(self, at: int, earlier: int) -> bool:
        """A line of a report's details can be as full as the names, but stands apart from them."""
        apart = not all(self.filled[earlier:at]) and all(self.filled[at : at + 2])
        return self.filled[at] + apart > self.filled[earlier]

    def is_patient(self, at: int) -> bool:
        """Names may be numbers, such as years, but then they repeat nothing that lies below."""
        words, figures = self._over_figures(at)
        if words or not figures:
            return False
        cells = [cell for cell in self.rows[at] if cell]
        return self._recurs(at) or _repeats(cells) or any("." in cell for cell in cells)

    def is_units(self, at: int) -> bool:
        cells = [self.rows[at][column] for column in self.figure_columns]
        units = sum(map(_is_unit_cell, cells))
        words, figures = self._over_figures(at)
        return not figures and 2 * units > words and not self._recurs(at)

    def is_second_header(self, at: int) -> bool:
        words, figures = self._over_figures(at)
        distinct = {self.rows[at][column] for column in self.figure_columns} - {""}
        numbered = any(character.isdigit() for character in self.rows[at][0])  # a patient's ID
        spelled = not numbered and not any(map(is_figure, self.rows[at]))
        return spelled and min(words, len(distinct)) >= 2 and not figures and not self._recurs(at)

    def _over_figures(self, at: int) -> tuple[int, int]:
        """How many words, and how many figures, a row has in the columns of figures."""
        cells = (self.rows[at][column] for column in self.figure_columns)
        kinds = Counter(is_figure(cell) for cell in cells if _is_answer(cell) or cell == "Na")
        return kinds[False], kinds[True]

    def _recurs(self, at: int) -> bool:
        row = self.rows[at]
        later = [other for other in self.rows[at + 1 :] if other != row]
        words = [c for c, cell in enumerate(row) if _is_answer(cell) and not is_figure(cell)]
        return any(other[column] == row[column] for column in words for other in later)


def _is_answer(cell: str) -> bool:
    return cell.casefold() not in GAP_WORDS_AMONG_NUMBERS
