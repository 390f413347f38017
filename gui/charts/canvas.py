"""A chart on the screen. The pointer or the arrow keys bring up its values."""

import math

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QFocusEvent,
    QGuiApplication,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.blocks import Chart
from gui import theme
from gui.charts.figure import Figure, Spot
from gui.charts.kinds import figure_of
from gui.charts.lettering import SMALL, SMALL_BOLD, width_of, wrap
from gui.charts.sheet import Shape, Sheet, rectangle

NARROWEST, USUAL_WIDTH = 260, 480
REACH = 24  # pixels from the pointer to the nearest spot
PADDING = 8
STEPS: dict[int, int] = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Down: 1,
}


class Canvas(QWidget):
    def __init__(self, chart: Chart, *, compact: bool = False) -> None:
        super().__init__()
        self.chart, self._compact = chart, compact
        self.spot: Spot | None = None
        self._pointer = QPointF()
        self._heights: dict[int, int] = {}
        self._sheet: Sheet | None = None
        self._spots: list[Spot] | None = None
        self.setAccessibleName(chart.title)
        self.setAccessibleDescription(f"{chart.reading} The arrow keys read its values.".strip())
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._recolour)

    def figure(self, width: int | None = None) -> Figure:
        width = max(self.width() if width is None else width, NARROWEST)
        return figure_of(self.chart, width, compact=self._compact)

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self._heights[width] = math.ceil(self.figure(width).height)
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return QSize(USUAL_WIDTH, self.heightForWidth(USUAL_WIDTH))

    def minimumSizeHint(self) -> QSize:
        return QSize(NARROWEST, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._sheet = self._spots = self.spot = None

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        if self._sheet is None or self._sheet.colours is not colours:
            self._sheet = self.figure().sheet(colours)
        above = Sheet(self.width(), self.height(), colours)
        if self.hasFocus() and self.spot is None:
            ring = rectangle(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4)
            above.add(Shape(ring, stroke=colours.accent))
        if self.spot is not None:
            _draw_highlight(above, self.spot)
            _draw_values(above, self.spot, self._pointer)
        with QPainter(self) as painter:
            self._sheet.paint(painter)
            above.paint(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        near = [(_distance(spot, at), spot) for spot in self._all_spots()]
        distance, spot = min(near, key=lambda pair: pair[0], default=((math.inf, 0), None))
        self._point_at(spot if distance[0] <= REACH else None, at)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None, QPointF())

    def focusInEvent(self, event: QFocusEvent) -> None:
        tabbed = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        if event.reason() in tabbed and (spots := self._all_spots()):
            self._point_at(spots[0], spots[0].area.center())
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point_at(None, QPointF())
        super().focusOutEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        spots, key = self._all_spots(), event.key()
        if key == Qt.Key.Key_Escape and self.spot is not None:
            self._point_at(None, QPointF())
        elif spots and key in (*STEPS, Qt.Key.Key_Home, Qt.Key.Key_End):
            index = len(spots) - 1 if key == Qt.Key.Key_End else 0
            if key in STEPS and self.spot is not None:
                index = min(max(spots.index(self.spot) + STEPS[key], 0), len(spots) - 1)
            self._point_at(spots[index], spots[index].area.center())
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, str(self.spot)))
        else:
            super().keyPressEvent(event)

    def _recolour(self) -> None:
        self.update()

    def _all_spots(self) -> list[Spot]:
        if self._spots is None:
            self._spots = self.figure().spots()
        return self._spots

    def _point_at(self, spot: Spot | None, pointer: QPointF) -> None:
        if spot is not self.spot:
            self.spot, self._pointer = spot, pointer
            self.update()


def _distance(spot: Spot, at: QPointF) -> tuple[float, float]:
    """To its edge, then to its centre: that decides between points that overlap."""
    x, y = at.x(), at.y()
    edge = min(
        math.hypot(max(a.left() - x, x - a.right(), 0), max(a.top() - y, y - a.bottom(), 0))
        for a in spot.areas
    )
    return edge, (spot.area.center() - at).manhattanLength()


def _draw_highlight(sheet: Sheet, spot: Spot) -> None:
    for area in spot.areas:
        if area.width():
            sheet.add(Shape(rectangle(area, 4), fill=sheet.colours.accent, opacity=0.12))
        else:
            sheet.rule((area.x(), area.top()), (area.x(), area.bottom()), sheet.colours.muted)


def _draw_values(sheet: Sheet, spot: Spot, pointer: QPointF) -> None:
    """A box beside the pointer, kept within the chart."""
    room = min(sheet.width - 2 * PADDING - 2, 360)
    heading = wrap(spot.heading, room, SMALL_BOLD, 4) if spot.heading else []
    lines = [part for line in spot.lines for part in wrap(line, room, SMALL, 2)]
    widths = [*(width_of(t, SMALL_BOLD) for t in heading), *(width_of(t, SMALL) for t in lines)]
    width = max(widths, default=0) + 2 * PADDING
    height = SMALL.line * len(widths) + 2 * PADDING
    left, top = pointer.x() + 14, pointer.y() + 14
    if left + width > sheet.width:
        left = max(pointer.x() - 14 - width, 0)
    if top + height > sheet.height:
        top = max(pointer.y() - 14 - height, 0)
    c = sheet.colours
    sheet.add(Shape(rectangle(QRectF(left // 1, top // 1, width, height), 6), fill=c.text))
    sheet.write(heading, left + PADDING, top + PADDING, SMALL_BOLD, c.card)
    sheet.write(lines, left + PADDING, top + PADDING + SMALL.line * len(heading), SMALL, c.card)
