import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

from gui import tasks, theme
from gui.side_bar import Place
from models_store.store import Store

ROOT = Path(__file__).parents[2]
CONTROL = Qt.KeyboardModifier.ControlModifier


def python(*arguments, **environment):
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | environment
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)


@pytest.fixture(scope="module")
def first_visit(tmp_path_factory):
    store = tmp_path_factory.mktemp("first") / "models.sqlite"
    ended = python(Path(__file__).with_name("main_job.py"), "--store", store)
    assert ended.returncode == 0 and "Traceback" not in ended.stderr, ended.stderr
    return store, json.loads(ended.stdout)


def test_the_example_ends_on_a_result_that_is_marked_as_an_example(first_visit):
    _, report = first_visit
    assert "in 100 similar patients" in report["sentence"] and report["flagged"]


def test_the_windows_process_imports_nothing_heavy(first_visit):
    _, report = first_visit
    assert report["heavy"] == []


def test_a_stored_example_is_not_trained_again(start, first_visit):
    store, report = first_visit
    driver = start(store)
    driver.wait_for_form()
    assert driver.form.answers.entries == {}
    driver.press("Models")
    driver.press("Try an example")
    assert driver.result()[0].text == report["sentence"]
    assert driver.form.answers.entries == tasks.example()[1].patient
    assert driver.window.page is driver.patient
    assert not driver.window.side_bar.cards and len(Store(store).listings()) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_says_so():
    ended = python(ROOT / "main.py", QT_QPA_PLATFORM="xcb", DISPLAY="", WAYLAND_DISPLAY="")
    assert ended.returncode == 2
    assert "no display" in ended.stderr and "--help" in ended.stderr


def test_the_command_line_never_imports_qt():
    ended = python("-X", "importtime", ROOT / "main.py", "--help")
    assert ended.returncode == 0 and "assess" in ended.stdout
    assert "click" in ended.stderr and "PySide6" not in ended.stderr


def test_a_store_that_cannot_be_read_is_explained_and_left_alone(start, tmp_path):
    store = tmp_path / "notes.sqlite"
    store.write_text("Not a database. " * 100)
    driver = start(store)
    driver.wait(lambda: "could not be opened" in driver.words())
    assert "notes.sqlite" in driver.words() and not driver.window.welcome.example.isVisible()
    assert store.read_text() == "Not a database. " * 100


def test_a_model_opens_by_keyboard_draws_tabs_on_demand_and_can_be_retrained(start, store):
    driver = start(store)
    driver.wait_for_form()
    driver.keys("2", modifier=CONTROL)
    driver.keys(Qt.Key.Key_Return)
    page = driver.window.models.model
    driver.wait(lambda: page.tabs.count() and page.tabs.widget(0).drawn)
    titles = [page.tabs.tabText(index) for index in range(page.tabs.count())]
    assert titles == [section.title for section in Store(store).page(page.listing.id)]
    assert not page.tabs.widget(1).drawn
    page.tabs.setCurrentIndex(1)
    driver.wait(lambda: page.tabs.widget(1).drawn)

    driver.press("Retrain")
    driver.wait(lambda: driver.window.place is Place.NEW_MODEL)
    assert driver.window.wizard.checker.draft.source == Store(store).setup(page.listing.id)[1]


def test_retraining_asks_before_it_replaces_unfinished_choices(start, store, tmp_path):
    driver = start(store)
    driver.wait_for_form()
    draft, unfinished = driver.window.wizard.checker.draft, str(tmp_path / "unfinished.csv")
    draft.choose_file(unfinished)
    page = driver.open_model()
    for answer, kept in (("Keep them", True), ("Discard and use the other set-up", False)):
        driver.window.go_to(Place.MODELS)
        driver.click(page.retrain)
        driver.wait(lambda: "unfinished.csv" in driver.words() and QApplication.activeModalWidget())
        driver.press(answer)
        assert (draft.source.path == unfinished) == kept


def test_an_open_window_follows_the_system_into_the_dark(start, tmp_path, qapp, monkeypatch):
    driver = start(tmp_path / "models.sqlite")

    def turn(scheme, colours):
        qapp.styleHints().colorSchemeChanged.emit(scheme)
        corner = driver.window.rect().bottomRight()
        driver.wait(
            lambda: driver.window.grab().toImage().pixelColor(corner) == QColor(colours.page)
        )

    with monkeypatch.context() as system:
        system.setattr(theme, "colours", lambda: theme.DARK)  # no desktop here can be told to
        turn(Qt.ColorScheme.Dark, theme.DARK)
    turn(Qt.ColorScheme.Light, theme.LIGHT)
