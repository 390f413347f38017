"""One column as it was understood, with what is wrong with it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.days import show_day
from core.problems import Problem
from core.reading.cells import Cells, Fault, FileColumn, number_text
from core.reading.gaps import GAP_WORDS_AMONG_NUMBERS, is_usual_code, suspected_codes
from core.reading.levels import level_key
from core.reading.meanings import (
    Conventions,
    Meanings,
    read_dates,
    read_levels,
    read_numbers,
    read_words,
)
from core.reading.names import counted, name_words
from core.reading.numerals import read_numeral
from core.reading.spelling import FEW_VALUES, Spelling
from core.reading.units import split_title, time_unit, time_unit_named
from core.review import ColumnSummary
from core.schema import Kind, show_number
from core.setup import ColumnChoice

OLDEST = 125
_BARS = 20
_STRAYS_LISTED = 20
_FAR = 10
_ANOTHER_SCALE = 12


@dataclass(frozen=True, eq=False)
class Column:
    """`meanings` has a value per entry: a number, days since 1970, or the index of a level."""

    file: FileColumn
    choice: ColumnChoice
    kind: Kind
    label: str
    unit: str
    levels: tuple[str, ...]
    meanings: Floats
    gaps: Flags
    strays: Flags | None
    bounded: Flags | None
    suspected: dict[str, int]
    problems: tuple[Problem, ...]  # its errors stop the work only if the column is used
    faults: tuple[Fault, ...]

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def cells(self) -> Cells:
        return self.file.cells

    def values(self, positions: Integers | slice = slice(None)) -> Floats:
        return self.meanings[self.cells.codes[positions]]

    def empty(self, positions: Integers | slice = slice(None)) -> Flags:
        return self.gaps[self.cells.codes[positions]]

    def among(self, rows: Flags) -> "Column":
        """Read as it is in the whole table, for a summary of some rows."""
        cells = replace(self.cells, codes=self.cells.codes[rows])
        return replace(self, file=replace(self.file, cells=cells))

    def shown(self, entry: int) -> str:
        """As understood. A cell that was not understood is shown as it was written."""
        value = self.meanings[entry]
        if self.gaps[entry]:
            return ""
        if self.levels:
            return self.levels[int(value)]
        if np.isnan(value) or self.kind not in ("number", "date"):
            return self.cells.text(entry)
        return show_day(value) if self.kind == "date" else number_text(value)

    def level_of(self, named: str) -> int | None:
        """The level that a user named, by its words, its code or a spelling merged into it."""
        key = level_key(named)
        merges = {level_key(old): new for old, new in self.choice.merges.items()}
        label = level_key(self.file.value_labels.get(key, key))
        keys = list(map(level_key, self.levels))
        spellings = (key, level_key(merges.get(label) or merges.get(key) or label))
        return next((keys.index(spelling) for spelling in spellings if spelling in keys), None)

    def is_age(self) -> bool:
        in_years = not self.unit or time_unit(self.unit) == "years"
        words = name_words(self.label)
        other_unit = re.search(r"\b(days?|weeks?|months?|mos?|squared?|x|z|score)\b", words)
        return in_years and words.split()[:1] == ["age"] and not other_unit

    @cached_property
    def summary(self) -> ColumnSummary:
        values, counts = _tallied(self.meanings, self.cells.counts)
        if not counts.all():
            values, counts = values[counts > 0], counts[counts > 0]
        strays = (
            [] if self.strays is None else np.flatnonzero(self.strays)[:_STRAYS_LISTED].tolist()
        )
        summary = ColumnSummary(
            *(self.name, self.label, self.unit, self.kind),
            rows=len(self.cells),
            missing=int(self.cells.counts[self.gaps].sum()),
            distinct=len(values),
            strays={self.cells.text(entry): int(self.cells.counts[entry]) for entry in strays},
            suspected_codes=self.suspected,
        )
        if self.levels:
            tally = counts.tolist()
            levels = {self.levels[int(at)]: rows for at, rows in zip(values, tally, strict=True)}
            return replace(
                summary, distinct=len(tally), levels=levels, histogram=tuple(tally[:_BARS])
            )
        if self.kind in ("number", "date") and len(values):
            return self._with_range(summary, values, counts)
        return summary

    def _with_range(
        self, summary: ColumnSummary, values: Floats, counts: Integers
    ) -> ColumnSummary:
        low, high = float(values[0]), float(values[-1])
        bars = min(_BARS, len(values))
        starts = values.searchsorted(low + (high - low) * np.arange(bars) / bars)
        # For an empty bar, `reduceat` gives the next count instead of zero.
        histogram = np.add.reduceat(counts, starts) * (starts < np.append(starts[1:], len(values)))
        few = self.kind == "number" and len(values) <= FEW_VALUES
        return replace(
            summary,
            distinct=len(values),
            levels=dict(zip(map(number_text, values), counts.tolist(), strict=True)) if few else {},
            lowest=show_day(low) if self.kind == "date" else low,
            highest=show_day(high) if self.kind == "date" else high,
            histogram=tuple(histogram.astype(int).tolist()),
        )


def read_column(
    spelling: Spelling, row_numbers: Integers, choice: ColumnChoice, conventions: Conventions
) -> Column:
    file = spelling.column
    label, unit = split_title(file.label or file.name)
    unit = unit or split_title(file.name)[1] or ("%" if file.percent else "")
    declared = _declared_gaps(spelling, choice.missing)
    kind = choice.kind or _kind(spelling, choice, declared)
    gaps = declared | spelling.unanswered if kind in ("number", "date") else declared
    meanings = Meanings(spelling, row_numbers, gaps, np.full(len(gaps), np.nan))
    meanings.unit = unit if choice.unit is None else choice.unit
    suspected = {}
    if kind == "number":
        read_numbers(meanings, choice, conventions)
        suspected = _settle_codes(meanings, choice)
    elif kind == "date":
        read_dates(meanings, conventions)
    elif kind == "category":
        read_levels(meanings, choice)
    else:
        read_words(meanings)
    column = Column(
        *(file, choice, kind, choice.label or label, meanings.unit, meanings.levels),
        *(meanings.values, meanings.gaps, meanings.strays, meanings.bounded, suspected),
        problems=(),
        faults=(),
    )
    if kind == "number":
        _reject_impossible(meanings, column)
        _doubt_scale(meanings)
    return replace(column, problems=tuple(meanings.problems), faults=tuple(meanings.faults))


def _kind(spelling: Spelling, choice: ColumnChoice, declared: Flags) -> Kind:
    if choice.levels or not all(map(read_numeral, choice.merges.values())):
        return "category"
    return (
        spelling.kind_without(declared | spelling.unanswered)
        if declared[1:].any()
        else spelling.kind
    )


def _declared_gaps(spelling: Spelling, missing: tuple[str, ...]) -> Flags:
    """The empty cell, and whatever the user marked as missing, by its text, label or value."""
    file = spelling.column
    gaps = np.zeros(file.cells.entries, dtype=bool)
    gaps[0] = True
    if missing:
        keys = set(map(level_key, missing))
        keys |= {code for code, label in file.value_labels.items() if level_key(label) in keys}
        values = _typed_numbers(keys)
        words = file.cells.words
        gaps[len(words) :] = np.isin(file.cells.numbers, values)
        gaps[1 : len(words)] = [word.casefold() in keys for word in words[1:]]
        if values and spelling.kind in ("number", "category"):
            clear = (n if n and not (n.ambiguous or n.bounded) else None for n in spelling.numerals)
            gaps[: len(words)] |= [bool(n and {n.point, n.comma} & set(values)) for n in clear]
    return gaps


def _typed_numbers(texts: set[str] | tuple[str, ...]) -> list[float]:
    numerals = [numeral for numeral in map(read_numeral, texts) if numeral and not numeral.bounded]
    return [numeral.comma if numeral.mark == "comma" else numeral.point for numeral in numerals]


def _tallied(values: Floats, counts: Integers) -> tuple[Floats, Integers]:
    """The known values in rising order, with entries such as 5 and "5.0" counted together."""
    if len(values) > 2 and np.isnan(values[0]) and (values[1:-1] < values[2:]).all():
        return values[1:], counts[1:]
    known = np.flatnonzero(np.isfinite(values))
    order = known[values[known].argsort(kind="stable")]  # quick, since most are in order
    rising = values[order]
    starts = np.flatnonzero(np.diff(rising, prepend=np.nan))
    return rising[starts], np.add.reduceat(counts[order], starts)


def _settle_codes(meanings: Meanings, choice: ColumnChoice) -> dict[str, int]:
    """Numbers that may stand for "not known". Only the user can say."""
    file, values = meanings.column, meanings.values
    for labelled, label in file.value_labels.items():
        if label.casefold() in GAP_WORDS_AMONG_NUMBERS:
            meanings.gaps = meanings.gaps | np.isin(values, _typed_numbers((labelled,)))
            values[meanings.gaps] = np.nan
    distinct, counts = _tallied(values, file.cells.counts)
    codes = suspected_codes(distinct, counts)
    unsettled = sorted(set(codes) - set(_typed_numbers(choice.genuine)))
    suspected = {number_text(code): int(counts[distinct == code].sum()) for code in unsettled}
    for code, (text, count) in zip(unsettled, suspected.items(), strict=True):
        message = f'{text} (in {counted(count, "row")}) looks like a code for "not known".'
        remedy = "Mark it as missing, or confirm that it is a real value."
        meanings.report("error", values == code, message, remedy, "missing")
    return suspected


def _reject_impossible(meanings: Meanings, column: Column) -> None:
    values, lowest, highest = meanings.values, column.choice.lowest, column.choice.highest
    if lowest is None and highest is None:
        if not column.is_age():
            return
        # Only slips: a column that is mostly out of range is centred, shifted or in months.
        lowest, highest, counts = 0, OLDEST, column.cells.counts
        odd = counts[(values < lowest) | (values > highest)].sum()
        if odd > max(1, 0.02 * len(column.cells)) or counts[values >= 18].sum() <= odd:
            return
    outside = values < (-np.inf if lowest is None else lowest)
    outside |= values > (np.inf if highest is None else highest)
    outside &= ~np.isin(values, _typed_numbers(tuple(column.suspected)))
    ends = {"from": lowest, "up to": highest}
    allowed = " ".join(
        f"{word} {show_number(end)}" for word, end in ends.items() if end is not None
    )
    remedy = "Correct the file, widen the possible range, or leave out such rows."
    meanings.reject(
        outside, "Impossible value", f"is outside the possible range, {allowed}", remedy, "columns"
    )


def _is_duration(meanings: Meanings) -> bool:
    return bool(time_unit_named(name_words(f"{meanings.column.name} {meanings.unit}").split()))


def _doubt_clusters(meanings: Meanings, known: Floats, counts: Integers) -> None:
    """Heights in metres among centimetres, and zeros typed for "not measured"."""
    if known[0] == 0 and known[1] > known[len(known) // 2] / 4 and not _is_duration(meanings):
        message = '0 stands apart from the other values, and may mean "not measured".'
        remedy = "If so, mark it as missing in this column."
        meanings.report("caution", meanings.values == 0, message, remedy, "columns")
    coarse = np.append(known[1:-1:1024], known[-2])  # a gap between neighbours shows in these too
    if known[0] <= 0 or not (coarse[1:] > _ANOTHER_SCALE * coarse[:-1]).any():
        return
    for last in np.flatnonzero(known[2:-1] > _ANOTHER_SCALE * known[1:-2]) + 1:
        share = counts[: last + 1].sum() / counts.sum()
        if 0.01 < share < 0.99:
            fewer = meanings.values <= known[last] if share < 0.5 else meanings.values > known[last]
            message = "These values are on another scale than the rest, as if in another unit."
            meanings.report("caution", fewer, message, "If so, convert them in the file.", None)


def _doubt_scale(meanings: Meanings) -> None:
    """A slipped decimal point, or percentages that a spreadsheet keeps as fractions."""
    known, counts = _tallied(meanings.values, meanings.column.cells.counts)
    if len(known) < _FAR:
        return
    low, second, next_highest, high = known[[0, 1, -2, -1]].tolist()
    far = [
        end
        for end, gap in ((low, second - low), (high, high - next_highest))
        if gap > _FAR * (next_highest - second)
    ]
    if far and not is_usual_code(np.array(far)).all():
        message = "This value lies very far from all the others."
        meanings.report("caution", np.isin(meanings.values, far), message, "Check it.", "columns")
    _doubt_clusters(meanings, known, counts)
    if meanings.unit == "%" and low >= 0 and high <= 1:
        message = "Every value is between 0 and 1, so these may be fractions."
        meanings.problems.append(
            Problem("caution", message, "Check the unit.", meanings.column.name)
        )
