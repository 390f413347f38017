"""Problems, each with its place, its rows, its remedy, and buttons that settle it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from core.problems import ROWS_NAMED, Problem, name_rows
from gui.theme import GAP
from gui.widgets.controls import any_width, button, clear, column, label, row, set_tone
from gui.widgets.notice import HEADINGS
from gui.wizard.checker import Checker
from gui.wizard.column_editor import ColumnEditor
from gui.wizard.remedies import Remedy, remedies_for, remedies_for_all

AT_A_TIME = 8
ROWS_LISTED = 300
EDITED = ("missing", "columns")  # the fields that the column editor holds


class Findings(QWidget):
    def __init__(self, checker: Checker, *, narrow: bool = False) -> None:
        super().__init__()
        self.problems: tuple[Problem, ...] = ()
        self._checker, self._narrow = checker, narrow
        self._shown = 0
        self._cards = column(spacing=GAP - 2)
        self.more = button("Show more", self._show_more, "quiet")
        self.setLayout(column(self._cards, row(self.more, None), spacing=2))
        self.hide()

    def show_problems(self, problems: Sequence[Problem]) -> None:
        severities = list(HEADINGS)
        ordered = tuple(sorted(problems, key=lambda problem: severities.index(problem.severity)))
        if ordered == self.problems:
            return
        self.problems, self._shown = ordered, 0
        clear(self._cards)
        for words, remedies in remedies_for_all(
            ordered, self._checker.columns, self._checker.draft
        ):
            self._cards.addWidget(self._card("note", "All at once", words, remedies))
        self._show_more()
        self.setVisible(bool(ordered))

    def _show_more(self) -> None:
        for problem in self.problems[self._shown : self._shown + AT_A_TIME]:
            self._cards.addWidget(self._problem_card(problem))
        self._shown += AT_A_TIME
        left = len(self.problems) - self._shown
        self.more.setText(f"Show more ({left:,} left)")
        self.more.setVisible(left > 0)

    def _problem_card(self, problem: Problem) -> QFrame:
        checker, name = self._checker, problem.column or ""
        remedies = remedies_for(problem, checker.columns, checker.draft)
        links = []
        if problem.field in EDITED and name in checker.columns:
            links.append(Remedy("Edit column…", lambda: ColumnEditor(checker, name, self).open()))
        rows = label(role="small")
        words = str(problem)
        rows.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        if len(problem.rows) > ROWS_NAMED:
            words = str(replace(problem, rows=()))  # a run of numbers would bury the point
            rows.setText(name_rows(problem.rows))
            links.append(Remedy("List the rows", partial(_toggle_rows, rows, problem)))
        heading = HEADINGS[problem.severity]
        return self._card(problem.severity, heading, words, remedies, links, rows)

    def _card(
        self,
        tone: str,
        heading: str,
        words: str,
        remedies: Sequence[Remedy],
        links: Sequence[Remedy] = (),
        detail: QLabel | None = None,
    ) -> QFrame:
        title = label(heading, "strong", wrap=False)
        set_tone(title, tone)
        text = column(any_width(label(words)), spacing=4)
        answers, others = _buttons(remedies, words, "small"), _buttons(links, words, "quiet")
        if self._narrow:
            layout = column(row(title, None, *others, spacing=0), text, spacing=2, margin=GAP)
            if answers:
                text.addLayout(row(*answers, None, spacing=4))
        else:
            title.setFixedWidth(80)
            across = row(title, text, *answers, *others, spacing=GAP - 2)
            across.setStretch(1, 1)
            layout = column(across, margin=GAP)
        if detail is not None and detail.text():
            text.insertWidget(1, detail)
        card = QFrame()
        card.setProperty("role", "notice")
        card.setProperty("tone", tone)
        card.setAccessibleName(f"{heading}: {words}")
        card.setLayout(layout)
        return card


def _buttons(remedies: Sequence[Remedy], about: str, role: str) -> list[QWidget]:
    buttons: list[QWidget] = [button(remedy.words, remedy.apply, role) for remedy in remedies]
    for each in buttons:
        each.setAccessibleDescription(about)
    return buttons


def _toggle_rows(line: QLabel, problem: Problem) -> None:
    more = len(problem.rows) - ROWS_LISTED
    rows = "Rows " + ", ".join(map(str, problem.rows[:ROWS_LISTED]))
    rows += f" and {more:,} more" if more > 0 else ""
    line.setText(name_rows(problem.rows) if line.text() == rows else rows)
