"""The figures behind a chart, as a table and as a file for a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.blocks import (
    Axis,
    Bar,
    Bars,
    Beeswarm,
    Chart,
    Curves,
    IconArray,
    Series,
    Stack,
    StateChart,
    Swarm,
    Table,
    Waterfall,
)
from core.report.saving import save

MINUS = "−"
NOT_ESTIMABLE = "Not estimable"
LIMITS = ("Lower limit", "Upper limit")
NUMBER = re.compile(r"[-+−]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?%?")
# Some spreadsheets skip leading blanks, and some accept the full-width signs.
FORMULA = re.compile(r"[\t\r]|\s*[-+=@－＋＝＠]")

Rows = list[tuple[str, ...]]


def as_table(block: Chart | Table) -> Table:
    match block:
        case Table():
            return block
        case Curves():
            rows = _curves(block)
        case Bars():
            rows = _bars(block)
        case Beeswarm():
            rows = _beeswarm(block)
        case Waterfall():
            rows = _waterfall(block)
        case IconArray():
            rows = [("Outcome", "Out of 100"), *((name, str(n)) for name, n in block.groups)]
        case Stack():
            rows = _stack(block)
        case StateChart():
            rows = _state_chart(block)
    return Table(block.title, block.reading, rows[0], tuple(rows[1:]))


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """None and NaN are left blank. Raises a Refusal if the file cannot be written."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(spreadsheet_cell, columns))
    writer.writerows(map(spreadsheet_cell, row) for row in rows)
    # Without the byte order mark Excel reads the file in the local code page.
    save(path, text.getvalue().encode("utf-8-sig", errors="replace"))


def figures(axis: Axis, values: Floats | Sequence[float | None]) -> list[str]:
    """Values in the axis's units, blank where there is none.

    All have the same decimals, except on a log axis, where each keeps at least two digits.
    """
    shown = np.asarray(values, dtype=float) * (100 if axis.percent else 1)
    sizes = np.abs(np.where(np.isfinite(shown), shown, 0))
    leading = sizes if axis.log else np.full(len(sizes), sizes.max(initial=0))
    powers = np.floor(np.log10(np.where(leading > 0, leading, 1))).astype(int)
    decimals = np.clip((1 if axis.log else 2) - powers, 1 if axis.percent else 2, 8)
    if not (axis.percent or axis.log) and np.all(sizes == np.round(sizes)):
        decimals[:] = 0
    unit = "%" if axis.percent else ""
    return [
        "" if math.isnan(v) else f"{v:z.{places}f}{unit}".replace("-", MINUS).replace("inf", "∞")
        for v, places in zip(shown.tolist(), decimals.tolist(), strict=True)
    ]


def signed(axis: Axis, change: float) -> str:
    """A change, in percentage points on a percent axis. A small one keeps its first digit."""
    shown, decimals = (change * 100, 1) if axis.percent else (change, 2)
    for places in (decimals, decimals + 1):
        if round(shown, places):
            return f"{shown:+.{places}f}".replace("-", MINUS)
    return "≈0" if change else "0"


def running_totals(waterfall: Waterfall) -> list[float]:
    """The start, then the value reached after each step."""
    return list(np.cumsum([waterfall.start, *(step.change for step in waterfall.steps)]).tolist())


def total_figures(waterfall: Waterfall) -> list[str]:
    """The running totals, to the one decimal that a risk's changes have."""
    totals = running_totals(waterfall)
    if not waterfall.axis.percent or max(map(abs, totals)) < 0.01:
        return figures(waterfall.axis, totals)
    return [f"{100 * total:z.1f}%".replace("-", MINUS) for total in totals]


def bar_figures(axis: Axis, bars: Sequence[Bar]) -> list[tuple[str, str, str]]:
    """Each bar's value, lower limit and upper limit."""
    cells = figures(axis, [v for bar in bars for v in (bar.value, bar.low, bar.high)])
    return [
        (value or NOT_ESTIMABLE, low, high)
        for value, low, high in zip(cells[::3], cells[1::3], cells[2::3], strict=True)
    ]


def swarm_summary(swarm: Swarm) -> list[float]:
    """The lowest, median and highest value, then the mean in each outer third of the shades."""
    known = np.isfinite(swarm.x)
    x, shade = swarm.x[known], swarm.shade[known]
    spread = np.quantile(x, [0, 0.5, 1]).tolist() if x.size else [math.nan] * 3
    ends = (x[shade <= 1 / 3], x[shade >= 2 / 3])
    return [*spread, *(float(end.mean()) if end.size else math.nan for end in ends)]


def read_off(series: Series, values: Floats | None, at: Floats) -> Floats:
    """A line's `values` (its y, low or high) at other places; NaN where it does not reach."""
    known = np.flatnonzero(np.isfinite(series.x))
    if values is None or not known.size:
        return np.full(len(at), np.nan)
    order = known[np.argsort(series.x[known], kind="stable")]
    x, y = series.x[order], values[order]
    found = (
        y[np.searchsorted(x, at, "right") - 1] if series.style == "steps" else np.interp(at, x, y)
    )
    return np.where((at >= x[0]) & (at <= x[-1]), found, np.nan)


def _curves(chart: Curves) -> Rows:
    names = [series.name for series in chart.series]
    parts = [_series_columns(chart, series) for series in chart.series]
    x, y, low, high, at_risk = np.hstack([np.empty((5, 0)), *parts])
    estimates = figures(chart.y, np.concatenate([y, low, high]))
    count = len(x)
    columns = [
        ("Series", *(name for name, part in zip(names, parts, strict=True) for _ in part[0])),
        (chart.x.title, *figures(chart.x, x)),
        (chart.y.title, *estimates[:count]),
        (LIMITS[0], *estimates[count : 2 * count]),
        (LIMITS[1], *estimates[2 * count :]),
        ("Number at risk", *figures(Axis(""), at_risk)),
    ]
    return _filled(columns, always=(1, 2))


def _series_columns(chart: Curves, series: Series) -> Floats:
    """Rows x, y, low, high and number at risk; a column for each point."""
    blank = np.full(len(series.x), np.nan)
    estimates = (series.y, series.low, series.high)
    points = np.array([series.x, *(blank if v is None else v for v in estimates), blank])
    points = points[:, np.isfinite(series.x) & np.isfinite(series.y)]
    if chart.at_risk is None or series.name not in chart.at_risk.counts:
        return points
    times = np.array(chart.at_risk.times, dtype=float)
    counts = chart.at_risk.counts[series.name]
    counted = np.array([times, *(read_off(series, v, times) for v in estimates), counts])
    merged = np.hstack([points[:, ~np.isin(points[0], times)], counted])
    return merged[:, np.argsort(merged[0], kind="stable")]


def _bars(chart: Bars) -> Rows:
    cells = bar_figures(chart.axis, chart.bars)
    rows = [("Name", chart.axis.title, *LIMITS, "As shown")]
    rows += [(bar.label, *cell, bar.text) for bar, cell in zip(chart.bars, cells, strict=True)]
    return _filled(list(zip(*rows, strict=True)), always=(0, 1))


def _beeswarm(chart: Beeswarm) -> Rows:
    """A summary only: the points themselves are findings about individual patients."""
    cells = figures(chart.axis, [v for swarm in chart.swarms for v in swarm_summary(swarm)])
    rows: Rows = [
        (
            "Variable",
            "Lowest",
            "Median",
            "Highest",
            "Mean, low values",
            "Mean, high values",
            "Values",
        )
    ]
    for index, swarm in enumerate(chart.swarms):
        ends = " to ".join(filter(None, swarm.ends))
        rows.append((swarm.label, *cells[5 * index : 5 * index + 5], ends))
    return rows


def _waterfall(chart: Waterfall) -> Rows:
    totals = total_figures(chart)
    change = "Change (percentage points)" if chart.axis.percent else "Change"
    return [
        ("Variable", "Value", change, chart.axis.title),
        (chart.start_label, "", "", totals[0]),
        *(
            (step.label, step.value, signed(chart.axis, step.change), total)
            for step, total in zip(chart.steps, totals[1:], strict=True)
        ),
        (chart.end_label, "", "", totals[-1]),
    ]


def _stack(chart: Stack) -> Rows:
    columns = [(chart.x.title, *figures(chart.x, chart.times))]
    cells, count = figures(chart.y, np.ravel(list(chart.shares.values()))), len(chart.times)
    columns += [(name, *cells[k * count : (k + 1) * count]) for k, name in enumerate(chart.shares)]
    return list(zip(*columns, strict=True))


def _state_chart(chart: StateChart) -> Rows:
    """Each state, then the moves out of it."""
    rows: Rows = [("State", "Move to", "Patients")]
    for place, (name, note) in enumerate(chart.boxes):
        rows.append((name, "", note))
        rows += [(name, chart.boxes[a.end][0], a.text) for a in chart.arrows if a.source == place]
    return rows


def _filled(columns: Rows, always: tuple[int, ...]) -> Rows:
    """Columns, heading first, turned into rows. Those with nothing in them are left out."""
    kept = [cells for index, cells in enumerate(columns) if index in always or any(cells[1:])]
    return list(zip(*kept, strict=True))


def spreadsheet_cell(value: object) -> str:
    """Text that a spreadsheet would run as a formula gains a leading apostrophe."""
    if value is None or (isinstance(value, float | np.floating) and math.isnan(value)):
        return ""
    text = str(value)
    if NUMBER.fullmatch(text):
        return text.replace(MINUS, "-")
    return f"'{text}" if FORMULA.match(text) else text
