"""The form by itself, on schemas that no test could afford to train."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from core.schema import Schema, Variable
from gui.answers import half_typed
from gui.pages.patient_form import PAGE_LENGTH, PatientForm
from gui.widgets.fields import Field
from gui.widgets.options import OptionList

AGE = Variable("Age (years)", "Age", "years", seen=(29, 80), possible=(0, 120))
SMOKER = Variable("Smoker", "Smoker", levels=("No", "Yes", "Unknown"))
WARD = Variable("Ward", "Ward", levels=tuple(f"Ward {letter}" for letter in "ABCDEFG"))


@pytest.fixture
def ask(qtbot, themed):
    form = PatientForm()
    qtbot.addWidget(form)
    form.resize(470, 500)
    form.show()
    form.activateWindow()
    qtbot.waitUntil(form.isActiveWindow)

    def ask(*variables):
        form.ask(Schema(variables), {})
        qtbot.waitUntil(lambda: not form.building, timeout=30_000)
        form.go_to(variables[0].name)
        return form

    return ask


@pytest.mark.parametrize(
    ("text", "expected"), [("6", True), ("61", False), ("18", False), ("700", False), ("x", False)]
)
def test_only_a_number_that_more_digits_could_mend_is_half_typed(text, expected):
    assert half_typed(AGE, text) is expected


def test_a_number_is_judged_when_it_is_left_and_not_before(qtbot, ask):
    form = ask(AGE, SMOKER)
    field = form.fields[AGE.name]
    qtbot.keyClicks(field.edit, "6")
    assert not field.message.isVisible() and not form.answers.complete
    qtbot.keyClick(field.edit, Qt.Key.Key_Tab)
    assert field.message.isVisible() and field.message.text().startswith("Caution")


def test_unknown_and_an_answer_replace_each_other(qtbot, ask):
    form = ask(AGE, SMOKER, WARD)
    age, smoker, ward = form.fields.values()
    assert [each.text() for each in smoker.options.buttons] == ["No", "Yes"]
    assert isinstance(ward.options, OptionList)
    qtbot.keyClicks(age.edit, "61")
    qtbot.mouseClick(smoker.options.buttons[1], Qt.MouseButton.LeftButton)
    qtbot.keyClick(ward.options, Qt.Key.Key_Down)
    assert list(form.answers.entries.values()) == ["61", "Yes", "Ward A"]

    for field in (age, smoker, ward):
        qtbot.mouseClick(field.unknown, Qt.MouseButton.LeftButton)
    assert list(form.answers.entries.values()) == ["unknown"] * 3
    assert age.edit.text() == "" and ward.options.currentIndex() == -1
    assert not smoker.options.buttons[1].isChecked()

    qtbot.keyClick(ward.options, Qt.Key.Key_Down)
    qtbot.keyClicks(ward.options, "?")
    assert form.answers.entries[WARD.name] == "unknown"

    qtbot.keyClicks(age.edit, "5")
    assert form.answers.entries[AGE.name] == "5" and not age.unknown.isChecked()


def test_a_row_of_answers_is_one_stop_for_tab_and_arrows_stay_inside_it(qtbot, ask):
    form = ask(Variable("Grade", "Grade", levels=("I", "II", "III")), AGE)
    key = Qt.Key
    for pressed, grade in ((key.Key_Right, "II"), (key.Key_Right, "III"), (key.Key_Right, "III")):
        qtbot.keyClick(QApplication.focusWidget(), pressed)
        assert form.answers.entries == {"Grade": grade}
    for pressed in (key.Key_Left, key.Key_Down, key.Key_Tab):
        qtbot.keyClick(QApplication.focusWidget(), pressed)
    assert form.answers.entries == {"Grade": "II"}
    assert QApplication.focusWidget() is form.fields[AGE.name].edit


def test_a_half_typed_number_does_not_pass_to_the_next_patient_or_model(qtbot, ask):
    form = ask(SMOKER, AGE)
    for clear in (form.start_afresh, lambda: ask(SMOKER, AGE)):
        form.go_to(AGE.name)
        qtbot.keyClicks(QApplication.focusWidget(), "6")
        clear()
        assert form.answers.entries == {} and form.fields[AGE.name].edit.text() == ""


def test_thousands_of_questions_come_a_page_at_a_time(qtbot, ask):
    form = ask(*(Variable(f"Gene {n}", f"Gene {n}", seen=(0, 9)) for n in range(5000)))
    assert len(form.findChildren(Field)) == PAGE_LENGTH
    qtbot.keyClicks(form.fields["Gene 0"].edit, "3")
    qtbot.mouseClick(form.later, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: not form.building, timeout=30_000)
    assert next(iter(form.fields)) == f"Gene {PAGE_LENGTH}"

    qtbot.mouseClick(form.rest_unknown, Qt.MouseButton.LeftButton)
    assert form.answers.complete and form.answers.entries["Gene 0"] == "3"
    assert form.answers.entries["Gene 4999"] == "unknown"
