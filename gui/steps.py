"""Building many widgets without holding up the window."""

import time
from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer

SLICE = 0.008  # seconds; laying out and painting what was built takes a few times as long


class Steps(QObject):
    """Runs a generator a slice at a time, letting the window answer between slices."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._work: Iterator[object] = iter(())
        self._timer = QTimer(self, interval=1)
        self._timer.timeout.connect(self._advance)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def start(self, work: Iterator[object]) -> None:
        """Whatever was left of the previous work is abandoned."""
        self._work = work
        self._timer.start()

    def stop(self) -> None:
        self._work = iter(())
        self._timer.stop()

    def _advance(self) -> None:
        work, deadline = self._work, time.monotonic() + SLICE
        for _ in work:
            if time.monotonic() > deadline or work is not self._work:
                return
        if work is self._work:
            self.stop()
