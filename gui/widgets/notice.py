"""Messages that stand out. Each says its severity in words as well as colour."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QWidget

from core.problems import Problem
from gui.theme import GAP
from gui.widgets.controls import clear, column, label

HEADINGS = {"error": "To fix", "caution": "Caution", "note": "Note"}
MOST_SHOWN = 20


def notice(tone: str, heading: str, *lines: str) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "notice")
    frame.setProperty("tone", tone)
    labels = [label(heading, "strong")] if heading else []
    frame.setLayout(column(*labels, *map(label, lines), spacing=4, margin=GAP + 2))
    frame.setAccessibleName(" ".join((heading, *lines)))
    return frame


class ProblemList(QWidget):
    """Problems grouped by severity. It takes no room while there are none."""

    def __init__(self) -> None:
        super().__init__()
        self.problems: tuple[Problem, ...] = ()
        self._notices = column()
        self.setLayout(self._notices)
        self.hide()

    def show_problems(self, problems: Sequence[Problem]) -> None:
        self.problems = tuple(problems)
        clear(self._notices)
        for severity, heading in HEADINGS.items():
            lines = [str(problem) for problem in problems if problem.severity == severity]
            if len(lines) > MOST_SHOWN:
                lines[MOST_SHOWN:] = [f"And {len(lines) - MOST_SHOWN:,} more."]
            if lines:
                self._notices.addWidget(notice(severity, heading, *lines))
        self.setVisible(bool(problems))
