"""Picking one of a few options: side-by-side buttons if they fit, or else a drop-down list."""

from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QStandardItemModel
from PySide6.QtWidgets import QListView, QPushButton, QWidget

from gui.theme import font
from gui.widgets.controls import Choice, row, tooltip

MOST_BUTTONS = 5
BUTTON_PADDING, BUTTON_GAP = 20, 4  # pixels
WIDEST_LIST = 560
ARROWS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
UNKNOWN_KEY = "?"  # left for the question that holds the options


class OptionButton(QPushButton):
    def __init__(self, text: str, question: str) -> None:
        super().__init__(text.replace("&", "&&"))
        self.setProperty("role", "option")
        self.setCheckable(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(f"{question}: {text}")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            super().keyPressEvent(event)
        else:
            event.ignore()  # left to Qt, an arrow key would wander out of the question


class OptionButtons(QWidget):
    """One stop for Tab. Left, Right, Space or an option's first letter choose."""

    picked = Signal(int)

    def __init__(self, name: str, options: Sequence[str]) -> None:
        super().__init__()
        self._options = options
        self._offered = list(range(len(options)))
        self._picked: int | None = None
        self.buttons = [OptionButton(option, name) for option in options]
        for index, each in enumerate(self.buttons):
            each.clicked.connect(lambda _checked, index=index: self._pick(index))
        self.setLayout(row(*self.buttons, spacing=BUTTON_GAP))
        self.setAccessibleName(name)
        self.show_picked(None)

    def offer(self, indices: list[int]) -> None:
        self._offered = indices
        for position, each in enumerate(self.buttons):
            each.setVisible(position in indices)

    def show_picked(self, index: int | None) -> None:
        self._picked = index
        for position, each in enumerate(self.buttons):
            each.setChecked(position == index)
            stop = position == (index or 0)
            each.setFocusPolicy(Qt.FocusPolicy.StrongFocus if stop else Qt.FocusPolicy.ClickFocus)
        if any(each.hasFocus() for each in self.buttons):
            self.take_focus()

    def take_focus(self) -> None:
        self.buttons[self._picked or 0].setFocus(Qt.FocusReason.TabFocusReason)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        typed = event.text().casefold()
        matches = [
            index
            for index in self._offered
            if typed and self._options[index].casefold().startswith(typed)
        ]
        if step := ARROWS.get(event.key()):
            place = self._offered.index(self._picked) if self._picked in self._offered else 0
            self._pick(self._offered[min(max(place + step, 0), len(self._offered) - 1)])
        elif matches:
            later = [index for index in matches if self._picked is None or index > self._picked]
            self._pick((later or matches)[0])
        else:
            event.ignore()

    def _pick(self, index: int) -> None:
        changed = index != self._picked
        self.show_picked(index)
        if changed:
            self.picked.emit(index)


class OptionList(Choice):
    picked = Signal(int)

    def __init__(self, name: str, options: Sequence[str]) -> None:
        super().__init__(name)
        self.addItems(options)
        self.activated.connect(self.picked)

    def offer(self, indices: list[int]) -> None:
        for position in range(self.count()):
            cast(QListView, self.view()).setRowHidden(position, position not in indices)
            # The arrow keys of a closed list pass over disabled items, but not hidden ones.
            cast(QStandardItemModel, self.model()).item(position).setEnabled(position in indices)

    def show_picked(self, index: int | None) -> None:
        self.setCurrentIndex(-1 if index is None else index)
        self.setToolTip("" if index is None else tooltip(self.currentText()))

    def take_focus(self) -> None:
        self.setFocus(Qt.FocusReason.TabFocusReason)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() == UNKNOWN_KEY:
            event.ignore()
        else:
            super().keyPressEvent(event)

    def showPopup(self) -> None:
        wanted = self.view().sizeHintForColumn(0) + 2 * BUTTON_PADDING
        self.view().setMinimumWidth(min(wanted, WIDEST_LIST))
        super().showPopup()


Options = OptionButtons | OptionList


def options(name: str, choices: Sequence[str], width: int) -> Options:
    """Nothing is picked at first. `width` is the room for buttons, in pixels."""
    fits = fit_as_buttons(choices, width)
    return OptionButtons(name, choices) if fits else OptionList(name, choices)


def fit_as_buttons(choices: Sequence[str], width: int) -> bool:
    return len(choices) <= MOST_BUTTONS and width + BUTTON_GAP >= sum(
        _width(choice) + BUTTON_PADDING + BUTTON_GAP for choice in choices
    )


def fit_as_list(choices: Sequence[str], width: int) -> bool:
    return all(_width(choice) + 2 * BUTTON_PADDING <= width for choice in choices)


def _width(text: str) -> int:
    return QFontMetrics(font()).horizontalAdvance(text)
