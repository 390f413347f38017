"""Slow work, kept out of the window's process.

pandas, numba and the store are only ever imported in child processes, so nothing that they do can
hold the window's interpreter lock, and a crash or a cancel ends one process and nothing else.
"""

import multiprocessing
import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from core.problems import Problem
from gui.child import serve

ENDED = Problem(
    "error",
    "The calculation stopped unexpectedly, perhaps for lack of memory.",
    "Your files and stored models are unchanged. Close other programs and try again.",
)


@dataclass
class Call:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    done: Callable[[Any], None] | None
    failed: Callable[[tuple[Problem, ...]], None] | None
    progressed: Callable[[float, str], None] | None
    dropped: bool = False

    def drop(self) -> None:
        """Skip the call if it has not begun. Either way, no reply will arrive."""
        self.dropped = True


class Worker(QObject):
    """Runs module-level functions, in order, in a child process that starts at the first call.

    Replies arrive on the window's thread. If the child dies, its call fails and the next call gets
    a new child.
    """

    _replied = Signal(object, str, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._calls: queue.SimpleQueue[Call | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._process: BaseProcess | None = None
        self._stopped = False
        self._replied.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._thread = threading.Thread(target=self._supervise, daemon=True)
        self._thread.start()

    def call(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        done: Callable[[Any], None] | None = None,
        failed: Callable[[tuple[Problem, ...]], None] | None = None,
        progressed: Callable[[float, str], None] | None = None,
    ) -> Call:
        """With `progressed`, the function is also given `progress(share, stage)` to report to."""
        call = Call(function, arguments, done, failed, progressed)
        self._calls.put(call)
        return call

    def stop(self) -> None:
        """End the child at once, for good. No further reply arrives."""
        with self._lock:
            self._stopped = True
            if self._process is not None:
                self._process.kill()
        self._calls.put(None)

    def _supervise(self) -> None:
        connection = None
        while (call := self._calls.get()) is not None and not self._stopped:
            if call.dropped:
                continue
            if self._process is not None and not self._process.is_alive():
                connection = self._end_child(connection)  # it died idle: no fault of this call
            try:
                connection = connection or self._start_child()
                self._exchange(connection, call)
            except (EOFError, OSError):
                connection = self._end_child(connection)
                self._reply(call, "failed", (ENDED,))
        self._end_child(connection)

    def _start_child(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=serve, args=(theirs,), daemon=True)
        process.start()
        theirs.close()
        with self._lock:
            self._process = process
            if self._stopped:
                process.kill()
        return ours

    def _end_child(self, connection: Connection | None) -> Connection | None:
        with self._lock:
            process, self._process = self._process, None
        if process is not None:
            process.kill()
            process.join()
        if connection is not None:
            connection.close()
        return None

    def _exchange(self, connection: Connection, call: Call) -> None:
        connection.send((call.function, call.arguments, call.progressed is not None))
        kind = "progress"
        while kind == "progress":
            kind, content = connection.recv()
            self._reply(call, kind, content)

    def _reply(self, call: Call, kind: str, content: Any) -> None:
        with self._lock:  # once stopped, the Qt object may be gone
            if not self._stopped:
                self._replied.emit(call, kind, content)

    def _deliver(self, call: Call, kind: str, content: Any) -> None:
        if call.dropped or self._stopped:
            return
        if kind == "progress" and call.progressed:
            call.progressed(*content)
        elif kind == "done" and call.done:
            call.done(content)
        elif kind == "failed" and call.failed:
            call.failed(content)
