"""The "New model" wizard: its pages, and the way from one to the next."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QProgressBar, QStackedWidget, QWidget

from core.problems import Problem
from core.setup import Setup, Source
from gui.theme import GAP, MARGIN, PAGE_MARGIN
from gui.widgets.controls import button, column, label, row
from gui.widgets.dialog import Dialog
from gui.widgets.inputs import Entry, in_reading_order, press_on_enter
from gui.wizard.check_page import CheckPage
from gui.wizard.checker import Checker
from gui.wizard.data_page import DataPage
from gui.wizard.outcome_page import OutcomePage, StatesPage
from gui.wizard.page import Page
from gui.wizard.predictors_page import PredictorsPage
from gui.wizard.question_page import QuestionPage
from gui.wizard.steps import StepBar
from gui.wizard.to_fix import ToFix
from gui.wizard.train_page import TrainPage
from gui.wizard.visits_page import VisitsPage
from models_store.listing import Listing

BETWEEN_PAGES = 20  # milliseconds


class Wizard(QWidget):
    PAGES: tuple[type[Page], ...] = (
        QuestionPage,
        DataPage,
        OutcomePage,
        StatesPage,
        VisitsPage,
        PredictorsPage,
        CheckPage,
        TrainPage,
    )
    LAST_STEP = "Train the model"

    train_requested = Signal(object, object)  # Source, Setup

    def __init__(self, store_path: Path, model: Listing | None = None) -> None:
        super().__init__()
        self.checker = checker = Checker(store_path, self, model)
        self._data = [page.step for page in self.PAGES].index(DataPage.step)
        self._pages: list[Page] = []
        self._heading_for: int | None = None  # the page that Next is waiting to reach
        self._shows_mistakes = False
        self._stack = QStackedWidget()
        self.steps = StepBar([page.step for page in self.PAGES])
        self.steps.chosen.connect(self._go_to)
        self.to_fix = ToFix()
        self.to_fix.chosen.connect(lambda problem: self.page.point_to(problem))
        self.setLayout(column(self._header(), self._stack, self._footer(), spacing=0))
        self.setAcceptDrops(True)
        self.setAccessibleName("New model")
        checker.changed.connect(self._refresh)
        self._show_page(0)
        self._make_pages_in_turn()

    @property
    def page(self) -> Page:
        return self._pages[self._stack.currentIndex()]

    @property
    def _route(self) -> list[int]:
        return [at for at, page in enumerate(self.PAGES) if page.applies(self.checker.draft)]

    def page_at(self, index: int) -> Page:
        while len(self._pages) <= index:
            page = self.PAGES[len(self._pages)](self.checker)
            page.finished.connect(self._go_on)
            self._pages.append(page)
            self._stack.addWidget(page)
        return self._pages[index]

    def start_over(self) -> None:
        self._show_page(0)
        self.checker.draft.start(Setup(study=""), None)

    def reuse(self, setup: Setup, source: Source | None) -> None:
        """Open on the Data page, where the same file can be kept or a newer one chosen."""
        self._show_page(self._data)
        self.checker.draft.reuse(setup, source)

    def give_way_to(self, other_work: Callable[[], object], accept: str) -> None:
        """Choices that have not been handed over are lost only if the user agrees."""
        if (source := self.checker.draft.source) is None:
            other_work()
            return
        dialog = Dialog(self, "Discard these choices?", accept)
        dialog.cancel.setText("Keep them")
        name = Path(source.path).name
        dialog.lay_out(label(f'You have not finished with "{name}". Your file is untouched.'))
        dialog.accepted.connect(other_work)
        dialog.open()

    def shut_down(self) -> None:
        self.checker.worker.stop()

    def _make_pages_in_turn(self) -> None:
        """Making them all at once would stall the window."""

        def make_next() -> None:
            if len(self._pages) < len(self.PAGES):
                self.page_at(len(self._pages))
                self._make_pages_in_turn()

        QTimer.singleShot(BETWEEN_PAGES, self, make_next)

    def _ask_to_start_over(self) -> None:
        dialog = Dialog(self, "Start again?", "Start again")
        dialog.lay_out(label("The choices on every page will be cleared. Your file is untouched."))
        dialog.accepted.connect(self.start_over)
        dialog.open()

    def _header(self) -> QWidget:
        self._title = label(role="title")
        self._introduction = label(role="muted")
        self._start_again = button("Start again", self._ask_to_start_over, "quiet")
        steps = row(self.steps, None, self._start_again)
        steps.setStretch(0, 20)
        words = column(self._title, self._introduction, spacing=2)
        layout = column(steps, words, self.to_fix, spacing=GAP + 2)
        layout.setContentsMargins(PAGE_MARGIN, MARGIN - 4, PAGE_MARGIN, MARGIN - 4)
        header = QWidget()
        header.setLayout(layout)
        return header

    def _footer(self) -> QWidget:
        self.back = button("Back", self._go_back)
        self.next = button("Next", self._go_on, "primary")
        self.next.setMinimumWidth(120)
        self._activity = label(role="muted", wrap=False)
        self._progress = QProgressBar()
        self._progress.setRange(0, 0)
        self._progress.setFixedWidth(80)
        self._progress.setTextVisible(False)
        self._progress.setAccessibleName("Working")
        layout = row(self.back, None, self._activity, self._progress, self.next, spacing=MARGIN)
        layout.setContentsMargins(PAGE_MARGIN, GAP, PAGE_MARGIN, MARGIN - 4)
        footer = QWidget()
        footer.setLayout(layout)
        return footer

    def _go_on(self) -> None:
        later = (at for at in self._route if at > self._stack.currentIndex())
        self._go_to(min(later, default=len(self.PAGES)))

    def _go_back(self) -> None:
        self._go_to(max((at for at in self._route if at < self._stack.currentIndex()), default=0))

    def _go_to(self, index: int) -> None:
        for entry in self.page.findChildren(Entry):
            entry.finish()  # a shortcut or a click on a step leaves the cursor where it was
        if index <= self._stack.currentIndex():
            self._show_page(index)
        else:
            self.checker.try_again()
            self._heading_for = index
            self._refresh()

    def _show_page(self, index: int, *, with_mistakes: bool = False) -> None:
        self._heading_for, self._shows_mistakes = None, with_mistakes
        self._stack.setCurrentWidget(self.page_at(index))
        self.steps.show_step(index)
        self._title.setText(self.page.title)
        self._introduction.setText(self.page.introduction)
        self.back.setVisible(index > 0)
        self.next.setText(self.LAST_STEP if index == len(self.PAGES) - 1 else "Next")
        self._refresh()
        if self.isVisible():
            self._place_cursor()

    def _refresh(self) -> None:
        if self._heading_for is not None and self._can_judge(self._heading_for):
            self._advance(self._heading_for)
            return
        self.page.refresh()
        self.steps.offer(self._route)
        self._activity.setText(self.checker.activity)
        self._progress.setVisible(bool(self.checker.activity))
        self._start_again.setVisible(self.checker.draft.source is not None)
        if not (self._shows_mistakes and self.checker.activity):
            mistakes = self._mistakes(self.page) if self._shows_mistakes else []
            self._shows_mistakes = bool(mistakes)
            self.page.mark(mistakes)
            self.to_fix.show_mistakes(mistakes or self.checker.failure)

    def _can_judge(self, target: int) -> bool:
        """Pages after the first are judged by the review, so it must be the current one."""
        return not self.checker.activity or (target <= self._data and bool(self.checker.questions))

    def _mistakes(self, page: Page) -> list[Problem]:
        return list(self.checker.failure) or page.in_page_order(page.mistakes())

    def _advance(self, target: int) -> None:
        """Every page on the way must be right, even one that was right when it was left."""
        if self.checker.failure:  # no page's fault, so the user is not sent back to the first
            self._show_page(self._stack.currentIndex(), with_mistakes=True)
            return
        for index in self._route:
            if index < target and self._mistakes(self.page_at(index)):
                self._show_page(index, with_mistakes=True)
                return
        self._show_page(min(target, len(self.PAGES) - 1))
        if target == len(self.PAGES):
            self._hand_over()

    def _hand_over(self) -> None:
        checker = self.checker
        setup = checker.draft.finished(checker.filled, checker.predictors)
        self.train_requested.emit(checker.draft.source, setup)

    def _place_cursor(self) -> None:
        self.page.setFocus()  # so that Tab reaches the page's first control
        if self._shows_mistakes:
            self.page.point_to(self._mistakes(self.page)[0])

    def showEvent(self, event: QShowEvent) -> None:
        self.checker.list_models()

    def focusNextPrevChild(self, forward: bool) -> bool:
        # Qt's own order is the order in which controls were made, and pages make some late.
        controls = [self.page, *in_reading_order(self.page), self.next, self.back]
        controls[:0] = [*self.steps.steps, self._start_again, *in_reading_order(self.to_fix)]
        for before, after in pairwise(controls):
            QWidget.setTabOrder(before, after)
        return super().focusNextPrevChild(forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        with_alt = event.modifiers() == Qt.KeyboardModifier.AltModifier
        if with_alt and event.key() == Qt.Key.Key_Left:
            self.back.click()
        elif with_alt and event.key() == Qt.Key.Key_Right:
            self.next.click()
        elif not press_on_enter(event):
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self._stack.currentIndex() <= self._data and _dropped_file(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event):
            event.acceptProposedAction()
            self.checker.draft.choose_file(path)
            if self.checker.question:
                self._show_page(self._data)


def _dropped_file(event: QDropEvent) -> str:
    return next((url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()), "")
