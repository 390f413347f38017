"""Keeps the reading of the file and its review in step with the draft."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from core.problems import Problem
from core.review import Candidate, ColumnSummary, Review, TableSummary
from core.setup import Setup, Source
from core.study import Question
from gui import tasks as store_tasks
from gui.wizard import tasks
from gui.wizard.draft import Draft
from gui.wizard.tasks import TableKey
from gui.worker import Worker
from models_store.listing import Listing

Problems = tuple[Problem, ...]


class Checker(QObject):
    """One request is out at a time. A reply to choices that have since changed is dropped.

    The last table and review stay in view while the next are worked out, so pages do not flicker;
    `activity` says whether they are current.
    """

    changed = Signal()

    def __init__(self, store_path: Path, parent: QObject, model: Listing | None = None) -> None:
        """Given a `model`, the file is checked as a cohort to validate it on."""
        super().__init__(parent)
        self.model = model
        self.worker = Worker(self)
        self.draft = Draft(self._catch_up)
        self.questions: tuple[Question, ...] = ()
        self.models: tuple[Listing, ...] = ()
        self.table: TableSummary | None = None
        self.table_key: TableKey | None = None
        self.columns: dict[str, ColumnSummary] = {}
        self.sheets: tuple[str, ...] = ()  # kept while one of them cannot be read
        self.review: Review | None = None
        self.unreadable: Problems = ()
        self.failure: Problems = ()
        self._store_path = store_path
        self.checked: Setup | None = None
        self._waiting = False
        self.suffixes: tuple[str, ...] = ()  # of the files that can be read
        self._ask_for_questions()
        self.worker.call(tasks.list_suffixes, done=partial(setattr, self, "suffixes"))

    @property
    def question(self) -> Question | None:
        return next((q for q in self.questions if q.study == self.draft.setup.study), None)

    @property
    def filled(self) -> Setup:
        """The set-up with what the last review found evident."""
        return self.review.setup if self.review else self.draft.setup

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return self.review.candidates if self.review else ()

    @property
    def included(self) -> dict[str, ColumnSummary]:
        """The columns with one row a patient, among those who pass the filters."""
        return (self.review.included if self.review else None) or self.columns

    @property
    def predictors(self) -> list[str]:
        return [candidate.name for candidate in self.candidates if self.draft.uses(candidate)]

    @property
    def problems(self) -> Problems:
        return self.review.problems if self.review else ()

    def list_models(self) -> None:
        # A store that cannot be opened is reported by the window; here it only means no offers.
        self.worker.call(store_tasks.listings, self._store_path, done=self._take_models)

    def reuse_model(self, model: Listing, found: Callable[[Setup, Source], None]) -> None:
        self.worker.call(
            store_tasks.setup,
            self._store_path,
            model,
            done=lambda stored: found(*stored),
            failed=self._fail_and_show,
        )

    def try_again(self) -> None:
        """After a failure that was not the file's fault, such as a lack of memory."""
        if self.failure:
            self.failure, self.checked = (), None
            if not self.questions:
                self._ask_for_questions()
            self._catch_up()

    def _ask_for_questions(self) -> None:
        self.activity = "Getting ready…"
        self._ask(self._take_questions, self._fail, tasks.list_questions)

    def _wanted_key(self) -> TableKey | None:
        draft = self.draft
        return TableKey(draft.source, draft.setup.reading, draft.opening) if draft.source else None

    def _catch_up(self) -> None:
        key, held = self._wanted_key(), self.table_key
        if held and (key is None or (key.source, key.opening) != (held.source, held.opening)):
            self.sheets = self.sheets if key and key.source.path == held.source.path else ()
            self._forget_table()
            self.worker.call(tasks.close_table)
        if not self._waiting:
            self.activity = self._ask_next(key)
        self.changed.emit()

    def _ask_next(self, key: TableKey | None) -> str:
        if key is None:
            return ""
        if key != self.table_key:
            self._ask(
                partial(self._take_table, key), partial(self._refuse, key), tasks.summarise, key
            )
            return "Reading the file…"
        setup = self.draft.to_check(self.candidates)
        if self.table is None or setup == self.checked:
            return ""
        take = partial(self._take_review, key, setup)
        task = (tasks.check_against, self._store_path, self.model) if self.model else (tasks.check,)
        self._ask(take, partial(self._fail_review, setup), *task, key, setup)
        return "Checking…"

    def _ask(
        self,
        take: Callable[[Any], None],
        fail: Callable[[Problems], None],
        task: Callable[..., Any],
        *arguments: Any,
    ) -> None:
        def receive(handle: Callable[[Any], None], reply: Any) -> None:
            handle(reply)
            self._waiting = False
            self._catch_up()

        self._waiting = True
        self.worker.call(
            task, *arguments, done=partial(receive, take), failed=partial(receive, fail)
        )

    def _forget_table(self) -> None:
        self.table, self.table_key, self.columns = None, None, {}
        self.review, self.checked = None, None
        self.unreadable = self.failure = ()

    def _take_questions(self, questions: tuple[Question, ...]) -> None:
        self.questions = questions

    def _take_models(self, models: tuple[Listing, ...]) -> None:
        self.models = models
        self.changed.emit()

    def _take_table(self, key: TableKey, table: TableSummary) -> None:
        if key == self._wanted_key():
            self.table, self.table_key, self.checked, self.unreadable = table, key, None, ()
            self.columns = {column.name: column for column in table.columns}
            self.sheets = table.sheets
            self.draft.notice_columns(self.columns)

    def _refuse(self, key: TableKey, problems: Problems) -> None:
        if key == self._wanted_key():
            self._forget_table()
            self.table_key, self.unreadable = key, problems

    def _take_review(self, key: TableKey, setup: Setup, review: Review) -> None:
        if key == self._wanted_key() and setup == self.draft.to_check(self.candidates):
            self.review, self.checked, self.failure = review, setup, ()
            if review.visits and self.table:
                summaries = (*self.table.columns, *review.visits.measured)
                self.columns = {column.name: column for column in summaries}

    def _fail_review(self, setup: Setup, problems: Problems) -> None:
        self.checked = setup
        self._fail(problems)

    def _fail(self, problems: Problems) -> None:
        self.failure = problems

    def _fail_and_show(self, problems: Problems) -> None:
        self._fail(problems)
        self.changed.emit()
