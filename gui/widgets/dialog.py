"""A small window for a choice that would crowd its page."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QPushButton, QWidget

from gui.theme import MARGIN, PAGE_MARGIN
from gui.widgets.controls import Part, button, column, label, row
from gui.widgets.inputs import press_on_enter


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, accept: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(620)
        self.heading = label(title, "lead")
        self.cancel = button("Cancel", self.reject)
        self.confirm = button(accept, self.accept, "primary")

    def lay_out(self, *parts: Part) -> None:
        buttons = row(None, self.cancel, self.confirm)
        self.setLayout(
            column(self.heading, *parts, buttons, spacing=MARGIN - 4, margin=PAGE_MARGIN - 4)
        )
        # Enter finishes a box or presses the button in focus; it never closes the dialog unasked.
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not press_on_enter(event):
            super().keyPressEvent(event)
