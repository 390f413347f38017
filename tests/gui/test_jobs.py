import multiprocessing
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QMessageBox

from core.setup import Source
from gui.jobs import Job, time_left
from gui.side_bar import Place
from gui.worker import ENDED
from models_store.store import Store


@pytest.fixture
def ward(start, store):
    driver = start(store)
    driver.wait_for_form()
    return driver


@pytest.fixture
def long_job(small_training):
    source, setup = small_training
    design = replace(setup.design, repeats=20)
    return Job(source, replace(setup, name="Long", effort="thorough", design=design))


def submit(ward, job):
    ward.window.jobs.submit(job)
    return ward.window.side_bar.cards[job]


def assert_intact(ward, store, before):
    assert Store(store).listings() == before
    known = {"Age (years)": "60", "<b>Urea</b> & co (mmol/L)": "0.5"}
    ward.fill_in(dict.fromkeys(ward.form.fields, "unknown") | known)
    assert ward.result()


def test_a_cancelled_job_leaves_everything_intact_and_the_next_takes_its_turn(
    ward, store, long_job, small_training
):
    before = Store(store).listings()
    second = Job(small_training[0], replace(small_training[1], name="Second"))
    first_card, second_card = submit(ward, long_job), submit(ward, second)
    ward.wait(lambda: long_job.share > 0)
    assert long_job.stage in ward.words(first_card) and "Waiting" in ward.words(second_card)
    assert_intact(ward, store, before)

    ward.press("Cancel", first_card)
    assert "Cancelled" in ward.words(first_card)
    ward.wait(lambda: not second.unfinished)
    assert Store(store).listings() == (second.listing, *before)
    assert ward.window.page is ward.patient and ward.patient.listing == before[0]
    assert ward.patient.result.blocks

    ward.press("Assess", second_card)
    assert ward.patient.listing == second.listing


def test_a_killed_job_says_so_and_offers_its_set_up_back(ward, store, long_job):
    before, others = Store(store).listings(), set(multiprocessing.active_children())
    card = submit(ward, long_job)
    ward.wait(lambda: long_job.share > 0)
    (child,) = set(multiprocessing.active_children()) - others
    child.kill()
    ward.wait(lambda: not long_job.unfinished)
    assert ENDED.message in ward.words(card)
    assert_intact(ward, store, before)

    ward.press("Edit the set-up", card)
    assert ward.window.place is Place.NEW_MODEL
    assert ward.window.wizard.checker.draft.source == long_job.source


def test_a_refused_job_gives_its_reason(start, tmp_path, small_training):
    driver = start(tmp_path / "models.sqlite")
    job = Job(Source(str(tmp_path / "moved.csv")), small_training[1])
    card = submit(driver, job)
    driver.wait(lambda: not job.unfinished)
    assert "Training failed" in driver.words(card) and "moved.csv" in driver.words(card)
    assert driver.window.welcome.example.isVisible()


def test_closing_during_training_asks_first(start, tmp_path, long_job):
    driver = start(tmp_path / "models.sqlite")
    submit(driver, long_job)
    driver.window.close()
    driver.press("Keep training", driver.window.findChild(QMessageBox))
    assert driver.window.isVisible() and long_job.state == "running"

    driver.window.close()
    driver.press("Stop and close")
    driver.wait(lambda: not driver.window.isVisible() and not multiprocessing.active_children())


@pytest.mark.parametrize(
    ("elapsed", "share", "expected"),
    [
        (1, 0.5, ""),
        (60, 0.01, ""),
        (36, 0.9, "A few seconds left"),
        (8, 0.25, "About 30 seconds left"),
        (70, 0.5, "About a minute left"),
        (60, 0.2, "About 4 minutes left"),
        (3600, 0.25, "About 3 hours left"),
    ],
)
def test_time_left(elapsed, share, expected):
    assert time_left(elapsed, share) == expected
