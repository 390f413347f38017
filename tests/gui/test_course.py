"""The patient form of a progression model."""

from PySide6.QtCore import Qt

from core.blocks import Stack
from core.setup import Source
from core.states import NOW, STATE, STAY, TARGET
from gui import tasks
from tests.cohorts import saved
from tests.states import SETUP, IllnessDeath

PATIENT = {"Marker 1": "0.5", "Marker 2": "0.5", "Marker 3": "0"}


def states_shown(driver):
    return list(next(each for each in driver.result() if isinstance(each, Stack)).shares)


def test_the_form_asks_where_the_patient_stands(start, tmp_path):
    store, file = tmp_path / "models.sqlite", saved(IllnessDeath(False).table(400), tmp_path)
    listing = tasks.train(store, Source(file), SETUP, progress=lambda *_: None)
    driver = start(store)
    driver.fill_in({STATE: "Well", NOW: "0"} | PATIENT)
    assert not driver.form.fields[STAY].isVisible()
    assert not driver.form.fields[STATE].unknown.isVisible()
    assert states_shown(driver) == ["Well", "Ill", "Dead"]
    driver.answer(TARGET, "Ill")
    assert 'reached "Ill"' in driver.result()[0].text

    driver.fill_in({STATE: "Ill", NOW: "1"})
    target = driver.form.fields[TARGET]
    assert [each.text() for each in target.options.buttons if each.isVisible()] == ["Dead"]
    target.take_focus()
    driver.keys(Qt.Key.Key_Left, "i")
    assert driver.form.answers.entries[TARGET] == "Dead"
    assert not driver.patient.result.blocks and "1 answer to go" in driver.words()
    driver.answer(STAY, "0.5")
    assert states_shown(driver) == ["Ill", "Dead"]
    entries = PATIENT | {STATE: "Ill", NOW: "1", STAY: "0.5"}
    assert driver.result()[:2] == tasks.result(store, listing, entries, None)[:2]
    driver.answer(NOW, "500")
    driver.wait(lambda: "this far ahead" in driver.words())
    assert not driver.patient.retry.isVisible()
    driver.press("New patient")
    assert driver.form.answers.entries == {TARGET: "Dead"}
    assert all(each.isVisible() for each in target.options.buttons)
