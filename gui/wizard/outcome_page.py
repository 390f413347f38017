"""Where the outcome is, with a curve that shows what the answers mean."""

from dataclasses import replace

from core.blocks import Curves
from core.problems import Problem
from core.setup import FollowUp
from gui.theme import GAP, MARGIN
from gui.widgets.controls import card, column, row
from gui.widgets.inputs import Field, Picker, holding
from gui.wizard.chart_slot import ChartSlot
from gui.wizard.checker import Checker
from gui.wizard.findings import Findings
from gui.wizard.follow_up_panel import FollowUpPanel
from gui.wizard.page import Page
from gui.wizard.wording import CONVENTIONS

PANELS = {FollowUp: FollowUpPanel}  # by the type of `Setup.outcome`
AWAITED = "A survival curve appears here once these questions are settled."


class OutcomePage(Page):
    step = "Outcome"
    title = "What happened, and when?"
    introduction = "Point to the columns that hold each patient's follow-up and how it ended."

    def __init__(self, checker: Checker) -> None:
        super().__init__(checker)
        self.identity = Picker("Patient ID", lambda name: self.draft.change(id=name))
        hint = "Tells one patient's rows from another's."
        identity = Field("Patient ID", self.identity, hint=hint)
        self.panel = PANELS[type(self.draft.setup.outcome)](checker, identity)
        self.fields = self.panel.fields
        self.curve: Curves | None = None
        self._chart = ChartSlot(AWAITED)
        self.findings = Findings(checker, narrow=True)
        halves = row(spacing=MARGIN - 4)
        halves.addWidget(card(self.panel), 6)
        result = column(self._chart, self.findings, spacing=GAP)
        result.setStretch(0, 1)
        halves.addLayout(result, 5)
        body = holding(halves)
        self.lay_out(body, grow=body)

    def refresh(self) -> None:
        checker = self.checker
        self.panel.refresh()
        self.identity.offer(list(checker.columns), self.draft.setup.id or checker.filled.id, "None")
        self.findings.show_problems(list(filter(self._is_worth_seeing, checker.problems)))
        curve = checker.review.kaplan_meier if checker.review else None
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
