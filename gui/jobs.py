"""Trainings and validations: one runs at a time, in its own process, and the rest wait."""

import math
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, Signal

from core.problems import Problem
from core.setup import Setup, Source
from gui import tasks
from gui.worker import Worker
from models_store.listing import Listing

State = Literal["waiting", "running", "done", "failed", "cancelled"]

# Before this much is done, and this many seconds have passed, a forecast would be a guess.
FORECAST_SHARE, FORECAST_SECONDS = 0.05, 2.0


@dataclass(frozen=True)
class Examining:
    model: Listing
    recalibrate_as: str | None


@dataclass(eq=False)
class Job:
    source: Source
    setup: Setup
    patient: dict[str, str] = field(default_factory=dict)  # an example's, to fill in afterwards
    examining: Examining | None = None  # makes it a validation, not a training
    state: State = "waiting"
    share: float = 0.0
    stage: str = "Starting"
    time_left: str = ""
    listing: Listing | None = None
    problems: tuple[Problem, ...] = ()

    @property
    def name(self) -> str:
        return f"Validating {self.examining.model.name}" if self.examining else self.setup.name

    @property
    def only_validates(self) -> bool:
        """Its listing is then the model that was validated, not a new one."""
        return self.examining is not None and self.examining.recalibrate_as is None

    @property
    def unfinished(self) -> bool:
        return self.state in ("waiting", "running")


class Jobs(QObject):
    changed = Signal(Job)
    ended = Signal(Job)

    def __init__(self, store: Path, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.unfinished: list[Job] = []
        self._store = store
        self._worker: Worker | None = None
        self._first_report: float | None = None

    def submit(self, job: Job) -> None:
        self.unfinished.append(job)
        self.changed.emit(job)
        self._start_next()

    def cancel(self, job: Job) -> None:
        if job.unfinished:
            self._end(job, "cancelled")

    def shut_down(self) -> None:
        self.unfinished.clear()
        self._stop_worker()

    def _start_next(self) -> None:
        if self._worker is not None or not self.unfinished:
            return
        job = self.unfinished[0]
        job.state, self._first_report, self._worker = "running", None, Worker(self)
        self._worker.call(tasks.give_way)
        examining = job.examining
        self._worker.call(
            tasks.validate if examining else tasks.train,
            self._store,
            job.source,
            job.setup,
            *((examining.model, examining.recalibrate_as) if examining else ()),
            done=lambda listing: self._end(job, "done", listing=listing),
            failed=lambda problems: self._end(job, "failed", problems=problems),
            progressed=lambda share, stage: self._advance(job, share, stage),
        )
        self.changed.emit(job)

    def _advance(self, job: Job, share: float, stage: str) -> None:
        # The clock starts here because starting the process says nothing about the pace.
        self._first_report = self._first_report or time.monotonic()
        job.share, job.stage = share, stage
        job.time_left = time_left(time.monotonic() - self._first_report, share)
        self.changed.emit(job)

    def _end(
        self,
        job: Job,
        state: State,
        listing: Listing | None = None,
        problems: tuple[Problem, ...] = (),
    ) -> None:
        if job.state == "running":
            self._stop_worker()
        job.state, job.listing, job.problems = state, listing, problems
        self.unfinished.remove(job)
        self.changed.emit(job)
        self.ended.emit(job)
        self._start_next()

    def _stop_worker(self) -> None:
        if self._worker is not None:
            self._worker.stop()
            self._worker.deleteLater()
            self._worker = None


def time_left(elapsed: float, share: float) -> str:
    """In words no more exact than the forecast is."""
    if share < FORECAST_SHARE or elapsed < FORECAST_SECONDS:
        return ""
    seconds = elapsed * (1 - share) / share
    if seconds <= 5:
        return "A few seconds left"
    if seconds <= 50:
        return f"About {10 * math.ceil(seconds / 10)} seconds left"
    if seconds < 90:
        return "About a minute left"
    if seconds < 90 * 60:
        return f"About {round(seconds / 60)} minutes left"
    return f"About {round(seconds / 3600)} hours left"
