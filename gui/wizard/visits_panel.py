"""The questions that find the visits in a file, whichever layout they have."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QWidget

from core.review import VisitReview
from core.setup import Source, Visits
from gui.theme import GAP
from gui.widgets.controls import any_width, button, clear, column, label, row
from gui.widgets.inputs import Entry, Field, Fold, Picker, side_by_side
from gui.wizard.checker import Checker
from gui.wizard.data_page import ask_for_table

PICKED = {
    "visit_time": "Time or date of each visit",
    "origin": "Date on which follow-up starts",
    "test_name": "Name of the test",
    "test_value": "Result",
}
NAMED_ACROSS = 3


class VisitsPanel(QWidget):
    def __init__(self, checker: Checker) -> None:
        super().__init__()
        self._checker, self._draft = checker, checker.draft
        self.pickers = {
            name: Picker(title, partial(self._pick, name)) for name, title in PICKED.items()
        }
        self.fields = {name: Field(PICKED[name], each) for name, each in self.pickers.items()}
        self._where = any_width(label())
        self.choose = button("Choose a second file…", self._browse)
        self.remove = button("Remove", lambda: self._draft.choose_visits(None), "quiet")
        self.sheet = Picker("Sheet of the visits", self._choose_sheet, prompt="Choose a sheet…")
        where = row(self._where, self.sheet, self.remove, self.choose)
        where.setStretch(0, 1)
        self.fields["visits"] = Field("Where are the visits?", where)
        self.named: dict[str, Entry] = {}
        self._grid = QGridLayout()
        self.fields["visit_at"] = Field("", self._grid)
        tests = side_by_side(self.fields["test_name"], self.fields["test_value"])
        self.export = Fold("A laboratory export, with a row for each result", tests)
        asked = (self.fields[name] for name in ("visits", "visit_time", "origin", "visit_at"))
        self.setLayout(column(*asked, self.export, spacing=GAP + 4))

    def refresh(self, chosen: Visits, shown: VisitReview) -> None:
        checker, source = self._checker, self._draft.source
        second = source.visits if source else None
        self._where.setText(f'In "{Path(second.path).name}"' if second else "In the same file")
        self.remove.setVisible(second is not None)
        self.sheet.offer(shown.sheets, shown.sheet)
        self.sheet.setVisible(len(shown.sheets) > 1)
        self._offer(chosen, shown)
        asked = any(problem.field == "origin" for problem in checker.problems)
        self.fields["origin"].setVisible(asked or chosen.origin is not None)
        self._ask_for_times(chosen, {} if chosen.visit_time else shown.named_visits)
        if (chosen.test_name or chosen.test_value) and not self.export.is_open:
            self.export.set_open(True)

    def _offer(self, chosen: Visits, shown: VisitReview) -> None:
        table = self._checker.table
        dates = [each.name for each in table.columns if each.kind == "date"] if table else []
        in_names = "None: the columns are named by visit" if shown.named_visits else ""
        self.pickers["visit_time"].offer(shown.columns, chosen.visit_time, in_names)
        self.pickers["origin"].offer(dates, chosen.origin, "None" if chosen.origin else "")
        for name in ("test_name", "test_value"):
            self.pickers[name].offer(shown.columns, getattr(chosen, name), "None")

    def _ask_for_times(self, chosen: Visits, visits: dict[str, str]) -> None:
        field, unit = self.fields["visit_at"], self._checker.filled.outcome.time_unit or ""
        field.setVisible(bool(visits))
        field.title.setText(f"When was each visit, in {unit} into follow-up?")
        field.title.show()
        if list(visits) != list(self.named):
            clear(self._grid)
            self.named = {
                visit: Entry(f"Time of {visit}", partial(self._time_visit, visit))
                for visit in visits
            }
            for place, (visit, entry) in enumerate(self.named.items()):
                line, across = divmod(place, NAMED_ACROSS)
                self._grid.addWidget(label(visit.capitalize(), wrap=False), line, 2 * across)
                self._grid.addWidget(entry, line, 2 * across + 1)
        for visit, entry in self.named.items():
            entry.setPlaceholderText(visits[visit])
            entry.show_value(chosen.visit_at.get(visit, ""))

    def _pick(self, name: str, chosen: str | None) -> None:
        self._draft.change_visits(**{name: chosen})

    def _time_visit(self, visit: str, typed: str) -> None:
        times = (self._draft.setup.visits or Visits()).visit_at | {visit: typed}
        self._draft.change_visits(visit_at={each: time for each, time in times.items() if time})

    def _browse(self) -> None:
        if path := ask_for_table(self, self._checker, "Choose the file of visits"):
            self._draft.choose_visits(Source(path))

    def _choose_sheet(self, sheet: str | None) -> None:
        source = self._draft.source
        if source and source.visits:
            self._draft.choose_visits(Source(source.visits.path, sheet))
