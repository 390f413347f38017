"""Lines, steps and points on two axes, with the numbers at risk beneath."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF

from core.arrays import Floats
from core.blocks import AtRisk, Curves, Series
from core.report.tabulate import figures, read_off
from gui.charts.end_labels import end_labels
from gui.charts.figure import Figure, Spot, with_interval
from gui.charts.key import BEFORE_NAME, Entry, Key
from gui.charts.lettering import SMALL, SMALL_BOLD, elide, width_of, wrap
from gui.charts.scale import LABEL_GAP, Scale, draw_foot, fit_scale, foot_height, write_centred
from gui.charts.sheet import Sheet
from gui.charts.traces import SWATCH, Trace, plot_area

RIGHT = 16
LARGEST_SQUARE = 340
COUNT_ROW = SMALL.line + 2
MOST_STOPS = 200
POINT_REACH = 7


class CurvesFigure(Figure):
    def __init__(self, chart: Curves, width: float, compact: bool) -> None:
        self.chart, self.width = chart, width
        self.traces = _traces(chart.series)
        self.at_risk = chart.at_risk or AtRisk((), {})
        square = not compact and any(map(_is_diagonal, chart.series))
        tall = _plot_height(width, compact, square)
        values = [v for series in chart.series for v in (series.y, series.low, series.high)]
        y = fit_scale(chart.y, values, tall, 0, upright=True)
        ticks = max((width_of(text, SMALL) for text in y.tick_labels()), default=0) + 9
        left, right = round(max(ticks, self._counts_margin())), width - RIGHT
        inset = max((right - left - tall) // 2, 0) if square else 0
        self.x = self._fit_across(left + inset, right - inset)
        self._edge = round(self.x.start - ticks)
        if square and (self.x.low, self.x.high) == (y.low, y.high):
            y = replace(y, ticks=self.x.ticks)
        self._ends = [] if square else end_labels(self.traces, self.x, y, width)
        if self._ends:
            self.x = self._fit_across(left, width - max(end.width for end in self._ends) // 1 - 1)
            self.traces = [replace(trace, named=True) for trace in self.traces]
        self._marks = _place_marks(chart.marks, self.x)
        top = self._fit_head()
        self.y = replace(y, start=top + tall, end=top)
        self._counts_top = self.y.start + foot_height(chart.x, width) + 4
        rows = len(self.at_risk.counts)
        self.height = self._counts_top + (COUNT_ROW * (rows + 1) if rows else -2)

    def draw(self, sheet: Sheet) -> None:
        x, y = self.x, self.y
        self.draw_axes(sheet)
        for trace in self.traces:
            trace.draw_band(sheet, x, y)
        self.draw_marks(sheet, sheet.colours.field_line)
        for trace in sorted(self.traces, key=_layer):
            trace.draw(sheet, x, y)
        for end in self._ends:
            end.draw(sheet, x, y)
        if self.at_risk.counts:
            self._draw_counts(sheet)

    def draw_axes(self, sheet: Sheet) -> None:
        c, x, y = sheet.colours, self.x, self.y
        self._key.draw(sheet, self._key_left, 0)
        sheet.write(self._y_title, self._edge, self._y_title_top)
        for tick, text in zip(y.ticks, y.tick_labels(), strict=True):
            level = y.pixel(tick)
            sheet.rule((x.start, level), (x.end, level), c.line if tick else c.field_line)
            sheet.write(text, x.start - 8, level - SMALL.line / 2, SMALL, c.muted, "end")
        draw_foot(sheet, x, y.start)

    def draw_marks(self, sheet: Sheet, colour: str) -> None:
        c, y = sheet.colours, self.y
        for across, text, left, row in self._marks:
            sheet.rule((across, y.end - 2), (across, y.start), colour, (2, 2))
            sheet.write(text, left, y.end - 3 - SMALL.line * (row + 1), SMALL, c.muted)

    def spots(self) -> list[Spot]:
        points = [trace for trace in self.traces if trace.series.style == "points"]
        spots = [spot for trace in points for spot in self._point_spots(trace)]
        lines = [series for series in self.chart.series if series.style != "points"]
        # Among points, a guide line has nothing to tell and would only catch the pointer.
        if not (points and all(series.reference for series in lines)):
            spots += self.line_spots([series for series in lines if not _is_diagonal(series)])
        return sorted(spots, key=lambda spot: spot.area.center().x())

    def _counts_margin(self) -> float:
        if not self.at_risk.counts:
            return 0
        names = max(width_of(name, SMALL) for name in self.at_risk.counts) + BEFORE_NAME + 1
        # Where names would squeeze the plot, the line beside each row and the key identify it.
        return SWATCH + (names if names < self.width * 0.24 else 0) + self._count_width() / 2 + 12

    def _count_width(self) -> float:
        counts = [count for row in self.at_risk.counts.values() for count in row]
        return max((width_of(f"{count:,}", SMALL) for count in counts), default=0)

    def _fit_across(self, left: float, right: float) -> Scale:
        chart, times = self.chart, self.at_risk.times
        values = [np.array([*times, *(at for at, _ in chart.marks)]), *(s.x for s in chart.series)]
        x = fit_scale(chart.x, values, left, right)
        if any(series.style == "points" and not series.reference for series in chart.series):
            margin = 0 if chart.x.log else (x.high - x.low) * 0.03
            x = fit_scale(chart.x, [[x.low - margin, x.high + margin]], left, right)
        times = tuple(filter(x.holds, times))
        for stride in range(1, len(times) + 1):
            counted = replace(x, ticks=times[::stride])
            widest = max(self._count_width(), *(width_of(t, SMALL) for t in counted.tick_labels()))
            gaps = (b - a for a, b in pairwise(map(x.pixel, counted.ticks)))
            if all(gap >= widest + LABEL_GAP for gap in gaps):
                return counted
        return x

    def _fit_head(self) -> float:
        """The key shares a line with the title of the upright axis if it can, or sits above it."""
        named: dict[str, list[Trace]] = {}
        for trace in self.traces:
            if trace.series.name and len(self.traces) > 1 and not trace.named:
                named.setdefault(trace.series.name, []).append(trace)
        room = self.width - self._edge
        self._key = Key([_entry(name, traces) for name, traces in named.items()], room)
        self._y_title = wrap(self.chart.y.title, room, SMALL, 2)
        self._key_left = self.x.end - self._key.width
        self._y_title_top = 0.0
        title_end = self._edge + width_of(self.chart.y.title, SMALL) + 32
        if self._key.height > SMALL.line or (named and self._key_left < title_end):
            self._key_left, self._y_title_top = self._edge, self._key.height + 10
        marks = SMALL.line * len({row for *_, row in self._marks})
        key_beside = bool(named) and not self._y_title_top
        if not key_beside and all(left > title_end for _, _, left, _ in self._marks):
            marks -= SMALL.line
        return self._y_title_top + SMALL.line * len(self._y_title) + max(marks + 6, 14)

    def _draw_counts(self, sheet: Sheet) -> None:
        sheet.write("Number at risk", 0, self._counts_top, SMALL_BOLD)
        traces = {trace.series.name: trace for trace in self.traces}
        for row, (name, counts) in enumerate(self.at_risk.counts.items(), start=1):
            top = self._counts_top + row * COUNT_ROW
            left = SWATCH + BEFORE_NAME if name in traces else 0
            room = self.x.start - self._count_width() / 2 - 10 - left
            if name in traces:
                traces[name].draw_swatch(sheet, 0, top + SMALL.line / 2)
            if room > 12:
                sheet.write(elide(name, room, SMALL), left, top)
            for time, count in zip(self.at_risk.times, counts, strict=True):
                if time in self.x.ticks:
                    write_centred(
                        sheet, [f"{count:,}"], self.x.pixel(time), top, sheet.colours.text
                    )

    def _point_spots(self, trace: Trace) -> list[Spot]:
        series, chart = trace.series, self.chart
        shown, centres = trace.shown_points(self.x, self.y)
        blank = np.full(len(series.x), np.nan)
        columns = [(blank if v is None else v)[shown] for v in (series.y, series.low, series.high)]
        return [
            Spot(
                QRectF(x - POINT_REACH, y - POINT_REACH, 2 * POINT_REACH, 2 * POINT_REACH),
                series.name,
                (f"{chart.x.title}: {across}", f"{chart.y.title}: {estimate}"),
            )
            for (x, y), across, estimate in zip(
                centres.tolist(),
                figures(chart.x, series.x[shown]),
                self._estimates(columns),
                strict=True,
            )
        ]

    def line_spots(self, lines: list[Series]) -> list[Spot]:
        at, chart, plot = self._stops(lines), self.chart, plot_area(self.x, self.y)
        readings = [
            self._estimates([read_off(series, v, at) for v in (series.y, series.low, series.high)])
            for series in lines
        ]
        names = [series.name if len(lines) > 1 else chart.y.title for series in lines]
        spots = [
            Spot(
                QRectF(x, plot.top(), 0, plot.height()),
                f"{chart.x.title}: {place}",
                tuple(f"{n or chart.y.title}: {v}" for n, v in zip(names, found, strict=True) if v),
            )
            for x, place, *found in zip(
                self.x.pixels(at).tolist(), figures(chart.x, at), *readings, strict=True
            )
        ]
        return [spot for spot in spots if spot.lines]

    def _stops(self, lines: list[Series]) -> Floats:
        """Where the crosshair rests: on the data, and always on the ticks and marks."""
        at = np.unique(np.concatenate([[], *(series.x for series in lines)]))
        at = at[(at >= self.x.low) & (at <= self.x.high)]
        cell = (self.x.end - self.x.start) / MOST_STOPS
        at = at[np.unique(self.x.pixels(at) // cell, return_index=True)[1]]
        fixed = [*self.x.ticks, *filter(self.x.holds, (place for place, _ in self.chart.marks))]
        apart = np.abs(self.x.pixels(at)[:, None] - self.x.pixels(np.array(fixed))) > 1
        return np.union1d(at[apart.all(axis=1)], fixed)

    def _estimates(self, columns: list[Floats]) -> list[str]:
        cells = figures(self.chart.y, np.column_stack(columns).ravel())
        triples = zip(cells[::3], cells[1::3], cells[2::3], strict=True)
        return [value and with_interval(value, low, high) for value, low, high in triples]


def _traces(all_series: tuple[Series, ...]) -> list[Trace]:
    """Series of one name, such as points and the curve through them, share a look."""
    ranks: dict[bool, dict[str, int]] = {False: {}, True: {}}
    return [
        Trace(each, ranks[each.reference].setdefault(each.name, len(ranks[each.reference])))
        for each in all_series
    ]


def _entry(name: str, traces: list[Trace]) -> Entry:
    def swatch(sheet: Sheet, left: float, y: float) -> None:
        for trace in sorted(traces, key=_layer):
            trace.draw_swatch(sheet, left, y)

    return Entry(name, swatch, SWATCH)


def _layer(trace: Trace) -> int:
    """From the back: references, clouds of points, lines, then single markers."""
    if trace.series.reference:
        return 0
    if trace.series.style != "points":
        return 2
    return 1 if trace.is_cloud else 3


def _is_diagonal(series: Series) -> bool:
    """The line of chance or of perfect agreement, which should be seen at 45 degrees."""
    return series.reference and len(series.x) > 1 and bool(np.array_equal(series.x, series.y))


def _plot_height(width: float, compact: bool, square: bool) -> int:
    if square:
        return round(min(width - 60, LARGEST_SQUARE))
    least, share, most = (130, 0.26, 170) if compact else (200, 0.48, 280)
    return round(min(max(width * share, least), most))


def _place_marks(
    marks: tuple[tuple[float, str], ...], x: Scale
) -> list[tuple[float, str, float, int]]:
    """Each mark's pixel, label, the label's left end, and its row counted up from the plot."""
    placed = []
    row_ends: dict[int, float] = {}
    for at, name in sorted(mark for mark in marks if x.holds(mark[0])):
        text = elide(name, x.end - x.start, SMALL)
        width = width_of(text, SMALL)
        left = min(max(x.pixel(at) - width / 2, x.start), x.end + RIGHT - width)
        row = next((row for row, end in row_ends.items() if end + 8 <= left), len(row_ends))
        row_ends[row] = left + width
        placed.append((x.pixel(at), text, left, row))
    return placed
