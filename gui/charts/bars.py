"""Bars from zero, or a forest plot of estimates about a reference line."""

import math
from dataclasses import replace

from PySide6.QtCore import QRectF

from core.blocks import Bar, Bars
from core.report.tabulate import NOT_ESTIMABLE, bar_figures
from gui.charts.figure import Figure, Spot, with_interval
from gui.charts.key import SQUARE, marker
from gui.charts.rows import Row, Rows
from gui.charts.scale import Values
from gui.charts.sheet import Shape, Sheet, polyline, rectangle

THICKNESS = 14
MANY_ROWS = 16
FARTHEST_LIMIT = 20  # times beyond the outermost estimate, on a log axis


class BarsFigure(Figure):
    def __init__(self, chart: Bars, width: float, compact: bool) -> None:
        self.width = width
        self._estimates = [with_interval(*cells) for cells in bar_figures(chart.axis, chart.bars)]
        bars = tuple(
            replace(bar, text=bar.text or (estimate if _is_known(bar.value) else NOT_ESTIMABLE))
            for bar, estimate in zip(chart.bars, self._estimates, strict=True)
        )
        self.chart = replace(chart, bars=bars)
        rows = [Row(bar.label, figure=bar.text) for bar in bars]
        pitch = 24 if compact or len(bars) > MANY_ROWS else 30
        self.rows = Rows(rows, chart.axis, _reach(chart), width=width, top=0, pitch=pitch)
        self.height = self.rows.height

    def draw(self, sheet: Sheet) -> None:
        c, reference, scale = sheet.colours, self.chart.reference, self.rows.scale
        self.rows.draw(sheet)
        if scale.holds(reference or 0):
            self.rows.upright(sheet, reference or 0, c.muted)
        for index, bar in enumerate(self.chart.bars):
            if bar.value is None or math.isnan(bar.value):
                continue
            x, y = scale.pixel(bar.value), self.rows.middle(index)
            if reference is None:
                left, right = sorted((scale.pixel(0), x))
                area = QRectF(left, y - THICKNESS / 2, max(right - left, 1), THICKNESS)
                # Paler under an interval, whose inner half would otherwise be lost.
                opacity = 0.55 if _is_known(bar.low) else 1
                sheet.add(Shape(rectangle(area, 2), fill=c.series[0], opacity=opacity))
            self._draw_interval(sheet, bar, y, c.text if reference is None else c.series[0])
            if reference is not None and scale.holds(bar.value):
                sheet.add(Shape(marker(SQUARE, x, y, 5.5), fill=c.series[0], stroke=c.card))

    def spots(self) -> list[Spot]:
        return [
            Spot(area, bar.label, (f"{self.chart.axis.title}: {estimate}", *_added(bar, estimate)))
            for bar, estimate, area in zip(
                self.chart.bars, self._estimates, self.rows.areas, strict=True
            )
        ]

    def _draw_interval(self, sheet: Sheet, bar: Bar, y: float, colour: str) -> None:
        """A limit beyond the axis ends in an arrowhead."""
        if bar.low is None or bar.high is None or math.isnan(bar.low) or math.isnan(bar.high):
            return
        scale = self.rows.scale
        path = polyline([(scale.pixel(bar.low), y), (scale.pixel(bar.high), y)])
        for limit in (bar.low, bar.high):
            x = scale.pixel(limit)
            back = 0 if scale.holds(limit) else 5 if limit < scale.low else -5
            path.addPath(polyline([(x + back, y - 4), (x, y), (x + back, y + 4)]))
        sheet.add(Shape(path, stroke=colour, weight=1.5))


def _is_known(value: float | None) -> bool:
    return value is not None and not math.isnan(value)


def _added(bar: Bar, estimate: str) -> tuple[str, ...]:
    return () if estimate.startswith(bar.text) else (bar.text,)


def _reach(chart: Bars) -> list[Values]:
    """What the axis must hold. One wild interval is not allowed to flatten all the others."""
    origin = chart.reference or 0
    bars = [bar for bar in chart.bars if _is_known(bar.value)]
    values = [origin, *(bar.value for bar in bars if bar.value and math.isfinite(bar.value))]
    limits = [v for bar in bars for v in (bar.low, bar.high) if v is not None and math.isfinite(v)]
    if chart.axis.log:
        least, most = min(values) / FARTHEST_LIMIT, max(values) * FARTHEST_LIMIT
        return [values, [limit for limit in limits if least <= limit <= most]]
    least, most = min(values + limits), max(values + limits)
    margin = 0 if chart.reference is None else (most - least) * 0.04
    return [[least - margin, most + margin]]
