"""The row of numbered steps above the wizard's pages."""

from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from gui.theme import GAP, SMALL, colours, font
from gui.widgets.controls import row

DISC, HEIGHT, PADDING = 24, 36, 6


class StepBar(QWidget):
    chosen = Signal(int)

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self.steps = [_Step(name) for name in names]
        self._offered: list[_Step] = []
        layout = row(spacing=2)
        for index, step in enumerate(self.steps):
            step.clicked.connect(lambda _=False, index=index: self.chosen.emit(index))
            if index:
                layout.addStretch(1)
            layout.addWidget(step)
        self._line = layout
        self.setLayout(layout)
        self.setMaximumWidth(860)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def offer(self, indices: Sequence[int]) -> None:
        self._offered = [self.steps[index] for index in indices]
        for index, step in enumerate(self.steps):
            step.setVisible(index in indices)
            if index:
                self._line.setStretch(2 * index - 1, int(index in indices))
        for number, step in enumerate(self._offered, 1):
            step.number = number
            step.setAccessibleName(f"Step {number}: {step.text()}")
        self._fit()

    def show_step(self, current: int) -> None:
        for index, step in enumerate(self.steps):
            step.done, step.current = index < current, index == current
            state = "Done" if step.done else "Current step" if step.current else "To do"
            step.setAccessibleDescription(state)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Where the names would run together, only the current step keeps its own."""
        roomy = sum(step.named_width + 4 for step in self._offered) <= self.width()
        for step in self.steps:
            step.setFixedWidth(step.named_width if roomy or step.current else DISC + 2 * PADDING)
            step.setToolTip("" if roomy else step.text())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            middle = self.height() // 2
            for before, after in pairwise(self._offered):
                painter.setPen(QPen(QColor(colours().accent if before.done else colours().line), 2))
                painter.drawLine(before.geometry().right() + 4, middle, after.x() - 2, middle)


class _Step(QAbstractButton):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.done = self.current = False
        self.number = 0
        self.setText(name)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    @property
    def named_width(self) -> int:
        words = QFontMetrics(font(bold=True)).horizontalAdvance(self.text())
        return 2 * PADDING + DISC + GAP + words

    def sizeHint(self) -> QSize:
        return QSize(self.named_width, HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        c = colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus():
                painter.setPen(QPen(QColor(c.accent), 2))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)
            self._paint_disc(painter, QRectF(PADDING, (HEIGHT - DISC) / 2, DISC, DISC))
            painter.setFont(font(bold=self.current))
            painter.setPen(QColor(c.text if self.current or self.done else c.muted))
            words = self.rect().adjusted(PADDING + DISC + GAP, 0, 0, 0)
            painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, self.text())

    def _paint_disc(self, painter: QPainter, disc: QRectF) -> None:
        c = colours()
        painter.setPen(QPen(QColor(c.accent if self.current or self.done else c.field_line), 1.2))
        painter.setBrush(
            QColor(c.accent if self.current else c.accent_tint if self.done else c.card)
        )
        painter.drawEllipse(disc)
        if self.done:
            painter.setPen(QPen(QColor(c.accent), 2, c=Qt.PenCapStyle.RoundCap))
            tick = (QPointF(-5, 0.5), QPointF(-1.5, 4), QPointF(5, -3.5))
            painter.drawPolyline([disc.center() + point for point in tick])
        else:
            painter.setFont(font(SMALL, bold=True))
            painter.setPen(QColor(c.on_accent if self.current else c.muted))
            painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, str(self.number))
