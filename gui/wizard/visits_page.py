"""For a study of repeated measurements: where the visits are, and up to when they are used."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTabWidget

from core.blocks import Curves
from core.problems import Problem
from core.review import VisitReview
from gui.theme import GAP, MARGIN
from gui.widgets.controls import card, column, label, row
from gui.widgets.inputs import Entry, Field, holding
from gui.wizard.chart_slot import ChartSlot
from gui.wizard.checker import Checker
from gui.wizard.draft import Draft
from gui.wizard.findings import Findings
from gui.wizard.page import Page
from gui.wizard.visits_panel import VisitsPanel
from gui.wizard.wording import CONVENTIONS

LANDMARK_HINT = (
    "Visits up to this time are used, and risk is counted from it, for patients who have "
    "reached it without the event."
)
REPEATED_HINT = "The rest are baseline variables. Select one to see its course."
AWAITED = "Who remains after each landmark is drawn here once the visits have times."
NO_COURSE = "Select a repeated measurement that is a number, to see its course."
LIST_HEIGHT = 150


class VisitsPage(Page):
    step = "Visits"
    title = "When were the measurements taken?"
    introduction = "Nothing measured after the landmark reaches the model."

    @staticmethod
    def applies(draft: Draft) -> bool:
        return draft.setup.visits is not None

    def __init__(self, checker: Checker) -> None:
        super().__init__(checker)
        self.panel = VisitsPanel(checker)
        self.landmark = Entry("Landmark", lambda typed: self.draft.change_visits(landmark=typed))
        self.landmark.setFixedWidth(90)
        self.landmark.setEnabled(checker.model is None)  # a model's own cannot be moved
        self._unit = label(wrap=False)
        self.variables = QListWidget()
        self.variables.setAccessibleName("Repeated measurements")
        self.variables.setMinimumHeight(LIST_HEIGHT)
        self.variables.currentRowChanged.connect(lambda _: self._draw_course())
        self.variables.itemChanged.connect(self._correct)
        self._names: list[str] = []
        self.fields = self.panel.fields | {
            "landmark": Field("Landmark", row(self.landmark, self._unit, None), hint=LANDMARK_HINT),
            "baseline": Field("Repeated measurements", self.variables, hint=REPEATED_HINT),
        }
        self.remaining, self.course = ChartSlot(AWAITED), ChartSlot(NO_COURSE)
        self.charts = QTabWidget()
        self.charts.setAccessibleName("Charts")
        self.charts.addTab(self.remaining, "Who remains")
        self.charts.addTab(self.course, "Course of a marker")
        self.variables.currentRowChanged.connect(lambda: self.charts.setCurrentWidget(self.course))
        self.variables.itemClicked.connect(lambda: self.charts.setCurrentWidget(self.course))
        self.findings = Findings(checker, narrow=True)
        choices = (self.panel, self.fields["landmark"], self.fields["baseline"], None)
        halves = row(spacing=MARGIN - 4)
        halves.addWidget(card(*choices, spacing=GAP + 4), 5)
        halves.addLayout(column(self.charts, self.findings, None), 6)
        body = holding(halves)
        self.lay_out(body, grow=body)

    @property
    def _shown(self) -> VisitReview:
        review = self.checker.review
        return (review.visits if review else None) or VisitReview()

    def refresh(self) -> None:
        chosen, shown = self.draft.setup.visits, self._shown
        if chosen is None:
            return
        self.panel.refresh(chosen, shown)
        self.landmark.show_value(chosen.landmark)
        self._unit.setText(f"{self.checker.filled.outcome.time_unit or ''} into follow-up")
        if not self.checker.activity:  # or a tick would jump back until its review arrived
            self._list_variables(shown)
        self.remaining.show_chart(shown.remaining)
        self._draw_course()
        self.findings.show_problems(list(filter(self._is_worth_seeing, self.checker.problems)))

    def settles(self, problem: Problem) -> bool:
        return self._is_about_times(problem) or super().settles(problem)

    def _is_worth_seeing(self, problem: Problem) -> bool:
        return self._is_about_times(problem) or (
            problem.field in self.fields and problem.severity != "error"
        )

    def _is_about_times(self, problem: Problem) -> bool:
        """Until the visits' times can be read, there is nothing for the later pages to show."""
        chosen = self.draft.setup.visits
        timing = (chosen.visit_time, chosen.origin) if chosen else ()
        answerable = problem.field in (*CONVENTIONS, "missing", "columns")
        return answerable and problem.column is not None and problem.column in timing

    def _list_variables(self, shown: VisitReview) -> None:
        listed = {*shown.repeated, *shown.baseline}
        names = [each.name for each in shown.measured if each.name in listed]
        self.fields["baseline"].setVisible(bool(names) and self.checker.model is None)
        self.variables.blockSignals(True)
        if names != self._names:
            self._names = names
            self.variables.clear()
            self.variables.addItems(names)
            first = next(iter(shown.trajectories), None)
            self.variables.setCurrentRow(names.index(first) if first in names else 0)
        for place, name in enumerate(names):
            state = Qt.CheckState.Checked if name in shown.repeated else Qt.CheckState.Unchecked
            self.variables.item(place).setCheckState(state)
        self.variables.blockSignals(False)

    def _draw_course(self) -> None:
        item = self.variables.currentItem()
        course: Curves | None = self._shown.trajectories.get(item.text()) if item else None
        self.course.show_chart(course)

    def _correct(self, item: QListWidgetItem) -> None:
        self.draft.mark_repeated(item.text(), item.checkState() == Qt.CheckState.Checked)
