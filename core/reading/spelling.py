"""What the cells of one column could be, before choices and the rest of the file are weighed."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Flags, Floats
from core.days import read_day
from core.reading import names
from core.reading.cells import FileColumn, has_fractions
from core.reading.dates import Days, numbers_as_days, read_days
from core.reading.gaps import GAP_WORDS_AMONG_NUMBERS
from core.reading.levels import level_key
from core.reading.limits import MOST_LEVELS
from core.reading.numerals import Numeral, read_numeral
from core.schema import Kind
from core.setup import DateOrder, DecimalMark

FEW_VALUES = 12
_WORDS_JUDGED = 1_000
# An email address, a telephone number, or more digits than a measurement has.
_PERSONAL_CELL = re.compile(r"\S+@\S+\.\w+|\+?\(?[0-9]{2,4}\)?([ -][0-9]{2,4}){2,4}|[0-9]{16,}")
_CODE = re.compile(r"(?=.*[0-9])[\w.#:-]+")
_PADDED = re.compile("0[0-9]+")


@dataclass(frozen=True, eq=False)
class Spelling:
    """Works each thing out once, and only when asked: free text is never parsed as dates."""

    column: FileColumn

    @cached_property
    def numerals(self) -> list[Numeral | None]:
        return list(map(read_numeral, self.column.cells.words))

    @cached_property
    def days(self) -> Days:
        return read_days(self.column.cells.words)

    @cached_property
    def marks(self) -> set[DecimalMark]:
        """The decimal marks that this column proves."""
        marks = {self.column.mark, *(numeral.mark for numeral in self.numerals if numeral)}
        return {mark for mark in marks if mark}

    @cached_property
    def orders(self) -> set[DateOrder]:
        return self.days.orders

    @cached_property
    def unanswered(self) -> Flags:
        """By entry: says "not known" in a column of numbers or dates."""
        cells = self.column.cells
        flags = np.zeros(cells.entries, dtype=bool)
        found = map(GAP_WORDS_AMONG_NUMBERS.__contains__, map(str.casefold, cells.words))
        flags[: len(cells.words)] = np.fromiter(found, bool)
        return flags

    @cached_property
    def kind(self) -> Kind:
        return self.kind_without(self.unanswered)

    def kind_without(self, gaps: Flags) -> Kind:
        return _Answers(self.column, gaps).kind()


class _Answers:
    """The filled cells of a column. Of many distinct words, an even sample speaks for all."""

    def __init__(self, column: FileColumn, gaps: Flags) -> None:
        cells, first_number = column.cells, len(column.cells.words)
        entries = np.flatnonzero(~gaps[:first_number] & (cells.counts[:first_number] > 0))
        step = len(entries) // _WORDS_JUDGED + 1
        self.column = column
        self.words = {
            cells.words[entry]: step * int(cells.counts[entry]) for entry in entries[::step]
        }
        declared = np.flatnonzero(gaps[first_number:])
        self.numbers: Floats = (
            np.delete(cells.numbers, declared) if len(declared) else cells.numbers
        )
        self.fractions = has_fractions(self.numbers)
        self.rows = len(cells) - int(cells.counts[gaps].sum())
        self.in_numbers = self.rows - int(cells.counts[entries].sum())
        self.distinct = len(entries) + len(self.numbers)

    def kind(self) -> Kind:
        if not self.rows:
            return "category" if self.column.value_labels else "number"
        if self._are_dates():
            return "date"
        if self._are_identifiers():
            return "identifier"
        if self._are_labelled():
            return "category"
        if self._are_numbers():
            return "category" if self._are_codes() else "number"
        return self._kind_of_words()

    def _share(self, pattern: re.Pattern[str]) -> float:
        return sum(n for word, n in self.words.items() if pattern.fullmatch(word)) / self.rows

    def _are_dates(self) -> bool:
        written = sum(n for word, n in self.words.items() if read_day(word))
        if not len(self.numbers) or not (written or names.names_date(self.column.name)):
            return 2 * written > self.rows
        serial = np.isfinite(numbers_as_days(self.numbers)).mean() * self.in_numbers
        named = names.names_date(self.column.name) and serial > 0.9 * self.in_numbers
        return 2 * (written + serial * (named or 10 * written > serial)) > self.rows

    def _are_identifiers(self) -> bool:
        column, unique = self.column, 2 * self.distinct > self.rows
        titles = (column.name, column.label) if column.label else (column.name,)
        if column.personal or any(map(names.names_personal_detail, titles)):
            return unique or self.distinct > 3
        if names.names_patient_id(column.name):
            return unique or self.distinct > 2
        if names.names_id(column.name) and not self.fractions:
            return self.distinct > 0.9 * self.rows or self.distinct > 50
        if self._are_record_numbers():
            return True
        if self.words:
            padded = self._share(_PADDED) > 0 and self._share(re.compile("[0-9]+")) > 0.05
            coded = padded and self.distinct > max(0.9 * self.rows, FEW_VALUES)
            return coded or self._share(_PERSONAL_CELL) > 0.5
        return self.distinct == self.rows >= 20 and self._are_serial_numbers()

    def _are_record_numbers(self) -> bool:
        """Long whole numbers that hardly repeat, and are not rounded as large counts are."""
        numbers = self.numbers
        if self.fractions or len(numbers) <= max(5, 0.8 * self.rows):
            return False
        named = names.names_record_number(self.column.name)
        return bool(named and numbers[len(numbers) // 2] >= 10_000 and (numbers % 10).any())

    def _are_serial_numbers(self) -> bool:
        """Whole numbers, none twice, that count the rows or are too long for measurements."""
        numbers = self.numbers
        if self.fractions:
            return False
        low, high = numbers.min(), numbers.max()
        long = low >= 1e7 and len(f"{low:.0f}") == len(f"{high:.0f}")
        return bool(long or (high - low < 1.1 * len(numbers) and (low <= 1 or len(numbers) > 100)))

    def _are_labelled(self) -> bool:
        """A measurement may have a label or two, such as 999 for "Not weighed"."""
        labels = self.column.value_labels
        if not labels or self.distinct > MOST_LEVELS:
            return False
        codes = [*self.words, *(f"{number:.15g}" for number in self.numbers)]
        return 2 * sum(level_key(code) in labels for code in codes) >= len(codes)

    def _are_numbers(self) -> bool:
        numerals = {word: read_numeral(word) for word in self.words}
        exact = [word for word, numeral in numerals.items() if numeral and not numeral.bounded]
        strays = [word for word, numeral in numerals.items() if not numeral]
        in_numbers = self.in_numbers + sum(self.words[word] for word in exact)
        distinct = len(self.numbers) + len(exact)
        if len(exact) == len(self.words):
            return True
        fractions = self.fractions or any(re.search("[.,]", word) for word in exact)
        if distinct > FEW_VALUES or (distinct > 3 and (fractions or 2 * distinct > in_numbers)):
            return 3 * distinct > len(strays)
        # With few values, words may be answers in their own right: stages 1, 2, 3a and 3b.
        others = self.rows - in_numbers
        return in_numbers > others and others <= max(1, 0.02 * self.rows)

    def _are_codes(self) -> bool:
        """Numbers that name something, such as site 01 or "Ward ID" 7."""
        return names.names_id(self.column.name) and not self.fractions

    def _kind_of_words(self) -> Kind:
        distinct = self.distinct
        if distinct <= _WORDS_JUDGED:
            distinct = len({word.casefold() for word in self.words}) + len(self.numbers)
        length = sum(len(word) * n for word, n in self.words.items()) / self.rows
        if names.names_free_text(self.column.name) and (distinct > 3 or length > 15):
            return "text"
        if distinct <= MOST_LEVELS and 2 * distinct <= self.rows:
            return "category" if length <= 60 or distinct <= FEW_VALUES else "text"
        if distinct <= 6 and length <= 40:
            return "category"
        return "identifier" if self._share(_CODE) > 0.9 and distinct > 0.5 * self.rows else "text"
