"""What the Patient and Models pages show while there is no model to show."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from core.problems import Problem
from gui.jobs import Job
from gui.shelf import Shelf
from gui.theme import MARGIN
from gui.widgets.controls import button, column, label, progress_bar, row
from gui.widgets.icons import Emblem
from gui.widgets.notice import ProblemList

WIDTH = 520  # pixels
INVITATION = (
    "Train a model on your own patients' records, then get one patient's risk "
    "and the reasons behind it."
)


class Welcome(QWidget):
    example_wanted = Signal()
    new_model_wanted = Signal()

    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self._shelf = shelf
        self.sentence, self._stage = label(role="lead"), label(role="muted")
        self.problems = ProblemList()
        self.example = button("Try an example", self._ask_for_example, "primary")
        self._new_model = button("Use my own file", self.new_model_wanted.emit)
        self._retry = button("Try again", shelf.refresh)
        self._progress = progress_bar("Training")
        for words in (self.sentence, self._stage):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(None, self.example, self._new_model, self._retry, None)
        parts = (self.sentence, self.problems, self._progress, self._stage, buttons)
        middle = QWidget()
        middle.setFixedWidth(WIDTH)
        middle.setLayout(column(None, row(None, Emblem(64), None), *parts, None, spacing=MARGIN))
        self.setLayout(row(None, middle, None))
        self.setAccessibleName("Welcome")

    def show_state(self, job: Job | None, problems: tuple[Problem, ...] = ()) -> None:
        """`job` is the training that will bring the first model."""
        unreadable = self._shelf.problems
        inviting = not (job or unreadable or self._shelf.opening)
        self.sentence.setText(self._sentence(job))
        if (unreadable or problems) != self.problems.problems:
            self.problems.show_problems(unreadable or problems)
        for widget, shown in (
            (self.example, inviting),
            (self._new_model, inviting),
            (self._retry, unreadable),
            (self._progress, job),
            (self._stage, job),
        ):
            widget.setVisible(bool(shown))
        if job:
            self._progress.setValue(round(100 * job.share))
            self._stage.setText(job.stage)

    def _ask_for_example(self) -> None:
        self.sentence.setText("Preparing the example…")
        self.example_wanted.emit()

    def _sentence(self, job: Job | None) -> str:
        if self._shelf.problems:
            return "The stored models could not be opened"
        if job:
            return f"Training “{job.setup.name}”"
        return "Opening the stored models…" if self._shelf.opening else INVITATION
