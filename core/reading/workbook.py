"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import python_calamine as calamine

from core.problems import Problem, refusal
from core.reading import limits
from core.reading.body import sheet_below
from core.reading.cells import GrowingCells, Sheet, cell_text
from core.reading.header import HEAD_ROWS, find_header, is_figure
from core.reading.names import listed, name_key, offer
from core.reading.percentages import as_shown, percent_rows
from core.setup import Source

_CELLS_A_CHUNK = 1_000_000
_ABOUT_THE_DATA = re.compile("code ?book|dictionary|read ?me|legend|notes|summary|instructions")
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+[0-9]+:([A-Z]+)([0-9]+)"')
_FILLED_CELL = re.compile(rb' r="([A-Z]+)([0-9]+)"[^>]*(?<!/)><(?:\w+:)?(?:v|is|f)\b')


def read_workbook(source: Source, content: bytes) -> Sheet:
    try:
        if content.startswith(b"PK"):
            _check_archive(content)
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            return _read(source, workbook, content)
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        ParseError,
        RuntimeError,
    ) as error:
        if (
            isinstance(error, calamine.PasswordError)
            or "EncryptedPackage".encode("utf-16-le") in content
        ):
            message = "The workbook is protected by a password."
            raise refusal(message, "Open it and save a copy without one.") from None
        message = "The file is damaged or cut short, or is not a workbook."
        raise refusal(message, "Export the table again as CSV or Excel.") from None


def _check_archive(content: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could exhaust the memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_unpacked(sum(part.file_size for part in archive.infolist()))
        for part in archive.infolist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", part.filename):
                continue
            with archive.open(part) as xml:
                declared = _DIMENSION.findall(xml.read(4096))
            rows, columns = _extent(declared)
            # Formatting alone stretches the declared size, so the cells have the last word.
            if rows * columns > limits.MOST_CELLS or (not declared and part.file_size < 5e7):
                limits.check_shape(*_extent(_FILLED_CELL.findall(archive.read(part))))


def _extent(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    letters = max((column for column, _ in cells), key=lambda c: (len(c), c), default=b"")
    return max((int(row) for _, row in cells), default=0), _column_number(letters)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))


def _read(source: Source, workbook: calamine.CalamineWorkbook, content: bytes) -> Sheet:
    worksheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in worksheets]
    merges = _has_merges(content)
    problems: tuple[Problem, ...] = ()
    if source.sheet is None:
        shown = [s.name for s in worksheets if s.visible == calamine.SheetVisibleEnum.Visible]
        loaded = (workbook.get_sheet_by_name(n, load_merged_cells=merges) for n in shown or names)
        worksheet = max(loaded, key=_promise, default=None)
        if worksheet is None:
            raise refusal("The workbook has no sheet of cells.", "Choose another file.")
        if others := [name for name in shown if name != worksheet.name]:
            message = f'The sheet "{worksheet.name}" was read, and not {listed(others)}.'
            problems = (Problem("note", message, "Choose another if need be.", field="sheet"),)
    else:
        name = next((name for name in names if name_key(name) == name_key(source.sheet)), None)
        if name is None:
            remedy = offer(source.sheet, names, "sheets")
            raise refusal(f'There is no sheet "{source.sheet}".', remedy, field="sheet")
        worksheet = workbook.get_sheet_by_name(name, load_merged_cells=merges)
    percents = percent_rows(content, worksheet.name)
    sheet = _table(replace(source, sheet=worksheet.name), worksheet, merges, percents)
    return replace(sheet, sheets=tuple(names), problems=problems + sheet.problems)


def _has_merges(content: bytes) -> bool:
    """calamine cannot give the merged cells of an OpenDocument file."""
    return b"opendocument" not in content[:200] and b"META-INF/manifest.xml" not in content[-4096:]


def _promise(worksheet: calamine.CalamineSheet) -> tuple[bool, float, int]:
    """Patients are where the numbers and dates are; a codebook is mostly words."""
    head = worksheet.to_python(nrows=30)
    texts = [cell_text(cell) for row in head for cell in row[:100]]
    figures = sum(map(is_figure, texts)) * worksheet.height / max(len(head), 1)
    filled = sum(map(bool, texts))
    return bool(filled) and not _ABOUT_THE_DATA.search(worksheet.name.casefold()), figures, filled


def _table(
    source: Source,
    worksheet: calamine.CalamineSheet,
    merges: bool,
    percents: dict[bytes, list[int]],
) -> Sheet:
    if worksheet.end is None:
        message, remedy = f'The sheet "{worksheet.name}" is empty.', "Choose another sheet or file."
        raise refusal(message, remedy, field="sheet")
    width = worksheet.end[1] + 1
    limits.check_shape(worksheet.height - HEAD_ROWS, width)
    rows: Iterator[list[Any]] = ([""] * (width - len(row)) + row for row in worksheet.iter_rows())
    head = list(islice(rows, (source.header_row or 0) + HEAD_ROWS))
    header = find_header([list(map(cell_text, row)) for row in head], source.header_row)
    rows = chain(head[header.last_row :], rows)
    growing = [GrowingCells() for _ in range(width)]
    while chunk := list(islice(rows, max(1_000, _CELLS_A_CHUNK // width))):
        for column, cells in zip(growing, zip(*chunk, strict=True), strict=True):
            column.add(_as_array(cells))
    shown = {_column_number(letters): rows for letters, rows in percents.items()}
    columns = [
        as_shown(column.finish(), np.array(shown.get(number, []), int) - header.last_row - 1)
        for number, column in enumerate(growing, 1)
    ]
    for (top, left), (bottom, _) in (worksheet.merged_cell_ranges or []) if merges else []:
        # A cell merged down several patients shows its value beside each of them.
        if header.last_row <= top < bottom <= worksheet.end[0] and left < width:
            codes = columns[left].cells.codes[top - header.last_row : bottom + 1 - header.last_row]
            codes[:] = codes[0]
    return sheet_below(header, source, columns)


def _as_array(cells: tuple[Any, ...]) -> np.ndarray:
    types = set(map(type, cells))
    if types <= {float, int}:
        return np.array(cells, dtype=float)
    if bool in types:  # or TRUE would be the same entry as 1
        cells = tuple(cell_text(cell) if isinstance(cell, bool) else cell for cell in cells)
    return np.array(cells, dtype=object)
