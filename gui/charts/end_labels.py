"""Names written at the ends of their lines, which spares the reader a key and the lines a dash."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from gui.charts.lettering import SMALL, SMALL_BOLD, width_of
from gui.charts.scale import Scale
from gui.charts.sheet import Shape, Sheet, polyline
from gui.charts.traces import Trace

MOST_LINES = 4
LARGEST_SHARE = 0.22  # of the chart's width
FARTHEST_NUDGE = 8
INDENT = 12


@dataclass(frozen=True)
class EndLabel:
    trace: Trace
    x: float  # the line's last point, as values
    y: float
    nudge: float  # pixels down from it, to clear a neighbour

    @property
    def width(self) -> float:
        return INDENT + width_of(self.trace.series.name, SMALL_BOLD)

    def draw(self, sheet: Sheet, x: Scale, y: Scale) -> None:
        colour, level = self.trace.colour(sheet.colours), y.pixel(self.y)
        corners = [(x.pixel(self.x), level), (x.end, level), (x.end + 8, level + self.nudge)]
        sheet.add(Shape(polyline(corners), stroke=colour, dash=(1, 2)))
        top = level + self.nudge - SMALL.line / 2
        sheet.write(self.trace.series.name, x.end + INDENT, top, SMALL_BOLD, colour)


def end_labels(traces: Sequence[Trace], x: Scale, y: Scale, width: float) -> list[EndLabel]:
    """Empty unless every line ends on the right, in view and apart from the rest."""
    if not 2 <= len({trace.series.name for trace in traces}) == len(traces) <= MOST_LINES:
        return []
    ends = []
    for trace in traces:
        series = trace.series
        known = np.flatnonzero(np.isfinite(series.x) & np.isfinite(series.y))
        if series.style == "points" or not series.name or not known.size:
            return []
        last = known[-1]
        across, up = float(series.x[last]), float(series.y[last])
        if not (x.holds(across) and y.holds(up) and x.pixel(across) > (x.start + 2 * x.end) / 3):
            return []
        ends.append((trace, across, up))
    ends.sort(key=lambda end: -end[2])
    levels = np.array([y.pixel(up) for *_, up in ends])
    nudges = spread(levels, np.full(len(levels), SMALL.line)) - levels
    labels = [EndLabel(*end, nudge) for end, nudge in zip(ends, nudges.tolist(), strict=True)]
    fit = all(label.width <= width * LARGEST_SHARE for label in labels)
    distinct = np.diff(levels).min() >= 4 and np.abs(nudges).max() <= FARTHEST_NUDGE
    return labels if fit and distinct and levels[-1] + nudges[-1] <= y.start else []


def spread(levels: Floats, sizes: Floats, least: float = -np.inf, most: float = np.inf) -> Floats:
    """Centres clear of each other: midway between pushing them all down and pushing them all up."""
    stack = sizes.cumsum() - sizes / 2
    down = np.maximum.accumulate(levels - stack)
    up = np.minimum.accumulate((levels - stack)[::-1])[::-1]
    return np.asarray(((down + up) / 2).clip(least, most - sizes.sum()) + stack)
