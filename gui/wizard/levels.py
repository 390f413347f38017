"""The levels of a category: their order, their names, and which are one and the same."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QListWidget, QWidget

from core.report.wording import listed
from core.setup import ColumnChoice
from gui.theme import GAP
from gui.widgets.controls import button, column, label, row
from gui.widgets.inputs import Entry, Picker, show_line
from gui.wizard.wording import count

MOST_MERGES_NAMED = 4


def merged(choice: ColumnChoice, level: str, into: str) -> ColumnChoice:
    """A level under another name, which may be that of a second level."""
    merges = {old: into if new == level else new for old, new in choice.merges.items()}
    merges.setdefault(level, into)
    order = (into if each == level else each for each in choice.levels)
    if into in choice.levels:
        order = (each for each in choice.levels if each != level)
    changes = {old: new for old, new in merges.items() if old != new}
    return replace(choice, merges=changes, levels=tuple(order))


class Levels(QWidget):
    def __init__(self, change: Callable[[ColumnChoice], None]) -> None:
        super().__init__()
        self._change = change
        self._choice = ColumnChoice()
        self.names: list[str] = []
        self.list = QListWidget()
        self.list.setAccessibleName("Levels, in order")
        self.list.setUniformItemSizes(True)
        self.list.setFixedHeight(150)
        self.list.currentRowChanged.connect(self._offer_others)
        self.up = button("Move up", lambda: self._move(-1))
        self.down = button("Move down", lambda: self._move(1))
        self.merge = Picker("Merge the level into", self._merge, prompt="Merge into…")
        self.rename = Entry("Rename the level", self._merge, "Rename to…", when_finished=True)
        self._merges = label(role="small")
        self.undo = button("Undo merges and new names", self._undo, "quiet")
        tools = column(row(self.up, self.down), self.merge, self.rename, None)
        halves = row(spacing=GAP + 4)
        halves.addWidget(self.list, 1)
        halves.addLayout(tools)
        below = row(self._merges, self.undo)
        below.setStretch(0, 1)
        self.setLayout(column(halves, below, spacing=4))

    def show_levels(self, counts: dict[str, int], choice: ColumnChoice) -> None:
        # The user's order is shown at once, without waiting for the file to be read again.
        self._choice, chosen = choice, self._chosen()
        ordered = [name for name in choice.levels if name in counts]
        self.names = list(dict.fromkeys([*ordered, *counts]))
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems([f"{name}  ({count(counts[name], 'row')})" for name in self.names])
        self.list.setCurrentRow(self.names.index(chosen) if chosen in self.names else 0)
        self.list.blockSignals(False)
        self._offer_others()
        changes = [f'"{old}" is read as "{new}"' for old, new in choice.merges.items()]
        show_line(self._merges, listed(changes, MOST_MERGES_NAMED))
        self.undo.setVisible(bool(changes))

    def _chosen(self) -> str:
        return self.names[self.list.currentRow()] if self.list.currentRow() >= 0 else ""

    def _offer_others(self) -> None:
        chosen = self._chosen()
        self.merge.offer([name for name in self.names if name != chosen], None)

    def _move(self, step: int) -> None:
        order, here = self.names.copy(), self.list.currentRow()
        if here >= 0 and 0 <= here + step < len(order):
            order.insert(here + step, order.pop(here))
            self._change(replace(self._choice, levels=tuple(order)))

    def _merge(self, into: str | None) -> None:
        self.rename.clear()
        if into and (level := self._chosen()) and into != level:
            self._change(merged(self._choice, level, into))

    def _undo(self) -> None:
        self.list.setFocus()
        self._change(replace(self._choice, merges={}, levels=()))
