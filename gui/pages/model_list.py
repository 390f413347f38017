"""Every stored model, newest first."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from gui.cells import Index, Role
from gui.shelf import Shelf
from gui.theme import MARGIN, PAGE_MARGIN, colours, font
from gui.widgets.controls import button, column, label, row, tooltip
from gui.widgets.model_labels import NOT_FOR_CLINICAL_USE, trained_on
from gui.widgets.notice import ProblemList
from models_store.listing import Listing

ROW_HEIGHT = 64  # pixels: three short lines
NAME, PREDICTS, STATUS = 0, 2, 5
ROOM_FOR_ALL = 950  # pixels; with less, what a model predicts is left to its page
# Heading, width in pixels (0 shares out the rest), and the cell's text.
COLUMNS: tuple[tuple[str, int, Callable[[Listing], str]], ...] = (
    ("Name", 0, lambda each: each.name),
    ("Version", 76, lambda each: str(each.version)),
    ("Predicts", 0, lambda each: each.question),
    ("Patients", 116, lambda each: f"{each.patients:,}\n{each.events:,} events"),
    ("Performance", 170, lambda each: each.headline),
    ("Status", 0, lambda each: f"{NOT_FOR_CLINICAL_USE}\n" * each.example + each.status),
    ("Trained", 112, trained_on),
)


class ModelList(QWidget):
    opened = Signal(Listing)
    example_wanted = Signal()
    new_model_wanted = Signal()

    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self._shelf = shelf
        self._rows = _Rows(self)
        self.table = _Table(self._rows)
        self.table.clicked.connect(lambda index: self.opened.emit(self._rows.listings[index.row()]))
        self.example = button("Try an example", self.example_wanted.emit)
        new_model = button("New model", self.new_model_wanted.emit, "primary")
        self._problems = ProblemList()
        header = row(label("Models", "title", wrap=False), None, self.example, new_model)
        hint = label("Open a model to see what it predicts, for whom, and how well.", "muted")
        parts = (column(header, hint, spacing=0), self._problems, self.table)
        self.setLayout(column(*parts, spacing=MARGIN, margin=PAGE_MARGIN))
        self.setFocusProxy(self.table)
        shelf.changed.connect(self._follow_shelf)
        self._follow_shelf()

    def _follow_shelf(self) -> None:
        self._rows.show_listings(self._shelf.listings)
        self._problems.show_problems(self._shelf.problems)


class _Rows(QAbstractTableModel):
    listings: tuple[Listing, ...] = ()

    def show_listings(self, listings: tuple[Listing, ...]) -> None:
        self.beginResetModel()
        self.listings = listings
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.listings)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return COLUMNS[section][0] if across and role == Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        listing, place = self.listings[index.row()], index.column()
        if role == Role.DisplayRole:
            return COLUMNS[place][2](listing)
        if role == Role.ToolTipRole:
            return tooltip(COLUMNS[place][2](listing))
        if role == Role.FontRole and place == NAME:
            return font(bold=True)
        if role == Role.ForegroundRole and place == NAME:
            return QColor(colours().accent)
        if role == Role.ForegroundRole and place == STATUS and listing.example:
            return QColor(colours().caution)
        return None


class _Table(QTableView):
    def __init__(self, rows: _Rows) -> None:
        super().__init__()
        self.setModel(rows)
        self.setProperty("role", "list")
        self.setAccessibleName("Stored models")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        header.setMinimumSectionSize(min(width for _, width, _ in COLUMNS if width))
        for place, (_, width, _) in enumerate(COLUMNS):
            if width:
                header.resizeSection(place, width)
            else:
                header.setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setColumnHidden(PREDICTS, self.width() < ROOM_FOR_ALL)
        super().resizeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        opening = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
        if opening and self.currentIndex().isValid():
            self.clicked.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)
