"""From the average patient's risk to this patient's, one arrow for each variable."""

import math
from functools import partial

from core.blocks import Waterfall
from core.report.tabulate import running_totals, signed, total_figures
from gui.charts.figure import Figure, Spot
from gui.charts.key import CIRCLE, DIAMOND, Entry, Key, marker
from gui.charts.lettering import SMALL, width_of
from gui.charts.rows import Row, Rows
from gui.charts.sheet import Shape, Sheet, polyline

HALF_THICKNESS, TIP, SHORTEST = 7, 6, 4
SWATCH = 14
UNIT = "percentage points"


class WaterfallFigure(Figure):
    def __init__(self, chart: Waterfall, width: float, compact: bool) -> None:
        self.chart, self.width = chart, width
        self.totals = running_totals(chart)
        self._shown = total_figures(chart)
        rows = [
            Row(chart.start_label, figure=self._shown[0], strong=True),
            *(Row(step.label, step.value, signed(chart.axis, step.change)) for step in chart.steps),
            Row(chart.end_label, figure=self._shown[-1], strong=True),
        ]
        note = f"Changes in {UNIT}" if width > 420 else UNIT.capitalize()
        self._note = note if chart.axis.percent else ""
        entries = [
            Entry("Raises risk", partial(_draw_swatch, 1), SWATCH),
            Entry("Lowers risk", partial(_draw_swatch, -1), SWATCH),
        ]
        self._key = Key(entries, width - width_of(self._note, SMALL) - 12)
        top, pitch = self._key.height + 6, 23 if compact else 28
        self.rows = Rows(rows, chart.axis, [self._reach()], width=width, top=top, pitch=pitch)
        self.height = self.rows.height

    def draw(self, sheet: Sheet) -> None:
        c, rows = sheet.colours, self.rows
        self._key.draw(sheet, 0, 0)
        sheet.write(self._note, self.width, 0, SMALL, c.muted, "end")
        rows.draw(sheet)
        xs = [rows.scale.pixel(total) for total in self.totals]
        for index, x in enumerate(xs):
            rows.join(sheet, index, x, c.muted)
        for index, step in enumerate(self.chart.steps):
            start, y = xs[index], rows.middle(index + 1)
            if step.change:
                length = math.copysign(max(abs(xs[index + 1] - start), SHORTEST), step.change)
                _draw_arrow(sheet, start, length, y)
        sheet.add(
            Shape(marker(CIRCLE, xs[0], rows.middle(0), 5), c.card, c.muted, weight=2),
            Shape(marker(DIAMOND, xs[-1], rows.middle(len(xs)), 6), c.text, c.card),
        )

    def spots(self) -> list[Spot]:
        chart, shown, (first, *between, last) = self.chart, self._shown, self.rows.areas
        unit = f" {UNIT}" if chart.axis.percent else ""
        steps = [
            Spot(
                area,
                ": ".join(filter(None, (step.label, step.value))),
                (signed(chart.axis, step.change) + unit, f"From {before} to {after}"),
            )
            for step, area, before, after in zip(
                chart.steps, between, shown[:-1], shown[1:], strict=True
            )
        ]
        return [
            Spot(first, chart.start_label, (f"{chart.axis.title}: {shown[0]}",)),
            *steps,
            Spot(last, chart.end_label, (f"{chart.axis.title}: {shown[-1]}",)),
        ]

    def _reach(self) -> list[float]:
        """A little beyond the path taken, but not into risks that cannot be."""
        least, most = min(self.totals), max(self.totals)
        margin = max((most - least) * 0.08, 0.002)
        if not self.chart.axis.percent:
            return [least - margin, most + margin]
        return [max(least - margin, min(least, 0)), min(most + margin, max(most, 1))]


def _draw_swatch(direction: int, sheet: Sheet, left: float, y: float) -> None:
    _draw_arrow(sheet, left + (SWATCH if direction < 0 else 0), direction * SWATCH, y, half=5)


def _draw_arrow(
    sheet: Sheet, x: float, length: float, y: float, half: int = HALF_THICKNESS
) -> None:
    neck = x + length - math.copysign(min(TIP, abs(length)), length)
    corners = [(x, y - half), (neck, y - half), (x + length, y), (neck, y + half), (x, y + half)]
    colour = sheet.colours.raises if length > 0 else sheet.colours.lowers
    sheet.add(Shape(polyline(corners, closed=True), fill=colour))
