"""Laboratory exports and wide columns, rearranged as one row a visit and one column a marker."""

import re
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Integers
from core.entry import read_number
from core.problems import Refusal, refusal
from core.reading.cells import Cells, FileColumn, Sheet
from core.reading.column import Column
from core.reading.names import listed, name_key
from core.reading.table import Table, table_of
from core.reading.units import split_title, time_unit
from core.setup import DAYS_IN, TimeUnit, Visits

MOST_TESTS = 500
_WORD = r"visit|vis|v|time|timepoint|tp|t|wave|cycle|days?|d|weeks?|wk|w|months?|mo|m|years?|yr"
_NUMBERED = rf"(?P<word>{_WORD})[ _.#-]*(?P<number>\d{{1,4}})"
_AFTER = re.compile(
    rf"(?P<stem>.*?[^\W_].*?)[ _.,:(-]+(?:at )?(?:{_NUMBERED}|(?P<start>baseline))\)?", re.I
)
_BEFORE = re.compile(rf"(?:{_NUMBERED}|(?P<start>baseline))[ _.,:-]+(?P<stem>.+)", re.I)
_UNITS = re.compile("(result |test )?units?( of measure)?|uom")


@dataclass(frozen=True)
class Melted:
    """Row k is visit k % len(visits) of the patient on row k // len(visits) of the wide table."""

    table: Table
    visits: tuple[str, ...]  # as the columns name them: "visit 2", "month 6"
    columns: frozenset[str]  # of the wide table


def column_of(table: Table, name: str, field: str) -> Column:
    if (column := table.find(name)) is None:
        raise Refusal(table.not_found(name, field))
    return column


def gathered(column: FileColumn, rows: Integers) -> FileColumn:
    """The cells of these rows; -1 gives an empty one."""
    cells = column.cells
    picked = Cells(np.where(rows >= 0, cells.codes[rows], 0), cells.words, cells.numbers)
    return replace(column, cells=picked[np.ones(len(rows), bool)])


def pivoted(table: Table, chosen: Visits, keep: set[str] | None) -> Table:
    """A column for each test, on the export's own rows, beside the columns to `keep` (None: all).

    A test that is reported in two units becomes two columns, so that they are never mixed.
    """
    if not (chosen.test_name and chosen.test_value):
        field = "test_value" if chosen.test_name else "test_name"
        raise refusal(
            "A laboratory export needs a column of tests and one of results.",
            "Choose both.",
            field=field,
        )
    tests = table.read_as(column_of(table, chosen.test_name, "test_name"), kind="category")
    results = column_of(table, chosen.test_value, "test_value")
    units = next((c for c in table.columns if _UNITS.fullmatch(name_key(c.name))), None)
    unit = table.read_as(units, kind="category") if units else None
    pairs = np.nan_to_num(
        np.c_[tests.values(), unit.values() if unit else np.full(len(table), -1)], nan=-1
    )
    distinct, which = np.unique(pairs.astype(int), axis=0, return_inverse=True)
    if len(distinct) > MOST_TESTS:
        message = f"This names {len(distinct):,} tests, and {MOST_TESTS} is the limit."
        raise refusal(
            message, "Export fewer, or choose another column.", column=tests.name, field="test_name"
        )
    spent = {tests.name, results.name, *([units.name] if units else [])}
    columns = [
        c.file for c in table.columns if c.name not in spent and (keep is None or c.name in keep)
    ]
    for index, (test, in_unit) in enumerate(distinct.tolist()):
        rows = np.where((which.ravel() == index) & ~results.empty(), np.arange(len(table)), -1)
        if test >= 0 and (rows >= 0).any():
            name = tests.levels[test] + (
                f" ({unit.levels[in_unit]})" if unit and in_unit >= 0 else ""
            )
            columns.append(replace(gathered(results.file, rows), name=name, label=""))
    return table_of(replace(table.sheet, columns=tuple(columns)), table.reading)


def melted(table: Table, wanted: tuple[str, ...] = ()) -> Melted | None:
    """Columns such as "CD4 visit 1" and "CD4 visit 2" as one. A `wanted` name needs only one."""
    by_stem: dict[str, dict[str, Column]] = {}
    names: dict[str, str] = {}
    for column in table.columns:
        if parts := _split_name(column.name):
            names.setdefault(name_key(parts[0]), parts[0])
            by_stem.setdefault(name_key(parts[0]), {})[parts[1]] = column
    keys = set(map(name_key, wanted))
    by_stem = {stem: own for stem, own in by_stem.items() if len(own) > 1 or stem in keys}
    if not by_stem:
        return None
    visits = sorted({visit for own in by_stem.values() for visit in own}, key=_visit_order)
    columns = tuple(_stacked(names[stem], own, visits, len(table)) for stem, own in by_stem.items())
    sheet = Sheet(
        table.source,
        np.repeat(table.row_numbers, len(visits)),
        columns,
        comma_separated=table.sheet.comma_separated,
    )
    spent = frozenset(column.name for own in by_stem.values() for column in own.values())
    return Melted(table_of(sheet, table.reading), tuple(visits), spent)


def named_times(visits: tuple[str, ...], chosen: Visits, unit: TimeUnit) -> Floats:
    """Each visit's time, from its name ("month 6") or from the user. "Visit 2" gives none."""
    given = {name_key(visit): typed for visit, typed in chosen.visit_at.items() if typed.strip()}
    times = np.full(len(visits), np.nan)
    for place, visit in enumerate(visits):
        typed = given.get(name_key(visit)) or given.get(visit.partition(" ")[2])
        times[place] = read_number(typed, field="visit_at") if typed else time_named(visit, unit)
    if untimed := [visit for visit, time in zip(visits, times, strict=True) if np.isnan(time)]:
        message = f"The columns do not say when {listed(untimed)} took place."
        remedy = f"Give each one's time in {unit}, or choose the columns that hold the times."
        raise refusal(message, remedy, field="visit_at")
    return times


def time_named(visit: str, unit: TimeUnit) -> float:
    word, _, number = visit.partition(" ")
    if len(word) > 1 and (stated := time_unit(word)):
        return int(number) * DAYS_IN[stated] / DAYS_IN[unit]
    return 0 if visit == "baseline" else np.nan


def _split_name(name: str) -> tuple[str, str] | None:
    """The marker, with its unit, and the visit."""
    label, unit = split_title(name)
    if not (found := _AFTER.fullmatch(label) or _BEFORE.fullmatch(label)):
        return None
    visit = "baseline" if found["start"] else f"{found['word'].casefold()} {int(found['number'])}"
    return found["stem"].strip() + (f" ({unit})" if unit else ""), visit


def _visit_order(visit: str) -> tuple[int, str]:
    return int(visit.partition(" ")[2] or -1), visit


def _stacked(
    name: str, by_visit: dict[str, Column], visits: list[str], patients: int
) -> FileColumn:
    cells = np.full((patients, len(visits)), "", dtype=object)
    for visit, column in by_visit.items():
        entries = np.array([*column.cells.words, *column.cells.numbers.tolist()], dtype=object)
        cells[:, visits.index(visit)] = entries[column.cells.codes]
    first = next(iter(by_visit.values())).file
    return replace(first, name=name, label="", cells=Cells.of(cells.ravel()))
