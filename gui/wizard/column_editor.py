"""Corrections to how one column is read. Each takes effect at once; Cancel takes them back."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from core.entry import read_number
from core.problems import Refusal
from core.schema import show_number
from core.setup import ColumnChoice
from gui.widgets.controls import label, row
from gui.widgets.dialog import Dialog
from gui.widgets.inputs import CODES_HINT, Codes, Entry, Field, Menu, side_by_side
from gui.wizard.checker import Checker
from gui.wizard.levels import Levels
from gui.wizard.wording import KINDS, count, values_of

EDGES = {"lowest": "Lowest possible value", "highest": "Highest possible value"}
RANGE_HINT = "A value outside it is an error in the file, and gets no risk on the patient form."


class ColumnEditor(Dialog):
    def __init__(self, checker: Checker, name: str, parent: QWidget) -> None:
        super().__init__(parent, name, "Done")
        self._checker, self._name = checker, name
        self._before = self._choice
        self._about = label(role="muted")
        self.kind = Menu("Type", KINDS, lambda kind: self._change(kind=kind))
        self.label = Entry("Label", lambda text: self._change(label=text), when_finished=True)
        self.unit = Entry("Unit", lambda text: self._change(unit=text), when_finished=True)
        self.missing = Codes("Cells that mean “not known”", self._set_missing)
        self.edges = {
            edge: Entry(title, lambda _: self._set_range(), "No limit", when_finished=True)
            for edge, title in EDGES.items()
        }
        low, high = self.edges.values()
        self.range = Field("Possible range", row(low, label("to"), high), hint=RANGE_HINT)
        self.levels = Levels(self._set)
        self._levels = Field("Levels, in the order that forms and reports use", self.levels)
        names = side_by_side(
            Field("Type", self.kind), Field("Label", self.label), Field("Unit", self.unit)
        )
        names.setStretch(1, 2)
        missing = Field(self.missing.accessibleName(), self.missing, hint=CODES_HINT)
        self.lay_out(self._about, names, missing, self.range, self._levels, None)
        for edge, entry in self.edges.items():
            value = getattr(self._before, edge)
            entry.setText("" if value is None else show_number(value))
        checker.changed.connect(self._refresh)
        self._refresh()

    def accept(self) -> None:
        self.confirm.setFocus()  # which finishes whatever is being typed
        if self.range.isVisible() and self.range.mistake.text():
            self.range.take_focus()
        else:
            super().accept()

    def reject(self) -> None:
        self.cancel.setFocus()
        self._set(self._before)
        super().reject()

    @property
    def _choice(self) -> ColumnChoice:
        return self._checker.draft.column_choice(self._name)

    def _refresh(self) -> None:
        if (column := self._checker.columns.get(self._name)) is None:
            return
        choice, filled = self._choice, count(column.rows - column.missing, "value")
        self._about.setText(f"{filled} and {column.missing:,} missing: {values_of(column)}")
        self.kind.show_value(choice.kind or column.kind)
        self.label.show_value(choice.label or column.label)
        self.unit.show_value(column.unit if choice.unit is None else choice.unit)
        self.missing.show_codes(choice.missing)
        self.range.setVisible(column.kind == "number")
        self._levels.setVisible(column.kind == "category")
        self.levels.show_levels(column.levels if column.kind == "category" else {}, choice)

    def _set(self, choice: ColumnChoice) -> None:
        self._checker.draft.change_columns({self._name: choice})

    def _change(self, **parts: Any) -> None:
        self._set(replace(self._choice, **parts))

    def _set_missing(self, codes: tuple[str, ...]) -> None:
        genuine = tuple(code for code in self._choice.genuine if code not in codes)
        self._change(missing=codes, genuine=genuine)

    def _set_range(self) -> None:
        try:
            low, high = (
                read_number(entry.text()) if entry.text().strip() else None
                for entry in self.edges.values()
            )
        except Refusal as refused:
            self.range.mark([str(refused)])
            return
        if low is not None and high is not None and low > high:
            self.range.mark(["The lowest value must come first."])
        else:
            self.range.mark([])
            self._change(lowest=low, highest=high)
