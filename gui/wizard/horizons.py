"""The times at which the model gives a risk."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from gui.widgets.controls import button, label, row
from gui.widgets.inputs import Entry

MOST = 5


class Horizons(QWidget):
    """A box each, because a comma between times could not be told from a decimal comma."""

    def __init__(self, typed: Callable[[tuple[str, ...]], None]) -> None:
        super().__init__()
        self._typed = typed
        self.boxes: list[Entry] = []
        self._line = row()
        self._unit = label(wrap=False)
        self.add = button("Add a time", self._add_time, "quiet")
        self.setLayout(row(self._line, self._unit, self.add, None))
        self._add_box()

    @property
    def times(self) -> tuple[str, ...]:
        return tuple(filter(None, (box.text().strip() for box in self.boxes)))

    def show_times(self, times: tuple[str, ...], suggested: tuple[str, ...], unit: str) -> None:
        self._unit.setText(unit)
        self.boxes[0].setPlaceholderText("" if times else next(iter(suggested), ""))
        if any(box.isModified() for box in self.boxes) and self.times == times:
            return
        shown = times or suggested or ("",)
        while len(self.boxes) > len(shown):
            self.boxes[-1].hide()
            self.boxes.pop().deleteLater()
        while len(self.boxes) < len(shown):
            self._add_box()
        for box, time in zip(self.boxes, shown, strict=True):
            box.setText(time)
        self.add.setVisible(len(self.boxes) < MOST)

    def _add_time(self) -> None:
        box = self._add_box()
        box.setFocus()
        box.setModified(True)  # so that it stays while it is empty
        self._typed(self.times)

    def _add_box(self) -> Entry:
        box = Entry(f"Time {len(self.boxes) + 1}", lambda _: self._typed(self.times))
        box.setFixedWidth(64)
        self.boxes.append(box)
        self._line.addWidget(box)
        box.show()
        self.add.setVisible(len(self.boxes) < MOST)
        return box
