"""A row for each column that could be a predictor. It is painted, so 20,000 rows cost nothing."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from core.report.wording import percent
from core.review import Candidate, ColumnSummary
from gui.cells import Index, Role
from gui.theme import SMALL, colours, font
from gui.widgets.controls import tooltip
from gui.widgets.inputs import is_enter
from gui.wizard.checker import Checker
from gui.wizard.wording import KINDS, both_names, title_of, values_of

HEADINGS = ("Use as a predictor", "Type", "Unit", "Missing", "Spread", "Values and warnings", "")
NAME, TYPE, UNIT, MISSING, SPREAD, NOTE, EDIT = range(len(HEADINGS))
WIDTHS = {NAME: 280, TYPE: 88, UNIT: 96, MISSING: 76, SPREAD: 104, EDIT: 50}
ROW_HEIGHT, BOX = 36, 18
MOST_BARS = 24


class PredictorModel(QAbstractTableModel):
    def __init__(self, checker: Checker, parent: QTableView) -> None:
        super().__init__(parent)
        self._checker = checker
        self.candidates: list[Candidate] = []
        self._no_box = QPixmap(BOX, BOX)  # keeps the names in line
        self._no_box.fill(Qt.GlobalColor.transparent)
        self._warnings: dict[str | None, str] = {}

    def show_candidates(self, candidates: list[Candidate]) -> None:
        # Without a reset the view keeps its place, and the cursor its row.
        reshaped = [each.name for each in candidates] != [each.name for each in self.candidates]
        if reshaped:
            self.beginResetModel()
        self.candidates = candidates
        serious = (p for p in reversed(self._checker.problems) if p.severity != "note")
        self._warnings = {problem.column: problem.message for problem in serious}
        if reshaped:
            self.endResetModel()

    def column_at(self, row: int) -> ColumnSummary | None:
        return self._checker.included.get(self.candidates[row].name)

    def switch(self, row: int) -> None:
        candidate, draft = self.candidates[row], self._checker.draft
        if candidate.usable:
            draft.switch([candidate.name], not draft.uses(candidate))
            self.dataChanged.emit(self.index(row, NAME), self.index(row, NOTE))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.candidates)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(HEADINGS)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> object:
        is_heading = orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole
        return HEADINGS[section] if is_heading else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        candidate, part = self.candidates[index.row()], index.column()
        if role == Role.DisplayRole:
            return self._text(index.row(), part)
        if role == Role.ToolTipRole and part == NAME and (column := self.column_at(index.row())):
            return tooltip(both_names(column))
        if role == Role.ToolTipRole and part in (UNIT, NOTE):
            text = self._text(index.row(), part)
            return text and tooltip(text)
        if role == Role.DecorationRole and part == NAME and not candidate.usable:
            return self._no_box
        if role == Role.CheckStateRole and part == NAME and candidate.usable:
            used = self._checker.draft.uses(candidate)
            return Qt.CheckState.Checked if used else Qt.CheckState.Unchecked
        if role == Role.FontRole and part == NOTE:
            return font(SMALL)
        if role == Role.ForegroundRole:
            return QColor(self._colour(candidate, part))
        return None

    def _warning(self, candidate: Candidate) -> str:
        return candidate.reason or self._warnings.get(candidate.name, "")

    def _colour(self, candidate: Candidate, part: int) -> str:
        if part == EDIT:
            return colours().accent
        if part == NOTE and self._warning(candidate):
            return colours().caution
        stands_out = part != NOTE and self._checker.draft.uses(candidate)
        return colours().text if stands_out else colours().muted

    def _text(self, row: int, part: int) -> str:
        candidate, column, checker = self.candidates[row], self.column_at(row), self._checker
        if column is None:
            return ""
        if part == NAME:
            return title_of(column)
        if part == MISSING:
            return percent(column.missing / column.rows) if column.missing else "None"
        if part == NOTE:
            return self._warning(candidate) or values_of(column)
        visits = checker.review.visits if checker.review else None
        kind = "Repeated" if visits and column.name in visits.repeated else KINDS[column.kind]
        return {TYPE: kind, UNIT: column.unit, EDIT: "Edit"}.get(part, "")


class SpreadDelegate(QStyledItemDelegate):
    """A small histogram of a number, or a bar for each level of a category."""

    def __init__(self, model: PredictorModel, parent: QTableView) -> None:
        super().__init__(parent)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        column = self._model.column_at(index.row())
        counts = (column.histogram or tuple(column.levels.values()))[:MOST_BARS] if column else ()
        if not any(counts):
            return
        area = QRectF(option.rect).adjusted(6, 8, -14, -8)
        step = min(area.width() / len(counts), 16)
        used = self._model.index(index.row(), NAME)
        is_used = self._model.data(used, Role.CheckStateRole) == Qt.CheckState.Checked
        colour = QColor(colours().lowers if is_used else colours().field_line)
        for position, tally in enumerate(counts):
            height = max(area.height() * tally / max(counts), 1) if tally else 0
            left = area.left() + position * step
            painter.fillRect(QRectF(left, area.bottom() - height, step - 1, height), colour)


class PredictorTable(QTableView):
    column_opened = Signal(str)

    def __init__(self, checker: Checker) -> None:
        super().__init__()
        self.rows = PredictorModel(checker, self)
        self.setModel(self.rows)
        self.setItemDelegateForColumn(SPREAD, SpreadDelegate(self.rows, self))
        self.setAccessibleName("Predictors")
        self.setAccessibleDescription("Space switches a predictor on or off. Enter edits it.")
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setProperty("role", "list")
        self.setMinimumHeight(190)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setSectionResizeMode(NOTE, QHeaderView.ResizeMode.Stretch)
        for part, width in WIDTHS.items():
            self.setColumnWidth(part, width)
        self.clicked.connect(self._click)

    def open_current(self) -> None:
        if self.rows.candidates:
            self.column_opened.emit(self.rows.candidates[max(self.currentIndex().row(), 0)].name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self.rows.switch(self.currentIndex().row())
        elif is_enter(event):
            self.open_current()
        else:
            super().keyPressEvent(event)

    def _click(self, index: QModelIndex) -> None:
        if index.column() == NAME:
            self.rows.switch(index.row())
        elif index.column() == EDIT:
            self.open_current()
