"""When the model will be used, and what is known by then."""

from PySide6.QtGui import QHideEvent

from core.problems import Problem
from core.report.wording import listed, quoted
from gui.theme import MARGIN
from gui.widgets.controls import button, label, row, set_tone
from gui.widgets.inputs import Entry, Field, Tick, show_line
from gui.wizard.checker import Checker
from gui.wizard.column_editor import ColumnEditor
from gui.wizard.page import Page, mistake
from gui.wizard.predictor_table import PredictorTable
from gui.wizard.wording import count

MOMENT = "When will the model be used?"


class PredictorsPage(Page):
    step = "Predictors"
    title = "What will be known about a new patient?"
    introduction = (
        "Anything found out later makes a model look better than it will be in the clinic."
    )

    def __init__(self, checker: Checker) -> None:
        super().__init__(checker)
        self.moment = Entry(MOMENT, self.draft.set_moment, "For example: on admission")
        self.moment.setFixedWidth(320)
        self.search = Entry("Find a column", lambda _: self.refresh(), "Find a column")
        self.search.setClearButtonEnabled(True)
        self.search.setFixedWidth(200)
        self.tally = label(role="strong", wrap=False)
        self.use_all = button("Use all", lambda: self._switch_shown(True), "quiet")
        self.use_none = button("Use none", lambda: self._switch_shown(False), "quiet")
        self.table = PredictorTable(checker)
        self.table.column_opened.connect(lambda name: ColumnEditor(checker, name, self).open())
        self._absent, self._too_many = label(), label(wrap=False)
        for warning in (self._absent, self._too_many):
            set_tone(warning, "caution")
        self.confirmation = Tick(
            "", lambda on: self.draft.confirm(checker.predictors if on else ())
        )
        question = label(MOMENT, "strong", wrap=False)
        tools = row(self.tally, self.use_all, self.use_none, self._too_many, None, self.search)
        table = Field("", tools, self.table)
        self.fields = {
            "moment": Field("", row(question, self.moment, None, spacing=MARGIN)),
            "predictors": table,
            "exclude": table,
            "confirmed": Field("", self.confirmation),
        }
        parts = (self.fields["moment"], self._absent, table, self.fields["confirmed"])
        self.lay_out(*parts, grow=table)

    def refresh(self) -> None:
        checker, moment = self.checker, self.draft.setup.moment
        self.moment.show_value(moment)
        sought = self.search.text().strip().casefold()
        self.table.rows.show_candidates(
            [each for each in checker.candidates if not sought or self._matches(each.name, sought)]
        )
        self.table.viewport().update()
        used = checker.predictors
        self.tally.setText(f"{len(used):,} of {count(len(checker.candidates), 'column')} in use")
        self.confirmation.set_words(
            f"I confirm that each ticked predictor is known {moment or 'when the model is used'}."
        )
        self.confirmation.box.setChecked(bool(used) and self.draft.confirmed.issuperset(used))
        self._show_warnings()

    def mistakes(self) -> list[Problem]:
        found = super().mistakes()
        if not self.draft.setup.moment:
            found.insert(0, mistake("Say when the model will be used.", "moment"))
        if not self.draft.confirmed.issuperset(self.checker.predictors):
            found.append(mistake("Confirm that each predictor is known by then.", "confirmed"))
        return found

    def hideEvent(self, event: QHideEvent) -> None:
        self.search.clear()  # or the page would come back with predictors out of sight
        self.table.selectionModel().clear()
        self.refresh()

    def _show_warnings(self) -> None:
        """Those about one column are in its row of the table."""
        checker, review = self.checker, self.checker.review
        absent = [name for name in self.draft.switched_on if name not in checker.columns]
        gone = f"Chosen earlier, but not in this file: {listed(quoted(absent))}."
        show_line(self._absent, gone if absent else "")
        needed = review.patients_needed or 0 if review else 0
        patients = review.flow.patients if review and review.flow else 0
        short = f"These call for {needed:,} patients, and there are {patients:,}."
        self._too_many.setText(short if needed > patients else "")

    def _matches(self, name: str, sought: str) -> bool:
        column = self.checker.columns.get(name)
        return sought in f"{name} {column.label if column else ''}".casefold()

    def _switch_shown(self, on: bool) -> None:
        """A column that starts off for a reason is only ever switched on by itself."""
        shown = self.table.rows.candidates
        self.draft.switch([each.name for each in shown if not (on and each.reason)], on)
