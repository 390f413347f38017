"""Where the outcome is, with a chart that shows what the answers mean."""

from dataclasses import replace

from PySide6.QtWidgets import QVBoxLayout

from core.blocks import Curves
from core.problems import Problem
from gui.theme import GAP, MARGIN
from gui.widgets.controls import card, column, row
from gui.widgets.inputs import Field, Picker, holding
from gui.wizard.chart_slot import ChartSlot
from gui.wizard.checker import Checker
from gui.wizard.draft import Draft
from gui.wizard.findings import Findings
from gui.wizard.follow_up_panel import FollowUpPanel
from gui.wizard.page import Page
from gui.wizard.state_edits import is_answered
from gui.wizard.states_panel import StatesPanel
from gui.wizard.wording import CONVENTIONS


class OutcomePage(Page):
    step = "Outcome"
    title = "What happened, and when?"
    introduction = "Point to the columns that hold each patient's follow-up and how it ended."
    PANEL: type[FollowUpPanel | StatesPanel] = FollowUpPanel
    AWAITED = "A survival curve appears here once these questions are settled."

    @staticmethod
    def applies(draft: Draft) -> bool:
        return draft.setup.progression is None

    def __init__(self, checker: Checker) -> None:
        super().__init__(checker)
        self.identity = Picker("Patient ID", lambda name: self.draft.change(id=name))
        hint = "Tells one patient's rows from another's."
        identity = Field("Patient ID", self.identity, hint=hint)
        self.panel = self.PANEL(checker, identity)
        self.fields = self.panel.fields
        self.curve: Curves | None = None
        self._chart = ChartSlot(self.AWAITED)
        self.findings = Findings(checker, narrow=True)
        halves = row(spacing=MARGIN - 4)
        halves.addWidget(card(self.panel), 6)
        halves.addLayout(self._result(), 5)
        body = holding(halves)
        self.lay_out(body, grow=body)

    def refresh(self) -> None:
        checker = self.checker
        self.panel.refresh()
        self.identity.offer(list(checker.columns), self.draft.setup.id or checker.filled.id, "None")
        self.findings.show_problems(list(filter(self._is_worth_seeing, checker.problems)))
        self._draw()

    def _result(self) -> QVBoxLayout:
        result = column(self._chart, self.findings, spacing=GAP)
        result.setStretch(0, 1)
        return result

    def _draw(self) -> None:
        curve = self.checker.review.kaplan_meier if self.checker.review else None
        if curve is not self.curve:
            self.curve = curve
            # Horizons are chosen on the last page, so none is marked yet.
            self._chart.show_chart(curve and replace(curve, marks=()))

    def settles(self, problem: Problem) -> bool:
        """There is no curve to look at until it is known how to read the outcome's cells."""
        unclear = problem.field in CONVENTIONS and self._is_about_outcome(problem)
        return unclear or super().settles(problem)

    def _is_worth_seeing(self, problem: Problem) -> bool:
        """An unanswered question is not a mistake until Next is pressed."""
        if problem.field in self.fields:
            return problem.severity != "error"
        return self._is_about_outcome(problem)

    def _is_about_outcome(self, problem: Problem) -> bool:
        return problem.column is not None and problem.column in self.panel.columns


class StatesPage(OutcomePage):
    title = "Which states can a patient be in?"
    introduction = "In order of progression, each with its columns of time and status."
    PANEL = StatesPanel
    AWAITED = "The diagram appears here once every state is settled."

    @staticmethod
    def applies(draft: Draft) -> bool:
        return draft.setup.progression is not None

    def _result(self) -> QVBoxLayout:
        return column(self._chart, self.findings, None, spacing=GAP)

    def _draw(self) -> None:
        self._chart.show_chart(self.checker.review.states if self.checker.review else None)

    def _is_worth_seeing(self, problem: Problem) -> bool:
        """Once every state is answered, say at once why there is no diagram."""
        answered = all(map(is_answered, self.draft.progression.states))
        return (answered and problem.field in self.fields) or super()._is_worth_seeing(problem)
