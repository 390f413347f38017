"""The frame shared by charts with one row for each label: names left, plot, figures right."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF

from core.blocks import Axis
from gui.charts.lettering import ROW, ROW_BOLD, Face, elide, width_of, wrap
from gui.charts.scale import Values, draw_foot, fit_scale, foot_height
from gui.charts.sheet import Shape, Sheet, rectangle

GUTTER = 16
NARROWEST_PLOT = 120
STRIPED_FROM, STRIPE_INSET = 640, 8  # stripes carry the eye across a wide chart
STRIP = 16  # the height of a row's plot when it sits under its words


@dataclass(frozen=True)
class Row:
    label: str
    detail: str = ""  # muted, after the label
    figure: str = ""  # in the right-hand column
    strong: bool = False

    @property
    def face(self) -> Face:
        return ROW_BOLD if self.strong else ROW

    @property
    def natural_width(self) -> float:
        detail = width_of(self.detail, ROW) + 8 if self.detail else 0
        return width_of(self.label, self.face) + detail


@dataclass(frozen=True)
class Words:
    """A row's text, broken to fit its columns."""

    label: list[str]
    detail: str
    detail_below: bool
    figure: list[str]

    @property
    def left_lines(self) -> int:
        return len(self.label) + self.detail_below

    @property
    def height(self) -> int:
        return ROW.line * max(self.left_lines, len(self.figure))


class Rows:
    """When the plot would be squeezed, it takes the whole width, under each row's words."""

    def __init__(
        self,
        rows: Sequence[Row],
        axis: Axis,
        values: Iterable[Values],
        *,
        width: float,
        top: float,
        pitch: int,
    ) -> None:
        self._rows, self._width = rows, width
        self._inset = STRIPE_INSET if width >= STRIPED_FROM else 0
        right = min(max((width_of(r.figure, r.face) for r in rows), default=0), width * 0.42)
        left = min(max((row.natural_width for row in rows), default=0), width * 0.4)
        start, end = round(left) + GUTTER + self._inset, round(width - right) - GUTTER - self._inset
        self._stacked = end - start < NARROWEST_PLOT
        if self._stacked:
            left, start, end = width - right - GUTTER, GUTTER, round(width) - GUTTER
        self.scale = fit_scale(axis, values, start, end)
        self.thickness = STRIP + 8 if self._stacked else pitch
        self._words = [_break(row, left + 0.01, right + 0.01) for row in rows]
        self.areas: list[QRectF] = []
        for words in self._words:
            tall = words.height + STRIP + 8 if self._stacked else max(pitch, words.height + 6)
            self.areas.append(QRectF(0, top, width, tall))
            top += tall
        self.foot = top + 4
        self.height = self.foot + foot_height(axis, width) + 2

    def middle(self, index: int) -> float:
        """The height at which a row's bar or points are drawn."""
        area = self.areas[index]
        return area.bottom() - STRIP / 2 - 4 if self._stacked else area.center().y() // 1

    def upright(self, sheet: Sheet, value: float, colour: str, dash: tuple[int, ...] = ()) -> None:
        """A line down the plot that keeps clear of the words."""
        x = self.scale.pixel(value)
        if self._stacked:
            for middle in map(self.middle, range(len(self.areas))):
                sheet.rule((x, middle - STRIP / 2), (x, middle + STRIP / 2), colour, dash)
        elif self.areas:
            sheet.rule((x, self.areas[0].top()), (x, self.foot), colour, dash)

    def join(self, sheet: Sheet, index: int, x: float, colour: str) -> None:
        """A thread from one row to the next, unless words lie between them."""
        if not self._stacked:
            sheet.rule((x, self.middle(index)), (x, self.middle(index + 1)), colour)

    def draw(self, sheet: Sheet) -> None:
        c = sheet.colours
        if self._inset:
            sheet.add(*(Shape(rectangle(area, 3), fill=c.page) for area in self.areas[::2]))
        for tick in self.scale.ticks:
            self.upright(sheet, tick, c.line)
        draw_foot(sheet, self.scale, self.foot)
        for row, words, area in zip(self._rows, self._words, self.areas, strict=True):
            middle = area.top() + 3 + words.height / 2 if self._stacked else area.center().y()
            top = middle - ROW.line * words.left_lines / 2
            sheet.write(words.label, self._inset, top, row.face)
            if words.detail_below:
                sheet.write(
                    words.detail, self._inset, top + ROW.line * len(words.label), ROW, c.muted
                )
            else:
                sheet.write(
                    words.detail, self._inset + width_of(row.label, row.face) + 8, top, ROW, c.muted
                )
            top = middle - ROW.line * len(words.figure) / 2
            sheet.write(words.figure, self._width - self._inset, top, row.face, anchor="end")


def _break(row: Row, left: float, right: float) -> Words:
    below = bool(row.detail) and row.natural_width > left
    label = wrap(row.label, left, row.face, 2)
    return Words(label, elide(row.detail, left, ROW), below, wrap(row.figure, right, row.face, 2))
