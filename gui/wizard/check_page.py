"""Who is in the cohort, whether it is large enough, and every problem found."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout

from core.blocks import Facts
from core.cohort import PatientFlow
from core.problems import Problem
from core.report.wording import competing_phrase, event_phrase, listed, percent
from core.review import ColumnSummary, Review
from core.setup import Setup
from gui.theme import MARGIN
from gui.widgets.block_view import block_view
from gui.widgets.controls import card, clear, column, label, row, set_tone
from gui.widgets.inputs import Field, Tick, holding
from gui.wizard.checker import Checker
from gui.wizard.findings import Findings
from gui.wizard.page import Page, mistake
from gui.wizard.remedies import leaving_out_helps
from gui.wizard.train_page import TrainPage
from gui.wizard.wording import count, title_of

NAMED = 24
LEAVE_OUT = "Leave out the rows with errors. They are counted among the excluded."


class CheckPage(Page):
    step = "Check"
    title = "Check the cohort"
    introduction = "This is what the model will learn from."

    def __init__(self, checker: Checker) -> None:
        super().__init__(checker)
        self._shown: Review | None = None
        self._figures = row(spacing=MARGIN - 4)
        self.figures = holding(self._figures)
        self.leave_out = Tick(LEAVE_OUT, lambda on: self.draft.change(leave_out_faulty=on))
        self.fields = {"leave_out_faulty": Field("", self.leave_out)}
        self.findings = Findings(checker)
        self._all_clear = label("No problems were found.", "strong")
        set_tone(self._all_clear, "good")
        parts = (self.figures, self.fields["leave_out_faulty"], self.findings, self._all_clear)
        self._choices = column(spacing=MARGIN - 4)
        self.lay_out(*parts, self._choices, None)

    def refresh(self) -> None:
        review, leaving_out = self.checker.review, self.draft.setup.leave_out_faulty
        if review is not self._shown:
            self._shown = review
            clear(self._figures)
            if review and review.flow:
                self._figures.addWidget(flow_card(review.flow), 4)
                self._figures.addWidget(events_card(review.flow), 3)
                self._figures.addWidget(_size_card(review, review.flow), 3)
        clear(self._choices)
        if review and review.states:
            self._choices.addWidget(block_view(review.states))
        if review:
            self._choices.addWidget(
                block_view(_choices(review, self.draft.setup, self.checker.columns))
            )
        problems = list(filter(self.settles, self.checker.problems))
        self.findings.show_problems(problems)
        self._all_clear.setVisible(not problems)
        would_help = any(leaving_out_helps(problem, self.checker.columns) for problem in problems)
        self.fields["leave_out_faulty"].setVisible(would_help or leaving_out)
        self.leave_out.box.setChecked(leaving_out)

    def settles(self, problem: Problem) -> bool:
        """Every problem, even one that no page claims, unless its question is still to come."""
        return problem.field not in TrainPage.REVIEWED

    def mistakes(self) -> list[Problem]:
        errors = super().mistakes()
        if not errors:
            return []
        return [mistake(f'Settle the {count(len(errors), "problem")} marked "To fix" below.')]


def flow_card(flow: PatientFlow) -> QFrame:
    lines = [("Rows in the file", f"{flow.rows:,}")]
    lines += [(reason, f"−{rows:,}") for reason, rows in flow.excluded.items()]
    if not flow.excluded:
        lines.append(("Excluded", "0"))
    return _figure("Patients", f"{flow.patients:,}", lines)


def events_card(flow: PatientFlow) -> QFrame:
    lines = [
        ("Share of patients", percent(flow.events / max(flow.patients, 1))),
        *([("Competing events", f"{flow.competing:,}")] if flow.competing else []),
        ("Patients with no event", f"{flow.censored:,}"),
    ]
    return _figure("Events", f"{flow.events:,}", lines)


def _choices(review: Review, own: Setup, columns: dict[str, ColumnSummary]) -> Facts:
    used: list[str] = []
    unused: list[str] = []
    for each in review.candidates:
        title = title_of(columns[each.name]) if each.name in columns else each.name
        (used if each.used else unused).append(title)
    phrase = own.event_phrase or review.setup.event_phrase
    event = event_phrase(replace(review.setup, event_phrase=phrase))
    outcome = f"Whether patients {event}, and when"
    if review.setup.progression:
        outcome = f"Each move between states. Events count the patients who {event}"
    facts = {
        "Outcome": outcome,
        "Competing event": f"Patients who {competing_phrase(review.setup)} first"
        if review.setup.outcome.competing
        else "",
        f"{count(len(used), 'predictor')}, known {own.moment}": listed(used, NAMED),
        f"{count(len(unused), 'column')} not used": listed(unused, NAMED),
    }
    return Facts("", tuple((title, words) for title, words in facts.items() if words))


def _size_card(review: Review, flow: PatientFlow) -> QFrame:
    needed = review.patients_needed
    if needed is None:
        verdict, tone, words = "Not known", "", "It cannot be worked out for this cohort yet."
    else:
        enough = flow.patients >= needed
        verdict, tone = ("Large enough", "good") if enough else ("Smaller than advised", "caution")
        words = (
            f"Riley's criteria ask for at least {count(needed, 'patient')} for these predictors."
        )
    headline = label(verdict, "title")
    set_tone(headline, tone)
    return card(label("Sample size", "muted"), headline, label(words), None, spacing=4)


def _figure(title: str, figure: str, lines: list[tuple[str, str]]) -> QFrame:
    grid = QGridLayout()
    grid.setVerticalSpacing(4)
    grid.setColumnStretch(0, 1)
    for line, (words, number) in enumerate(lines):
        grid.addWidget(label(words), line, 0)
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop
        grid.addWidget(label(number, wrap=False), line, 1, right)
    return card(label(title, "muted"), label(figure, "title"), grid, None, spacing=4)
