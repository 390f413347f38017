"""The columns and cells of a table, laid out alike for the screen and for paper."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QRectF

from core.blocks import Table
from gui.charts.lettering import ROW, ROW_BOLD, Face, width_of, wrap
from gui.charts.sheet import Sheet

PAD_ACROSS, PAD_DOWN = 8, 6
SAMPLED_ROWS = 40
LONGEST_WORD, LONGEST_FIGURE, SHORTEST_PROSE = 130, 170, 120  # pixels
MOST_LINES = 40  # in a cell, so that a row always fits a page
FIGURE = re.compile(r"[-+−<>≤≥≈±(\s]*\.?\d(?:[\d\s.,:%()\[\]/±×∞–−+<>e-]|to|of)*")


def figure_columns(table: Table) -> list[bool]:
    """Which columns hold mostly figures, and so are set flush right. The first names the row."""
    flags = []
    for index in range(len(table.columns)):
        cells = [row[index] for row in table.rows[:200] if row[index].strip(" –—-")]
        figures = sum(FIGURE.fullmatch(cell) is not None for cell in cells)
        flags.append(index > 0 and figures > 0 and 2 * figures >= len(cells))
    return flags


class Grid:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.flush_right = figure_columns(table)
        self.least: list[float] = []
        self._unbroken: list[float] = []
        self._natural: list[float] = []
        for index, heading in enumerate(table.columns):
            cells = [row[index] for row in table.rows]
            sample = [*cells[:SAMPLED_ROWS], max(cells, key=len, default="")]
            widest = max(width_of(cell, ROW) for cell in sample)
            words = [width_of(word, ROW) for cell in sample for word in cell.split()]
            words += [width_of(word, ROW_BOLD) for word in heading.split()]
            whole = min(widest, LONGEST_FIGURE if self.flush_right[index] else SHORTEST_PROSE)
            least = max(min(max(words, default=0), LONGEST_WORD), whole)
            padding = 2 * PAD_ACROSS + 2
            self.least.append(least + padding)
            self._unbroken.append(max(least, widest) + padding)
            self._natural.append(max(least, widest, width_of(heading, ROW_BOLD)) + padding)

    def widths(self, room: float) -> list[int]:
        """Headings wrap before cells do. The sum exceeds `room` only if the table cannot fit."""
        widths = self.least
        for wanted in (self._unbroken, self._natural, [w + room for w in self._natural]):
            spare, lacking = room - sum(widths), sum(wanted) - sum(widths)
            if spare > 0 and lacking > 0:
                share = min(spare / lacking, 1)
                widths = [w + (goal - w) * share for w, goal in zip(widths, wanted, strict=True)]
        whole = [int(width) for width in widths]
        if whole:
            whole[0] += max(int(room) - sum(whole), 0)
        return whole

    def row_height(self, cells: Sequence[str], widths: Sequence[int], face: Face = ROW) -> int:
        lines = (len(_lines(cell, w, face)) for cell, w in zip(cells, widths, strict=True))
        return face.line * max(lines, default=1) + 2 * PAD_DOWN + 1

    def draw_cell(self, sheet: Sheet, text: str, column: int, area: QRectF, face: Face) -> None:
        """Headings, in bold, sit on their rule; other cells hang from the top."""
        c, lines = sheet.colours, _lines(text, area.width(), face)
        top = area.top() + PAD_DOWN
        if face.bold:
            top = area.bottom() - 1 - PAD_DOWN - face.line * len(lines)
        if self.flush_right[column]:
            sheet.write(lines, area.right() - PAD_ACROSS, top, face, anchor="end")
        else:
            sheet.write(lines, area.left() + PAD_ACROSS + _indent(text), top, face)
        y = area.bottom() - 1
        sheet.rule((area.left(), y), (area.right(), y), c.field_line if face.bold else c.line)


def _indent(text: str) -> float:
    """Leading spaces set a level under its variable."""
    return width_of(text[: len(text) - len(text.lstrip())][:8], ROW)


def _lines(text: str, width: float, face: Face) -> list[str]:
    return wrap(text.strip(), width - 2 * PAD_ACROSS - _indent(text), face, MOST_LINES)
