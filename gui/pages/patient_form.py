"""The questions that a model asks, generated from its schema."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from core.entry import UNKNOWN
from core.prediction import Form
from core.schema import Schema, Variable
from gui.answers import VISITS, Answers
from gui.steps import Steps
from gui.theme import GAP, MARGIN
from gui.widgets.controls import button, clear, column, label, row, scrolling
from gui.widgets.fields import CategoryField, Field, field_for
from gui.widgets.visits_field import VisitsField

PAGE_LENGTH = 100  # questions; thousands of widgets at once would freeze the window


class PatientForm(QWidget):
    changed = Signal()
    built = Signal()

    def __init__(self, *underneath: QWidget) -> None:
        super().__init__()
        self.answers = Answers(Schema(()))
        self.fields: dict[str, Field] = {}
        self._first = 0
        self._wanted: str | None = None  # the question to be given the cursor once it is built
        self._steps = Steps(self)
        self._rows = column(spacing=GAP + 2)
        content = column(self._rows, *underneath, None)
        content.setContentsMargins(MARGIN, GAP + 4, GAP + 4, GAP + 4)
        self._area = scrolling(content)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._pager = self._make_pager()
        self.setLayout(column(self._area, self._pager, spacing=0))
        self.setAccessibleName("Patient's details")
        self.changed.connect(self._hide_skipped)
        self.changed.connect(self._narrow)

    @property
    def building(self) -> bool:
        return self._steps.busy

    def ask(self, schema: Schema, entries: dict[str, str], form: Form | None = None) -> None:
        self.answers = Answers(schema, form)
        self.answers.enter_all(entries)
        self._show_page(0)
        self.changed.emit()

    def start_afresh(self) -> None:
        self.answers = Answers(self.answers.schema, self.answers.form)
        for field in self.fields.values():
            self._show_answer(field)
        self.changed.emit()
        if self.answers.variables:
            self.go_to(next(iter(self.answers.variables)))

    def go_to(self, name: str) -> None:
        position = list(self.answers.variables).index(name)
        if position - position % PAGE_LENGTH != self._first:
            self._show_page(position - position % PAGE_LENGTH)
        if name in self.fields:
            self.fields[name].take_focus()
            self._area.ensureWidgetVisible(self.fields[name], 0, 3 * MARGIN)
        else:
            self._wanted = name

    def _make_pager(self) -> QWidget:
        self._position = label(role="small", wrap=False)
        self.earlier = button("Earlier", lambda: self._turn(-PAGE_LENGTH), "quiet")
        self.later = button("Later", lambda: self._turn(PAGE_LENGTH), "quiet")
        self.rest_unknown = button("The rest are unknown", self._answer_the_rest, "quiet")
        pager = QWidget()
        turning = row(self.earlier, None, self._position, None, self.later)
        pager.setLayout(column(turning, self.rest_unknown, spacing=0, margin=GAP))
        pager.hide()
        return pager

    def _turn(self, by: int) -> None:
        self._show_page(self._first + by)

    def _show_page(self, first: int) -> None:
        if (typing := self.answers.typing) is not None:
            self._entered(typing, self.answers.entries[typing], True)
        for field in self.fields.values():
            field.blockSignals(True)  # losing the cursor would enter its text for the next patient
        variables = list(self.answers.variables.values())
        last = min(first + PAGE_LENGTH, len(variables))
        self._first, self._wanted, self.fields = first, None, {}
        self._pager.setVisible(len(variables) > PAGE_LENGTH)
        self._position.setText(f"{first + 1:,} to {last:,} of {len(variables):,}")
        self.earlier.setEnabled(first > 0)
        self.later.setEnabled(last < len(variables))
        if self.isAncestorOf(self.window().focusWidget()) and not self._pager.isVisible():
            self.setFocus()
        clear(self._rows)
        self._steps.start(self._build(variables[first:last]))

    def _build(self, variables: list[Variable]) -> Iterator[None]:
        for variable in variables:
            visits = self.answers.visits if variable is VISITS else None
            field = VisitsField(visits) if visits else field_for(variable)
            self.fields[variable.name] = field
            self._rows.addWidget(field)
            self._show_answer(field)
            field.entered.connect(partial(self._entered, variable.name))
            field.passed.connect(partial(self._pass_on, variable.name))
            field.setVisible(variable.name not in self.answers.skipped)
            yield
        self._narrow()
        if self._wanted is not None:
            self.go_to(self._wanted)
        self.built.emit()

    def _show_answer(self, field: Field) -> None:
        field.show_entry(self.answers.entries.get(field.variable.name, ""))
        field.show_problem(self.answers.problems.get(field.variable.name))

    def _entered(self, name: str, text: str, finished: bool) -> None:
        if self.answers.enter(name, text, finished=finished):
            self.fields[name].show_problem(self.answers.problems.get(name))
            self.changed.emit()

    def _hide_skipped(self) -> None:
        for name in self.fields.keys() & (self.answers.form.skipped if self.answers.form else ()):
            self.fields[name].setVisible(name not in self.answers.skipped)

    def _narrow(self) -> None:
        for name in self.answers.narrowed:
            if isinstance(field := self.fields.get(name), CategoryField):
                field.offer(self.answers.offered(name))
                self._show_answer(field)

    def _pass_on(self, name: str) -> None:
        names = [each for each in self.answers.variables if each not in self.answers.skipped]
        later = names[names.index(name) + 1 :] or [each.name for each in self.answers.unanswered]
        if later:
            self.go_to(later[0])

    def _answer_the_rest(self) -> None:
        for variable in self.answers.unanswered:
            if not variable.required:
                self.answers.enter(variable.name, UNKNOWN)
        for field in self.fields.values():
            self._show_answer(field)
        self.changed.emit()
