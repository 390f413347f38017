"""The controls that the wizard and the dialogs are made of."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QButtonGroup,
    QCheckBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListView,
    QRadioButton,
    QScrollArea,
    QWidget,
)

from gui.theme import GAP, MARGIN
from gui.widgets.controls import Choice, Part, button, column, label, row, set_tone

CODES_HINT = "With semicolons between them, such as -9; not done"
INDENT = 26  # from a radio button's edge to its words


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def show_line(line: QLabel, text: str) -> None:
    """A line of text that takes no room while it is empty."""
    line.setText(text)
    line.setVisible(bool(text))


class Field(QWidget):
    """A question, the controls that answer it, what is wrong with the answer, and a hint."""

    def __init__(self, title: str, *parts: Part, hint: str = "") -> None:
        super().__init__()
        self.title = label(title, "strong")
        self.hint = label(role="small")
        self.mistake = label()
        set_tone(self.mistake, "error")
        self.setLayout(column(self.title, *parts, self.mistake, self.hint, spacing=4))
        self.title.setVisible(bool(title))
        show_line(self.hint, hint)
        self.mistake.hide()

    def mark(self, mistakes: Sequence[str]) -> None:
        show_line(self.mistake, "\n".join(mistakes))
        for control in (*self.findChildren(QLineEdit), *self.findChildren(Choice)):
            set_tone(control, "error" if mistakes else "")
            control.setAccessibleDescription(self.mistake.text() or self.hint.text())

    def take_focus(self) -> None:
        for control in in_reading_order(self):
            if control.isVisible() and control.focusPolicy() & Qt.FocusPolicy.TabFocus:
                control.setFocus()
                return


class Entry(QLineEdit):
    """`when_finished` holds the text back until Enter or Tab, where half of it would mislead."""

    def __init__(
        self,
        name: str,
        typed: Callable[[str], object],
        example: str = "",
        *,
        when_finished: bool = False,
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(example)
        self._typed, self._when_finished = typed, when_finished
        if when_finished:
            self.editingFinished.connect(self.finish)
        else:
            self.textEdited.connect(lambda text: typed(text.strip()))

    def finish(self) -> None:
        if self._when_finished and self.isModified():
            self.setModified(False)
            self._typed(self.text().strip())

    def show_value(self, value: str, suggested: str = "") -> None:
        """A suggestion stands in for an empty value, until the user has typed."""
        if suggested:
            self.setPlaceholderText(suggested)
        typing = self.isModified()
        text = value if value or typing else suggested
        if self.text().strip() != text and not (typing and self._when_finished):
            self.setText(text)
            self.setCursorPosition(0)


class Codes(Entry):
    """Several cells, with semicolons between them: a comma may be a decimal mark."""

    def __init__(self, name: str, typed: Callable[[tuple[str, ...]], object]) -> None:
        def split(text: str) -> None:
            typed(tuple(dict.fromkeys(filter(None, map(str.strip, text.split(";"))))))

        super().__init__(name, split, when_finished=True)

    def show_codes(self, codes: Sequence[str]) -> None:
        self.show_value("; ".join(codes))


class Picker(Choice):
    """One of many names."""

    def __init__(
        self,
        name: str,
        picked: Callable[[str | None], object],
        prompt: str = "Choose a column…",
    ) -> None:
        super().__init__(name, prompt)
        self._names: list[str] = []
        self._lead: list[str] = []
        self._list = QStringListModel(self)
        self.setModel(self._list)
        self.setMaxVisibleItems(14)
        if isinstance(view := self.view(), QListView):
            view.setUniformItemSizes(True)
        self.activated.connect(lambda _: picked(self.value))

    @property
    def value(self) -> str | None:
        index = self.currentIndex() - len(self._lead)
        return self._names[index] if index >= 0 else None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # In a closed list an arrow key would answer with the first name, unseen.
        if self.currentIndex() < 0 and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.showPopup()
        else:
            super().keyPressEvent(event)

    def offer(self, names: Sequence[str], chosen: str | None, nothing: str = "") -> None:
        """`nothing` is the wording of an empty answer, where one is allowed."""
        lead = [nothing] if nothing else []
        if (list(names), lead) != (self._names, self._lead):
            self._names, self._lead = list(names), lead
            self._list.setStringList(self._lead + self._names)
        if chosen is not None and chosen in self._names:
            self.setCurrentIndex(len(self._lead) + self._names.index(chosen))
        else:
            self.setCurrentIndex(0 if self._lead and not chosen else -1)


class Menu(Choice):
    """One of a few fixed values, each shown in words."""

    def __init__(self, name: str, words: dict[str, str], picked: Callable[[str], object]) -> None:
        super().__init__(name)
        self._values = list(words)
        self.addItems(list(words.values()))
        self.activated.connect(lambda _: picked(self.value))

    @property
    def value(self) -> str:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else ""

    def show_value(self, value: str | None) -> None:
        if value and value not in self._values:  # a reused set-up, made on the command line
            self._values.append(value)
            self.addItem(value)
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)


class Options(QWidget):
    """Radio buttons: side by side, or one under another if they have hints."""

    def __init__(
        self,
        name: str,
        words: dict[str, str],
        picked: Callable[[str], object],
        hints: dict[str, str] | None = None,
    ) -> None:
        super().__init__()
        self.buttons = {value: QRadioButton(text) for value, text in words.items()}
        self._group = QButtonGroup(self)
        layout = column(spacing=2) if hints else row(spacing=MARGIN)
        for value, option in self.buttons.items():
            option.setAccessibleName(f"{name}: {words[value]}")
            option.clicked.connect(lambda _=False, value=value: picked(value))
            self._group.addButton(option)
            layout.addWidget(option)
            if hints:
                option.setAccessibleDescription(hints[value])
                hint = label(hints[value], "small")
                hint.setContentsMargins(INDENT, 0, 0, 4)
                layout.addWidget(hint)
        if not hints:
            layout.addStretch(1)
        self.setLayout(layout)

    def show_value(self, value: str | None) -> None:
        if value is not None and value in self.buttons:
            self.buttons[value].setChecked(True)
        elif checked := self._group.checkedButton():
            self._group.setExclusive(False)
            checked.setChecked(False)
            self._group.setExclusive(True)


class Tick(QWidget):
    """A check box whose words wrap, and are never read as markup or as a shortcut."""

    def __init__(self, words: str, ticked: Callable[[bool], object]) -> None:
        super().__init__()
        self.box = QCheckBox()
        self.box.clicked.connect(ticked)
        self._words = label()
        click_through(self._words, self.box)
        layout = row(self.box, self._words, spacing=2)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.set_words(words)

    def set_words(self, words: str) -> None:
        self._words.setText(words)
        self.box.setAccessibleName(words)


class Fold(QWidget):
    """Choices that most people never need, behind a button that opens them."""

    opened = Signal()

    def __init__(self, title: str, *parts: Part, beside: Sequence[QWidget] = ()) -> None:
        super().__init__()
        self._title = title
        self._body = holding(column(*parts, spacing=GAP + 4))
        self.button = button(title, lambda: self.set_open(not self.is_open), "quiet")
        self.button.setAccessibleName(title)
        self.setLayout(column(row(self.button, None, *beside), self._body))
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        self.is_open = is_open
        self._body.setVisible(is_open)
        self.button.setText(f"{'−' if is_open else '+'}  {self._title}")
        self.button.setAccessibleDescription("Open" if is_open else "Closed")
        if is_open:
            self.opened.emit()


def side_by_side(*fields: Field) -> QHBoxLayout:
    layout = row(spacing=MARGIN - 4)
    for field in fields:
        layout.addWidget(field, 1, Qt.AlignmentFlag.AlignTop)
    return layout


def is_enter(event: QKeyEvent) -> bool:
    return event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def press_on_enter(event: QKeyEvent) -> bool:
    """Qt presses the button in focus only for Space. Returns whether the key was Enter."""
    if is_enter(event) and isinstance(focused := QApplication.focusWidget(), QAbstractButton):
        focused.click()
    return is_enter(event)


def click_through(surface: QWidget, target: QAbstractButton) -> None:
    """A click anywhere on the surface presses the target."""
    surface.installEventFilter(_ClickThrough(target))


class _ClickThrough(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        target = self.parent()
        if event.type() == QEvent.Type.MouseButtonPress and isinstance(target, QAbstractButton):
            target.setFocus()
            target.click()
            return True
        return False


def in_reading_order(widget: QWidget) -> list[QWidget]:
    """The controls within a widget as they are laid out, whenever each was made."""
    content = widget.widget() if isinstance(widget, QScrollArea) else widget
    if content is None or (layout := content.layout()) is None or isinstance(widget, Choice):
        return [widget] if widget.focusPolicy() != Qt.FocusPolicy.NoFocus else []
    return _laid_out(layout, [each for each in content.children() if isinstance(each, QWidget)])


def _laid_out(layout: QLayout, widgets: list[QWidget]) -> list[QWidget]:
    # Never `itemAt`: PySide keeps its wrapper after Qt has freed the item, then mistakes the next
    # object at that address for it, and the program crashes at some later deletion.
    places = {layout.indexOf(each): each for each in widgets}
    parts = {place: in_reading_order(each) for place, each in places.items() if place >= 0}
    for inner in layout.children():
        if isinstance(inner, QLayout):
            parts[layout.indexOf(inner)] = _laid_out(inner, widgets)
    return [control for place in sorted(parts) for control in parts[place]]
