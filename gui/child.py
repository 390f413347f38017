"""The other end of a `Worker`: a process with no Qt that runs one call at a time."""

import multiprocessing
import os
import signal
import threading
import time
from multiprocessing.connection import Connection, wait

from core.problems import problems_of

PROGRESS_INTERVAL = 0.1  # seconds


def serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C ends the window, and so this process
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        try:
            function, arguments, wants_progress = connection.recv()
        except EOFError:
            return
        options = {"progress": _ProgressSender(connection)} if wants_progress else {}
        try:
            connection.send(("done", function(*arguments, **options)))
        except Exception as error:
            connection.send(("failed", problems_of(error)))


class _ProgressSender:
    """Passes on progress from any thread, no more often than a person can follow it."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        self._sent_at = -PROGRESS_INTERVAL
        self._stage = ""

    def __call__(self, share: float, stage: str) -> None:
        with self._lock:
            now = time.monotonic()
            if stage != self._stage or now - self._sent_at >= PROGRESS_INTERVAL:
                self._sent_at, self._stage = now, stage
                self._connection.send(("progress", (share, stage)))


def _end_with_parent() -> None:
    """A window that is killed must not leave a training running unseen."""
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
