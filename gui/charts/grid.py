"""The columns and cells of a table, laid out alike for the screen and for paper."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from PySide6.QtCore import QRectF

from core.blocks import Table
from gui.charts.lettering import ROW, ROW_BOLD, Face, width_of, wrap
from gui.charts.sheet import Sheet

PAD_ACROSS, PAD_DOWN = 8, 6
GUTTER = 16  # more, where words follow figures that are set flush right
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
        self._gutters = [
            GUTTER if before and not own else 0
            for before, own in pairwise([False, *self.flush_right])
        ]
        self._widest_figures = [0.0] * len(table.columns)
        measured = [self._measure(column) for column in range(len(table.columns))]
        self.least, *self._better = ([sizes[rank] for sizes in measured] for rank in range(4))

    def _measure(self, column: int) -> list[float]:
        """Widths with intervals under their estimates, then beside them, then with no cell
        wrapped, and last with the heading unwrapped too."""
        heading, cells = self.table.columns[column], [row[column] for row in self.table.rows]
        sample = [*cells[:SAMPLED_ROWS], max(cells, key=len, default="")]
        widest = max(width_of(cell, ROW) for cell in sample)
        words = [width_of(word, ROW) for cell in sample for word in cell.split()]
        words += [width_of(word, ROW_BOLD) for word in heading.split()]
        tight = usual = min(widest, SHORTEST_PROSE)
        if self.flush_right[column]:
            figures = [cell for cell in sample if FIGURE.fullmatch(cell)]
            self._widest_figures[column] = max((width_of(f, ROW) for f in figures), default=0)
            tight = max((width_of(_interval_below(cell), ROW) for cell in figures), default=0)
            tight, usual = min(tight, LONGEST_FIGURE), min(widest, LONGEST_FIGURE)
        least = max(min(max(words, default=0), LONGEST_WORD), tight)
        sizes = accumulate((least, usual, widest, width_of(heading, ROW_BOLD)), max)
        return [size + 2 * PAD_ACROSS + self._gutters[column] + 2 for size in sizes]

    def widths(self, room: float) -> list[int]:
        """Headings wrap before cells do. The sum exceeds `room` only if the table cannot fit."""
        widths = self.least
        for wanted in (*self._better, [width + room for width in self._better[-1]]):
            spare, lacking = room - sum(widths), sum(wanted) - sum(widths)
            if spare > 0 and lacking > 0:
                share = min(spare / lacking, 1)
                widths = [w + (goal - w) * share for w, goal in zip(widths, wanted, strict=True)]
        whole = [int(width) for width in widths]
        if whole:
            whole[0] += max(int(room) - sum(whole), 0)
        return whole

    def row_height(self, cells: Sequence[str], widths: Sequence[int], face: Face = ROW) -> int:
        lines = (len(self._lines(text, i, widths[i], face)) for i, text in enumerate(cells))
        return face.line * max(lines, default=1) + 2 * PAD_DOWN + 1

    def draw_cell(self, sheet: Sheet, text: str, column: int, area: QRectF, face: Face) -> None:
        """Headings, in bold, sit on their rule; other cells hang from the top."""
        c, lines = sheet.colours, self._lines(text, column, area.width(), face)
        top = area.top() + PAD_DOWN
        if face.bold:
            top = area.bottom() - 1 - PAD_DOWN - face.line * len(lines)
        if self.flush_right[column]:
            sheet.write(lines, area.right() - PAD_ACROSS, top, face, anchor="end")
        else:
            inset = PAD_ACROSS + self._gutters[column] + _indent(text)
            sheet.write(lines, area.left() + inset, top, face)
        y = area.bottom() - 1
        sheet.rule((area.left(), y), (area.right(), y), c.field_line if face.bold else c.line)

    def _lines(self, text: str, column: int, width: float, face: Face) -> list[str]:
        """If one interval of a column must go under its estimate, all do."""
        room, text = width - 2 * PAD_ACROSS - self._gutters[column] - _indent(text), text.strip()
        if self._widest_figures[column] > room and FIGURE.fullmatch(text):
            text = _interval_below(text)
        return wrap(text, room, face, MOST_LINES)


def _indent(text: str) -> float:
    """Leading spaces set a level under its variable."""
    return width_of(text[: len(text) - len(text.lstrip())][:8], ROW)


def _interval_below(figures: str) -> str:
    return figures.replace(" (", "\n(", 1)
