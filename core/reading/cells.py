"""A table as its file has it, before any cell is given a meaning.

A column keeps each distinct cell once, as an entry, and a small code a row. Everything later
works on the entries, so a million rows cost little more than a thousand.
"""

import datetime
import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.arrays import Flags, Floats, Integers
from core.problems import Problem
from core.reading.numerals import LARGEST
from core.setup import DecimalMark, Source

# Any other spelling holds something that a float would lose: a leading zero, a sixteenth digit.
_WHOLE = "-?(?:0|[1-9][0-9]{0,14})"
PLAIN_NUMBER: dict[DecimalMark | None, re.Pattern[str]] = {
    None: re.compile(_WHOLE),
    "point": re.compile(_WHOLE + r"(?:\.[0-9]+)?"),
    "comma": re.compile(_WHOLE + "(?:,[0-9]+)?"),
}
_TYPOGRAPHY: dict[int, int | None] = {
    **dict.fromkeys([0x00AD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF, 0x1A]),  # invisible
    **{full_width: full_width - 0xFEE0 for full_width in range(0xFF01, 0xFF5F)},
    **str.maketrans("‘’“”", "''\"\""),
}
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'([-+]?[0-9][^']*)""")
_SAMPLED = 2_000
_BELOW_ALL = -1e300
QUOTED_CELLS = 3
LONGEST_QUOTE = 40


@dataclass(frozen=True, eq=False)
class Cells:
    """The entries are `words`, of which the first is the empty cell, and then `numbers`.

    The numbers rise.
    """

    codes: Integers
    words: list[str]
    numbers: Floats

    @staticmethod
    def of(values: NDArray[Any], mark: DecimalMark | None = None) -> "Cells":
        """From numbers, or from objects of any type. Text is a number if plainly so by `mark`."""
        if values.dtype.kind in "fiu" and _fit_floats(values):
            codes, distinct = _coded(values)
            return Cells(codes, [""], distinct)
        codes, distinct = pd.factorize(values)
        cells = distinct.tolist()
        plain = PLAIN_NUMBER[mark].fullmatch
        if set(map(type, cells)) == {str}:
            texts = cells if _are_tidy(cells) else list(map(tidy, cells))
            numeric = np.zeros(len(texts), dtype=bool)
            if min(texts) < ":":  # or none starts with a digit or a minus
                numeric = np.fromiter(map(plain, texts), bool)
        else:
            texts = [cell if _is_number(cell) else cell_text(cell) for cell in cells]
            numeric = np.array([type(text) is not str or bool(plain(text)) for text in texts], bool)
        if texts is cells and not numeric.any():
            return Cells(_compact(codes + 1, len(cells) + 1), ["", *cells], np.zeros(0))
        entries = np.array(texts, dtype=object)
        numbers = entries[numeric]
        if mark == "comma":
            numbers = np.array([str(number).replace(",", ".") for number in numbers], dtype=object)
        return _merged(codes, entries[~numeric], numbers.astype(float), numeric)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Flags) -> "Cells":
        """Those rows, without the entries that only other rows had."""
        codes = self.codes[rows]
        kept = np.bincount(codes, minlength=self.entries) > 0
        kept[0] = True
        words = [word for word, keep in zip(self.words, kept.tolist(), strict=False) if keep]
        renumbered = _compact(np.cumsum(kept) - 1, self.entries)
        return Cells(renumbered[codes], words, self.numbers[kept[len(self.words) :]])

    @property
    def entries(self) -> int:
        return len(self.words) + len(self.numbers)

    @cached_property
    def fractions(self) -> bool:
        return has_fractions(self.numbers)

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.codes, minlength=self.entries).astype(np.int32)

    def text(self, entry: int) -> str:
        if entry < len(self.words):
            return self.words[entry]
        return number_text(self.numbers[entry - len(self.words)])

    def texts(self) -> list[str]:
        return [*self.words, *map(number_text, self.numbers.tolist())]

    def text_at(self, position: int) -> str:
        return self.text(int(self.codes[position]))

    def holding(self, entries: Flags) -> Integers:
        """The positions of the rows that hold one of these entries."""
        return np.flatnonzero(entries[self.codes])


class GrowingCells:
    """A column read in chunks. Text that repeats is coded at once, so it never piles up."""

    def __init__(self, mark: DecimalMark | None = None) -> None:
        self.mark = mark
        self._parts: list[Cells] = []
        self._waiting: list[NDArray[Any]] = []  # all numbers or all objects, to be coded together

    def add(self, values: NDArray[Any]) -> None:
        numeric = values.dtype.kind == "f" or (values.dtype.kind == "i" and _fit_floats(values))
        if not numeric:
            values = values.astype(object, copy=False)
        if self._waiting and numeric == (self._waiting[0].dtype == object):
            self._code_waiting()
        self._waiting.append(values)
        if not numeric and not _mostly_distinct(values):
            self._code_waiting()

    def finish(self) -> Cells:
        self._code_waiting()
        parts, self._parts = self._parts, []
        if len(parts) <= 1:
            return parts[0] if parts else Cells.of(np.zeros(0))
        starts = np.cumsum([0] + [part.entries for part in parts])
        return _merged(
            np.concatenate([part.codes + at for part, at in zip(parts, starts, strict=False)]),
            np.array(list(chain.from_iterable(part.words for part in parts)), dtype=object),
            np.concatenate([part.numbers for part in parts]),
            np.concatenate([np.arange(part.entries) >= len(part.words) for part in parts]),
        )

    def _code_waiting(self) -> None:
        if self._waiting:
            self._parts.append(Cells.of(np.concatenate(self._waiting), self.mark))
            self._waiting = []


@dataclass(frozen=True, eq=False)
class Fault:
    """Rows that cannot be used as they stand. With `cells`, the fact follows the quoted cell."""

    positions: Integers
    reason: str  # for the count of patients left out, so it quotes no cell
    fact: str
    remedy: str
    column: str | None = None
    cells: Cells | None = None
    field: str | None = "leave_out_faulty"

    def message(self, positions: Integers) -> str:
        if self.cells is None:
            return f"{self.fact}."
        entries = list(dict.fromkeys(self.cells.codes[positions[:1000]].tolist()))
        first, *others = (quoted(self.cells.text(entry)) for entry in entries[:QUOTED_CELLS])
        return f"{first} {self.fact}" + (f" (likewise {', '.join(others)})." if others else ".")

    def problem(self, positions: Integers, row_numbers: Integers) -> Problem:
        rows = tuple(row_numbers[positions].tolist())
        return Problem("error", self.message(positions), self.remedy, self.column, rows, self.field)


@dataclass(frozen=True, eq=False)
class FileColumn:
    """A column's cells, and what the file or its dictionary declares about them."""

    name: str
    cells: Cells
    label: str = ""
    value_labels: dict[str, str] = field(default_factory=dict)  # by the code's text
    mark: DecimalMark | None = None  # the mark that `cells.numbers` were written with
    personal: bool = False
    named: bool = True
    percent: bool = False  # a workbook shows its numbers with a percent sign


@dataclass(frozen=True, eq=False)
class Sheet:
    source: Source
    row_numbers: Integers  # as a spreadsheet shows them
    columns: tuple[FileColumn, ...]
    problems: tuple[Problem, ...] = ()
    faults: tuple[Fault, ...] = ()
    sheets: tuple[str, ...] = ()
    comma_separated: bool = False


def tidy(text: str) -> str:
    """Without padding, typographic variants, or the guards that keep Excel from reading it."""
    if not text.isascii() or "\x1a" in text:
        text = unicodedata.normalize("NFC", text.translate(_TYPOGRAPHY))
    text = " ".join(text.split())
    guarded = _KEPT_AS_TEXT.fullmatch(text) if text[:1] in "='" else None
    return (guarded[1] or guarded[2] or "") if guarded else text


def cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return tidy(cell)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return number_text(cell)
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(cell)


def number_text(number: float) -> str:
    # Fifteen digits, as in a spreadsheet: 0.1 + 0.2 shows as 0.3.
    return f"{number + 0.0:.15g}"


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= LONGEST_QUOTE else f'"{text[:LONGEST_QUOTE]}…"'


def has_fractions(numbers: Floats) -> bool:
    return any((part != np.floor(part)).any() for part in (numbers[:_SAMPLED], numbers))


def _are_tidy(texts: list[str]) -> bool:
    """Whether `tidy` would change none of them, and none is empty."""
    joined = f"|{'|'.join(texts)}|"
    plain = joined.isascii() and joined.isprintable()
    return plain and not any(sign in joined for sign in ("  ", "| ", " |", "||", "|'", "|="))


def _fit_floats(numbers: NDArray[Any]) -> bool:
    return bool(
        -1e15 < np.fmin.reduce(numbers, initial=0) <= np.fmax.reduce(numbers, initial=0) < 1e15
    )


def _mostly_distinct(values: NDArray[Any]) -> bool:
    sample = values[:_SAMPLED]
    return len(pd.unique(sample)) > 0.9 * len(sample)


def _coded(numbers: NDArray[Any]) -> tuple[Integers, Floats]:
    """Codes from 1, with 0 for NaN, and the distinct numbers in rising order."""
    if len(numbers) <= _SAMPLED or _mostly_distinct(numbers):
        return _coded_by_sorting(numbers)
    codes, distinct = pd.factorize(numbers)
    places, distinct = _coded_by_sorting(distinct)
    return np.append(places, places.dtype.type(0))[codes], distinct


def _coded_by_sorting(numbers: NDArray[Any]) -> tuple[Integers, Floats]:
    filled = np.fmax(numbers, _BELOW_ALL, dtype=float)  # NaN takes NumPy off its vector sort
    order, rising = _sorted(filled)
    first = np.append(rising[:1] != _BELOW_ALL, rising[1:] != rising[:-1])
    distinct = rising[first]
    distinct += 0.0  # -0 becomes 0
    codes: Integers = np.empty(len(numbers), _code_type(len(distinct) + 1))
    codes[order] = first.astype(codes.dtype).cumsum(dtype=codes.dtype)
    return codes, distinct


def _sorted(numbers: Floats) -> tuple[Integers, Floats]:
    """The order that sorts the numbers, and the result.

    Sorting is several times quicker than `argsort`, so each number carries its position in its
    last bits. The few that differ in those bits alone are then put right.
    """
    last_bits = (1 << len(numbers).bit_length()) - 1
    order = numbers.view(np.int64) & ~last_bits
    order |= np.arange(len(numbers))
    order.view(float).sort()
    order &= last_bits
    rising = numbers[order]
    if (rising[1:] < rising[:-1]).any():
        mended = rising.argsort(kind="stable")
        return order[mended], rising[mended]
    return order, rising


def _is_number(cell: object) -> bool:
    if isinstance(cell, float):
        return abs(cell) < LARGEST
    return type(cell) is int and abs(cell) < 10**15


def _merged(codes: Integers, words: NDArray[Any], numbers: Floats, numeric: Flags) -> Cells:
    """Cells from entries that may repeat. `numeric` interleaves them, and code -1 is empty."""
    word_codes, distinct_words = pd.factorize(np.concatenate([np.array([""], object), words]))
    number_codes, distinct_numbers = _coded(numbers)
    renumbered = np.zeros(len(numeric) + 1, dtype=np.int64)
    renumbered[:-1][~numeric] = word_codes[1:]
    renumbered[:-1][numeric] = number_codes.astype(int) + len(distinct_words) - 1
    entries = len(distinct_words) + len(distinct_numbers)
    return Cells(_compact(renumbered, entries)[codes], distinct_words.tolist(), distinct_numbers)


def _compact(codes: Integers, entries: int) -> Integers:
    return codes.astype(_code_type(entries))


def _code_type(entries: int) -> type:
    return np.uint8 if entries <= 256 else np.uint16 if entries <= 65536 else np.int32
