"""The Patient page: the form on the left and, as soon as it is complete, the result."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QWidget

from core.prediction import Form
from core.problems import Problem
from core.schema import Schema
from gui import tasks
from gui.pages.model_chooser import ModelChooser
from gui.pages.patient_form import PatientForm
from gui.pages.result_pane import ResultPane
from gui.shelf import Shelf
from gui.theme import GAP, MARGIN
from gui.widgets.controls import button, card, clear, label, row, rule
from gui.widgets.options import UNKNOWN_KEY, Options, options
from gui.worker import Call
from models_store.listing import Listing

NARROWEST_FORM, WIDEST_FORM, HORIZONS_WIDTH = 400, 480, 260  # pixels
NAMED = 4  # unanswered questions are named once there are this few
KEYS = f"On the keyboard, Enter moves on and “{UNKNOWN_KEY}” answers Unknown."


class PatientPage(QWidget):
    details_wanted = Signal(Listing)

    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self.listing: Listing | None = None
        self.horizons: Options | None = None
        self._shelf = shelf
        self._form: Form | None = None
        self._horizon: float | None = None
        self._call: Call | None = None
        self._warming: Call | None = None
        self.go_on = button("Go to the next answer", self._go_to_first_gap)
        self.retry = button("Try again", self._try_again)
        self.result = ResultPane(self.go_on, self.retry)
        self.chooser, self.form = ModelChooser(shelf), PatientForm(self.result.tables)
        self._horizon_row = row()
        self._horizon_bar = QWidget()
        self._horizon_bar.setLayout(self._horizon_row)
        self._horizon_row.setContentsMargins(MARGIN, GAP + 4, MARGIN, 4)
        self._footer = self._make_footer()
        left = _panel(self.chooser, rule(), self.form, rule(), self._footer)
        left.setMinimumWidth(NARROWEST_FORM)
        left.setMaximumWidth(WIDEST_FORM)
        right = _panel(self._horizon_bar, self.result)
        panels = row(left, right, spacing=GAP + 4, margin=GAP + 4)
        panels.setStretch(0, 5)
        panels.setStretch(1, 6)
        self.setLayout(panels)
        self.setAccessibleName("Patient")
        self.chooser.chosen.connect(self.use)
        self.chooser.details_wanted.connect(lambda: self.details_wanted.emit(self.listing))
        self.form.changed.connect(self._reassess)
        self.form.built.connect(self._form_built)
        shelf.changed.connect(self._follow_shelf)
        self._follow_shelf()

    def use(self, listing: Listing, entries: dict[str, str] | None = None) -> None:
        """Switch to a model. Answers are never carried over: units and meanings may differ."""
        if listing == self.listing and self._form is not None and not entries:
            return
        self.listing, self._form = listing, None
        self.chooser.show_model(listing, None)
        self._offer_horizons({})
        self.form.ask(Schema(()), {})
        if self._warming is not None:
            self._warming.drop()
        self._ask(tasks.form, done=lambda form: self._open(listing, form, entries or {}))

    def _make_footer(self) -> QWidget:
        self.remaining = label(role="muted", wrap=False)
        self.new_patient = button("New patient", self._start_afresh)
        keys = QKeySequence(QKeySequence.StandardKey.New)
        QShortcut(keys, self, self._start_afresh)
        native = keys.toString(QKeySequence.SequenceFormat.NativeText)
        self.new_patient.setToolTip(f"Clear every answer and the result ({native})")
        layout = row(self.remaining, None, self.new_patient)
        layout.setContentsMargins(MARGIN, GAP, GAP + 4, GAP)
        footer = QWidget()
        footer.setLayout(layout)
        return footer

    def _follow_shelf(self) -> None:
        if self.listing is not None and self.listing in self._shelf.listings:
            self.listing = self._shelf.listings[self._shelf.listings.index(self.listing)]
            self.chooser.show_model(self.listing, self._form)
        elif self._shelf.listings:
            self.use(self._shelf.listings[0])

    def _open(self, listing: Listing, form: Form, entries: dict[str, str]) -> None:
        self._form = form
        self.chooser.show_model(listing, form)
        self._offer_horizons(form.horizons)
        self.form.ask(form.schema, entries, form)
        if not self.form.answers.complete:
            self._warming = self._shelf.ask(tasks.warm_up, listing)

    def _form_built(self) -> None:
        # The cursor stays in the list of models, where arrow keys may still be choosing.
        focused = self.window().focusWidget()
        if self.isVisible() and focused in (None, self, self.form, self.window()):
            self._go_to_first_gap()

    def _offer_horizons(self, horizons: dict[float, str]) -> None:
        clear(self._horizon_row)
        times = sorted(horizons)
        self._horizon, self.horizons = next(iter(horizons), None), None
        self._horizon_bar.setVisible(len(times) > 1)
        if self._horizon is None or len(times) == 1:
            return
        self.horizons = options("Risk within", [horizons[time] for time in times], HORIZONS_WIDTH)
        self.horizons.show_picked(times.index(self._horizon))
        self.horizons.picked.connect(lambda index: self._choose_horizon(times[index]))
        self._horizon_row.addWidget(label("Risk within", "muted", wrap=False))
        self._horizon_row.addWidget(self.horizons)
        self._horizon_row.addStretch()

    def _choose_horizon(self, horizon: float) -> None:
        self._horizon = horizon
        self._reassess()

    def _start_afresh(self) -> None:
        if self._form is not None:
            self._offer_horizons(self._form.horizons)
            self.form.start_afresh()

    def _reassess(self) -> None:
        """Whatever changed, the old result goes now, and so does any reply still on its way."""
        if self._call is not None:
            self._call.drop()
        answers = self.form.answers
        left = len(answers.unanswered)
        self.remaining.setText(_remaining(left, len(answers.errors)) if self._form else "")
        self.retry.hide()
        self.go_on.setVisible(bool(answers.errors) or 0 < left < len(answers.variables))
        self.go_on.setText("Go to that answer" if answers.errors else "Go to the next question")
        if self._form is None:
            self.result.show_message("Opening the model…")
        elif answers.errors:
            self.result.show_message("No risk can be given yet", problems=answers.errors)
        elif left:
            self._show_progress()
        elif answers.typing:
            name = answers.variables[answers.typing].label
            self.result.show_message("Nearly there", f"Press Enter when you have typed {name}.")
        else:
            self.result.show_message("Working out the risk…")
            self._ask(tasks.result, answers.for_model, self._horizon, done=self.result.show_result)

    def _show_progress(self) -> None:
        answers = self.form.answers
        left = answers.unanswered
        detail = f"Choose Unknown for anything that you do not have.\n{KEYS}"
        if len(left) <= NAMED and answers.entries:
            detail = f"Still to answer: {'; '.join(variable.label for variable in left)}."
        share = len(answers.entries) / len(answers.variables)
        heading = "Answer every question to see the risk"
        self.result.show_message(heading, detail, share=share)

    def _ask(self, task: Callable[..., Any], *arguments: Any, done: Callable[..., None]) -> None:
        self._call = self._shelf.ask(task, self.listing, *arguments, done=done, failed=self._fail)

    def _fail(self, problems: tuple[Problem, ...]) -> None:
        if self._form and problems and problems[0].field == "horizons":
            self._offer_shorter(problems[0])
            return
        heading = "No risk can be given" if self._form else "This model could not be opened"
        self.result.show_message(heading, problems=problems)
        self.retry.show()

    def _offer_shorter(self, problem: Problem) -> None:
        """Trying again cannot help a patient who is too far into follow-up."""
        shorter = self._form is not None and self._horizon != min(self._form.horizons)
        way = "Choose a shorter time above." if shorter else "Retrain with a shorter horizon."
        if problem.remedy:  # it has none if no time is short enough
            problem = replace(problem, remedy=f"{problem.remedy} {way}")
        self.result.show_message("No risk can be given this far ahead", problems=(problem,))

    def _try_again(self) -> None:
        if self._form is not None:
            self._reassess()
        elif self.listing is not None:
            self.use(self.listing)

    def _go_to_first_gap(self) -> None:
        answers = self.form.answers
        names = [problem.column for problem in answers.errors if problem.column]
        names += [variable.name for variable in answers.unanswered]
        if names:
            self.form.go_to(names[0])

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._go_to_first_gap()

    def focusNextPrevChild(self, forward: bool) -> bool:
        # Qt's order is the order in which controls were made, and the form's are made last.
        parts = (self.chooser, self.form, self._footer, self._horizon_bar, self.result)
        controls = [
            control
            for part in parts
            for control in part.findChildren(QWidget)
            if control.focusPolicy() != Qt.FocusPolicy.NoFocus and control.window() is self.window()
        ]
        for before, after in pairwise(controls):
            QWidget.setTabOrder(before, after)
        return super().focusNextPrevChild(forward)


def _panel(*parts: QWidget) -> QFrame:
    return card(*parts, spacing=0, margin=1)


def _remaining(unanswered: int, errors: int) -> str:
    if unanswered:
        return "1 answer to go" if unanswered == 1 else f"{unanswered:,} answers to go"
    if errors:
        return "1 answer to fix" if errors == 1 else f"{errors:,} answers to fix"
    return "All answered"
