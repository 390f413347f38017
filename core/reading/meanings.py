"""Giving each distinct cell of a column its value: a number, a day or a level."""

import datetime
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from core.arrays import Flags, Floats
from core.days import show_day
from core.problems import Problem, Severity
from core.reading.cells import Fault, FileColumn, quoted
from core.reading.dates import numbers_as_days
from core.reading.gaps import GAP_WORDS
from core.reading.levels import level_key, lookalikes, natural_order, on_a_scale, usual_spelling
from core.reading.limits import MOST_LEVELS
from core.reading.numerals import Numeral, read_numeral
from core.reading.spelling import Spelling
from core.reading.units import unit_key
from core.schema import show_number
from core.setup import ColumnChoice, DateOrder, DecimalMark

_STRAY_REMEDY = (
    "Correct the file, mark it as missing, change the column's type, or leave out such rows."
)


@dataclass(frozen=True)
class Conventions:
    """What settles 1.234 and 01/02/2024: the user's choice, else the file's other columns."""

    chosen_mark: DecimalMark | None
    chosen_order: DateOrder | None
    file_marks: frozenset[DecimalMark]
    file_orders: frozenset[DateOrder]
    comma_separated: bool


@dataclass
class Meanings:
    """By entry. A value is NaN for a gap, and for a cell that is stray or not yet settled."""

    spelling: Spelling
    row_numbers: np.ndarray
    gaps: Flags
    values: Floats
    strays: Flags | None = None
    bounded: Flags | None = None
    levels: tuple[str, ...] = ()
    unit: str = ""
    problems: list[Problem] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    @property
    def column(self) -> FileColumn:
        return self.spelling.column

    def report(
        self, severity: Severity, entries: Flags, message: str, remedy: str, choice: str | None
    ) -> None:
        rows = tuple(self.row_numbers[self.column.cells.holding(entries)].tolist())
        self.problems.append(Problem(severity, message, remedy, self.column.name, rows, choice))

    def reject(self, entries: Flags, reason: str, fact: str, remedy: str, choice: str) -> None:
        if entries.any():
            name, cells = self.column.name, self.column.cells
            reason = f'{reason} in "{name}"'
            self.faults.append(
                Fault(cells.holding(entries), reason, fact, remedy, name, cells, choice)
            )
            self.values[entries] = np.nan

    def reject_strays(self, entries: Flags, reason: str, fact: str) -> None:
        self.strays = entries if self.strays is None else self.strays | entries
        self.reject(entries, reason, fact, _STRAY_REMEDY, "missing")

    def by_entry(self, of_words: list[bool] | Flags) -> Flags:
        flags = np.zeros(len(self.values), dtype=bool)
        flags[: len(of_words)] = of_words
        return flags & ~self.gaps


def read_numbers(meanings: Meanings, choice: ColumnChoice, conventions: Conventions) -> None:
    cells = meanings.column.cells
    meanings.values[len(cells.words) :] = cells.numbers
    if not meanings.gaps[: len(cells.words)].all():
        merges = {level_key(old): new for old, new in choice.merges.items()}
        numerals = meanings.spelling.numerals
        if merges:
            numerals = [read_numeral(merges.get(level_key(word), word)) for word in cells.words]
        point, comma = np.array([n[:2] if n else (np.nan, np.nan) for n in numerals]).T
        meanings.values[: len(numerals)] = np.where(np.isnan(point), comma, point)
        _settle_marks(meanings, numerals, comma, conventions)
        strays = meanings.by_entry([numeral is None for numeral in numerals])
        meanings.reject_strays(strays, "Not a number", "is not a number")
        _settle_units(meanings, numerals, choice)
        bounded = meanings.by_entry([bool(numeral and numeral.bounded) for numeral in numerals])
        if bounded.any():
            meanings.bounded = bounded
            message = 'A value given as a limit, such as "<0.5", is read as the limit itself.'
            meanings.report("caution", bounded, message, "", None)
    meanings.values[meanings.gaps] = np.nan


def _settle_marks(
    meanings: Meanings, numerals: list[Numeral | None], comma: Floats, conventions: Conventions
) -> None:
    unclear = meanings.by_entry([bool(numeral and numeral.ambiguous) for numeral in numerals])
    if not unclear.any():
        return
    first = int(unclear.argmax())
    text, own = meanings.column.cells.words[first], meanings.spelling.marks
    elsewhere = set(conventions.file_marks)
    # Decimal commas come with semicolons. Yet 950 beside 1.200 still looks like thousands.
    if conventions.comma_separated and not elsewhere and "," not in text:
        elsewhere = set() if (np.abs(meanings.column.cells.numbers) >= 100).any() else {"point"}
    chosen = {conventions.chosen_mark} if conventions.chosen_mark else set()
    marks = own if len(own) == 1 else chosen or elsewhere
    readings = {"point": meanings.values[first], "comma": comma[first]}
    if len(marks) != 1:
        either, other = sorted(readings.values(), key=abs)
        message = f"{quoted(text)} could mean {either:g} or {show_number(other)}."
        remedy = "Say whether the decimal mark is a point or a comma."
        meanings.report("error", unclear, message, remedy, "decimal_mark")
        meanings.values[unclear] = np.nan
        return
    (mark,) = marks
    if mark == "comma":
        meanings.values[unclear] = comma[unclear[: len(comma)]]
    if len(own) != 1 and (
        {"point": ",", "comma": "."}[mark] in text or conventions.file_marks - marks
    ):
        message = f"{quoted(text)} is read as {show_number(readings[mark])}, with a decimal {mark}."
        remedy = "If that is wrong, choose the other decimal mark."
        meanings.report("caution", unclear, message, remedy, "decimal_mark")


def _settle_units(meanings: Meanings, numerals: list[Numeral | None], choice: ColumnChoice) -> None:
    """One unit a column: the one in its name, or else the commonest after its numbers."""
    written: Counter[str] = Counter()
    for entry, numeral in enumerate(numerals):
        if numeral and numeral.unit and not meanings.gaps[entry]:
            written[numeral.unit] += int(meanings.column.cells.counts[entry])
    if not written:
        return
    bare = meanings.column.cells.counts[np.isfinite(meanings.values)].sum() - written.total()
    if choice.unit is None and not meanings.unit and written.total() >= bare:
        meanings.unit = usual_spelling(written)
    key = unit_key(meanings.unit)
    foreign = meanings.by_entry([bool(n and n.unit and unit_key(n.unit) != key) for n in numerals])
    fact = f"is not in {meanings.unit}" if key else "has a unit, and the column has none"
    meanings.reject_strays(foreign, "Another unit", fact)
    if key == "%" and not meanings.column.percent:
        # An xls file keeps a cell shown as 45% as 0.45, beside cells that were typed as text.
        unmarked = np.isfinite(meanings.values)
        unmarked &= ~meanings.by_entry([bool(numeral and numeral.unit) for numeral in numerals])
        if (meanings.values[unmarked] <= 1).all():
            fractions = unmarked & (meanings.values > 0)
            meanings.reject_strays(fractions, "Another unit", "may be a fraction, not a percentage")


def read_dates(meanings: Meanings, conventions: Conventions) -> None:
    cells, days = meanings.column.cells, meanings.spelling.days
    day_first, month_first = days.day_first, days.month_first
    own = meanings.spelling.orders
    orders = (
        {conventions.chosen_order} if conventions.chosen_order else own or conventions.file_orders
    )
    if len(orders) == 1:
        written = day_first if "day-first" in orders else month_first
    else:
        written = np.fmax(day_first, month_first)
    meanings.values[:] = np.concatenate([written, numbers_as_days(cells.numbers)])
    contrary = meanings.by_entry(np.isnan(written) & ~np.isnan(np.fmax(day_first, month_first)))
    meanings.reject_strays(
        np.isnan(meanings.values) & ~meanings.gaps & ~contrary, "Not a date", "is not a date"
    )
    if contrary.any():
        message = f"{quoted(cells.words[contrary.argmax()])} cannot be {conventions.chosen_order}."
        remedy = "Choose the other order of day and month, or correct the file."
        meanings.report("error", contrary, message, remedy, "date_order")
    unclear = meanings.by_entry(np.abs(day_first - month_first) > 0)
    if unclear.any() and len(orders) != 1:
        first = int(unclear.argmax())
        either, other = show_day(day_first[first]), show_day(month_first[first])
        message = f"{quoted(cells.words[first])} could mean {either} or {other}."
        meanings.report(
            "error", unclear, message, "Say whether the day or the month comes first.", "date_order"
        )
        meanings.values[unclear] = np.nan
    elif unclear.any() and not own and not conventions.chosen_order:
        message = f"Dates are read {next(iter(orders))}, as in the file's other columns."
        meanings.problems.append(
            Problem("note", message, "", meanings.column.name, field="date_order")
        )
    elif own and not unclear.any():
        _check_half_converted(meanings)
    if (short := meanings.by_entry(days.short_year)).any():
        _check_short_years(meanings, short)
    meanings.values[meanings.gaps] = np.nan


def _check_short_years(meanings: Meanings, short: Flags) -> None:
    """In 24-03-25 the year may be first. Then the supposed years run through a month's days."""
    days = np.unique(meanings.values[short & np.isfinite(meanings.values)])
    dates = [datetime.date.fromisoformat(show_day(day)) for day in days]
    years = {date.year % 100 for date in dates}
    varied = len(years) > max(12, len({date.day for date in dates}))
    if varied and min(years) >= 1 and 28 <= max(years) <= 31:
        message = "These dates seem to begin with a year of two digits."
        meanings.report("error", short, message, "Export the dates again as YYYY-MM-DD.", None)
    else:
        message = "A year of two digits is taken to come last, and not to be in the future."
        meanings.report("caution", short, message, "Four digits would be safer.", None)


def _check_half_converted(meanings: Meanings) -> None:
    """Excel, set to the other order, swaps every date that it can and leaves the rest as text."""
    converted = meanings.by_entry([word[4:5] == "-" for word in meanings.column.cells.words])
    converted &= np.isfinite(meanings.values)
    days = [datetime.date.fromisoformat(show_day(day)).day for day in meanings.values[converted]]
    if len(days) >= 5 and max(days) <= 12:
        message = (
            "A spreadsheet seems to have swapped day and month in these rows and not in the others."
        )
        meanings.report("error", converted, message, "Export the dates again as YYYY-MM-DD.", None)


def read_levels(meanings: Meanings, choice: ColumnChoice) -> None:
    column = meanings.column
    if column.cells.entries > 4 * MOST_LEVELS:
        read_words(meanings)
        message = f"There are more than {MOST_LEVELS:,} different answers, too many for categories."
        meanings.problems.append(
            Problem("error", message, "Change its type.", column.name, field="columns")
        )
        return
    answers = _answers(column, choice, meanings.gaps)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for entry, answer in answers.items():
        spellings[level_key(answer)][answer] += int(column.cells.counts[entry])
    found = {key: usual_spelling(counts) for key, counts in spellings.items()}
    chosen = {level_key(level): level for level in choice.levels if level_key(level) in found}
    rest = natural_order([level for key, level in found.items() if key not in chosen])
    if column.value_labels and not on_a_scale(rest):
        declared = {level_key(label): at for at, label in enumerate(column.value_labels.values())}
        rest.sort(key=lambda level: declared.get(level_key(level), len(declared)))
    meanings.levels = (*chosen.values(), *rest)
    index = {level_key(level): at for at, level in enumerate(meanings.levels)}
    for entry, answer in answers.items():
        meanings.values[entry] = index[level_key(answer)]
    meanings.gaps = np.isnan(meanings.values)
    for one, other in lookalikes(meanings.levels)[:3]:
        message = f'"{one}" and "{other}" are read as different answers.'
        meanings.problems.append(
            Problem(
                "caution", message, "If they are one, merge them.", column.name, field="columns"
            )
        )


def _answers(column: FileColumn, choice: ColumnChoice, gaps: Flags) -> dict[int, str]:
    """By entry, after labelling and merging; gaps are left out."""
    texts = column.cells.texts()
    merges = {level_key(old): new for old, new in choice.merges.items()}
    answer_words = {*merges, *map(level_key, (*choice.levels, *choice.genuine))}
    if any(text.strip("+") == "" for text in texts[1:]):
        answer_words.add("-")
    answers = {}
    for entry in np.flatnonzero(~gaps).tolist():
        code = level_key(texts[entry])
        label = column.value_labels.get(code, texts[entry])
        key = level_key(label)
        if key not in GAP_WORDS or key in answer_words:
            answers[entry] = merges.get(key) or merges.get(code) or label
    return answers


def read_words(meanings: Meanings) -> None:
    """Identifiers and free text: a value only tells one entry from another."""
    words = meanings.column.cells.words
    for entry in np.flatnonzero(meanings.spelling.unanswered):
        meanings.gaps[entry] |= words[entry].casefold() in GAP_WORDS
    meanings.values[:] = np.where(meanings.gaps, np.nan, np.arange(len(meanings.values)))
