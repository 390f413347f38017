"""CSV, TSV and other delimited text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import TextIO

import chardet
import numpy as np
import pandas as pd

from core.arrays import Integers
from core.problems import refusal
from core.reading import limits
from core.reading.body import sheet_below
from core.reading.cells import PLAIN_NUMBER, Fault, FileColumn, GrowingCells, Sheet, tidy
from core.reading.gaps import GAP_WORDS_AMONG_NUMBERS
from core.reading.header import HEAD_ROWS, Header, find_header, is_figure
from core.reading.names import names_id, names_patient_id
from core.reading.numerals import read_numeral
from core.setup import DecimalMark, Source

ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "gb18030", "cp932"),
)
_SEPARATORS = ",;\t|"
_ASCII_SAMPLE = 200_000
_BLOCK_CHARACTERS = 100_000  # larger blocks get fresh memory each time, which doubles the cost
_CELLS_A_CHUNK = 1_000_000
_HEAD_CELLS = 200_000
_CHARACTERS_JUDGED = 2_000
_DECIMAL = {"point": ".", "comma": ",", None: "\x01"}  # with no mark, only whole numbers
_QUICK_GAPS = ["", "NA", "N/A", "NaN", "NULL", "."]
_JSON_STARTS = ('{"', "[{", "[\n", "{\n")
_NOT_TEXT = ("The file is not a table that can be read.", "Export the table as CSV or Excel.")


def read_delimited(source: Source, content: bytes) -> Sheet:
    # The first accent may come after a million plain rows.
    sample = _ASCII_SAMPLE if content.isascii() else len(content)
    detected = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=sample)
    if detected["encoding"] is None:
        raise refusal(*_NOT_TEXT)
    try:
        with io.TextIOWrapper(io.BytesIO(content), detected["encoding"]) as text:
            return _read(source, text)
    except UnicodeError:
        message = "The file's text is damaged, or is in an encoding that cannot be read."
        raise refusal(message, "Save it again as CSV UTF-8.") from None
    except (csv.Error, pd.errors.ParserError):
        message = "A quotation mark is opened and never closed, or the file is cut short."
        raise refusal(message, "Export the file again.") from None


def _read(source: Source, text: TextIO) -> Sheet:
    declared = re.fullmatch('"?sep=(.)"?\n', text.readline())
    start = text.tell() if declared else 0  # Excel gives that line no row number
    text.seek(start)
    separator = declared[1] if declared else _separator(list(islice(text, HEAD_ROWS)))
    text.seek(start)
    widths = _widths(text, separator)
    text.seek(start)
    head_rows = (source.header_row or 0) + int(np.clip(_HEAD_CELLS // widths.max(), 30, HEAD_ROWS))
    head = [list(map(tidy, row)) for row in islice(_records(text, separator), head_rows)]
    header = find_header(head, source.header_row)
    text.seek(start)
    for _ in islice(_records(text, separator), header.last_row):
        pass
    large = bool(widths.sum() > _HEAD_CELLS)
    mark, plain = _plain_columns(head[header.last_row :], header.names, separator, large)
    columns = _columns(text, separator, int(widths.max()), mark, plain)
    sheet = sheet_below(header, source, columns)
    faults = _ragged_rows(sheet, header, widths, columns)
    return replace(sheet, faults=faults, comma_separated=separator == ",")


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str]) -> str:
    """The one that leaves the most cells free of every other."""
    lines = [line[:_CHARACTERS_JUDGED] for line in lines if line.strip()]
    if lines and lines[0].startswith(_JSON_STARTS):
        raise refusal(*_NOT_TEXT)

    def clean_cells(separator: str) -> int:
        rows = _records(lines, separator)
        cells = chain.from_iterable(row for row in rows if len(row) > 1)
        return sum(not re.search('[,;\t|"]', cell) or is_figure(cell.strip()) for cell in cells)

    if lines and not re.search(f"[{_SEPARATORS}]", lines[0]):
        if all(is_figure(tidy(line)) for line in lines[1:]):
            return "\t"  # one column, whose commas are decimal
        rows = list(_records(map(str.strip, lines), " "))
        aligned = len(set(map(len, rows))) == 1 and any(map(is_figure, rows[-1]))
        if aligned and not any(map(clean_cells, _SEPARATORS)):
            return " "
    return max(_SEPARATORS, key=clean_cells)


def _widths(text: TextIO, separator: str) -> Integers:
    """The number of cells in each row. pandas would pad a short row without a word."""
    others = bytes(set(range(256)) - set(f'{separator}"\n'.encode()))
    parts: list[Integers] = []
    rows = widest = 0
    while block := text.read(_BLOCK_CHARACTERS) + text.readline():
        if "\x00" in block:  # pandas would silently end the cell there
            row = rows + block.count("\n", 0, block.index("\x00")) + 1
            message = f"Row {row} holds a null character, so the file is damaged."
            raise refusal(message, "Export it again.")
        outline = block.removesuffix("\n").encode().translate(None, others).replace(b'""', b"")
        if b'"' in outline or separator not in _SEPARATORS:
            parts.append(np.fromiter(_quoted_widths(block, text, separator, rows), np.int32))
        else:
            ends = np.flatnonzero(np.frombuffer(outline + b"\n", np.uint8) == ord("\n"))
            parts.append(np.diff(ends, prepend=-1))
        rows, widest = rows + len(parts[-1]), max(widest, int(parts[-1].max()))
        limits.check_shape(rows - HEAD_ROWS, widest)
    return np.concatenate(parts) if parts else np.ones(1, dtype=int)


def _quoted_widths(block: str, rest: TextIO, separator: str, above: int) -> Iterator[int]:
    """Where quotes may hide separators or line ends. The last row may run on into `rest`."""
    lines, usual, taken = io.StringIO(block).readlines(), 0, 0
    records = csv.reader(chain(lines, rest), delimiter=separator, skipinitialspace=True)
    for row, record in enumerate(records, above + 1):
        if records.line_num > taken + 1:
            _refuse_swallowed_rows(record, separator, usual, row)
        usual, taken = len(record) or 1, records.line_num
        yield usual
        if taken >= len(lines):
            return


def _refuse_swallowed_rows(record: list[str], separator: str, usual: int, row: int) -> None:
    for at, cell in enumerate(record):
        first, *rest = cell.split("\n")
        if usual > 2 and rest and at + first.count(separator) + 1 == usual:
            inner = [line.count(separator) + 1 for line in rest[:-1]]
            last = rest[-1].count(separator) + len(record) - at
            if set(inner) <= {usual} and (last == usual or not rest[-1]):
                message = f"A quotation mark in row {row} is not closed, and hides the rows below."
                raise refusal(message, "Remove it from the file.")


def _columns(
    text: TextIO, separator: str, width: int, mark: DecimalMark | None, plain: set[int]
) -> list[FileColumn]:
    chunks = pd.read_csv(
        text,
        sep=separator,
        header=None,
        names=range(width),
        index_col=False,
        dtype={at: object for at in range(width) if at not in plain},
        decimal=_DECIMAL[mark],
        keep_default_na=False,
        na_values={at: _QUICK_GAPS if at in plain else [""] for at in range(width)},
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
        chunksize=max(2_000, _CELLS_A_CHUNK // width),
    )
    growing = [GrowingCells(mark if at in plain else None) for at in range(width)]
    for chunk in chunks:
        for at, values in chunk.items():
            growing[at].add(values.to_numpy())
    columns = []
    for column in growing:
        cells = column.finish()
        columns.append(FileColumn("", cells, mark=column.mark if cells.fractions else None))
    return columns


def _plain_columns(
    head: list[list[str]], names: list[str], separator: str, large: bool
) -> tuple[DecimalMark | None, set[int]]:
    """The file's decimal mark, and the columns that pandas may turn into numbers with it.

    That is only for speed. A column stays text if its spelling could matter: it may be an
    identifier with leading zeros, or hold 1.234 and nothing that says which number that is.
    """
    answers = [
        [cell for cell in column if cell.casefold() not in GAP_WORDS_AMONG_NUMBERS]
        for column in zip_longest(*head, fillvalue="")
    ]
    proofs = [_first_mark(cells) for cells in answers]
    marks = {mark for mark in proofs if mark} or ({"point"} if separator == "," else set())
    mark = marks.pop() if len(marks) == 1 and (separator, *marks) != (",", "comma") else None
    plain = set()
    for at, (cells, name) in enumerate(zip(answers, names, strict=False)):
        numbers = sum(map(bool, map(PLAIN_NUMBER[mark].fullmatch, cells)))
        if names_patient_id(name):  # 1.1 and 1.10 are two patients
            continue
        if proofs[at]:
            if proofs[at] == mark and 2 * numbers > len(cells):
                plain.add(at)
        elif large and at and 0 < numbers == len(cells) and not names_id(name):
            whole = sum(map(bool, map(PLAIN_NUMBER[None].fullmatch, cells)))
            if whole in (0, numbers):  # 950 beside 1.200 could be thousands
                plain.add(at)
    return mark, plain


def _first_mark(cells: list[str]) -> DecimalMark | None:
    numerals = (read_numeral(cell) for cell in cells if not cell.isdigit())
    return next((numeral.mark for numeral in numerals if numeral and numeral.mark), None)


def _ragged_rows(
    sheet: Sheet, header: Header, widths: Integers, columns: list[FileColumn]
) -> tuple[Fault, ...]:
    """Rows with a cell too many or too few, whose values may stand under the wrong names."""
    written, found = widths[header.row - 1], widths[sheet.row_numbers - 1]
    named = max(at for at, name in enumerate(header.names, 1) if name)
    body = sheet.row_numbers - header.last_row - 1
    overflowing = np.zeros(len(found), dtype=bool)
    for column in columns[max(written, named) :]:
        overflowing |= column.cells.codes[body] != 0
    # Some programs end every row with a separator, and some leave off the empty cells at the end.
    long = overflowing | ((found > written) & ((found > written).mean() <= 0.5))
    short = found < named
    ends_empty = (columns[named - 1].cells.codes[body] == 0) & ~short
    if short.sum() >= 3 and not ends_empty.any():
        short[:] = False
    remedy = "Correct the file, or leave out such rows."
    facts = {
        f"There are more cells than the {named} column names, so values may be shifted": long,
        f"There are fewer cells than the {named} column names, so values may be shifted or the"
        " file cut short": short,
    }
    return tuple(
        Fault(np.flatnonzero(rows), "Too many or too few cells", fact, remedy)
        for fact, rows in facts.items()
        if rows.any()
    )
