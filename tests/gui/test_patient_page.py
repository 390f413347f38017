from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QLineEdit

from core.assess import assess
from core.blocks import Waterfall
from gui import tasks
from models_store.store import Store

AGE, UREA = "Age (years)", "<b>Urea</b> & co (mmol/L)"
PATIENT = {AGE: "66", UREA: "0,5", "Marker 3": "-0.2", "Finding 4": "Yes"}
TAB, ENTER = Qt.Key.Key_Tab, Qt.Key.Key_Return


@pytest.fixture
def ward(start, store):
    driver = start(store)
    driver.wait_for_form()
    return driver


def shown_risk(blocks):
    (waterfall,) = [block for block in blocks if isinstance(block, Waterfall)]
    return waterfall.start + sum(step.change for step in waterfall.steps)


def true_risk(store, entries, horizon=None):
    opened = Store(store)
    risk = assess(opened.load(opened.listings()[0].id), entries, horizon).risk
    return pytest.approx(risk, abs=1e-6)


def test_the_form_starts_empty_and_the_keyboard_alone_gets_the_models_risk(ward, store):
    assert all(edit.text() == "" for edit in ward.form.findChildren(QLineEdit))
    assert not any(each.isChecked() for each in ward.form.findChildren(QAbstractButton))
    for words in ("4 answers to go", "on admission", "Adults on the ward", "Version 1"):
        assert words in ward.words()

    ward.keys("66", TAB, "0,5", ENTER, "?", TAB)
    assert "1 answer to go" in ward.words()
    assert "Still to answer: Finding 4" in ward.words()
    ward.keys("y")

    entries = PATIENT | {"Marker 3": "unknown"}
    blocks = ward.result()
    assert shown_risk(blocks) == true_risk(store, entries)
    assert blocks[0].text in ward.words()

    ward.click(ward.patient.horizons.buttons[0])
    assert shown_risk(ward.result()) == true_risk(store, entries, 365)

    ward.press("New patient")
    assert ward.form.answers.entries == {} and blocks[0].text not in ward.words()
    assert not any(each.isChecked() for each in ward.form.findChildren(QAbstractButton))
    assert all(edit.text() == "" for edit in ward.form.findChildren(QLineEdit))
    assert QApplication.focusWidget() is ward.form.fields[AGE].edit


def test_a_change_clears_the_result_at_once_and_a_late_reply_is_dropped(ward, store):
    ward.fill_in(PATIENT)
    sentence = ward.result()[0].text
    ward.form.fields[AGE].take_focus()
    ward.keys("7")
    assert sentence not in ward.words() and not ward.patient.result.blocks

    ward.keys("0", ENTER)  # asks for a result
    ward.keys(Qt.Key.Key_Delete)  # and empties the next answer before it can come
    ward.settle()
    assert not ward.patient.result.blocks

    ward.keys("1")  # the last answer needs no Enter
    assert shown_risk(ward.result()) == true_risk(store, PATIENT | {AGE: "70", UREA: "1"})


def test_an_impossible_value_blocks_and_an_unusual_one_cautions(ward):
    ward.fill_in(PATIENT | {AGE: "700"})
    ward.settle()
    field = ward.form.fields[AGE]
    assert not ward.patient.result.blocks
    assert "not plausible" in ward.words(field)
    assert "not plausible" in ward.words(ward.patient.result)

    ward.answer(AGE, f"{field.variable.seen[1] + 1:.0f}")
    ward.result()
    assert "outside the range" in ward.words(field)
    assert "outside the range" in ward.words(ward.patient.result)


def test_another_model_starts_with_an_empty_form_and_an_old_version_is_flagged(
    ward, store, small_training
):
    ward.fill_in(PATIENT)
    ward.result()
    source, setup = small_training
    tasks.train(store, source, replace(setup, exclude=(UREA,)), progress=lambda *_: None)
    ward.window.shelf.refresh()
    ward.settle()
    assert ward.patient.result.blocks and "A newer version exists" in ward.words()

    ward.patient.chooser.list.setFocus()
    ward.keys(Qt.Key.Key_Up)
    assert not ward.patient.result.blocks
    ward.wait_for_form()
    assert UREA not in ward.form.fields and ward.form.answers.entries == {}
    assert "Version 2" in ward.words() and "A newer version exists" not in ward.words()


def test_names_stay_text_and_every_control_is_named(ward):
    ward.fill_in(PATIENT)
    ward.result()
    page = ward.open_model()
    ward.wait(lambda: page.tabs.count() and page.tabs.widget(0).drawn)
    marked = [each for each in ward.window.findChildren(QLabel) if "</" in each.text()]
    assert len(marked) >= 2
    assert all(each.textFormat() == Qt.TextFormat.PlainText for each in marked)
    for kind in (QLineEdit, QComboBox):
        assert all(each.accessibleName() for each in ward.window.findChildren(kind))
