"""Every value of the status column, with its count, and what the user says it means."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from core.review import ColumnSummary
from core.setup import FollowUp
from gui.theme import GAP
from gui.widgets.controls import any_width, button, clear, label
from gui.widgets.inputs import Options
from gui.wizard.draft import MEANINGS

WORDS = {"event": "Event", "censored": "Censored", "competing": "Competing"}
EMPTY = "blank"  # how a set-up names the empty cell
NO_MEANING = ""
EMPTY_WORDS = {"event": "Event", "censored": "Censored", NO_MEANING: "Leave out"}


class StatusMap(QWidget):
    def __init__(self, give_meaning: Callable[[str, str], None]) -> None:
        super().__init__()
        self.options: dict[str, Options] = {}
        self._give_meaning = give_meaning
        self._counts: dict[str, int] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(GAP + 4)
        self._grid.setVerticalSpacing(4)
        self._grid.setColumnStretch(0, 1)

    def show_status(self, status: ColumnSummary | None, outcome: FollowUp) -> None:
        meanings = {value: each for each in MEANINGS for value in getattr(outcome, each)}
        counts = dict(status.levels) if status else {}
        if status and status.missing:
            counts[EMPTY] = status.missing
        counts |= {value: 0 for value in meanings if value not in counts}  # from another file
        if list(counts.items()) != list(self._counts.items()):
            self._counts = counts
            self._make_rows()
        for value, options in self.options.items():
            options.show_value(meanings.get(value, NO_MEANING))

    def _make_rows(self) -> None:
        clear(self._grid)
        self.options = {}
        for line, (value, rows) in enumerate(self._counts.items()):
            name = "Empty cells" if value == EMPTY else value
            tally = label(f"{rows:,}", "muted", wrap=False)
            self._grid.addWidget(any_width(label(name, "strong")), line, 0)
            self._grid.addWidget(tally, line, 1, Qt.AlignmentFlag.AlignRight)
            pick = partial(self._give_meaning, value)
            if rows:
                words = EMPTY_WORDS if value == EMPTY else WORDS
                self.options[value] = Options(f"{name}, {rows} rows", words, pick)
                self._grid.addWidget(self.options[value], line, 2)
            else:
                forget = button("Not in this file: forget it", partial(pick, NO_MEANING), "quiet")
                self._grid.addWidget(forget, line, 2, Qt.AlignmentFlag.AlignLeft)
