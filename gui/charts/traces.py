"""One series in pixels: its line, band or points, cut to the plot and thinned to what shows."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainterPath

from core.arrays import Flags, Floats, Integers
from core.blocks import Series
from gui.charts.key import marker
from gui.charts.scale import Scale
from gui.charts.sheet import Dots, Shape, Sheet, polyline, rectangle
from gui.theme import Colours

DASHES = ((), (11, 3), (2.5, 2.5), (9, 2.5, 2.5, 2.5), (5, 2.5), (9, 2, 2, 2, 2, 2), (18, 3))
REFERENCE_DASHES = ((5, 4), (1.5, 3), (10, 3, 1.5, 3))
SWATCH = 26
MOST_MARKERS, MOST_DOTS = 60, 1500
CAP = 3
SMALLEST_STEP = 1.5  # pixels


@dataclass(frozen=True)
class Trace:
    series: Series
    rank: int  # among the named series, or among the references
    named: bool = False  # at its end, so that it needs no dashes

    @property
    def is_cloud(self) -> bool:
        return len(self.series.x) > MOST_MARKERS

    def colour(self, colours: Colours) -> str:
        if self.series.reference:
            return colours.muted
        return colours.series[self.rank % len(colours.series)]

    def draw_swatch(self, sheet: Sheet, left: float, y: float) -> None:
        if self.series.style == "points":
            sheet.add(self._marker(sheet, left + SWATCH / 2, y))
        else:
            sheet.add(self._line(sheet, polyline([(left, y), (left + SWATCH, y)])))

    def draw_band(self, sheet: Sheet, x: Scale, y: Scale) -> None:
        series = self.series
        if series.style == "points" or series.low is None or series.high is None:
            return
        low, high = (self._vertices(x, y, values) for values in (series.low, series.high))
        plot = plot_area(x, y)
        for run in _unbroken(low + high):
            outline = np.vstack([thinned(high[run]), thinned(low[run])[::-1]])
            path = polyline(outline.tolist(), closed=True)
            if not _inside(outline, plot).all():
                path = path.intersected(rectangle(plot))
            sheet.add(Shape(path, fill=self.colour(sheet.colours), opacity=0.14))

    def draw(self, sheet: Sheet, x: Scale, y: Scale) -> None:
        if self.series.style == "points":
            self._draw_points(sheet, x, y)
            return
        vertices, plot = self._vertices(x, y, self.series.y), plot_area(x, y)
        for run in _unbroken(vertices):
            points = thinned(vertices[run])
            if np.ptp(points, axis=0).any():
                for part in _within(points, plot):
                    sheet.add(self._line(sheet, polyline(part.tolist())))
            elif _inside(points, plot).all():
                sheet.add(Dots(points[:1].tolist(), self.colour(sheet.colours), 5))

    def shown_points(self, x: Scale, y: Scale) -> tuple[Integers, Floats]:
        """Which points are drawn, and where. A crowd loses only points hidden by a neighbour."""
        centres = np.column_stack([x.pixels(self.series.x), y.pixels(self.series.y)])
        shown, cell = np.flatnonzero(_inside(centres, plot_area(x, y))), 1.0
        while len(shown) > MOST_DOTS:
            cells = (centres[shown] // cell) @ np.array([1e5, 1])
            shown, cell = shown[np.unique(cells, return_index=True)[1]], cell * 1.3
        return shown, centres[shown]

    def _draw_points(self, sheet: Sheet, x: Scale, y: Scale) -> None:
        series, colour = self.series, self.colour(sheet.colours)
        shown, centres = self.shown_points(x, y)
        if series.low is not None and series.high is not None:
            for across, *limits in zip(
                centres[:, 0].tolist(), series.low[shown], series.high[shown], strict=True
            ):
                if not np.isnan(limits).any():
                    sheet.add(Shape(_error_bar(across, limits, y), stroke=colour, weight=1.25))
        if not self.is_cloud:
            sheet.add(*(self._marker(sheet, *centre) for centre in centres.tolist()))
        elif self.rank == 0:
            sheet.add(Dots(centres.tolist(), colour, 5, opacity=0.45))
        else:
            paths = (marker(self.rank, across, up, 2.5) for across, up in centres.tolist())
            sheet.add(*(Shape(path, fill=colour, opacity=0.45) for path in paths))

    def _vertices(self, x: Scale, y: Scale, values: Floats) -> Floats:
        across, up = x.pixels(self.series.x), y.pixels(values)
        if self.series.style == "steps":
            across, up = np.repeat(across, 2)[1:], np.repeat(up, 2)[:-1]
        return np.column_stack([across, up])

    def _line(self, sheet: Sheet, path: QPainterPath) -> Shape:
        dashes, weight = (REFERENCE_DASHES, 1.4) if self.series.reference else (DASHES, 2)
        dash = () if self.named and not self.series.reference else dashes[self.rank % len(dashes)]
        return Shape(path, stroke=self.colour(sheet.colours), weight=weight, dash=dash)

    def _marker(self, sheet: Sheet, x: float, y: float) -> Shape:
        c, path = sheet.colours, marker(self.rank, x, y, 4.5)
        if self.series.reference:
            return Shape(path, fill=c.card, stroke=c.muted, weight=1.4)
        return Shape(path, fill=self.colour(c), stroke=c.card)


def plot_area(x: Scale, y: Scale) -> QRectF:
    return QRectF(x.start, y.end, x.end - x.start, y.start - y.end)


def _error_bar(across: float, limits: list[float], y: Scale) -> QPainterPath:
    """An end beyond the plot has no cap, so that it is not taken for the limit."""
    path = polyline((across, y.pixel(limit)) for limit in limits)
    for up in map(y.pixel, filter(y.holds, limits)):
        path.addPath(polyline([(across - CAP, up), (across + CAP, up)]))
    return path


def _unbroken(points: Floats) -> list[slice]:
    """The runs of points between gaps."""
    known = np.isfinite(points).all(axis=1)
    edges = np.flatnonzero(np.diff(known, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


def thinned(points: Floats) -> Floats:
    """Every corner that can be seen, and a point every few pixels among those that cannot.

    Stroking thousands of steps smaller than a pixel would hold up the window.
    """
    moves = np.hypot(*np.diff(points, axis=0).T)
    seen = moves > SMALLEST_STEP
    due = np.diff(np.cumsum(moves) // (3 * SMALLEST_STEP), prepend=0) > 0
    return points[np.append(True, seen | due) | np.append(seen, True)]


def _corners(plot: QRectF) -> tuple[Floats, Floats]:
    slack = 0.01  # rounding must not cut off a line that runs along an edge
    return (
        np.array([plot.left(), plot.top()]) - slack,
        np.array([plot.right(), plot.bottom()]) + slack,
    )


def _inside(points: Floats, plot: QRectF) -> Flags:
    least, most = _corners(plot)
    return np.asarray(((points >= least) & (points <= most)).all(axis=1))


def _within(points: Floats, plot: QRectF) -> list[Floats]:
    """The stretches of a line that lie in the plot, each ending exactly on its edge."""
    inside = _inside(points, plot)
    if inside.all():
        return [points]
    starts, moves = points[:-1], np.diff(points, axis=0)
    # The share of each segment at which it meets each edge; a tiny move stands in for none.
    meets = (np.array(_corners(plot))[:, None] - starts) / np.where(moves == 0, 1e-12, moves)
    enters = np.maximum(meets.min(axis=0).max(axis=1), 0)
    leaves = np.minimum(meets.max(axis=0).min(axis=1), 1)
    stretches: list[list[Floats]] = []
    for index in np.flatnonzero(enters < leaves).tolist():
        if not stretches or not inside[index]:
            stretches.append([starts[index] + enters[index] * moves[index]])
        stretches[-1].append(starts[index] + leaves[index] * moves[index])
    return [np.array(stretch) for stretch in stretches]
