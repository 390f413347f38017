"""Blocks on the screen, one at a time or as a list."""

import re
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QLabel, QMenu, QWidget

from core.blocks import Bars, Beeswarm, Block, Chart, Curves, Facts, IconArray, Stack, Table, Text
from core.problems import problems_of
from core.report.tabulate import as_table
from gui.charts.canvas import Canvas
from gui.charts.export import prepare_export
from gui.charts.prose import heading_of
from gui.charts.table_view import TableView
from gui.theme import GAP, MARGIN
from gui.widgets.controls import button, card, clear, column, label, row
from gui.widgets.notice import ProblemList, notice
from gui.widgets.saving import ask_where_to_save

FORMATS = {".png": "PNG picture", ".svg": "SVG drawing", ".csv": "CSV table"}
TWO_ABREAST = 940  # pixels
LONG_WORD = re.compile(r"\S{24}(?=\S{4})")


def block_view(block: Block, *, compact: bool = False) -> QWidget:
    """`compact` leaves out the card's frame and saves height."""
    match block:
        case Text():
            return _text(block)
        case Facts():
            return _facts(block, compact)
        case _:
            return BlockCard(block, compact)


class BlockCard(QFrame):
    """A chart or a table under its title and reading."""

    export_ended = Signal()

    def __init__(self, block: Chart | Table, compact: bool) -> None:
        super().__init__()
        self.block, self._compact = block, compact
        self._chart_table: TableView | None = None
        self._problems = ProblemList()
        self.setProperty("role", "" if compact else "card")
        self.setAccessibleName(block.title)
        head = row(spacing=0)
        head.addWidget(_words(block.title, "strong" if compact else "heading"), 1)
        self._body = column(head, spacing=2, margin=0 if compact else MARGIN)
        self.setLayout(self._body)
        self._add_buttons(head)
        if block.reading:
            self._body.addWidget(_words(block.reading, "small" if compact else "muted"))
        self._body.addSpacing(4 if compact else GAP + 2)
        self._content: QWidget = (
            TableView(block, compact=compact)
            if isinstance(block, Table)
            else Canvas(block, compact=compact)
        )
        self._body.addWidget(self._problems)
        self._body.addWidget(self._content)
        self._body.addStretch()

    def _add_buttons(self, head: QBoxLayout) -> None:
        is_chart = not isinstance(self.block, Table)
        if is_chart:
            self._toggle = button("Table", self._switch, "quiet")
            self._toggle.setCheckable(True)
            self._toggle.setAccessibleName(f"Table of {self.block.title}")
            head.addWidget(self._toggle, 0, Qt.AlignmentFlag.AlignTop)
        self._menu = QMenu(self)
        for suffix in FORMATS if is_chart else [".csv"]:
            self._menu.addAction(f"{FORMATS[suffix]}…", partial(self._export, suffix))
        self._exporter = button("Export", self._open_menu, "quiet")
        self._exporter.setAccessibleName(f"Export {self.block.title}")
        head.addWidget(self._exporter, 0, Qt.AlignmentFlag.AlignTop)

    def _switch(self) -> None:
        if self._chart_table is None:
            self._chart_table = TableView(as_table(self.block), compact=self._compact)
            self._body.insertWidget(self._body.indexOf(self._content), self._chart_table)
            QWidget.setTabOrder(self._exporter, self._chart_table)
        self._content.setVisible(not self._toggle.isChecked())
        self._chart_table.setVisible(self._toggle.isChecked())

    def _open_menu(self) -> None:
        corner = self._exporter.mapToGlobal(self._exporter.rect().bottomRight())
        self._menu.popup(corner - QPoint(self._menu.sizeHint().width(), -2))
        self._menu.setActiveAction(self._menu.actions()[0])

    def _export(self, suffix: str) -> None:
        if (path := ask_where_to_save(self, self.block.title, {suffix: FORMATS[suffix]})) is None:
            return
        saver = ThreadPoolExecutor(1)
        saving = saver.submit(prepare_export(self.block, path))
        saver.shutdown(wait=False)
        self._await(saving)

    def _await(self, saving: Future[None]) -> None:
        # Asked from here, not signalled from the thread: the card may be gone by the time it ends.
        if not saving.done():
            QTimer.singleShot(20, self, partial(self._await, saving))
            return
        error = saving.exception()
        self._problems.show_problems(problems_of(error) if isinstance(error, Exception) else ())
        self.export_ended.emit()


class BlockList(QWidget):
    """Blocks down the page, for a scroll area. Cards are built a row for each turn of the loop."""

    completed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.blocks: tuple[Block, ...] = ()
        self._waiting: deque[list[Block]] = deque()
        self._pairs: list[QBoxLayout] = []
        self._rows = column(spacing=MARGIN)
        self.setLayout(column(self._rows, None, spacing=0))
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._build_row)

    @property
    def is_complete(self) -> bool:
        return not self._waiting

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        self.blocks = tuple(blocks)
        self._pairs.clear()
        clear(self._rows)
        self._waiting = _in_rows(self.blocks)
        self._timer.start()
        self._build_row()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for pair in self._pairs:
            self._arrange(pair)

    def _build_row(self) -> None:
        if self._waiting:
            views = [block_view(block) for block in self._waiting.popleft()]
            line = column(*views, spacing=MARGIN)
            self._rows.addLayout(line)
            if len(views) == 2:
                self._pairs.append(line)
                self._arrange(line)
            for view in views:
                # Styled now, so that a list on a hidden tab does not pay for all at once later.
                view.ensurePolished()
        if not self._waiting:
            self._timer.stop()
            self.completed.emit()

    def _arrange(self, pair: QBoxLayout) -> None:
        abreast, direction = self.width() >= TWO_ABREAST, QBoxLayout.Direction
        pair.setDirection(direction.LeftToRight if abreast else direction.TopToBottom)
        for index in range(pair.count()):
            pair.setStretch(index, int(abreast))


def _in_rows(blocks: Sequence[Block]) -> deque[list[Block]]:
    """Neighbouring charts of about the same height may share a row."""
    rows: deque[list[Block]] = deque()
    for block in blocks:
        if rows and len(rows[-1]) == 1 and _go_together(rows[-1][0], block):
            rows[-1].append(block)
        else:
            rows.append([block])
    return rows


def _go_together(first: Block, second: Block) -> bool:
    if all(isinstance(block, Curves | IconArray | Stack) for block in (first, second)):
        return True
    if isinstance(first, Bars) and isinstance(second, Beeswarm):
        return first.reference is None and abs(len(first.bars) - len(second.swarms)) <= 4
    return False


def _breakable(text: str) -> str:
    """A label breaks lines only between words, so a very long one is given places to break."""
    return LONG_WORD.sub("\\g<0>\u200b", text)


def _words(text: str, role: str = "") -> QLabel:
    words = label(_breakable(text), role)
    words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    words.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return words


def _text(block: Text) -> QWidget:
    if block.tone in ("good", "caution", "error"):
        return notice(block.tone, _breakable(heading_of(block)), _breakable(block.text))
    words = _words(block.text, "" if block.tone == "plain" else block.tone)
    if not block.title:
        return words
    titled = QWidget()
    titled.setLayout(column(_words(block.title, "heading"), words, spacing=4))
    return titled


def _facts(block: Facts, compact: bool) -> QWidget:
    lines = column(spacing=4 if compact else GAP)
    if block.title:
        lines.addWidget(_words(block.title, "strong" if compact else "heading"))
    for index, fact in enumerate(block.facts):
        if index and not compact:
            rule = QFrame()
            rule.setProperty("role", "rule")
            rule.setFixedHeight(1)
            lines.addWidget(rule)
        line = row(spacing=MARGIN)
        for text, role, share in zip(fact, ("muted", ""), (2, 5), strict=True):
            words = _words(text, role)
            words.setAlignment(Qt.AlignmentFlag.AlignTop)
            # Every row divides at the same place, however long its words are.
            words.setMinimumWidth(100)
            line.addWidget(words, share)
        lines.addLayout(line)
    if not compact:
        return card(lines)
    bare = QWidget()
    bare.setLayout(lines)
    return bare
