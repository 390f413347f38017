"""The table as it was read. Only the cells in view ever leave the worker."""

from functools import partial

from PySide6.QtCore import (
    QAbstractTableModel,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView

from core.review import ColumnSummary, TableSummary
from gui.cells import Index, Role
from gui.theme import SMALL, colours, font
from gui.widgets.controls import tooltip
from gui.widgets.inputs import is_enter
from gui.wizard import tasks
from gui.wizard.tasks import Cells, TableKey
from gui.wizard.wording import KINDS, both_names
from gui.worker import Call, Worker

Tile = tuple[int, int]

TILE_ROWS, TILE_COLUMNS = 100, 20
TILES_KEPT, TILES_ASKED = 60, 6
HEADINGS_HEIGHT, ROW_HEIGHT, NARROWEST, WIDEST, PADDING = 48, 28, 96, 260, 10
ELIDE = Qt.TextElideMode.ElideMiddle  # names in a series differ at their ends
COLUMNS_FITTED = 200  # to their headings; measuring thousands would stall the window


class PreviewModel(QAbstractTableModel):
    def __init__(self, worker: Worker, parent: QTableView) -> None:
        super().__init__(parent)
        self._worker = worker
        self.key: TableKey | None = None
        self.columns: tuple[ColumnSummary, ...] = ()
        self._rows = 0
        self._tiles: dict[Tile, Cells] = {}
        self._asked: dict[Tile, Call] = {}

    def show_table(self, key: TableKey | None, table: TableSummary | None) -> bool:
        """Returns whether the table has a new shape; if not, the view keeps its place."""
        columns, rows = (table.columns, table.rows) if table else ((), 0)
        reshaped = (len(columns), rows) != (len(self.columns), self._rows)
        if reshaped:
            self.beginResetModel()
        for call in self._asked.values():
            call.drop()
        self.key, self.columns, self._rows, self._tiles, self._asked = key, columns, rows, {}, {}
        if reshaped:
            self.endResetModel()
        return reshaped

    def rowCount(self, parent: Index | None = None) -> int:
        return self._rows

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role == Role.TextAlignmentRole:
            return self.alignment(index.column())
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        tile = self._tile((index.row() // TILE_ROWS, index.column() // TILE_COLUMNS))
        if tile is None:
            return None
        text = tile[1][index.row() % TILE_ROWS][index.column() % TILE_COLUMNS]
        return tooltip(text) if role == Role.ToolTipRole and text else text

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> object:
        if orientation == Qt.Orientation.Vertical:
            return self._row_number(section) if role == Role.DisplayRole else None
        if section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == Role.ToolTipRole:
            return tooltip(f"{both_names(column)}\nClick to edit this column.")
        return f"{column.name}: {KINDS[column.kind]}" if role == Role.DisplayRole else None

    def alignment(self, section: int) -> Qt.AlignmentFlag:
        is_number = self.columns[section].kind == "number"
        side = Qt.AlignmentFlag.AlignRight if is_number else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter

    def _row_number(self, row: int) -> str:
        # Never a reason to fetch: the header measures rows that are far out of view.
        held = (cells for tile, cells in self._tiles.items() if tile[0] == row // TILE_ROWS)
        return next((str(numbers[row % TILE_ROWS]) for numbers, _ in held), "")

    def _tile(self, tile: Tile) -> Cells | None:
        if tile not in self._tiles and tile not in self._asked and self.key:
            if len(self._asked) >= TILES_ASKED:  # scrolled past before its turn came
                self._asked.pop(next(iter(self._asked))).drop()
            rows = _span(tile[0], TILE_ROWS, self._rows)
            columns = _span(tile[1], TILE_COLUMNS, len(self.columns))
            done = partial(self._take, tile, rows, columns)
            self._asked[tile] = self._worker.call(tasks.cells, self.key, rows, columns, done=done)
        return self._tiles.get(tile)

    def _take(self, tile: Tile, rows: range, columns: range, cells: Cells) -> None:
        del self._asked[tile]
        if len(self._tiles) >= TILES_KEPT:
            del self._tiles[next(iter(self._tiles))]
        self._tiles[tile] = cells
        self.dataChanged.emit(self.index(rows[0], columns[0]), self.index(rows[-1], columns[-1]))
        self.headerDataChanged.emit(Qt.Orientation.Vertical, rows[0], rows[-1])


class Headings(QHeaderView):
    """Each column's name, over the type that it was read as."""

    def __init__(self, cells: PreviewModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._cells = cells
        self.setSectionsClickable(True)
        self.setDefaultSectionSize(NARROWEST + 20)
        self.setFixedHeight(HEADINGS_HEIGHT)

    def sizeHint(self) -> QSize:
        return QSize(NARROWEST, HEADINGS_HEIGHT)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        c, column = colours(), self._cells.columns[section]
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), QColor(c.field_line))
        line = rect.adjusted(PADDING, 5, -PADDING, -rect.height() // 2)
        for words, face, colour in (
            (column.name, font(bold=True), c.text),
            (", ".join(filter(None, (KINDS[column.kind], column.unit))), font(SMALL), c.muted),
        ):
            painter.setFont(face)
            painter.setPen(QColor(colour))
            elided = painter.fontMetrics().elidedText(words, ELIDE, line.width())
            painter.drawText(line, self._cells.alignment(section), elided)
            line.translate(0, line.height())


class Preview(QTableView):
    column_opened = Signal(str)

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.cells = PreviewModel(worker, self)
        self.setHorizontalHeader(Headings(self.cells))
        self.setModel(self.cells)
        self.setProperty("role", "preview")
        self.setAccessibleName("The table as it was read")
        self.setAccessibleDescription("Enter edits the column.")
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setCornerButtonEnabled(False)
        self.setMinimumHeight(220)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        across, down = self.horizontalHeader(), self.verticalHeader()
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setDefaultSectionSize(ROW_HEIGHT)
        down.setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        down.setHighlightSections(False)
        down.setFont(font(SMALL))
        across.sectionClicked.connect(self._open)
        self.doubleClicked.connect(self.open_current)

    def open_current(self) -> None:
        self._open(max(self.currentIndex().column(), 0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_enter(event):
            self.open_current()
        else:
            super().keyPressEvent(event)

    def _open(self, section: int) -> None:
        self.column_opened.emit(self.cells.columns[section].name)

    def show_table(self, key: TableKey | None, table: TableSummary | None) -> None:
        if key == self.cells.key:
            return
        if self.cells.show_table(key, table) and table:
            self._fit(table)
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    def _fit(self, table: TableSummary) -> None:
        width = QFontMetrics(font(bold=True)).horizontalAdvance
        self.verticalHeader().setFixedWidth(width(f"{table.rows}0") + 16)
        for section, column in enumerate(table.columns[:COLUMNS_FITTED]):
            widest_value = "0000-00-000" if column.kind == "date" else f"{column.highest}"[:10]
            longest = max((column.name, *column.levels, widest_value), key=len)
            self.setColumnWidth(
                section, min(max(width(longest) + 2 * PADDING + 4, NARROWEST), WIDEST)
            )


def _span(position: int, size: int, end: int) -> range:
    return range(position * size, min((position + 1) * size, end))
