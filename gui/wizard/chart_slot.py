"""A place for a chart that comes and goes with the user's choices."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from core.blocks import Curves, StateChart
from gui.theme import MARGIN
from gui.widgets.block_view import block_view
from gui.widgets.controls import card, clear, column, label


class ChartSlot(QWidget):
    def __init__(self, awaited: str) -> None:
        """`awaited` is said while there is no chart."""
        super().__init__()
        self.chart: Curves | StateChart | None = None
        self._view = column()
        words = label(awaited, "muted")
        words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._awaited = card(words, margin=4 * MARGIN)
        self.setLayout(column(self._view, self._awaited, spacing=0))

    def show_chart(self, chart: Curves | StateChart | None) -> None:
        if chart is not self.chart:
            self.chart = chart
            clear(self._view)
            if chart is not None:
                self._view.addWidget(block_view(chart))
            self._awaited.setVisible(chart is None)
