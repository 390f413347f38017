"""Operates the wizard's real widgets, as a user would with a mouse and a keyboard."""

from contextlib import contextmanager

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel

from benchmarks.simulated import simulate
from gui import theme
from gui.wizard.wizard import Wizard

PATIENCE = 90_000  # milliseconds; the worker may be starting on a busy machine
LEFT = Qt.MouseButton.LeftButton
OUTCOME = ("Follow-up (days)", "Status", "Dead")  # of a simulated cohort


def cohort_file(folder, table=None, name="ward.csv"):
    (simulate(200, 4).table() if table is None else table).to_csv(folder / name, index=False)
    return folder / name


@contextmanager
def opened_wizard(store):
    wizard = Wizard(store)
    theme.apply(wizard)
    wizard.resize(1150, 700)
    wizard.show()
    try:
        yield wizard
    finally:
        wizard.shut_down()
        wizard.close()
        wizard.deleteLater()


@pytest.fixture(scope="module", name="wizard")
def shared_wizard(qapp, tmp_path_factory):
    """Tests share a wizard, because starting its worker takes longer than most of them do."""
    with opened_wizard(tmp_path_factory.mktemp("wizard") / "models.sqlite") as wizard:
        yield wizard


@pytest.fixture(name="driver")
def fresh_driver(qtbot, wizard):
    wizard.start_over()
    wizard.activateWindow()
    qtbot.waitUntil(wizard.isActiveWindow)
    yield WizardDriver(qtbot, wizard)
    for dialog in wizard.findChildren(QDialog):
        dialog.close()


class WizardDriver:
    def __init__(self, qtbot, wizard):
        self.qtbot, self.wizard = qtbot, wizard
        self.requests = []
        wizard.train_requested.connect(lambda *request: self.requests.append(request))

    @property
    def page(self):
        return self.wizard.page

    @property
    def step(self):
        return self.page.step

    @property
    def to_fix(self):
        return [str(problem) for problem in self.wizard.to_fix.mistakes]

    @property
    def marked(self):
        return {name for name, field in self.page.fields.items() if field.mistake.isVisible()}

    def words(self, within=None):
        """All that can be read on the page."""
        labels = (within or self.page).findChildren(QLabel)
        return "\n".join(each.text() for each in labels if each.isVisible())

    def settle(self):
        self.qtbot.waitUntil(lambda: not self.wizard.checker.activity, timeout=PATIENCE)
        QApplication.processEvents()

    def click(self, control, wait=True):
        assert control.isVisible() and control.isEnabled()
        # A check box or radio button answers only over its mark and its words.
        self.qtbot.mouseClick(control, LEFT, pos=QPoint(8, control.height() // 2))
        if wait:
            self.settle()

    def buttons(self, words, within=None):
        return [
            each
            for each in (within or self.page).findChildren(QAbstractButton)
            if each.isVisible() and each.text().replace("&&", "&") == words
        ]

    def press(self, words, within=None):
        self.click(self.buttons(words, within)[0])

    def type(self, entry, text):
        assert entry.isVisible()
        entry.setFocus()
        entry.selectAll()
        self.qtbot.keyClick(entry, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(entry, text)
        self.qtbot.keyClick(entry, Qt.Key.Key_Return)
        self.settle()

    def pick(self, choice, words):
        assert choice.isVisible()
        index = choice.findText(words)
        assert index >= 0, f"{words} is not offered"
        choice.showPopup()
        choice.view().setCurrentIndex(choice.model().index(index, 0))
        self.qtbot.keyClick(choice.view(), Qt.Key.Key_Return)
        self.settle()

    def unfold(self, fold):
        if not fold.is_open:
            self.click(fold.button)

    def next(self):
        self.click(self.wizard.next)

    def back(self):
        self.click(self.wizard.back)

    def go_to(self, step):
        self.click(next(s for s in self.wizard.steps.steps if s.text() == step and s.isVisible()))

    def choose_question(self, study="risk"):
        self.settle()
        self.click(self.page.cards[study].option)

    def use_example(self, study="risk"):
        self.settle()
        self.click(self.page.cards[study].example)

    def drop_file(self, path):
        dragged = QMimeData()
        dragged.setUrls([QUrl.fromLocalFile(str(path))])
        how = (Qt.DropAction.CopyAction, dragged, LEFT, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(self.wizard, QDragEnterEvent(QPointF(300, 300), *how))
        QApplication.sendEvent(self.wizard, QDropEvent(QPointF(300, 300), *how))
        self.settle()

    def open_file(self, path, study="risk"):
        """From the first page to the file in view."""
        self.choose_question(study)
        self.next()
        self.drop_file(path)

    def cell(self, row, column):
        """The text of a cell in the preview, once it has been scrolled to and has arrived."""
        preview = self.page.preview
        index = preview.cells.index(row, column)
        preview.scrollTo(index)
        self.qtbot.waitUntil(lambda: index.data() is not None, timeout=PATIENCE)
        return index.data()

    def open_dialog(self, control):
        self.click(control)
        return next(each for each in self.wizard.findChildren(QDialog) if each.isVisible())

    def edit_column(self, name):
        preview = self.page.preview
        preview.setCurrentIndex(
            preview.cells.index(0, list(self.wizard.checker.columns).index(name))
        )
        return self.open_dialog(self.page.edit_column)

    def pick_column(self, field, column):
        self.pick(self.page.panel.pickers[field], column)

    def give_meaning(self, value, meaning):
        self.click(self.page.panel.meanings.options[value].buttons[meaning])

    def set_outcome(self, time, status, event, censored=()):
        self.pick_column("time", time)
        self.pick_column("status", status)
        self.give_meaning(event, "event")
        for value in censored:
            self.give_meaning(value, "censored")

    def predictors(self):
        """Whether each row of the Predictors page is ticked."""
        rows = self.page.table.rows
        return {
            candidate.name: rows.index(line, 0).data(Qt.ItemDataRole.CheckStateRole)
            == Qt.CheckState.Checked
            for line, candidate in enumerate(rows.candidates)
        }

    def click_predictor(self, name, part=0):
        table = self.page.table
        index = table.rows.index(list(self.predictors()).index(name), part)
        table.scrollTo(index)
        self.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(index).center())
        self.settle()

    def confirm_predictors(self, moment="on admission"):
        self.type(self.page.moment, moment)
        self.click(self.page.confirmation.box)

    def name_model(self, name, population="Adults on the ward", effort="quick"):
        self.type(self.page.entries["name"], name)
        self.type(self.page.entries["population"], population)
        self.click(self.page.effort.buttons[effort])

    def reach_train_page(self, path, time, status, event, censored=()):
        self.open_file(path)
        self.next()
        self.set_outcome(time, status, event, censored)
        self.next()
        self.confirm_predictors()
        self.next()
        self.next()
        assert self.step == "Train", self.to_fix

    def train(self):
        """Press Train, and return the source and set-up that the wizard hands over."""
        before = len(self.requests)
        self.next()
        assert len(self.requests) == before + 1, self.to_fix
        return self.requests[-1]
