"""A file's table with every column understood: the one path for training and for later files."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar

from core.problems import Problem, Refusal
from core.reading.cells import Sheet
from core.reading.column import Column, read_column
from core.reading.files import read_sheet
from core.reading.meanings import Conventions
from core.reading.names import listed, name_key, offer
from core.reading.spelling import Spelling
from core.review import TableSummary
from core.setup import ColumnChoice, Reading, Source

Kept = TypeVar("Kept")
_NO_CHOICE = ColumnChoice()
_VERSIONS_KEPT = 4


def read_table(source: Source, reading: Reading) -> "Table":
    """Raises `Refusal` only if there is no table to show."""
    return Table(_File(read_sheet(source)), reading)


class _File:
    """What all readings of one file share, so that a changed choice redoes only its column."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.spellings = [Spelling(column) for column in sheet.columns]
        self.places = {name_key(column.name): at for at, column in enumerate(sheet.columns)}
        kinds = [(spelling, spelling.kind) for spelling in self.spellings]
        self.marks = frozenset().union(*(s.marks for s, kind in kinds if kind == "number"))
        self.orders = frozenset().union(*(s.orders for s, kind in kinds if kind == "date"))
        self.versions: list[list[tuple[object, Column]]] = [[] for _ in sheet.columns]
        self.remembered: dict[str, tuple[Hashable, Any]] = {}

    def column(self, at: int, choice: ColumnChoice, conventions: Conventions) -> Column:
        spelling = self.spellings[at]
        # Conventions bear only on cells that are text.
        key = (choice, conventions if len(spelling.column.cells.words) > 1 else None)
        found = next((column for known, column in self.versions[at] if known == key), None)
        if found is None:
            found = read_column(spelling, self.sheet.row_numbers, choice, conventions)
            self.versions[at] = [(key, found), *self.versions[at][: _VERSIONS_KEPT - 1]]
        return found


class Table:
    def __init__(self, file: _File, reading: Reading) -> None:
        self._file = file
        self.reading = reading
        self.sheet = file.sheet
        self.source = file.sheet.source
        self.row_numbers = file.sheet.row_numbers
        self._conventions = Conventions(
            *(reading.decimal_mark, reading.date_order, file.marks, file.orders),
            comma_separated=file.sheet.comma_separated,
        )
        choices = [_NO_CHOICE] * len(file.spellings)
        for name, choice in reading.columns.items():
            if name_key(name) in file.places:
                choices[file.places[name_key(name)]] = choice
        if reading.missing:
            choices = [replace(c, missing=(*c.missing, *reading.missing)) for c in choices]
        self.columns = [
            file.column(at, choice, self._conventions) for at, choice in enumerate(choices)
        ]

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __reduce__(self) -> tuple[Any, ...]:
        return table_of, (self.sheet, self.reading)

    def reread(self, reading: Reading) -> "Table":
        return self if reading == self.reading else Table(self._file, reading)

    def summary(self) -> TableSummary:
        """Its problems are never stored. A column's error is a caution until it is used."""
        problems = list(self.sheet.problems)
        for faults, found in [(self.sheet.faults, ())] + [
            (c.faults, c.problems) for c in self.columns
        ]:
            problems += [fault.problem(fault.positions, self.row_numbers) for fault in faults]
            problems += found
        problems += self._gap_words()
        softened = (
            replace(p, severity="caution") if p.severity == "error" else p for p in problems
        )
        columns = tuple(column.summary for column in self.columns)
        return TableSummary(self.source, self.sheet.sheets, len(self), columns, tuple(softened))

    def _gap_words(self) -> list[Problem]:
        words = {
            column.cells.words[entry]: None
            for column in self.columns
            if len(column.cells.words) > 1
            for entry in column.gaps[: len(column.cells.words)].nonzero()[0][1:]
        }
        return (
            [Problem("note", f"Read as missing: {listed(words)}.", field="missing")]
            if words
            else []
        )

    def window(self, rows: range, columns: range) -> tuple[list[int], list[list[str]]]:
        """The file's row numbers, and the cells of those rows as they were understood."""
        down = slice(rows.start, rows.stop, rows.step)
        across = self.columns[columns.start : columns.stop : columns.step]
        shown = [list(map(column.shown, column.cells.codes[down].tolist())) for column in across]
        numbers = self.row_numbers[down].tolist()
        return numbers, [[cells[row] for cells in shown] for row in range(len(numbers))]

    def companion(self) -> "Table | None":
        """The second file of visits, if there is one, read in the same way."""
        if (source := self.source.visits) is None:
            return None
        try:
            own = self.remember("visits", source, lambda: read_table(source, self.reading))
        except Refusal as refused:
            raise Refusal(*(replace(each, field="visits") for each in refused.problems)) from None
        return own.reread(self.reading)

    def find(self, name: str) -> Column | None:
        at = self._file.places.get(name_key(name))
        return None if at is None else self.columns[at]

    def not_found(self, name: str, field: str | None) -> Problem:
        remedy = offer(name, (column.name for column in self.columns), "columns")
        return Problem("error", "There is no such column.", remedy, name, field=field)

    def read_as(self, column: Column, **changes: Any) -> Column:
        """The column read again for a role, such as a status whose codes are numbers."""
        if changes == {"kind": column.kind}:
            return column
        at = self._file.places[name_key(column.name)]
        return self._file.column(at, replace(column.choice, **changes), self._conventions)

    def remember(self, what: str, key: Hashable, work_out: Callable[[], Kept]) -> Kept:
        """The last result of each kind of work is kept, for as long as its key stays the same."""
        known = self._file.remembered.get(what)
        if known is None or known[0] != key:
            known = self._file.remembered[what] = (key, work_out())
        return known[1]


def table_of(sheet: Sheet, reading: Reading) -> Table:
    return Table(_File(sheet), reading)
