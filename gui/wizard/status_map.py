"""Every value of the status column, with its count, and what the user says it means."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from core.setup import FollowUp
from gui.theme import MARGIN
from gui.widgets.controls import clear, label
from gui.wizard.draft import MEANINGS
from gui.wizard.fields import Options

WORDS = dict(zip(MEANINGS, ("The event", "No event seen", "Competing event"), strict=True))


class StatusMap(QWidget):
    def __init__(self, give_meaning: Callable[[str, str, Collection[str]], None]) -> None:
        super().__init__()
        self.options: dict[str, Options] = {}
        self._give_meaning = give_meaning
        self._levels: dict[str, int] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 4, 0, 0)
        self._grid.setHorizontalSpacing(MARGIN)
        self._grid.setColumnStretch(0, 1)

    def show_status(self, levels: dict[str, int], outcome: FollowUp) -> None:
        if list(levels.items()) != list(self._levels.items()):
            self._levels = levels
            self._make_rows()
        for value, options in self.options.items():
            meant = (meaning for meaning in MEANINGS if value in getattr(outcome, meaning))
            options.show_value(next(meant, None))

    def _make_rows(self) -> None:
        clear(self._grid)
        self.options = {}
        for line, (value, rows) in enumerate(self._levels.items()):
            options = Options(f"{value}, {rows} rows", WORDS, partial(self._picked, value))
            self.options[value] = options
            self._grid.addWidget(label(value, "strong"), line, 0)
            tally = label(f"{rows:,}", "muted", wrap=False)
            self._grid.addWidget(tally, line, 1, Qt.AlignmentFlag.AlignRight)
            self._grid.addWidget(options, line, 2)

    def _picked(self, value: str, meaning: str) -> None:
        self._give_meaning(value, meaning, self._levels)
