"""The list of what to fix, shown above a page when Next cannot leave it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAccessible, QAccessibleEvent, QMouseEvent
from PySide6.QtWidgets import QFrame

from core.problems import Problem
from gui.theme import GAP
from gui.widgets.controls import clear, column, label, set_tone

MOST_SHOWN = 4  # the rest come into view as these are fixed, and the page keeps its room


class ToFix(QFrame):
    chosen = Signal(object)  # the Problem that was clicked

    def __init__(self) -> None:
        super().__init__()
        self.mistakes: tuple[Problem, ...] = ()
        self.setProperty("role", "notice")
        set_tone(self, "error")
        self._lines = column(spacing=2)
        heading = label("To fix before going on", "strong")
        self.setLayout(column(heading, self._lines, spacing=2, margin=GAP))
        self.hide()

    def show_mistakes(self, mistakes: Sequence[Problem]) -> None:
        if tuple(mistakes) == self.mistakes:
            return
        self.mistakes = tuple(mistakes)
        clear(self._lines)
        lines = [str(problem) for problem in mistakes[:MOST_SHOWN]]
        if len(mistakes) > MOST_SHOWN:
            lines.append(f"And {len(mistakes) - MOST_SHOWN:,} more.")
        for line in lines:
            self._lines.addWidget(label(line))
        self.setVisible(bool(lines))
        self.setAccessibleName(" ".join(["To fix before going on.", *lines]))
        if lines:
            QAccessible.updateAccessibility(QAccessibleEvent(self, QAccessible.Event.Alert))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        line = self.childAt(event.position())
        index = self._lines.indexOf(line) if line else -1
        if index >= 0 and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(self.mistakes[index])
