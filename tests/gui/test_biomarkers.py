"""The biomarkers study in the window: each layout of visits, the form's table, and retraining."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from benchmarks.simulated import simulate_visits
from core.blocks import Curves
from core.setup import Setup, Source, Visits
from gui import tasks
from gui.answers import VISITS
from tests.cohorts import OUTCOME as FOLLOW_UP
from tests.gui.wizard_driver import (  # noqa: F401
    OUTCOME,
    WizardDriver,
    cohort_file,
    fresh_driver,
    shared_wizard,
)

LONG = simulate_visits(200, effect=1.5)
MARKERS = ["Marker 1", "Marker 2", "Marker 3"]
PATIENTS = LONG.drop(columns=["Visit day", *MARKERS]).drop_duplicates()
BASELINE = {"Baseline 1": "0.1", "Baseline 2": "0.2"}
TYPED = {"Marker 1": "19@0; 23@360", "Marker 2": "20@0; 26@360", "Marker 3": "20@0"}
LEFT = (PATIENTS["Follow-up (days)"] > 365).sum()


def reach_visits(driver, path):
    driver.open_file(path, "biomarkers")
    driver.next()
    driver.set_outcome(*OUTCOME)
    driver.next()
    assert driver.step == "Visits", driver.to_fix
    return driver.page


def repeated(page):
    items = map(page.variables.item, range(page.variables.count()))
    return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]


def finish(driver):
    driver.next()
    assert driver.step == "Predictors", driver.to_fix
    driver.confirm_predictors("after a year")
    driver.next()
    driver.next()
    driver.name_model("Markers")
    assert "of the landmark" in driver.words()
    return driver.train()


def test_only_this_study_has_the_step(driver):
    def steps():
        return [step.text() for step in driver.wizard.steps.steps if step.isVisible()]

    driver.choose_question("biomarkers")
    assert "Visits" in steps()
    driver.choose_question("risk")
    assert "Visits" not in steps() and driver.wizard.checker.draft.setup.visits is None


def test_a_row_for_each_visit(driver, tmp_path):
    page = reach_visits(driver, cohort_file(tmp_path, LONG))
    driver.next()
    assert driver.marked == {"visit_time"}
    driver.pick(page.panel.pickers["visit_time"], "Visit day")
    driver.next()
    assert driver.marked == {"landmark"}
    driver.type(page.landmark, "365")
    assert f"{LEFT} patients" in page.remaining.chart.reading
    assert repeated(page) == MARKERS
    assert page.course.chart.title == "Marker 1 over time"
    page.variables.setCurrentRow(4)
    assert page.course.isVisible() and page.course.chart.title == "Marker 3 over time"
    driver.qtbot.keyClick(page.variables, Qt.Key.Key_Space)
    driver.settle()
    assert repeated(page) == MARKERS[:2]
    driver.back()
    assert f"Dead\n{(PATIENTS['Status'] == 'Dead').sum()}\n" in driver.words()
    driver.next()
    assert finish(driver)[1].visits == Visits("365", "Visit day", baseline=("Marker 3",))


def test_a_laboratory_export_in_a_second_file(driver, tmp_path, monkeypatch):
    export = LONG.melt(["Patient ID", "Visit day"], MARKERS, "Test", "Result")
    second = str(cohort_file(tmp_path, export, "lab.csv"))
    page = reach_visits(driver, cohort_file(tmp_path, PATIENTS))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (second + ".gone", ""))
    driver.click(page.panel.choose)
    driver.next()
    assert driver.marked == {"visits"}
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (second, ""))
    driver.click(page.panel.choose)
    driver.unfold(page.panel.export)
    for name, column in (
        ("visit_time", "Visit day"),
        ("test_name", "Test"),
        ("test_value", "Result"),
    ):
        driver.pick(page.panel.pickers[name], column)
    driver.type(page.landmark, "365")
    assert repeated(page) == MARKERS
    source, setup = finish(driver)
    assert source.visits == Source(second)
    assert set(setup.predictors) == {*BASELINE, *MARKERS}


def test_wide_columns_ask_when_each_visit_was(driver, tmp_path):
    wide = LONG[LONG["Visit day"].isin([0, 360])].pivot(
        index="Patient ID", columns="Visit day", values="Marker 1"
    )
    wide.columns = ["CD4 visit 1", "CD4 visit 2"]
    page = reach_visits(driver, cohort_file(tmp_path, PATIENTS.join(wide, "Patient ID")))
    driver.next()
    assert driver.marked == {"visit_at"}
    for visit, day in (("visit 1", "0"), ("visit 2", "360")):
        driver.type(page.panel.named[visit], day)
    driver.type(page.landmark, "365")
    assert repeated(page) == ["CD4"]
    assert "CD4" in finish(driver)[1].predictors


@pytest.fixture(scope="module")
def marker_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("markers")
    setup = Setup(
        "biomarkers",
        name="Markers",
        outcome=FOLLOW_UP,
        visits=Visits("365", "Visit day"),
        horizons=("300",),
        effort="quick",
    )
    source = Source(str(cohort_file(folder, LONG)))
    tasks.train(folder / "models.sqlite", source, setup, progress=lambda *_: None)
    return folder / "models.sqlite"


def test_typed_and_pasted_visits_give_the_models_own_result(start, marker_store):
    driver = start(marker_store)
    driver.fill_in(BASELINE)
    expected = tasks.result(marker_store, driver.patient.listing, BASELINE | TYPED, None)
    field = driver.form.fields[VISITS.name]
    assert field.view.hasFocus()
    for cell in ("0", "19", "20", "20", "360", "23"):
        driver.keys(cell, Qt.Key.Key_Return)
        QApplication.processEvents()
    driver.result()
    driver.keys("2")
    assert not driver.patient.result.blocks  # half a number gives no risk
    driver.keys("6", Qt.Key.Key_Tab)
    assert driver.result()[:2] == expected[:2]
    assert "Marker 1" in [each.title for each in driver.result() if isinstance(each, Curves)]

    driver.press("New patient")
    assert not field.view.visits.table.cells
    driver.fill_in(BASELINE)
    rows = ["Marker 3\tMarker 2\tMarker 1\tDate", "20\t20\t19\t13/01/2020", "\t26\t23\t07/01/2021"]
    QApplication.clipboard().setText("\n".join(rows))
    driver.keys(Qt.Key.Key_V, modifier=Qt.KeyboardModifier.ControlModifier)
    assert "start of follow-up must be a date" in driver.words()
    driver.click(driver.patient.go_on)
    driver.keys("2020-01-13", Qt.Key.Key_Return)
    assert driver.result()[:2] == expected[:2]
    QApplication.clipboard().setText("1\t2\t3\t4\t5")
    driver.click(field.paste)
    assert "Nothing was pasted" in driver.words() and driver.patient.result.blocks


def test_validation_keeps_the_landmark(start, qtbot, marker_store, tmp_path):
    driver = start(marker_store)
    driver.wait(lambda: driver.window.shelf.listings)
    driver.click(driver.open_model().validate)
    driver.wait(lambda: driver.window.validation)
    wizard = WizardDriver(qtbot, driver.window.validation)
    wizard.drop_file(cohort_file(tmp_path, simulate_visits(200, seed=5, effect=1.5)))
    wizard.go_to("Visits")
    assert wizard.page.landmark.text() == "365" and not wizard.page.landmark.isEnabled()
    wizard.next()
    wizard.click(wizard.wizard.next, wait=False)
    driver.wait(lambda: not driver.window.validation and not driver.window.jobs.unfinished)
    tabs = tasks.page(marker_store, driver.window.shelf.listings[0])
    assert "Validation 1" in [tab.title for tab in tabs]


def test_one_click_retrains_on_the_smallest_good_set(start, marker_store):
    driver = start(marker_store)
    driver.wait(lambda: driver.window.shelf.listings)
    page = driver.open_model()
    driver.wait(page.suggested.isVisible)
    kept = int(page.suggested.text().split()[-1])
    driver.click(page.suggested)
    driver.wait(lambda: len(driver.window.shelf.listings) == 2)
    form = tasks.form(marker_store, driver.window.shelf.listings[0])
    assert len(form.schema.variables) + len(form.visits.markers) == kept < 5
    assert "Marker 1" in [marker.name for marker in form.visits.markers]
