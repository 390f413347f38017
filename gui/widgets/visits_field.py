"""The patient form's table of visits."""

from dataclasses import replace
from textwrap import fill

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QCompleter,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QTableView,
    QWidget,
)

from core.prediction import VisitsAsked
from core.problems import Problem, Refusal
from core.schema import show_number
from core.visit_entry import MOST_VISITS, Place, VisitTable
from gui.answers import VISITS
from gui.cells import Index, Role
from gui.theme import colours
from gui.widgets.controls import button, column, label, row, set_tone, tooltip
from gui.widgets.fields import Field
from gui.widgets.inputs import Entry, holding, is_enter, show_line

FEWEST_ROWS, MOST_IN_VIEW = 4, 10
HEADING_LETTERS, LONGEST_TIME = 14, 10
ROW_HEIGHT, NARROWEST = 28, 52  # pixels


class VisitsModel(QAbstractTableModel):
    edited = Signal()

    def __init__(self, asked: VisitsAsked, parent: QWidget) -> None:
        super().__init__(parent)
        self.table = VisitTable(asked, {})
        self._problems: dict[Place, Problem] = {}
        self._rows = FEWEST_ROWS
        self.times_hidden = False  # scrolled out of view, so the row headings repeat them

    def show_table(self, table: VisitTable) -> None:
        """There is always an empty row to type in."""
        self.table, self._problems = table, table.problems()
        rows = min(max(table.rows + 1, FEWEST_ROWS), MOST_VISITS)
        if rows > self._rows:
            self.beginInsertRows(QModelIndex(), self._rows, rows - 1)
            self._rows = rows
            self.endInsertRows()
        elif rows < self._rows:
            self.beginRemoveRows(QModelIndex(), rows, self._rows - 1)
            self._rows = rows
            self.endRemoveRows()
        self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, table.columns - 1))

    def edit(self, table: VisitTable) -> None:
        self.show_table(table)
        self.edited.emit()

    def rowCount(self, parent: Index | None = None) -> int:
        return self._rows

    def columnCount(self, parent: Index | None = None) -> int:
        return self.table.columns

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> object:
        asked = self.table.asked
        if orientation == Qt.Orientation.Vertical:
            return self._row_heading(section) if role == Role.DisplayRole else None
        marker = asked.markers[section - 1]
        name, unit = (marker.label, marker.unit) if section else ("Time", asked.time_unit)
        if role == Role.DisplayRole:
            lines = [fill(name, HEADING_LETTERS, break_long_words=False), unit and f"({unit})"]
            return "\n".join(lines).strip() if section or not self.table.dated else "Date"
        if role == Role.ToolTipRole and section:
            return tooltip("\n".join((marker.title, *marker.levels)))
        return None

    def _row_heading(self, row: int) -> str:
        time = self.table.cells.get((row, 0), "") if self.times_hidden else ""
        return f"{row + 1}  at {time[:LONGEST_TIME]}" if time else str(row + 1)

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        place = index.row(), index.column()
        if role in (Role.DisplayRole, Role.EditRole):
            return self.table.cells.get(place, "")
        if (problem := self._problems.get(place)) is None:
            return None
        if role == Role.BackgroundRole:
            tint = colours().error_tint if problem.severity == "error" else colours().caution_tint
            return QColor(tint)
        return tooltip(str(problem)) if role == Role.ToolTipRole else None

    def setData(self, index: Index, value: object, role: int = Role.EditRole) -> bool:
        levels = self.table.asked.markers[index.column() - 1].levels if index.column() else ()
        text = str(value)
        if text not in levels:  # completion keeps the case of the letters typed
            text = next((each for each in levels if each.casefold() == text.casefold()), text)
        self.edit(self.table.changed({(index.row(), index.column()): text}))
        return True


class _Completing(QStyledItemDelegate):
    """A category's first letters bring up the rest of its name."""

    def __init__(self, levels: tuple[str, ...], parent: QWidget) -> None:
        super().__init__(parent)
        self._levels = sorted(levels, key=len)  # or "Grade 1" would run on to "Grade 1b"

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        super().setEditorData(editor, index)
        if isinstance(editor, QLineEdit) and editor.completer() is None:
            completer = QCompleter(self._levels, editor)
            completer.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            editor.setCompleter(completer)


class VisitsView(QTableView):
    paste_wanted = Signal()
    editing = Signal(bool)

    def __init__(self, asked: VisitsAsked) -> None:
        super().__init__()
        self.visits = VisitsModel(asked, self)
        self.setModel(self.visits)
        for place, marker in enumerate(asked.markers, 1):
            if marker.levels:
                self.setItemDelegateForColumn(place, _Completing(marker.levels, self))
        self.setAccessibleName("Visits")
        self.setAccessibleDescription(
            "Tab moves to the next cell. Control and Tab leaves the table."
        )
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        header.setMinimumSectionSize(NARROWEST)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setStretchLastSection(True)
        header.setStyleSheet("QHeaderView::section { padding: 4px 2px; }")
        self.visits.dataChanged.connect(self._fit_height)
        self._fit_height()
        self.horizontalScrollBar().valueChanged.connect(self._keep_times_in_view)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        at = self.currentIndex()
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste_wanted.emit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            cleared = {(each.row(), each.column()): "" for each in (at, *self.selectedIndexes())}
            self.visits.edit(self.visits.table.changed(cleared))
        elif is_enter(event):
            if self.state() != QTableView.State.EditingState:
                self.focusNextPrevChild(True)
        else:
            super().keyPressEvent(event)
            if self.state() == QTableView.State.EditingState:
                self.editing.emit(True)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter moves on, as it does in the rest of the form."""
        hints = QAbstractItemDelegate.EndEditHint
        super().closeEditor(editor, hints.NoHint if hint == hints.EditNextItem else hint)
        self.editing.emit(False)
        if hint in (hints.SubmitModelCache, hints.EditNextItem):
            self.focusNextPrevChild(True)

    def _keep_times_in_view(self, first_column: int) -> None:
        self.visits.times_hidden = first_column > 0
        self.visits.headerDataChanged.emit(Qt.Orientation.Vertical, 0, self.visits.rowCount() - 1)

    def _fit_height(self) -> None:
        chrome = self.horizontalHeader().sizeHint() + self.horizontalScrollBar().sizeHint()
        rows = min(self.visits.rowCount(), MOST_IN_VIEW)
        self.setFixedHeight(chrome.height() + rows * ROW_HEIGHT + 2 * self.frameWidth())


class VisitsField(Field):
    def __init__(self, asked: VisitsAsked) -> None:
        self.view = VisitsView(asked)
        self.start = Entry("Start of follow-up", self._set_start, "YYYY-MM-DD", when_finished=True)
        self._start = holding(row(label("Start of follow-up", wrap=False), self.start))
        self.paste = button("Paste from a spreadsheet", self._paste, "quiet")
        self.remark = label(role="small")
        answer = holding(column(self._start, self.view, row(self.paste, None), self.remark))
        hint = (
            f"Up to {show_number(asked.landmark)} {asked.time_unit} into follow-up. Give times or "
            "dates, and leave empty what was not measured."
        )
        super().__init__(VISITS, answer, hint, beside=False)
        self.view.paste_wanted.connect(self._paste)
        self.view.visits.edited.connect(self._edited)
        self.view.editing.connect(lambda on: self.entered.emit(self._table.text, not on))

    @property
    def _table(self) -> VisitTable:
        return self.view.visits.table

    def show_entry(self, text: str) -> None:
        self.view.reset()  # drops a cell that was being typed
        self.view.visits.show_table(VisitTable.of_text(self._table.asked, text))
        self.start.setText(self._table.start)
        self._start.setVisible(self._table.dated)
        show_line(self.remark, "")

    def take_focus(self) -> None:
        if self._table.dated and not self._table.start:
            self.start.setFocus()
            return
        faulty = [at for at, each in self._table.problems().items() if each.severity == "error"]
        self.view.setCurrentIndex(self.view.visits.index(*max(min(faulty, default=(0, 0)), (0, 0))))
        self.view.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # the table has no "Unknown", and Enter stays inside it

    def _edited(self) -> None:
        self._start.setVisible(self._table.dated)
        self.view.visits.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, 0)
        show_line(self.remark, "")
        self.entered.emit(self._table.text, True)

    def _set_start(self, typed: str) -> None:
        self.view.visits.edit(replace(self._table, start=typed))

    def _paste(self) -> None:
        at = self.view.currentIndex()
        place = (at.row(), at.column()) if at.isValid() else (0, 0)
        try:
            table, remark = self._table.pasted(QApplication.clipboard().text(), place)
            self.view.visits.edit(table)
            set_tone(self.remark, "")
        except Refusal as refused:
            remark = f"Nothing was pasted. {refused}"
            set_tone(self.remark, "error")
        show_line(self.remark, remark)
