"""Step 3: where the outcome is, with a curve that shows what the answers mean."""

from PySide6.QtCore import Qt

from core.blocks import Curves
from core.setup import FollowUp
from gui.theme import MARGIN
from gui.widgets.block_view import block_view
from gui.widgets.controls import card, clear, column, label, row
from gui.wizard.checker import Checker
from gui.wizard.fields import Field, Picker, holding
from gui.wizard.findings import Findings
from gui.wizard.follow_up_panel import FollowUpPanel
from gui.wizard.page import Page

PANELS = {FollowUp: FollowUpPanel}  # by the type of `Setup.outcome`
AWAITED = "A survival curve appears here once you have said which value is the event."


class OutcomePage(Page):
    step = "Outcome"
    title = "What happened, and when?"
    introduction = "Point to the columns that hold each patient's follow-up and how it ended."

    def __init__(self, checker: Checker) -> None:
        super().__init__(checker)
        self.identity = Picker("Patient ID", lambda name: self.draft.change(id=name), "None")
        hint = "Finds patients who appear twice. It is never stored in the model."
        identity = Field("Patient ID", self.identity, hint=hint)
        self.panel = PANELS[type(self.draft.setup.outcome)](checker, identity)
        self.fields = {"id": identity, **self.panel.fields}
        self.curve: Curves | None = None
        self._chart = column()
        self._awaited = label(AWAITED, "muted")
        self._awaited.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.findings = Findings(checker)
        halves = row(spacing=MARGIN - 4)
        halves.addWidget(card(self.panel), 6)
        halves.addWidget(card(self._awaited, self._chart), 5)
        body = holding(halves)
        self.lay_out(body, self.findings, grow=body)

    def refresh(self) -> None:
        checker = self.checker
        self.panel.refresh()
        self.identity.offer(list(checker.columns), self.draft.setup.id or checker.filled.id)
        self.findings.show_problems(
            [p for p in checker.problems if p.severity != "error" and self.settles(p)]
        )
        curve = checker.review.kaplan_meier if checker.review else None
        if curve is not self.curve:
            self.curve = curve
            clear(self._chart)
            if curve is not None:
                self._chart.addWidget(block_view(curve, compact=True), 1)
            self._awaited.setVisible(curve is None)
