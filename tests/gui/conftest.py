import multiprocessing
import shutil
import threading
import time

import pytest
import shiboken6
from PySide6.QtWidgets import QSpacerItem, QWidgetItem

from benchmarks.simulated import simulate
from core.setup import FollowUp, Setup, Source
from gui import tasks, theme
from tests.gui.window_driver import WindowDriver

PATIENCE = 20  # seconds for a stopped thread or a killed child to be gone


@pytest.fixture(autouse=True, scope="module")
def nothing_left_running():
    before = set(threading.enumerate())
    yield
    deadline = time.monotonic() + PATIENCE
    for thread in set(threading.enumerate()) - before:
        thread.join(max(0, deadline - time.monotonic()))
    assert set(threading.enumerate()) <= before
    assert multiprocessing.active_children() == []


@pytest.fixture(autouse=True)
def no_layout_item_is_held():
    """Qt frees these without telling PySide, and a wrapper left behind crashes a later test."""
    yield
    wrappers = shiboken6.getAllValidWrappers()
    assert not [each for each in wrappers if isinstance(each, QWidgetItem | QSpacerItem)]


@pytest.fixture(scope="session")
def themed(qapp):
    """For widgets that are tested outside the window."""
    theme.apply(qapp)


@pytest.fixture(scope="session")
def small_training(tmp_path_factory):
    """The file and set-up of a model that trains in moments. Its names are awkward on purpose."""
    table = simulate(200, 4).table().rename(columns={"Marker 2": "<b>Urea</b> & co (mmol/L)"})
    table.insert(3, "Age (years)", (60 + 8 * table.pop("Marker 1")).round())
    path = tmp_path_factory.mktemp("cohort") / "ward.csv"
    table.to_csv(path, index=False)
    setup = Setup(
        "risk",
        name="Ward <i>A</i>",
        outcome=FollowUp(time="Follow-up (days)", status="Status", event=("Dead",)),
        moment="on admission",
        population="Adults on the ward",
        horizons=("730", "365"),
        effort="quick",
    )
    return Source(str(path)), setup


@pytest.fixture(scope="session")
def trained_store(tmp_path_factory, small_training):
    path = tmp_path_factory.mktemp("store") / "models.sqlite"
    tasks.train(path, *small_training, progress=lambda share, stage: None)
    return path


@pytest.fixture
def store(tmp_path, trained_store):
    """A store of the test's own that holds one model."""
    return shutil.copy(trained_store, tmp_path / "models.sqlite")


@pytest.fixture
def start(qtbot):
    """Opens a window on a store."""
    drivers = []

    def start(store):
        drivers.append(WindowDriver(qtbot, store))
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.close()
