"""One stored model: its facts in plain words, then a tab for each further section."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QTabWidget, QWidget

from core.blocks import Section
from core.points import PointsScore
from core.problems import Problem
from core.report.document import ReportKind
from core.schema import Schema
from core.setup import Setup, Source
from gui import tasks
from gui.pages.score_editor import ScoreEditor
from gui.shelf import Shelf
from gui.theme import GAP, MARGIN, PAGE_MARGIN
from gui.widgets.block_view import BlockList
from gui.widgets.controls import any_width, button, column, label, row, scrolling
from gui.widgets.inputs import show_line
from gui.widgets.model_labels import NOT_FOR_CLINICAL_USE, SUPERSEDED, flag, trained_on
from gui.widgets.notice import ProblemList
from gui.widgets.saving import ask_where_to_save
from gui.worker import Call
from models_store.listing import Listing

REPORTS: dict[ReportKind, str] = {
    "full": "Full report",
    "facts": "Facts sheet",
    "card": "Score card",
}
FORMATS = {".pdf": "PDF document", ".html": "Web page"}


class ModelPage(QWidget):
    closed = Signal()
    assess_wanted = Signal(Listing)
    retrain_wanted = Signal(object, object)  # Setup, Source
    training_wanted = Signal(object, object)  # Source, Setup: at once, with no wizard
    validation_wanted = Signal(Listing, object)  # and its Setup
    version_added = Signal(Listing)

    def __init__(self, shelf: Shelf, listing: Listing, just_validated: bool) -> None:
        super().__init__()
        self.listing = listing
        self._just_validated = just_validated
        self.problems = ProblemList()
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Sections")
        self._shelf = shelf
        self._calls: list[Call] = []
        self._actions = row()
        self._loading = label("Opening the model…", "muted")
        self.saved = label(role="muted")
        self.saved.hide()
        self._score: tuple[Schema, PointsScore] | None = None
        self.edit = button("Edit the score…", self._edit_score)
        self.edit.hide()
        self._suggested: tuple[Source, Setup] | None = None
        self.suggested = button("", self._train_as_suggested)
        self.suggested.hide()
        self.report = self.add_action("Save report…", self._offer_reports)
        self.validate = self.add_action("Validate on another cohort", self._validate)
        self.retrain = self.add_action("Retrain", self._retrain)
        self.assess = self.add_action("Assess a patient", self._assess, "primary")
        layout = column(self._header(), self.problems, self.saved, self._loading, self.tabs)
        layout.setContentsMargins(PAGE_MARGIN, GAP + 4, PAGE_MARGIN, 0)
        layout.setStretchFactor(self.tabs, 1)
        self.setLayout(layout)
        self.setAccessibleName(listing.name)
        QShortcut(QKeySequence(Qt.Key.Key_Escape), self, self.closed.emit)
        self.ask(tasks.page, self._show_sections)
        self.ask(tasks.score, self._take_score)
        self.ask(tasks.suggestion, self._take_suggestion)

    def add_action(self, text: str, pressed: Callable[[], object], role: str = "") -> QPushButton:
        action = button(text, pressed, role)
        self._actions.addWidget(action)
        return action

    def ask(
        self, task: Callable[..., object], done: Callable[..., None], *arguments: object
    ) -> None:
        """Run a task on this model. A refusal is shown under the header."""
        self.problems.show_problems(())
        self._calls.append(
            self._shelf.ask(task, self.listing, *arguments, done=done, failed=self._fail)
        )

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
        # A study's own actions would not fit beside the others in a narrow window.
        titled = row(title, self.edit, self.suggested)
        titled.setStretch(0, 1)
        header.setLayout(column(top, titled, under_title, spacing=4))
        return header

    def _show_sections(self, sections: tuple[Section, ...]) -> None:
        self._loading.hide()
        for section in sections:
            self.tabs.addTab(SectionTab(section), section.title.replace("&", "&&"))
        validations = [i for i, each in enumerate(sections) if each.title.startswith("Validation")]
        if self._just_validated and validations:
            self.tabs.setCurrentIndex(validations[-1])

    def _fail(self, problems: tuple[Problem, ...]) -> None:
        self._loading.hide()
        self.saved.hide()
        self.problems.show_problems(problems)

    def save_report(self, kind: ReportKind) -> None:
        if path := ask_where_to_save(self, f"{self.listing.name} {REPORTS[kind].lower()}", FORMATS):
            self.ask(tasks.report, lambda _: show_line(self.saved, f'Saved "{path}".'), kind, path)
            show_line(self.saved, "Saving…")

    def _offer_reports(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for kind, words in REPORTS.items():
            if kind != "card" or self._score:
                menu.addAction(words, partial(self.save_report, kind))
        menu.popup(self.report.mapToGlobal(self.report.rect().bottomLeft()))

    def _take_score(self, score: tuple[Schema, PointsScore] | None) -> None:
        self._score = score
        self.edit.setVisible(score is not None)

    def _take_suggestion(self, suggestion: tuple[str, Setup, Source] | None) -> None:
        if suggestion:
            words, setup, source = suggestion
            self._suggested = source, setup
            self.suggested.setText(words)
            self.suggested.show()

    def _train_as_suggested(self) -> None:
        if self._suggested:
            self.suggested.setEnabled(False)
            self.training_wanted.emit(*self._suggested)

    def _edit_score(self) -> None:
        if self._score:
            editor = ScoreEditor(self.window(), self._shelf, self.listing, *self._score)
            editor.saved.connect(self.version_added)
            editor.open()

    def _validate(self) -> None:
        self.ask(tasks.setup, lambda stored: self.validation_wanted.emit(self.listing, stored[0]))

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
