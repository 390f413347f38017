"""The questions that find a time-to-event outcome in a file."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QWidget

from core.review import ColumnSummary
from core.setup import DAYS_IN, FollowUp
from gui.theme import GAP, MARGIN
from gui.widgets.controls import column, row
from gui.wizard.checker import Checker
from gui.wizard.draft import MEANINGS, OF_FORM
from gui.wizard.fields import Field, Fold, Menu, Options, Picker
from gui.wizard.status_map import StatusMap

FORMS = {"duration": "As a duration", "dates": "As two dates"}
MOST_STATUS_VALUES = 30
MEANINGS_HINT = (
    "No event seen (censored): still free of it when follow-up ended. Competing event: something "
    "else that rules it out, such as death from another cause."
)


def side_by_side(*fields: Field) -> QHBoxLayout:
    layout = row(spacing=MARGIN - 4)
    for field in fields:
        layout.addWidget(field, 1, Qt.AlignmentFlag.AlignTop)
    return layout


class FollowUpPanel(QWidget):
    def __init__(self, checker: Checker, identity: Field) -> None:
        super().__init__()
        self._checker = checker
        self._draft = draft = checker.draft
        self.fields: dict[str, Field] = {}
        self.pickers: dict[str, Picker] = {}
        self.form = Options("How follow-up is recorded", FORMS, draft.choose_form)
        units: dict[str, str] = {unit: unit.capitalize() for unit in DAYS_IN}
        self.unit = Menu("Time unit", units, lambda unit: draft.change_outcome(time_unit=unit))
        self.fields["time_unit"] = Field("Time unit", self.unit)
        self.meanings = StatusMap(draft.give_meaning)
        meanings = Field("What does each value mean?", self.meanings, hint=MEANINGS_HINT)
        self.fields |= dict.fromkeys(MEANINGS, meanings)
        times = side_by_side(
            self._ask("time", "Time to the event or last contact"),
            self._ask("start_date", "Start date"),
            self._ask("end_date", "End date"),
            self.fields["time_unit"],
        )
        for position in range(3):
            times.setStretch(position, 2)
        status = self._ask("status", "Status at the end of follow-up", pick=draft.choose_status)
        entry = self._ask("entry", "Delayed entry", nothing="None: followed from the start")
        entry.hint.setText("When each patient came under observation, if after time zero.")
        entry.hint.show()
        self.more = Fold("Patient ID and delayed entry", side_by_side(identity, entry))
        form = Field("How is follow-up recorded?", self.form)
        self.setLayout(column(form, times, status, meanings, self.more, None, spacing=GAP + 4))

    def refresh(self) -> None:
        own, filled = self._draft.setup.outcome, self._checker.filled.outcome
        form = self._draft.form
        self.form.show_value(form)
        for each, names in OF_FORM.items():
            for name in filter(self.fields.__contains__, names):
                self.fields[name].setVisible(each == form)
        self._offer(own)
        self.unit.show_value(own.time_unit or filled.time_unit)
        status = self._checker.columns.get(own.status or "")
        current = filled.status == own.status and filled.event == own.event
        self.meanings.show_status(status.levels if status else {}, filled if current else own)
        self.fields["event"].setVisible(status is not None)

    def _ask(
        self,
        name: str,
        title: str,
        nothing: str = "",
        pick: Callable[[str | None], None] | None = None,
    ) -> Field:
        def choose(chosen: str | None) -> None:
            self._draft.change_outcome(**{name: chosen})

        self.pickers[name] = Picker(title, pick or choose, nothing)
        self.fields[name] = Field(title, self.pickers[name])
        return self.fields[name]

    def _offer(self, own: FollowUp) -> None:
        columns = self._checker.columns.values()
        numbers = [each.name for each in columns if each.kind == "number"]
        dates = [each.name for each in columns if each.kind == "date"]
        offers = {
            "time": numbers,
            "status": [each.name for each in columns if _could_be_status(each)],
            "entry": dates + numbers if self._draft.form == "dates" else numbers,
        }
        for name, picker in self.pickers.items():
            picker.offer(offers.get(name, dates), getattr(own, name))


def _could_be_status(column: ColumnSummary) -> bool:
    return 0 < len(column.levels) <= MOST_STATUS_VALUES
