"""From values to pixels, with round ticks, and the axis along the foot of a plot."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise

import numpy as np

from core.arrays import Floats
from core.blocks import Axis
from core.report.tabulate import MINUS
from gui.charts.lettering import SMALL, width_of, wrap
from gui.charts.sheet import Sheet

TICK = 4
TICK_ROW = TICK + 3 + SMALL.line
LABEL_GAP = 10
LOG_MULTIPLES = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))
Values = Floats | Sequence[float | None] | None


@dataclass(frozen=True)
class Scale:
    axis: Axis
    low: float
    high: float
    start: float  # the pixel of `low`
    end: float
    ticks: tuple[float, ...] = ()

    def pixels(self, values: Floats) -> Floats:
        """NaN stays NaN. Infinity, and zero on a log axis, land far outside the plot."""
        low, high, values = self.low, self.high, np.asarray(values, dtype=float)
        if self.axis.log:
            low, high, values = math.log(low), math.log(high), np.log(np.maximum(values, 1e-300))
        share = np.clip((values - low) / (high - low), -1e4, 1e4)
        return self.start + share * (self.end - self.start)

    def pixel(self, value: float) -> float:
        """Held within the plot."""
        return float(self.pixels(np.array([min(max(value, self.low), self.high)]))[0])

    def holds(self, value: float) -> bool:
        slack = 1e-9 * (abs(value) if self.axis.log else self.high - self.low)
        return self.low - slack <= value <= self.high + slack

    def tick_labels(self) -> list[str]:
        shown = [tick * (100 if self.axis.percent else 1) for tick in self.ticks]
        if any(tick and not 1e-5 < abs(tick) < 1e9 for tick in shown):
            texts = [f"{tick:.4g}" for tick in shown]
        else:
            places = [len(f"{tick:.6f}".rstrip("0").partition(".")[2]) for tick in shown]
            if not self.axis.log:
                places = [max(places) for _ in places]
            texts = [f"{tick:z,.{p}f}" for tick, p in zip(shown, places, strict=True)]
        return [text.replace("-", MINUS) + ("%" if self.axis.percent else "") for text in texts]


def fit_scale(
    axis: Axis, values: Iterable[Values], start: float, end: float, *, upright: bool = False
) -> Scale:
    """A scale that holds `values`, unless the axis sets its own limits.

    An upright scale runs on to the next tick, so that grid lines close the plot above and below.
    """
    low, high = _extent(axis, values)
    bare = Scale(axis, low, high, start, end)
    spacing = 38 if upright else 48
    candidates = _log_ticks(bare) if axis.log and high / low > 3 else _even_ticks(bare, upright)
    return next(scale for scale in candidates if _roomy(scale, spacing, upright))


def foot_height(axis: Axis, width: float) -> int:
    return TICK_ROW + 4 + SMALL.line * len(wrap(axis.title, width, SMALL, 2))


def draw_foot(sheet: Sheet, scale: Scale, y: float) -> None:
    """The axis line at `y`, with its ticks, their labels and the title."""
    c = sheet.colours
    sheet.rule((scale.start, y), (scale.end + 1, y), c.field_line)
    for tick, text in zip(scale.ticks, scale.tick_labels(), strict=True):
        x = scale.pixel(tick)
        sheet.rule((x, y), (x, y + TICK + 1), c.field_line)
        write_centred(sheet, [text], x, y + TICK + 3, c.muted)
    title = wrap(scale.axis.title, sheet.width, SMALL, 2)
    write_centred(sheet, title, (scale.start + scale.end) / 2, y + TICK_ROW + 4, c.text)


def write_centred(sheet: Sheet, lines: list[str], x: float, top: float, colour: str) -> None:
    """Centred on `x`, but moved inward rather than cut off at the edge of the sheet."""
    half = max(width_of(line, SMALL) for line in lines) / 2
    sheet.write(lines, min(max(x, half), sheet.width - half), top, SMALL, colour, "middle")


def _extent(axis: Axis, values: Iterable[Values]) -> tuple[float, float]:
    known = np.concatenate([[], *(np.asarray(v, dtype=float) for v in values if v is not None)])
    known = known[np.isfinite(known) & (known > 0 if axis.log else True)]
    least, most = (float(known.min()), float(known.max())) if known.size else (1.0, 1.0)
    if axis.log:
        margin = (most / least) ** 0.04 if most > least else 2
        least, most = least / margin, most * margin
    elif most - least <= 1e-9 * abs(most):
        least, most = min(least, 0), max(most, 0) * 1.25
    low = least if axis.low is None or (axis.log and axis.low <= 0) else axis.low
    high = most if axis.high is None else axis.high
    if high <= low:
        high = low * 4 if axis.log else low + (0.01 if axis.percent else 1)
    return low, high


def _even_ticks(scale: Scale, run_on: bool) -> Iterator[Scale]:
    """Ever wider round steps, starting from about ten to the axis."""
    span = scale.high - scale.low
    steps = (
        m * 10.0**power for power in count(math.floor(math.log10(span)) - 1) for m in (1, 2, 5)
    )
    for step in (step for step in steps if span / step < 10.5):
        low, high = scale.low, scale.high
        if run_on and not scale.axis.log and step <= span:
            low = math.floor(low / step + 1e-9) * step if scale.axis.low is None else low
            high = math.ceil(high / step - 1e-9) * step if scale.axis.high is None else high
        multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        yield replace(scale, low=low, high=high, ticks=tuple(k * step for k in multiples))


def _log_ticks(scale: Scale) -> Iterator[Scale]:
    powers = range(math.floor(math.log10(scale.low)), math.ceil(math.log10(scale.high)) + 1)
    for multiples in LOG_MULTIPLES:
        ticks = (multiple * 10.0**power for power in powers for multiple in multiples)
        yield replace(scale, ticks=tuple(filter(scale.holds, ticks)))
    for stride in count(2):
        ticks = (10.0**power for power in powers if power % stride == 0)
        yield replace(scale, ticks=tuple(filter(scale.holds, ticks)))


def _roomy(scale: Scale, spacing: float, upright: bool) -> bool:
    if len(scale.ticks) < 2:
        return True
    # A short axis, or the crowded end of a log one, is better off with close ticks than with few.
    spacing = min(spacing, abs(scale.end - scale.start) / (12 if scale.axis.log else 5.5))
    widest = max(width_of(text, SMALL) for text in scale.tick_labels())
    needed = max(spacing, SMALL.line + 2 if upright else widest + LABEL_GAP)
    pixels = scale.pixels(np.array(scale.ticks)).tolist()
    return all(abs(after - before) >= needed for before, after in pairwise(pixels))
