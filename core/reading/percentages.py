"""The cells that an xlsx sheet shows as percentages. calamine gives values, but no formats."""

import io
import re
import zipfile
from collections import defaultdict
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from core.reading.cells import Cells, FileColumn

_BUILT_IN = {"9", "10"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')  # a quoted % sign multiplies nothing
_PLACE = re.compile(rb"""\br=["']([A-Z]+)([0-9]+)""")


def percent_rows(content: bytes, sheet: str) -> dict[bytes, list[int]]:
    """Row numbers by column letters. Empty for the other kinds of workbook."""
    rows: dict[bytes, list[int]] = defaultdict(list)
    if not content.startswith(b"PK"):
        return rows
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        styles = _percent_styles(archive) if "xl/styles.xml" in archive.namelist() else []
        if styles:
            styled = rf"""<(?:\w+:)?c [^>]*?\bs=["'](?:{"|".join(styles)})["'][^>]*>"""
            for cell in re.finditer(styled.encode(), archive.read(_part(archive, sheet))):
                if place := _PLACE.search(cell[0]):
                    rows[place[1]].append(int(place[2]))
    return rows


def as_shown(cells: Cells, positions: NDArray[np.int_]) -> FileColumn:
    """With 45 for the 0.45 that a spreadsheet keeps behind 45%."""
    column = FileColumn("", cells)
    positions = positions[(positions >= 0) & (positions < len(cells))]
    positions = positions[cells.codes[positions] >= len(cells.words)]
    if not len(positions):
        return column
    values = np.array([*cells.words, *cells.numbers.tolist()], dtype=object)[cells.codes]
    values[positions] = (100 * values[positions].astype(float)).round(12)
    return replace(column, cells=Cells.of(values), percent=True)


def _percent_styles(archive: zipfile.ZipFile) -> list[str]:
    root = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = _BUILT_IN | {
        each.get("numFmtId")
        for each in root.iterfind("{*}numFmts/{*}numFmt")
        if "%" in _LITERAL.sub("", each.get("formatCode", ""))
    }
    styles = enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    return [str(at) for at, style in styles if style.get("numFmtId") in formats]


def _part(archive: zipfile.ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    found = {each.get("name"): each for each in sheets}[sheet]
    target = next(targets[value] for key, value in found.items() if key.endswith("}id"))
    return target[1:] if target.startswith("/") else f"xl/{target}"
