"""One hundred people: filled for those to whom something happened, in outline for the rest."""

import math
from functools import cache

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath, QTransform

from core.blocks import IconArray
from gui.charts.figure import Figure, Spot
from gui.charts.lettering import BODY_BOLD, ROW, width_of, wrap
from gui.charts.sheet import Shape, Sheet, polyline
from gui.theme import Colours

TALLNESS = 1.3  # of a person's cell
KEY_CELL = 17
KEY_WIDTH = 170
GUTTER = 24
WIDE = 640


class IconArrayFigure(Figure):
    def __init__(self, chart: IconArray, width: float, compact: bool) -> None:
        self.chart, self.width, self._short = chart, width, compact or width >= WIDE
        across, down, smallest = (20, 5, 17) if self._short else (10, 10, 22)
        largest = 21 if compact else 26
        beside = width >= across * smallest + GUTTER + KEY_WIDTH
        self._cell = min((width - (GUTTER + KEY_WIDTH if beside else 0)) // across, largest)
        self._pitch = round(self._cell * TALLNESS)
        crowd_height = down * self._pitch
        self._key_left = across * self._cell + GUTTER if beside else 0
        counts = max((width_of(str(count), BODY_BOLD) for _, count in chart.groups), default=0)
        self._count_end = self._key_left + KEY_CELL + 6 + counts
        room = width - self._count_end - 6
        self._names = [wrap(name, room, ROW, 5) for name, _ in chart.groups]
        self._key_rows = [ROW.line * len(lines) + 8 for lines in self._names]
        key_height = sum(self._key_rows)
        self._key_top = max((crowd_height - key_height) // 2, 0) if beside else crowd_height + 6
        self.height = max(crowd_height, self._key_top + key_height)

    def draw(self, sheet: Sheet) -> None:
        top = self._key_top
        for group, cells in enumerate(self._cells()):
            for cell in cells:
                self._draw_person(sheet, group, cell)
            self._draw_person(sheet, group, QRectF(self._key_left, top + 2, KEY_CELL, 0))
            sheet.write(str(len(cells)), self._count_end, top + 4, BODY_BOLD, anchor="end")
            sheet.write(self._names[group], self._count_end + 6, top + 5, ROW)
            top += self._key_rows[group]

    def spots(self) -> list[Spot]:
        return [
            Spot(cells[0], name, (f"{count} in 100",), tuple(cells[1:]))
            for (name, count), cells in zip(self.chart.groups, self._cells(), strict=True)
            if cells
        ]

    def _cells(self) -> list[list[QRectF]]:
        """By group. The short form fills by columns of five, so that it reads like a bar."""
        cells, first = [], 0
        for _, count in self.chart.groups:
            people = range(first, first + count)
            places = [divmod(n, 5) if self._short else (n % 10, n // 10) for n in people]
            size = (self._cell, self._pitch)
            cells.append([QRectF(x * size[0], y * size[1], *size) for x, y in places])
            first += count
        return cells

    def _draw_person(self, sheet: Sheet, group: int, cell: QRectF) -> None:
        c, size = sheet.colours, cell.width()
        place = QTransform(size, 0, 0, size, cell.left(), cell.top())
        if group == len(self.chart.groups) - 1:
            sheet.add(Shape(place.map(_person()), stroke=c.field_line, weight=1.1))
            return
        colour = ink_of(group, c)
        sheet.add(Shape(place.map(_person()), colour, colour, weight=1.1))
        if group:
            sheet.add(Shape(place.map(_badge(group)), stroke=c.card, weight=size / 12))


def ink_of(group: int, colours: Colours) -> str:
    """Green comes last: among bad outcomes it would read as a good one."""
    blue, _, green, *others = colours.series
    inks = (colours.raises, blue, others[0], colours.muted, *others[1:], green)
    return inks[group % len(inks)]


@cache
def _person() -> QPainterPath:
    """Head and shoulders in a cell one unit wide: a whole figure blurs at this size."""
    path = QPainterPath()
    path.addEllipse(QPointF(0.5, 0.3), 0.185, 0.185)
    path.moveTo(0.17, 1.04)
    path.lineTo(0.17, 0.86)
    path.cubicTo(0.17, 0.68, 0.29, 0.58, 0.44, 0.58)
    path.lineTo(0.56, 0.58)
    path.cubicTo(0.71, 0.58, 0.83, 0.68, 0.83, 0.86)
    path.lineTo(0.83, 1.04)
    path.quadTo(0.83, 1.1, 0.77, 1.1)
    path.lineTo(0.23, 1.1)
    path.quadTo(0.17, 1.1, 0.17, 1.04)
    return path


def _badge(strokes: int) -> QPainterPath:
    """A dash, a cross, a star: what tells further groups apart without their colour."""
    path = QPainterPath()
    for index in range(strokes):
        angle = math.pi * index / strokes
        dx, dy = 0.17 * math.cos(angle), 0.17 * math.sin(angle)
        path.addPath(polyline([(0.5 - dx, 0.86 - dy), (0.5 + dx, 0.86 + dy)]))
    return path
