"""One stored model: its facts in plain words, then a tab for each further section."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QPushButton, QTabWidget, QWidget

from core.blocks import Section
from core.problems import Problem
from gui import tasks
from gui.shelf import Shelf
from gui.theme import GAP, MARGIN, PAGE_MARGIN
from gui.widgets.block_view import BlockList
from gui.widgets.controls import any_width, button, column, label, row, scrolling
from gui.widgets.model_labels import NOT_FOR_CLINICAL_USE, SUPERSEDED, flag, trained_on
from gui.widgets.notice import ProblemList
from gui.worker import Call
from models_store.listing import Listing


class ModelPage(QWidget):
    closed = Signal()
    assess_wanted = Signal(Listing)
    retrain_wanted = Signal(object, object)  # Setup, Source

    def __init__(self, shelf: Shelf, listing: Listing) -> None:
        super().__init__()
        self.listing = listing
        self.problems = ProblemList()
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Sections")
        self._shelf = shelf
        self._calls: list[Call] = []
        self._actions = row()
        self._loading = label("Opening the model…", "muted")
        self.retrain = self.add_action("Retrain with this set-up", self._retrain)
        self.assess = self.add_action("Assess a patient", self._assess, "primary")
        layout = column(self._header(), self.problems, self._loading, self.tabs)
        layout.setContentsMargins(PAGE_MARGIN, GAP + 4, PAGE_MARGIN, 0)
        layout.setStretchFactor(self.tabs, 1)
        self.setLayout(layout)
        self.setAccessibleName(listing.name)
        QShortcut(QKeySequence(Qt.Key.Key_Escape), self, self.closed.emit)
        self.ask(tasks.page, self._show_sections)

    def add_action(self, text: str, pressed: Callable[[], object], role: str = "") -> QPushButton:
        action = button(text, pressed, role)
        self._actions.addWidget(action)
        return action

    def ask(self, task: Callable[..., object], done: Callable[..., None]) -> None:
        """Run a task on this model. A refusal is shown under the header."""
        self.problems.show_problems(())
        self._calls.append(self._shelf.ask(task, self.listing, done=done, failed=self._fail))

    def discard(self) -> None:
        for call in self._calls:
            call.drop()
        self.hide()
        self.deleteLater()

    def _header(self) -> QWidget:
        listing = self.listing
        self.back = button("‹ All models", self.closed.emit, "quiet")
        facts = f"Version {listing.version} · Trained {trained_on(listing)} · {listing.status}"
        flags = {NOT_FOR_CLINICAL_USE: listing.example, SUPERSEDED: self._shelf.superseded(listing)}
        shown = [flag(text) for text, applies in flags.items() if applies]
        under_title = row(label(facts, "muted"), *shown)
        under_title.setStretch(0, 1)
        header = QWidget()
        top = row(self.back, None, self._actions)
        title = any_width(label(listing.name, "title"))
        header.setLayout(column(top, title, under_title, spacing=4))
        return header

    def _show_sections(self, sections: tuple[Section, ...]) -> None:
        self._loading.hide()
        for section in sections:
            self.tabs.addTab(SectionTab(section), section.title.replace("&", "&&"))

    def _fail(self, problems: tuple[Problem, ...]) -> None:
        self._loading.hide()
        self.problems.show_problems(problems)

    def _assess(self) -> None:
        self.assess_wanted.emit(self.listing)

    def _retrain(self) -> None:
        self.ask(tasks.setup, lambda stored: self.retrain_wanted.emit(*stored))


class SectionTab(QWidget):
    """Draws its blocks when it is first shown."""

    def __init__(self, section: Section) -> None:
        super().__init__()
        self.section = section
        self._blocks = BlockList()
        content = column(self._blocks)
        content.setContentsMargins(0, MARGIN, 0, MARGIN)
        area = scrolling(content)
        area.setAccessibleName(section.title)
        self.setLayout(column(area))

    @property
    def drawn(self) -> bool:
        return bool(self._blocks.blocks) and self._blocks.is_complete

    def showEvent(self, event: QShowEvent) -> None:
        if not self._blocks.blocks:
            self._blocks.show_blocks(self.section.blocks)
