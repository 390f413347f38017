"""One question of the patient form: a number or a category, or else "Unknown"."""

from dataclasses import replace

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from core.entry import UNKNOWN, seen_range
from core.problems import Problem
from core.schema import Variable
from gui.answers import half_typed
from gui.widgets.controls import any_width, column, label, row, set_tone, tooltip
from gui.widgets.notice import HEADINGS
from gui.widgets.options import (
    UNKNOWN_KEY,
    OptionButton,
    OptionButtons,
    fit_as_buttons,
    fit_as_list,
    options,
)

ANSWER_WIDTH, NUMBER_WIDTH, OWN_LINE_WIDTH = 168, 84, 290  # pixels
PAUSE = 600  # milliseconds without a key, after which a number counts as typed
LONGEST_UNIT = 11  # letters that fit beside a number


class Field(QWidget):
    entered = Signal(str, bool)  # the text, and whether the user has finished with it
    passed = Signal()  # Enter: on to the next question

    def __init__(self, variable: Variable, answer: QWidget, hint: str, beside: bool) -> None:
        """The answer goes `beside` the question, or else on a line of its own."""
        super().__init__()
        self.variable = variable
        self.unknown = OptionButton("Unknown", variable.title)
        # Not a stop for Tab, which would swallow the next number typed. Its key is "?".
        self.unknown.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.unknown.setProperty("quiet", True)
        self.unknown.clicked.connect(self._toggle_unknown)
        if variable.required:
            self.unknown.hide()
        self.message = any_width(label(role="small"))
        self.message.hide()
        words = [label(variable.label), *([label(hint, "small")] if hint else [])]
        words[0].setToolTip(tooltip(variable.name))
        question = column(*map(any_width, words), spacing=0)
        if beside:
            answer.setFixedWidth(ANSWER_WIDTH)
            lines = [row(question, answer, self.unknown, spacing=6)]
        else:
            lines = [row(question), row(answer, self.unknown, spacing=6)]
        lines[-1].setStretch(0, 1)
        self.setLayout(column(*lines, self.message, spacing=4))

    def show_entry(self, text: str) -> None:
        raise NotImplementedError

    def take_focus(self) -> None:
        raise NotImplementedError

    def show_problem(self, problem: Problem | None) -> None:
        self.message.setText(f"{HEADINGS[problem.severity]}: {_words(problem)}" if problem else "")
        set_tone(self.message, problem.severity if problem else "")
        self.message.setVisible(problem is not None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.passed.emit()
        elif event.text() == UNKNOWN_KEY:
            self._answer(UNKNOWN)
        else:
            event.ignore()

    def _toggle_unknown(self, checked: bool) -> None:
        self.take_focus()
        self._answer(UNKNOWN if checked else "")

    def _answer(self, text: str) -> None:
        self.show_entry(text)
        self.entered.emit(text, True)


class NumberField(Field):
    def __init__(self, variable: Variable) -> None:
        self.edit = QLineEdit()
        self.edit.setFixedWidth(NUMBER_WIDTH)
        self.edit.setAccessibleName(variable.title)
        answer = QWidget()
        answer.setLayout(row(self.edit, label(variable.unit, "small"), spacing=6))
        seen = seen_range(replace(variable, unit=""))
        self._hint = f"Seen in training: {seen}" if seen else ""
        super().__init__(variable, answer, self._hint, len(variable.unit) <= LONGEST_UNIT)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE)
        self._pause.timeout.connect(self._paused)
        self.edit.textEdited.connect(self._typed)
        self.edit.editingFinished.connect(self._finish)

    def show_entry(self, text: str) -> None:
        self._pause.stop()
        self._show_unknown(text == UNKNOWN)
        self.edit.setText("" if text == UNKNOWN else text)

    def take_focus(self) -> None:
        self.edit.setFocus(Qt.FocusReason.TabFocusReason)

    def show_problem(self, problem: Problem | None) -> None:
        super().show_problem(problem)
        set_tone(self.edit, problem.severity if problem else "")
        usual = f"{self._hint}. Type {UNKNOWN_KEY} if unknown."
        self.edit.setAccessibleDescription(self.message.text() or usual)

    def _show_unknown(self, unknown: bool) -> None:
        self.unknown.setChecked(unknown)
        self.edit.setPlaceholderText("Unknown" if unknown else "")

    def _typed(self, text: str) -> None:
        if text.endswith(UNKNOWN_KEY):
            self._answer(UNKNOWN)
            return
        self._show_unknown(False)
        self._pause.start()
        self.entered.emit(text, False)

    def _paused(self) -> None:
        if not half_typed(self.variable, self.edit.text()):
            self._finish()

    def _finish(self) -> None:
        self._pause.stop()
        if self.edit.text().strip().casefold() == UNKNOWN:
            self._answer(UNKNOWN)
        elif not self.unknown.isChecked():
            self.entered.emit(self.edit.text(), True)


class CategoryField(Field):
    def __init__(self, variable: Variable) -> None:
        # A level called "Unknown" is what `read_entry` makes of the Unknown button: offer it once.
        self._levels = [level for level in variable.levels if level.casefold() != UNKNOWN]
        self.options = options(variable.title, self._levels, OWN_LINE_WIDTH)
        fit = fit_as_buttons if isinstance(self.options, OptionButtons) else fit_as_list
        super().__init__(variable, self.options, variable.unit, fit(self._levels, ANSWER_WIDTH))
        self.options.setAccessibleDescription(f"Type {UNKNOWN_KEY} if unknown.")
        self.options.picked.connect(self._picked)

    def show_entry(self, text: str) -> None:
        self.unknown.setChecked(text == UNKNOWN)
        self.options.show_picked(self._levels.index(text) if text in self._levels else None)

    def take_focus(self) -> None:
        self.options.take_focus()

    def offer(self, levels: tuple[str, ...]) -> None:
        self.options.offer([at for at, level in enumerate(self._levels) if level in levels])

    def _picked(self, index: int) -> None:
        self._answer(self._levels[index])


def field_for(variable: Variable) -> Field:
    return CategoryField(variable) if variable.levels else NumberField(variable)


def _words(problem: Problem) -> str:
    """A caution's consequence is told beside the result, where it matters."""
    return f"{problem.message} {problem.remedy}" if problem.severity == "error" else problem.message
