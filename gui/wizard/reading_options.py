"""How the file as a whole is read: its heading row, its dictionary, its dates and its numbers."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QFrame

from gui.theme import GAP, MARGIN
from gui.widgets.controls import button, column, row
from gui.widgets.inputs import CODES_HINT, Codes, Entry, Field, Menu, show_line, side_by_side
from gui.wizard.checker import Checker
from gui.wizard.wording import CONVENTIONS

AUTOMATIC = {"": "As the file shows"}
DICTIONARIES = "Dictionaries (*.csv *.sas7bcat);;All files (*)"
DICTIONARY_HINT = "REDCap's data dictionary, or a SAS format catalogue."


class ReadingOptions(QFrame):
    def __init__(self, checker: Checker) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._checker = checker
        change = checker.draft.change_reading
        self.header_row = Entry("Row of the headings", self._set_header_row, when_finished=True)
        self.date_order = self._convention("Dates", "date_order")
        self.decimal_mark = self._convention("Numbers", "decimal_mark")
        self.missing = Codes("“Not known” in every column", lambda codes: change(missing=codes))
        self.dictionary = button("Choose…", self._browse)
        self.dictionary.setAccessibleName("Choose a dictionary file")
        self.no_dictionary = button("Remove", self._drop_dictionary, "quiet")
        self.fields = {
            name: Field(control.accessibleName(), control)
            for name, control in (
                ("header_row", self.header_row),
                ("date_order", self.date_order),
                ("decimal_mark", self.decimal_mark),
                ("missing", self.missing),
            )
        }
        show_line(self.fields["missing"].hint, CODES_HINT)
        self.fields["dictionary"] = Field("Dictionary", row(self.dictionary, self.no_dictionary))
        self.setLayout(column(side_by_side(*self.fields.values()), margin=MARGIN - GAP // 2))

    def refresh(self) -> None:
        draft, table = self._checker.draft, self._checker.table
        source, reading = table.source if table else draft.source, draft.setup.reading
        if source is None:
            return
        # SPSS, Stata and SAS files name their own columns, and only SAS keeps labels apart.
        self_described = table is not None and source.header_row is None
        self.fields["header_row"].setVisible(not self_described)
        self.fields["dictionary"].setVisible(
            not self_described or source.path.lower().endswith((".sas7bdat", ".xpt"))
        )
        self.header_row.show_value(str(source.header_row or ""))
        self.date_order.show_value(reading.date_order or "")
        self.decimal_mark.show_value(reading.decimal_mark or "")
        self.missing.show_codes(reading.missing)
        name = Path(source.dictionary).name if source.dictionary else DICTIONARY_HINT
        show_line(self.fields["dictionary"].hint, name)
        self.no_dictionary.setVisible(bool(source.dictionary))

    def _convention(self, title: str, name: str) -> Menu:
        change = self._checker.draft.change_reading
        return Menu(title, AUTOMATIC | CONVENTIONS[name], lambda way: change(**{name: way or None}))

    def _set_header_row(self, typed: str) -> None:
        is_row = typed.isdecimal() and len(typed) < 8 and int(typed) > 0
        self.fields["header_row"].mark([] if is_row or not typed else ["Type a row's number."])
        if is_row or not typed:
            self._checker.draft.change_source(header_row=int(typed) if typed else None)

    def _browse(self) -> None:
        source = self._checker.draft.source
        folder = str(Path(source.path).parent) if source else ""
        path, _ = QFileDialog.getOpenFileName(self, "Choose the dictionary", folder, DICTIONARIES)
        if path:
            self._checker.draft.change_source(dictionary=path)

    def _drop_dictionary(self) -> None:
        self._checker.draft.change_source(dictionary="")  # None would look for one again
