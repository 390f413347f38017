import multiprocessing
import os

import pytest

from gui.worker import ENDED, Worker

LONG = 60_000  # milliseconds


@pytest.fixture
def worker(qapp):
    worker = Worker()
    yield worker
    worker.stop()


def reply(qtbot, worker, function, *arguments):
    replies = []
    worker.call(function, *arguments, done=replies.append, failed=replies.append)
    qtbot.waitUntil(lambda: bool(replies), timeout=LONG)
    return replies[0]


def test_a_call_that_crashes_fails_alone(qtbot, worker):
    assert reply(qtbot, worker, os._exit, 1) == (ENDED,)
    assert reply(qtbot, worker, abs, -3) == 3


def test_a_child_that_dies_idle_fails_no_call(qtbot, worker):
    first = reply(qtbot, worker, os.getpid)
    (child,) = [each for each in multiprocessing.active_children() if each.pid == first]
    child.kill()
    child.join()
    second = reply(qtbot, worker, os.getpid)
    assert isinstance(second, int) and second not in (first, os.getpid())


def test_a_fault_is_reported_without_the_value_that_caused_it(qtbot, worker):
    (problem,) = reply(qtbot, worker, int, "Jane Doe")
    assert "ValueError" in problem.message and "Jane" not in str(problem)
