"""A dot for each patient in each row, piled where they crowd and shaded by the variable's value."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from core.arrays import Floats, Integers
from core.blocks import Beeswarm, Swarm
from core.report.tabulate import figures, swarm_summary
from gui.charts.figure import Figure, Spot
from gui.charts.lettering import SMALL, width_of
from gui.charts.rows import Row, Rows
from gui.charts.sheet import Dots, Shape, Sheet, rectangle
from gui.theme import LIGHT, Colours

DIAMETER = 4
SHADES = 9
SHADE_WIDTH = 10
MOST_DOTS = 3600  # in the whole chart; more would only hide one another
KEY_HEIGHT = SMALL.line + 10


class BeeswarmFigure(Figure):
    def __init__(self, chart: Beeswarm, width: float, compact: bool) -> None:
        self.chart, self.width = chart, width
        rows = [Row(swarm.label, detail=_ends(swarm)) for swarm in chart.swarms]
        values = [np.zeros(1), *(swarm.x * 1.04 for swarm in chart.swarms)]
        pitch = 30 if compact else 40
        self.rows = Rows(rows, chart.axis, values, width=width, top=KEY_HEIGHT, pitch=pitch)
        self.height = self.rows.height

    def draw(self, sheet: Sheet) -> None:
        ramp = _ramp(sheet.colours)
        self._draw_key(sheet, ramp)
        self.rows.draw(sheet)
        self.rows.upright(sheet, 0, sheet.colours.muted)
        for index, swarm in enumerate(self.chart.swarms):
            shown = self._sample(swarm)
            x = self.rows.scale.pixels(swarm.x[shown])
            y = self.rows.middle(index) + _pile(x, self.rows.thickness / 2 - DIAMETER)
            shades = np.round(np.clip(swarm.shade[shown], 0, 1) * (SHADES - 1))
            shades = np.nan_to_num(shades, nan=SHADES)
            # In several passes, so that no one shade is always painted over the others.
            for part in np.array_split(np.arange(len(x)), 4):
                for shade in np.unique(shades[part]).tolist():
                    chosen = part[shades[part] == shade]
                    centres = np.column_stack([x[chosen], y[chosen]]).tolist()
                    sheet.add(Dots(centres, ramp[int(shade)], DIAMETER, opacity=0.9))

    def spots(self) -> list[Spot]:
        spots = []
        for swarm, area in zip(self.chart.swarms, self.rows.areas, strict=True):
            least, median, most, *means = figures(self.chart.axis, swarm_summary(swarm))
            lines = [f"From {least} to {most}, median {median}"] if median else []
            for side, end, mean in zip(("low", "high"), swarm.ends, means, strict=True):
                if mean:
                    lines.append(f"Mean at the {side} end{f' ({end})' if end else ''}: {mean}")
            spots.append(Spot(area, swarm.label, tuple(lines)))
        return spots

    def _sample(self, swarm: Swarm) -> Integers:
        """Evenly spaced by rank, which keeps the shape and both extremes, then shuffled."""
        scale = self.rows.scale
        shown = np.flatnonzero((swarm.x >= scale.low) & (swarm.x <= scale.high))
        shown = shown[np.argsort(swarm.x[shown], kind="stable")]
        most = min(max(MOST_DOTS // len(self.chart.swarms), 100), len(shown))
        ranks = np.linspace(0, len(shown) - 1, most).round().astype(int)
        return np.random.default_rng(0).permutation(shown[ranks])

    def _draw_key(self, sheet: Sheet, ramp: list[str]) -> None:
        muted, x = sheet.colours.muted, self.width
        if any(np.isnan(swarm.shade).any() for swarm in self.chart.swarms):
            sheet.write("Other", x, 0, SMALL, muted, "end")
            x -= width_of("Other", SMALL) + 9
            sheet.add(Dots([(x, SMALL.line / 2)], ramp[SHADES], 8))
            x -= 18
        sheet.write("High value", x, 0, SMALL, muted, "end")
        x = round(x - width_of("High value", SMALL)) - 6 - SHADES * SHADE_WIDTH
        for index, colour in enumerate(ramp[:SHADES]):
            area = QRectF(x + index * SHADE_WIDTH, 4, SHADE_WIDTH, 8)
            sheet.add(Shape(rectangle(area), fill=colour))
        sheet.write("Low value", x - 6, 0, SMALL, muted, "end")


def _ends(swarm: Swarm) -> str:
    return " to ".join(filter(None, swarm.ends))


def _ramp(colours: Colours) -> list[str]:
    """Low to high, then the grey of no value. It also runs faint to strong, for a grey printer."""
    stops = [QColor(each) for each in (LIGHT.series[5], colours.series[3], colours.error)]
    channels = np.array([(stop.red(), stop.green(), stop.blue()) for stop in stops])
    places = np.linspace(0, len(stops) - 1, SHADES)
    mixed = np.array([np.interp(places, range(len(stops)), channel) for channel in channels.T])
    return [*(QColor(*rgb).name() for rgb in mixed.T.astype(int).tolist()), colours.field_line]


def _pile(x: Floats, reach: float) -> Floats:
    """Offsets that stack the dots of each narrow column outward, alternately up and down."""
    _, column, counts = np.unique(x // (DIAMETER * 0.75), return_inverse=True, return_counts=True)
    order = np.argsort(column, kind="stable")
    place = np.empty(len(x))
    place[order] = np.arange(len(x)) - np.repeat(np.cumsum(counts) - counts, counts)
    level = np.ceil(place / 2) * np.where(place % 2, 1, -1)
    return level * min(DIAMETER * 0.7, reach / max(counts.max(initial=0) // 2, 1))
