"""The window: the side bar, the pages, and the ways from one to another."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Slot
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QMessageBox, QStackedWidget, QWidget

from core.problems import Problem, problems_of
from core.setup import Setup, Source
from core.study import Example
from gui import tasks, theme
from gui.jobs import Examining, Job, Jobs
from gui.pages.models import ModelsPage
from gui.pages.patient import PatientPage
from gui.pages.welcome import Welcome
from gui.shelf import Shelf
from gui.side_bar import Place, SideBar
from gui.steps import Steps
from gui.theme import GAP
from gui.widgets.controls import row
from gui.widgets.job_card import JobCard
from models_store.listing import Listing

if TYPE_CHECKING:
    from gui.wizard.validation import ValidationWizard
    from gui.wizard.wizard import Wizard

PREFERRED_SIZE, SMALLEST_SIZE = QSize(1366, 860), QSize(940, 480)
SETTLED = 300  # milliseconds after which the window has been painted
# Each needs few modules besides those before it.
WIZARD_PARTS = (
    "draft",
    "checker",
    "findings",
    "train_page",
    "check_page",
    "preview",
    "data_page",
    "follow_up_panel",
    "outcome_page",
    "predictors_page",
    "wizard",
)


class Window(QWidget):
    def __init__(self, store: Path) -> None:
        super().__init__()
        theme.apply(self)
        self.place = Place.PATIENT
        self.shelf, self.jobs = Shelf(store, self), Jobs(store, self)
        self.side_bar, self.welcome = SideBar(), Welcome(self.shelf)
        self.patient, self.models = PatientPage(self.shelf), ModelsPage(self.shelf)
        self._awaits_example = False  # asked for it, and has gone nowhere else since
        self.validation: ValidationWizard | None = None  # takes the Models page's place while open
        self._pages = QStackedWidget()
        for page in (self.welcome, self.patient, self.models):
            self._pages.addWidget(page)
        self.setLayout(row(self.side_bar, self._pages, spacing=0))
        self.setWindowTitle("Prognoscope")
        self.setMinimumSize(SMALLEST_SIZE)
        self.resize(PREFERRED_SIZE.boundedTo(self.screen().availableSize()))
        self._connect()
        self.go_to(Place.PATIENT)
        self.shelf.refresh()
        self._loading = Steps(self)
        QTimer.singleShot(SETTLED, self, lambda: self._loading.start(_load_wizard()))

    @property
    def page(self) -> QWidget | None:
        return self._pages.currentWidget()

    @cached_property
    def wizard(self) -> "Wizard":
        from gui.wizard.wizard import Wizard  # start-up does not wait for it

        wizard = Wizard(self.shelf.store)
        wizard.train_requested.connect(self._train)
        self._pages.addWidget(wizard)
        return wizard

    def go_to(self, place: Place) -> None:
        self.place, self._awaits_example = place, False
        self.side_bar.show_place(place)
        self._show_page()

    def report_fault(self, error: BaseException) -> None:
        if isinstance(error, Exception):
            self._report(problems_of(error))

    def shut_down(self) -> None:
        self.jobs.shut_down()
        self.shelf.worker.stop()
        if self.validation:
            self.validation.shut_down()
        if "wizard" in vars(self):
            self.wizard.shut_down()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.jobs.unfinished:
            event.ignore()
            self._ask_before_closing()
        else:
            self.shut_down()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.shelf.refresh()

    @Slot()
    def _follow_system_theme(self) -> None:
        theme.recolour(self)

    def _connect(self) -> None:
        # Queued, because Qt installs the system's own palette only after this signal.
        QApplication.styleHints().colorSchemeChanged.connect(
            self._follow_system_theme, Qt.ConnectionType.QueuedConnection
        )
        for place in Place:
            QShortcut(QKeySequence(place.keys), self, partial(self._choose, place))
        self.side_bar.chosen.connect(self._choose)
        self.side_bar.card_added.connect(self._connect_card)
        self.shelf.changed.connect(self._show_page)
        self.jobs.changed.connect(self.side_bar.show_job)
        self.jobs.changed.connect(lambda: self._update_welcome())
        self.jobs.ended.connect(self._job_ended)
        for page in (self.welcome, self.models.list):
            page.example_wanted.connect(self._try_example)
            page.new_model_wanted.connect(partial(self.go_to, Place.NEW_MODEL))
        self.models.list.opened.connect(self._open_model)
        self.patient.details_wanted.connect(self._open_model)
        self.models.assess_wanted.connect(self._assess)
        self.models.retrain_wanted.connect(self._reuse)
        self.models.training_wanted.connect(lambda *job: self.jobs.submit(Job(*job)))
        self.models.validation_wanted.connect(self._begin_validation)

    def _connect_card(self, card: JobCard) -> None:
        card.cancel_wanted.connect(self.jobs.cancel)
        card.assess_wanted.connect(lambda job: self._assess(job.listing, job.patient))
        card.model_wanted.connect(lambda job: self._open_model(job.listing, job.only_validates))
        card.setup_wanted.connect(self._take_up_again)
        for taken_up in (card.assess_wanted, card.model_wanted):
            taken_up.connect(self.side_bar.dismiss)

    def _choose(self, place: Place) -> None:
        if place is self.place is Place.MODELS:
            self.models.show_list()
        self.go_to(place)

    def _show_page(self) -> None:
        page: QWidget = (
            self.patient if self.place is Place.PATIENT else self.validation or self.models
        )
        if self.place is Place.NEW_MODEL:
            page = self.wizard
        elif not self.shelf.listings:
            page = self.welcome
            self._update_welcome()
        if page is not self.page or self.focusWidget() is None:
            self._pages.setCurrentWidget(page)
            page.setFocus()

    def _update_welcome(self, problems: tuple[Problem, ...] = ()) -> None:
        self.welcome.show_state(next(iter(self.jobs.unfinished), None), problems)

    def _assess(self, listing: Listing, entries: dict[str, str] | None = None) -> None:
        self.patient.use(listing, entries)
        self.go_to(Place.PATIENT)

    def _open_model(self, listing: Listing, just_validated: bool = False) -> None:
        def open_it() -> None:
            self._end_validation()
            self.models.open(listing, just_validated=just_validated)

        self.go_to(Place.MODELS)
        self._after_validation(open_it, "Discard and open the model")

    def _after_validation(self, other_work: Callable[[], object], accept: str) -> None:
        if self.validation:
            self.validation.give_way_to(other_work, accept)
        else:
            other_work()

    def _reuse(self, setup: Setup, source: Source) -> None:
        self.go_to(Place.NEW_MODEL)
        reuse = partial(self.wizard.reuse, setup, source)
        self.wizard.give_way_to(reuse, "Discard and use the other set-up")

    def _take_up_again(self, job: Job) -> None:
        if job.examining:
            self.go_to(Place.MODELS)
            begin = partial(self._begin_validation, job.examining.model, job.setup, job.source)
            self._after_validation(begin, "Discard and use the other set-up")
        else:
            self._reuse(job.setup, job.source)

    def _begin_validation(self, model: Listing, setup: Setup, source: Source | None = None) -> None:
        from gui.wizard.validation import ValidationWizard

        self._end_validation()
        self.validation = ValidationWizard(self.shelf.store, model, setup, source)
        self.validation.validation_requested.connect(self._validate)
        self.validation.cancelled.connect(self._end_validation)
        self._pages.addWidget(self.validation)
        self.go_to(Place.MODELS)

    def _validate(self, source: Source, setup: Setup, examining: Examining) -> None:
        self.jobs.submit(Job(source, setup, examining=examining))
        self._end_validation()

    def _end_validation(self) -> None:
        if (validation := self.validation) is not None:
            self.validation = None
            self._show_page()
            validation.shut_down()
            validation.deleteLater()

    def _train(self, source: Source, setup: Setup) -> None:
        question = self.wizard.checker.question
        example = question.example if question and setup.example else None
        job = Job(source, setup, example.patient) if example else Job(source, setup)
        self.jobs.submit(job)
        self.wizard.start_over()
        self.models.show_list()
        self.go_to(Place.MODELS)

    def _try_example(self) -> None:
        self._awaits_example = True
        self.shelf.worker.call(
            tasks.example,
            done=lambda found: self._start_example(*found),
            failed=self._report,
        )

    def _start_example(self, source: Source, example: Example) -> None:
        name = example.setup.name
        stored = [each for each in self.shelf.listings if each.example and each.name == name]
        if stored and self._awaits_example:
            self._assess(stored[0], example.patient)
        elif not stored and not any(job.patient for job in self.jobs.unfinished):
            self.jobs.submit(Job(source, example.setup, example.patient))

    def _job_ended(self, job: Job) -> None:
        if job.listing is None:
            self.shelf.refresh()  # a cancel may have come just after the model was saved
            self._update_welcome(job.problems)
            return
        self.shelf.add(job.listing)
        if job.examining and self.models.model and self.models.model.listing == job.examining.model:
            # What the page showed is out of date.
            self.models.open(job.listing, just_validated=job.only_validates)
        if job.patient and self._awaits_example:
            self._assess(job.listing, job.patient)
            self.side_bar.dismiss(job)
        QApplication.alert(self)

    def _ask_before_closing(self) -> None:
        detail = "If you close now, it stops and is not saved. Stored models are not affected."
        doing = "validating" if self.jobs.unfinished[0].examining else "training"
        box = self._message(f"Prognoscope is still {doing} a model", detail)
        keep = box.addButton(f"Keep {doing}", QMessageBox.ButtonRole.RejectRole)
        stop = box.addButton("Stop and close", QMessageBox.ButtonRole.DestructiveRole)
        box.setDefaultButton(keep)
        stop.clicked.connect(self.jobs.shut_down)
        stop.clicked.connect(self.close, Qt.ConnectionType.QueuedConnection)
        box.open()

    def _report(self, problems: tuple[Problem, ...]) -> None:
        # One at a time: a fault in painting would otherwise bury the window in messages.
        if QApplication.activeModalWidget() is None:
            self._message("Something went wrong", "\n".join(map(str, problems))).open()

    def _message(self, heading: str, detail: str) -> QMessageBox:
        box = QMessageBox(self)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setWindowTitle("Prognoscope")
        box.setContentsMargins(GAP, GAP, GAP, GAP)
        box.setText(heading)
        box.setInformativeText(detail)
        return box


def _load_wizard() -> Iterator[object]:
    """Importing it all on the first click would stall the window."""
    return (import_module(f"gui.wizard.{part}") for part in WIZARD_PARTS)
