"""Shares over time as bands, each named at its right end."""

from dataclasses import replace

import numpy as np

from core.blocks import Curves, Series, Stack
from gui.charts.curves import RIGHT, CurvesFigure
from gui.charts.end_labels import spread
from gui.charts.figure import Figure, Spot
from gui.charts.icon_array import ink_of
from gui.charts.key import SQUARE, marker
from gui.charts.lettering import SMALL, width_of, wrap
from gui.charts.sheet import Shape, Sheet, polyline
from gui.charts.traces import thinned

LARGEST_SHARE = 0.24  # of the chart's width, for the names
LEADER, INDENT = 16, 32
FIRST_OPACITY, OPACITY = 0.16, 0.88


class StackFigure(Figure):
    """The first band is pale and the rest are coloured from the last, as in the icon array."""

    def __init__(self, chart: Stack, width: float, compact: bool) -> None:
        self.chart, self.width = chart, width
        room = min(
            max((width_of(name, SMALL) for name in chart.shares), default=0) + 1,
            width * LARGEST_SHARE,
        )
        first, last = chart.times[[0, -1]].tolist() if len(chart.times) else (0, 1)
        across, up = replace(chart.x, low=first, high=last), replace(chart.y, low=0, high=1)
        empty = Curves(chart.title, chart.reading, across, up, (), chart.marks)
        self._frame = CurvesFigure(empty, (width - room - INDENT + RIGHT) // 1, compact)
        self.x, self.y, self.height = self._frame.x, self._frame.y, self._frame.height
        most = int((self.y.start - self.y.end) / SMALL.line / max(len(chart.shares), 1))
        self._names = [wrap(name, room, SMALL, min(max(most, 1), 3)) for name in chart.shares]

    def draw(self, sheet: Sheet) -> None:
        self._frame.draw_axes(sheet)
        if len(self.chart.times) and self.chart.shares:
            self._draw_bands(sheet)
        self._frame.draw_marks(sheet, sheet.colours.text)

    def spots(self) -> list[Spot]:
        bands = reversed(self.chart.shares.items())
        return self._frame.line_spots([Series(name, self.chart.times, y) for name, y in bands])

    def _draw_bands(self, sheet: Sheet) -> None:
        c, across = sheet.colours, self.x.pixels(self.chart.times)
        shares = np.nan_to_num([np.zeros(len(across)), *self.chart.shares.values()])
        levels = self.y.pixels(shares.cumsum(axis=0).clip(0, 1))
        edges = [thinned(np.column_stack([across, level])).tolist() for level in levels]
        looks = [(c.field_line, FIRST_OPACITY)]
        looks += [(ink_of(group, c), OPACITY) for group in reversed(range(len(self._names) - 1))]
        for band, (colour, opacity) in enumerate(looks):
            outline = polyline(edges[band] + edges[band + 1][::-1], closed=True)
            sheet.add(Shape(outline, colour, opacity=opacity))
        sheet.add(*(Shape(polyline(edge), stroke=c.card) for edge in edges[2:-1]))
        ends = (levels[:-1, -1] + levels[1:, -1]) / 2
        heights = np.array([SMALL.line * len(lines) for lines in self._names], float)
        middles = spread(ends[::-1], heights[::-1], self.y.end - 8, self.y.start + 6)[::-1]
        for lines, end, middle, look in zip(self._names, ends, middles, looks, strict=True):
            self._draw_name(sheet, lines, end, middle, *look)

    def _draw_name(
        self, sheet: Sheet, lines: list[str], end: float, y: float, colour: str, opacity: float
    ) -> None:
        x = self.x.end
        leader = polyline([(x, end), (x + 4, end), (x + LEADER - 3, y), (x + LEADER, y)])
        sheet.add(Shape(leader, stroke=colour, weight=1.2))
        sheet.add(Shape(marker(SQUARE, x + LEADER + 5, y, 5.5), colour, colour, opacity=opacity))
        sheet.write(lines, x + INDENT, y - SMALL.line * len(lines) / 2)
