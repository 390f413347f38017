"""Picking one of a few options: side-by-side buttons if they fit, or else a drop-down list."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent
from PySide6.QtWidgets import QButtonGroup, QPushButton, QWidget

from gui.theme import font
from gui.widgets.controls import Choice, row, tooltip

MOST_BUTTONS = 5
BUTTON_PADDING, BUTTON_GAP = 20, 4  # pixels
WIDEST_LIST = 560
UNKNOWN_KEY = "?"  # left for the question that holds the options


def option_button(text: str, name: str) -> QPushButton:
    widget = QPushButton(text.replace("&", "&&"))
    widget.setProperty("role", "option")
    widget.setCheckable(True)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.setAccessibleName(f"{name}: {text}")
    return widget


class OptionButtons(QWidget):
    """One stop for Tab. Arrow keys, Space or an option's first letter choose."""

    picked = Signal(int)

    def __init__(self, name: str, options: Sequence[str]) -> None:
        super().__init__()
        self._options = options
        self.buttons = [option_button(option, name) for option in options]
        self._group = QButtonGroup(self)
        for index, each in enumerate(self.buttons):
            self._group.addButton(each, index)
        self._group.idToggled.connect(self._toggled)
        self.setLayout(row(*self.buttons, spacing=BUTTON_GAP))
        self.setAccessibleName(name)
        self.show_picked(None)

    def show_picked(self, index: int | None) -> None:
        self._group.blockSignals(True)
        self._group.setExclusive(False)  # an exclusive group cannot be emptied
        for position, each in enumerate(self.buttons):
            each.setChecked(position == index)
            stop = position == (index or 0)
            each.setFocusPolicy(Qt.FocusPolicy.StrongFocus if stop else Qt.FocusPolicy.ClickFocus)
        self._group.setExclusive(True)
        self._group.blockSignals(False)

    def take_focus(self) -> None:
        (self._group.checkedButton() or self.buttons[0]).setFocus(Qt.FocusReason.TabFocusReason)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        typed = event.text().casefold()
        matches = [
            index
            for index, option in enumerate(self._options)
            if typed and option.casefold().startswith(typed)
        ]
        if not matches:
            event.ignore()
            return
        later = [index for index in matches if index > self._group.checkedId()]
        chosen = self.buttons[(later or matches)[0]]
        chosen.setFocus(Qt.FocusReason.TabFocusReason)
        chosen.click()

    def _toggled(self, index: int, checked: bool) -> None:
        if checked:
            self.picked.emit(index)


class OptionList(Choice):
    picked = Signal(int)

    def __init__(self, name: str, options: Sequence[str]) -> None:
        super().__init__(name)
        self.addItems(options)
        self.activated.connect(self.picked)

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
