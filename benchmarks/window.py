"""How soon the window appears, and the longest that it ever keeps a user waiting.

    python -m benchmarks.window

It needs a display (or xvfb-run), because painting is part of what is measured.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from core.entry import UNKNOWN
from core.schema import Schema, Variable
from core.setup import Effort, FollowUp, Setup, Source
from gui.application import open_window
from gui.jobs import Job
from gui.side_bar import Place
from gui.window import Window

STARTS = 7
PATIENCE = 600  # seconds
ROOT = Path(__file__).parents[1]

# The real entry point, ended by the first paint of its window.
FIRST_PAINT = """
import os, main
from gui.window import Window
Window.paintEvent = lambda *_: os._exit(0)
main.main()
"""
# In a process of its own, because the window's process must stay free of pandas.
WRITE_COHORT = """
import sys
from benchmarks.simulated import simulate
simulate(560, 73, 0.11).table().to_csv(sys.argv[1], index=False)
"""


def wait_until(condition: Callable[[], object]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=10)
    deadline = time.monotonic() + PATIENCE
    timer.timeout.connect(lambda: (condition() or time.monotonic() > deadline) and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()
    if time.monotonic() > deadline:
        raise TimeoutError("The window never reached the expected state.")


def pause(seconds: float) -> None:
    end = time.monotonic() + seconds
    wait_until(lambda: time.monotonic() > end)


def wait_for_result(window: Window) -> None:
    wait_until(lambda: window.patient.result.blocks and not window.patient.result.drawing)


def first_paint(folder: Path) -> list[float]:
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-c", FIRST_PAINT, "--store", str(folder / "empty.sqlite")]
    seconds = []
    for _ in range(STARTS + 1):
        began = time.perf_counter()
        subprocess.run(command, env=environment, cwd=ROOT, check=True, stderr=subprocess.DEVNULL)
        seconds.append(time.perf_counter() - began)
    return seconds[1:]  # the first start fills the bytecode cache


@contextmanager
def watching(doing: str) -> Iterator[None]:
    """Print how long the body took, and the longest gap between turns of the event loop."""
    turns = [(time.perf_counter(), time.thread_time())]
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: turns.append((time.perf_counter(), time.thread_time())))
    timer.start()
    yield
    took = time.perf_counter() - turns[0][0]
    pause(0.2)  # the painting that follows counts too
    timer.stop()
    gap, work = (max(b[i] - a[i] for a, b in pairwise(turns)) for i in (0, 1))
    print(f"{doing:<52}{took:7.2f} s{1000 * gap:10.0f} ms{1000 * work:10.0f} ms", flush=True)


def wide_job(folder: Path, effort: Effort) -> Job:
    outcome = FollowUp(time="Follow-up (days)", status="Status", event=("Dead",))
    setup = Setup("risk", name="Wide", outcome=outcome, effort=effort)
    return Job(Source(str(folder / "wide.csv")), setup)


def use_the_pages(window: Window, wide: Job) -> None:
    patient = window.patient
    with watching("Open a form of 73 variables"):
        window.side_bar.cards[wide].assess.click()
        wait_until(lambda: patient.form.fields and not patient.form.building)
    pause(3)  # nobody types faster than this
    with watching("From the last answer to its result"):
        for field in patient.form.fields.values():
            entry = field.variable.levels[0] if field.variable.levels else "0"
            field.entered.emit(entry, True)
        wait_for_result(window)
    with watching("Open the list of models"):
        window.go_to(Place.MODELS)
    with watching("Open a model, and each of its tabs"):
        window.models.open(wide.listing)
        tabs = window.models.model.tabs
        wait_until(tabs.count)
        for index in range(tabs.count()):
            tabs.setCurrentIndex(index)
            wait_until(lambda: tabs.currentWidget().drawn)
    with watching("Open the wizard"):
        window.go_to(Place.NEW_MODEL)
    with watching("Back to the patient"):
        window.go_to(Place.PATIENT)
    genes = Schema(tuple(Variable(f"G{n}", f"Gene {n}", seen=(0, 9)) for n in range(5000)))
    with watching("Replace the form with one of 5,000 variables"):
        patient.form.ask(genes, {"G0": UNKNOWN})
        wait_until(lambda: not patient.form.building)


def measure(folder: Path) -> None:
    seconds = first_paint(folder)
    print(f"First paint: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s\n")
    subprocess.run([sys.executable, "-c", WRITE_COHORT, folder / "wide.csv"], cwd=ROOT, check=True)
    print(f"{'':<52}{'took':>9}{'longest gap':>13}{'as CPU time':>13}")
    window = open_window(folder / "models.sqlite")
    window.resize(1366, 768)
    with watching("The first moments"):
        pause(2)
    with watching('From "Try an example" to its result'):
        window.welcome.example.click()
        wait_for_result(window)
    wide = wide_job(folder, "quick")
    with watching("Train on 560 patients and 73 variables"):
        window.jobs.submit(wide)
        wait_until(lambda: not wide.unfinished)
    print("While another model trains:")
    for _ in range(5):  # enough to outlast what follows
        window.jobs.submit(wide_job(folder, "thorough"))
    use_the_pages(window, wide)
    window.shut_down()


if __name__ == "__main__":
    application = QApplication([])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        measure(Path(temporary))
