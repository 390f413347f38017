"""Problems, each with its place, its rows and its remedy."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from core.problems import ROWS_NAMED, Problem
from gui.theme import GAP
from gui.widgets.controls import button, clear, column, label, row, set_tone
from gui.widgets.notice import HEADINGS
from gui.wizard.checker import Checker
from gui.wizard.fields import show_line

AT_A_TIME = 12
ROWS_LISTED = 300


class Findings(QWidget):
    def __init__(self, checker: Checker) -> None:
        super().__init__()
        self.problems: tuple[Problem, ...] = ()
        self._checker = checker
        self._shown = 0
        self._cards = column(spacing=GAP - 2)
        self.more = button("", self._show_more, "quiet")
        self.setLayout(column(self._cards, row(self.more, None), spacing=2))
        self.hide()

    def show_problems(self, problems: Sequence[Problem]) -> None:
        severities = list(HEADINGS)
        ordered = tuple(sorted(problems, key=lambda problem: severities.index(problem.severity)))
        if ordered != self.problems:
            self.problems, self._shown = ordered, 0
            clear(self._cards)
            self._show_more()
            self.setVisible(bool(ordered))

    def _show_more(self) -> None:
        for problem in self.problems[self._shown : self._shown + AT_A_TIME]:
            self._cards.addWidget(self._card(problem))
        self._shown += AT_A_TIME
        left = len(self.problems) - self._shown
        self.more.setText(f"Show more ({left:,} left)")
        self.more.setVisible(left > 0)

    def _card(self, problem: Problem) -> QFrame:
        heading = label(HEADINGS[problem.severity], "strong", wrap=False)
        heading.setFixedWidth(60)
        set_tone(heading, problem.severity)
        words = column(label(str(problem)), spacing=4)
        layout = row(heading, words, margin=GAP)
        layout.setStretch(1, 1)
        layout.setAlignment(heading, Qt.AlignmentFlag.AlignTop)
        if len(problem.rows) > ROWS_NAMED:
            rows = label(role="small")
            rows.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            rows.hide()
            words.addWidget(rows)
            layout.addWidget(
                button(
                    "List the rows",
                    lambda: show_line(rows, "" if rows.text() else _all_rows(problem)),
                    "quiet",
                ),
                alignment=Qt.AlignmentFlag.AlignTop,
            )
        card = QFrame()
        card.setProperty("role", "notice")
        card.setProperty("tone", problem.severity)
        card.setAccessibleName(f"{heading.text()}: {problem}")
        card.setLayout(layout)
        return card


def _all_rows(problem: Problem) -> str:
    more = len(problem.rows) - ROWS_LISTED
    listed = ", ".join(map(str, problem.rows[:ROWS_LISTED]))
    return f"Rows {listed} and {more:,} more" if more > 0 else f"Rows {listed}"
