"""Operates the real window with the mouse and the keyboard."""

import time

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from gui.widgets.fields import NumberField
from gui.widgets.options import OptionButtons
from gui.window import Window

SHORT, LONG = 15, 180  # seconds: a first run compiles every kernel


class WindowDriver:
    def __init__(self, qtbot, store):
        self.qtbot = qtbot
        self.window = Window(store)
        self.window.resize(1366, 768)
        self.window.show()
        self.patient, self.form = self.window.patient, self.window.patient.form
        self.activate()

    def activate(self):
        """Offscreen, nothing hands the keyboard back to a window once a pop-up has had it."""
        self.window.activateWindow()
        self.wait(lambda: QApplication.activeWindow() is self.window)

    def close(self):
        self.window.shut_down()
        self.window.close()
        self.window.deleteLater()

    def wait(self, condition):
        """Only a child process that is still at work earns the long wait."""
        deadline = time.monotonic() + LONG
        while time.monotonic() < deadline:
            was_busy = bool(self.window.jobs.unfinished)
            if self._comes_true(condition, SHORT):
                return
            replies = []
            self.window.shelf.worker.call(int, done=replies.append)
            if self._comes_true(replies.__len__, 1) and not (
                was_busy or self.window.jobs.unfinished
            ):
                break
        self.qtbot.waitUntil(lambda: bool(condition()))

    def _comes_true(self, condition, seconds):
        try:
            self.qtbot.waitUntil(lambda: bool(condition()), timeout=1000 * seconds)
        except self.qtbot.TimeoutError:
            return False
        return True

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)

    def press(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        (found,) = [each for each in buttons if each.isVisible() and each.text().strip() == text]
        self.click(found)

    def keys(self, *keys, modifier=Qt.KeyboardModifier.NoModifier):
        """Each key, or each letter of a text, goes wherever the cursor then is."""
        for key in keys:
            for each in key if isinstance(key, str) else [key]:
                self.qtbot.keyClick(QApplication.focusWidget(), each, modifier)

    def words(self, within=None):
        labels = (within or self.window).findChildren(QLabel)
        return "\n".join(each.text() for each in labels if each.isVisible())

    def wait_for_form(self):
        self.wait(lambda: self.form.fields and not self.form.building)

    def answer(self, name, text):
        field = self.form.fields[name]
        if text == "unknown":
            self.click(field.unknown)
        elif isinstance(field, NumberField):
            field.take_focus()
            field.edit.selectAll()
            self.keys(text, Qt.Key.Key_Return)
        elif isinstance(field.options, OptionButtons):
            self.press(text, field.options)
        else:
            field.take_focus()
            self.keys(Qt.Key.Key_Home)
            for _ in range(field.options.findText(text)):
                self.keys(Qt.Key.Key_Down)

    def fill_in(self, entries):
        self.wait_for_form()
        for name, text in entries.items():
            self.answer(name, text)

    def result(self):
        pane = self.patient.result
        self.wait(lambda: (pane.blocks and not pane.drawing) or self.patient.retry.isVisible())
        assert pane.blocks, pane.problems.problems
        return pane.blocks

    def settle(self):
        """Wait until every reply that is on its way has arrived."""
        replies = []
        self.window.shelf.worker.call(int, done=replies.append)
        self.wait(lambda: replies and not self.patient.result.drawing)

    def open_model(self, row=0):
        self.press("Models", self.window.side_bar)
        table = self.window.models.list.table
        self.wait(table.isVisible)
        place = table.visualRect(table.model().index(row, 0)).center()
        self.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)
        return self.window.models.model
