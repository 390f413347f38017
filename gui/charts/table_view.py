"""A table on the screen: as tall as its rows, unless there are very many."""

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QRect,
    QRectF,
    QSize,
    Qt,
)
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from core.blocks import Table
from core.report.tabulate import spreadsheet_cell
from gui import theme
from gui.cells import Index
from gui.charts.grid import Grid
from gui.charts.lettering import ROW, ROW_BOLD, Face
from gui.charts.sheet import Shape, Sheet, rectangle

MOST_UNSCROLLED, SCROLLED_ROWS = 80, 14
COMPACT_ROWS = 7
TOP = QModelIndex()
READ_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class TableView(QTableView):
    def __init__(self, table: Table, *, compact: bool = False) -> None:
        super().__init__()
        self.table, self._grid = table, Grid(table)
        self._scrolls = len(table.rows) > MOST_UNSCROLLED
        self._window_rows = COMPACT_ROWS if compact else SCROLLED_ROWS
        self._widths: list[int] = []
        self._heights: dict[int, int] = {}
        self.setHorizontalHeader(_Headings(self._grid))
        self.setItemDelegate(_Cells(self._grid, self))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self._grid.row_height((), ()))
        self.setModel(_Model(table, self))
        self.setAccessibleName(table.title)
        self.setAccessibleDescription(table.reading)
        self.setStyleSheet("QTableView { border: none; background: transparent; }")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        bars = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            bars.ScrollBarAlwaysOn if self._scrolls else bars.ScrollBarAlwaysOff
        )
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            grid, rows = self._grid, self.table.rows
            room = width - (self.verticalScrollBar().sizeHint().width() if self._scrolls else 0)
            widths = grid.widths(room)
            shown = rows[: self._window_rows] if self._scrolls else rows
            self._heights[width] = (
                grid.row_height(self.table.columns, widths, ROW_BOLD)
                + sum(grid.row_height(row, widths) for row in shown)
                + (self.horizontalScrollBar().sizeHint().height() if sum(widths) > room else 0)
            )
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return QSize(480, self.heightForWidth(480))

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        widths = self._grid.widths(self.viewport().width())
        if widths != self._widths:
            self._widths = widths
            for column, width in enumerate(widths):
                self.setColumnWidth(column, width)
            tall = self._grid.row_height(self.table.columns, widths, ROW_BOLD)
            self.horizontalHeader().setFixedHeight(tall)
            self._fit_rows()
        super().resizeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        rows: dict[int, list[str]] = {}
        for row, column in sorted((i.row(), i.column()) for i in self.selectedIndexes()):
            text = " ".join(self.table.rows[row][column].split())
            rows.setdefault(row, []).append(spreadsheet_cell(text))
        QGuiApplication.clipboard().setText("\n".join(map("\t".join, rows.values())))

    def _fit_rows(self) -> None:
        """Only the rows in or near view are measured, however many there are."""
        if self._widths:
            first = self.verticalScrollBar().value()
            for row in range(first, min(first + MOST_UNSCROLLED, len(self.table.rows))):
                self.setRowHeight(row, self._grid.row_height(self.table.rows[row], self._widths))


class _Model(QAbstractTableModel):
    def __init__(self, table: Table, parent: QObject) -> None:
        super().__init__(parent)
        self._table = table

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self._table.rows)

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self._table.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        return self._table.rows[index.row()][index.column()] if role in READ_ROLES else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        if role in READ_ROLES and orientation == Qt.Orientation.Horizontal:
            return self._table.columns[section]
        return None


class _Headings(QHeaderView):
    def __init__(self, grid: Grid) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._grid = grid
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setMinimumSectionSize(1)

    def paintSection(self, painter: QPainter, rect: QRect, column: int) -> None:
        text = self._grid.table.columns[column]
        _cell(self._grid, text, column, rect, ROW_BOLD).paint(painter)


class _Cells(QStyledItemDelegate):
    def __init__(self, grid: Grid, parent: QObject) -> None:
        super().__init__(parent)
        self._grid = grid

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        text = self._grid.table.rows[index.row()][index.column()]
        sheet = _cell(self._grid, text, index.column(), option.rect, ROW)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(sheet.colours.accent_tint))
        if option.state & QStyle.StateFlag.State_HasFocus:
            ring = rectangle(QRectF(option.rect).adjusted(1, 1, -1, -1), 3)
            sheet.add(Shape(ring, stroke=sheet.colours.accent, weight=2))
        sheet.paint(painter)


def _cell(grid: Grid, text: str, column: int, rect: QRect, face: Face) -> Sheet:
    sheet = Sheet(rect.width(), rect.height(), theme.colours())
    grid.draw_cell(sheet, text, column, QRectF(rect), face)
    return sheet
