"""Validating a stored model on another cohort: the Data and Outcome pages, then a last one."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal

from core.problems import Problem
from core.setup import Design, Setup, Source
from gui.jobs import Examining
from gui.theme import GAP, MARGIN
from gui.widgets.controls import card, clear, label, row
from gui.widgets.inputs import Entry, Field, Tick, holding
from gui.wizard.check_page import LEAVE_OUT, events_card, flow_card
from gui.wizard.checker import Checker
from gui.wizard.data_page import DataPage
from gui.wizard.findings import Findings
from gui.wizard.outcome_page import OutcomePage, StatesPage
from gui.wizard.page import Page, mistake
from gui.wizard.visits_page import VisitsPage
from gui.wizard.wizard import Wizard
from gui.wizard.wording import count
from models_store.listing import Listing

RECALIBRATE = "Also make a new model, recalibrated to this cohort"
ABOUT_RECALIBRATING = (
    "It ranks patients as the original does, with risks adjusted to what happened here, and is "
    "cross-validated on this cohort. The original is kept."
)


class OtherCohortPage(DataPage):
    title = "Bring in the other cohort"
    introduction = "The file needs the outcome, and the predictors under the same names."

    def _origin_note(self) -> str:
        return "Read with the choices stored with the model. Change any that do not fit this file."


class ValidatePage(Page):
    step = "Validate"
    title = "Check the cohort and validate"
    introduction = "The model is applied as it is. Patients whom it was trained on are left out."

    def __init__(self, checker: Checker) -> None:
        super().__init__(checker)
        self._figures = row(spacing=MARGIN - 4)
        self.findings = Findings(checker)
        self.leave_out = Tick(LEAVE_OUT, lambda on: self.draft.change(leave_out_faulty=on))
        self.recalibrate = Tick(RECALIBRATE, self._offer_name)
        self.name = Entry("Name of the new model", lambda name: self.draft.change(name=name))
        self.fields = {"name": Field("Name of the new model", self.name)}
        about = label(ABOUT_RECALIBRATING, "small")
        recalibrating = card(self.recalibrate, about, self.fields["name"], spacing=GAP)
        self.lay_out(holding(self._figures), self.leave_out, self.findings, recalibrating, None)

    def refresh(self) -> None:
        review, own = self.checker.review, self.draft.setup
        clear(self._figures)
        if review and review.flow:
            self._figures.addWidget(flow_card(review.flow), 1)
            self._figures.addWidget(events_card(review.flow), 1)
        self.findings.show_problems(self.checker.problems)
        faulty = any(p.severity == "error" and p.rows for p in self.checker.problems)
        self.leave_out.setVisible(faulty or own.leave_out_faulty)
        self.leave_out.box.setChecked(own.leave_out_faulty)
        self.fields["name"].setVisible(self.recalibrate.box.isChecked())
        self.name.show_value(own.name)

    def mistakes(self) -> list[Problem]:
        if errors := [each for each in self.checker.problems if each.severity == "error"]:
            return [mistake(f'Settle the {count(len(errors), "problem")} marked "To fix" below.')]
        if self.recalibrate.box.isChecked() and not self.draft.setup.name:
            return [mistake("Give the new model a name.", "name")]
        return []

    def _offer_name(self, wanted: bool) -> None:
        model = self.checker.model
        self.draft.change(name=f"{model.name}, recalibrated" if wanted and model else "")


class ValidationWizard(Wizard):
    PAGES = (OtherCohortPage, OutcomePage, StatesPage, VisitsPage, ValidatePage)
    LAST_STEP = "Validate the model"

    validation_requested = Signal(object, object, object)  # Source, Setup, Examining
    cancelled = Signal()

    def __init__(self, store: Path, model: Listing, setup: Setup, source: Source | None) -> None:
        self._named = f'"{model.name}", version {model.version}'
        super().__init__(store, model)
        self.model = model
        self.setAccessibleName(f"Validate {model.name}")
        self.reuse(replace(setup, name="", example=False, design=Design()), source)

    def _refresh(self) -> None:
        super()._refresh()
        self._introduction.setText(f"Validating {self._named}. {self.page.introduction}")
        self._start_again.setText("Cancel")
        self._start_again.show()

    def _ask_to_start_over(self) -> None:
        self.cancelled.emit()

    def _hand_over(self) -> None:
        draft = self.checker.draft
        examining = Examining(self.model, draft.setup.name or None)
        self.validation_requested.emit(draft.source, self.checker.filled, examining)
