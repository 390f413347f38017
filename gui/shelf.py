"""The stored models as the window sees them, and the child process that reads and runs them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from core.problems import Problem
from gui import tasks
from gui.worker import Call, Worker
from models_store.listing import Listing


class Shelf(QObject):
    changed = Signal()

    def __init__(self, store: Path, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.store = store
        self.worker = Worker(self)
        self.listings: tuple[Listing, ...] = ()
        self.problems: tuple[Problem, ...] = ()
        self.opening = store.exists()  # a store that is not there yet is known to be empty
        self._listing_call: Call | None = None

    def ask(self, task: Callable[..., Any], *arguments: Any, **replies: Any) -> Call:
        """Run a task of `gui.tasks` on this store. `replies` are those of `Worker.call`."""
        return self.worker.call(task, self.store, *arguments, **replies)

    def refresh(self) -> None:
        """Read the list again: the command line or another window may have added to it."""
        if self._listing_call is not None:
            self._listing_call.drop()
        self._listing_call = self.ask(
            tasks.listings,
            done=lambda listings: self._set(listings, ()),
            failed=lambda problems: self._set(self.listings, problems),
        )

    def add(self, listing: Listing) -> None:
        if listing not in self.listings:
            self._set((listing, *self.listings), ())
        self.refresh()

    def superseded(self, listing: Listing) -> bool:
        return any(
            other.name == listing.name and other.version > listing.version
            for other in self.listings
        )

    def _set(self, listings: tuple[Listing, ...], problems: tuple[Problem, ...]) -> None:
        before, after = (
            [(each, each.status) for each in some] for some in (self.listings, listings)
        )
        if self.opening or (after, problems) != (before, self.problems):
            self.opening, self.listings, self.problems = False, listings, problems
            self.changed.emit()
