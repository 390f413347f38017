"""The questions that find a time-to-event outcome in a file."""

from collections.abc import Callable
from operator import attrgetter

from PySide6.QtWidgets import QWidget

from core.setup import DAYS_IN, FollowUp
from gui.theme import GAP
from gui.widgets.controls import column, label
from gui.widgets.inputs import (
    Entry,
    Field,
    Menu,
    Options,
    Picker,
    holding,
    show_line,
    side_by_side,
)
from gui.wizard.checker import Checker
from gui.wizard.draft import MEANINGS, OF_FORM
from gui.wizard.status_map import StatusMap

FORMS = {"duration": "As a duration", "dates": "As two dates"}
MOST_STATUS_VALUES = 30
NO_STATUS = "None: having an end date means the event"
ENDINGS_HINT = "Needed only if patients without the event have no end date."
MEANINGS_HINT = (
    "Censored: still free of the event when follow-up ended. Competing: something else "
    "happened that rules it out, such as death from another cause."
)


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
        entry = self._ask("entry", "Delayed entry")
        show_line(entry.hint, "For patients who joined after time zero.")
        self.fields["id"] = identity
        others = side_by_side(identity, entry)
        form = Field("How is follow-up recorded?", self.form)
        parts = (form, times, self._make_endings(), status, meanings, others, None)
        self.setLayout(column(*parts, spacing=GAP + 4))

    @property
    def columns(self) -> set[str | None]:
        return {getattr(self._checker.filled.outcome, name) for name in self.pickers}

    def refresh(self) -> None:
        own, filled = self._draft.setup.outcome, self._checker.filled.outcome
        form = self._draft.form
        self.form.show_value(form)
        for each, names in OF_FORM.items():
            for name in names:
                self.fields[name].setVisible(each == form)
        self._endings.setVisible(form == "dates")
        self.study_end.show_value(own.study_end or "")
        self._offer(own)
        self.unit.show_value(own.time_unit or filled.time_unit)
        status = self._checker.included.get(own.status or "")
        self.meanings.show_status(status, filled if self._is_reviewed(own) else own)
        self.fields["event"].setVisible(status is not None)

    def _is_reviewed(self, own: FollowUp) -> bool:
        """Whether the review's meanings follow from the user's latest choices."""
        checked = self._checker.checked
        parts = attrgetter("status", *MEANINGS)
        return checked is not None and parts(checked.outcome) == parts(own)

    def _make_endings(self) -> QWidget:
        self.study_end = Entry(
            "End of the study",
            lambda day: self._draft.change_outcome(study_end=day or None),
            "YYYY-MM-DD",
            when_finished=True,
        )
        self.fields["study_end"] = Field("End of the study", self.study_end)
        last_contact = self._ask("last_contact", "Date of last contact")
        both = side_by_side(last_contact, self.fields["study_end"])
        self._endings = holding(column(both, label(ENDINGS_HINT, "small"), spacing=4))
        return self._endings

    def _ask(
        self,
        name: str,
        title: str,
        pick: Callable[[str | None], None] | None = None,
    ) -> Field:
        def choose(chosen: str | None) -> None:
            self._draft.change_outcome(**{name: chosen})

        self.pickers[name] = Picker(title, pick or choose)
        self.fields[name] = Field(title, self.pickers[name])
        return self.fields[name]

    def _offer(self, own: FollowUp) -> None:
        columns = self._checker.table.columns if self._checker.table else ()
        dated = self._draft.form == "dates"
        # The likely columns come first; the reader can take Excel's day numbers as dates too.
        numbers, dates = (
            [each.name for each in sorted(columns, key=lambda each: each.kind != kind)]
            for kind in ("number", "date")
        )
        statuses = [each.name for each in columns if 0 < len(each.levels) <= MOST_STATUS_VALUES]
        offers = {"time": numbers, "status": statuses, "entry": dates if dated else numbers}
        empty = {"entry": "None", "last_contact": "None", "status": NO_STATUS if dated else ""}
        for name, picker in self.pickers.items():
            picker.offer(offers.get(name, dates), getattr(own, name), empty.get(name, ""))
