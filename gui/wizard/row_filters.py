"""Including only some of a file's rows."""

from datetime import date
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from core.entry import read_number
from core.problems import Refusal, refusal
from core.report.wording import quoted
from core.review import ColumnSummary
from core.schema import show_number
from core.setup import RowFilter
from gui.theme import MARGIN
from gui.widgets.controls import button, clear, column, label, row
from gui.widgets.dialog import Dialog
from gui.widgets.inputs import Entry, Field, Picker, show_line
from gui.wizard.checker import Checker
from gui.wizard.wording import values_of

TITLE = "Include only some rows"


def describe(rule: RowFilter) -> str:
    if rule.values:
        condition = " or ".join(quoted(rule.values))
    elif rule.lowest and rule.highest:
        condition = f"from {rule.lowest} to {rule.highest}"
    else:
        condition = f"{rule.lowest} or above" if rule.lowest else f"{rule.highest} or below"
    return f'Only rows where "{rule.column}" is {condition}'


class RowFilters(QWidget):
    """The rules in force, each with a button that removes it."""

    def __init__(self, checker: Checker) -> None:
        super().__init__()
        self._draft = checker.draft
        self._shown: tuple[RowFilter, ...] = ()
        self._lines = column(spacing=0)
        self.setLayout(self._lines)

    def refresh(self) -> None:
        if self._draft.setup.include == self._shown:
            return
        self._shown = self._draft.setup.include
        clear(self._lines)
        for rule in self._shown:
            remove = button("Remove", partial(self._remove, rule), "quiet")
            remove.setAccessibleName(f"Remove: {describe(rule)}")
            line = row(remove, label(describe(rule)))
            line.setStretch(1, 1)
            self._lines.addLayout(line)

    def _remove(self, rule: RowFilter) -> None:
        self._draft.change(include=tuple(each for each in self._shown if each != rule))


class FilterDialog(Dialog):
    def __init__(self, checker: Checker, parent: QWidget) -> None:
        super().__init__(parent, TITLE, "Include these rows")
        self._checker = checker
        self._column: ColumnSummary | None = None
        self.column = Picker("Column", self._choose)
        fitting = (each for each in checker.columns.values() if each.levels or _has_range(each))
        self.column.offer([each.name for each in fitting], None)
        self.values = QListWidget()
        self.values.setAccessibleName("Values to include")
        self.values.setUniformItemSizes(True)
        self.values.setFixedHeight(170)
        self.lowest = Entry("From", lambda _: self._which.mark([]))
        self.highest = Entry("To", lambda _: self._which.mark([]))
        self._values = Field("is one of", self.values)
        self._range = Field("is from", row(self.lowest, label("to"), self.highest))
        where = Field("Keep the rows where", self.column)
        self._which = Field("", column(where, self._values, self._range, spacing=MARGIN - 4))
        self.lay_out(self._which, None)
        self._choose(None)

    def accept(self) -> None:
        try:
            rule = self._rule()
        except Refusal as refused:
            self._which.mark([str(refused)])
            return
        draft = self._checker.draft
        others = (each for each in draft.setup.include if each.column != rule.column)
        draft.change(include=(*others, rule))
        super().accept()

    def _choose(self, name: str | None) -> None:
        self._column = chosen = self._checker.columns.get(name or "")
        self._which.mark([])
        self._range.setVisible(chosen is not None and _has_range(chosen))
        self._values.setVisible(chosen is not None and not _has_range(chosen))
        self.values.clear()
        if chosen is None:
            return
        for level, rows in chosen.levels.items():
            self.values.addItem(f"{level}  ({rows:,})")
            self.values.item(self.values.count() - 1).setCheckState(Qt.CheckState.Unchecked)
        for entry in (self.lowest, self.highest):
            entry.clear()
            entry.setPlaceholderText("YYYY-MM-DD" if chosen.kind == "date" else "No limit")
        hint = f"The file has {values_of(chosen)}. Both ends count, and either may be left empty."
        show_line(self._range.hint, hint)

    def _rule(self) -> RowFilter:
        if (chosen := self._column) is None:
            raise refusal("Choose a column.")
        if not _has_range(chosen):
            ticked = tuple(
                level
                for line, level in enumerate(chosen.levels)
                if self.values.item(line).checkState() == Qt.CheckState.Checked
            )
            if not ticked:
                raise refusal("Tick at least one value.")
            return RowFilter(chosen.name, ticked)
        low, high = (_edge(chosen, entry.text().strip()) for entry in (self.lowest, self.highest))
        if low is None and high is None:
            raise refusal("Give at least one end of the range.")
        return RowFilter(chosen.name, lowest=low, highest=high)


def _has_range(column: ColumnSummary) -> bool:
    return column.kind in ("number", "date")


def _edge(column: ColumnSummary, typed: str) -> str | None:
    if not typed:
        return None
    if column.kind == "number":
        return show_number(read_number(typed))
    try:
        return date.fromisoformat(typed).isoformat()
    except ValueError:
        raise refusal(f'"{typed}" is not a date.', "Write it as 2024-12-31.") from None
