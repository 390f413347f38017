"""Validating a stored model on another cohort, and saving its report, in the window."""

import pandas as pd
from PySide6.QtWidgets import QFileDialog, QMenu

from tests.gui.wizard_driver import WizardDriver, cohort_file


def other_hospital(small_training):
    table = pd.read_csv(small_training[0].path)
    table["Age (years)"] += 1
    table["Weeks followed"] = table.pop("Follow-up (days)") / 8
    table["Status"] = table["Status"].map({"Dead": "Deceased", "Alive": "Living"})
    return table


def tabs_of(page):
    return [page.tabs.tabText(index) for index in range(page.tabs.count())]


def begin(driver, qtbot):
    driver.wait(lambda: driver.window.shelf.listings)
    driver.click(driver.open_model().validate)
    driver.wait(lambda: driver.window.validation)
    return WizardDriver(qtbot, driver.window.validation)


def test_a_file_coded_differently_is_mapped_validated_and_recalibrated(
    start, store, small_training, qtbot, tmp_path
):
    driver = start(store)
    wizard = begin(driver, qtbot)
    wizard.drop_file(cohort_file(tmp_path, other_hospital(small_training), "york.csv"))
    wizard.next()
    wizard.next()
    assert wizard.step == "Outcome" and wizard.to_fix
    wizard.pick_column("time", "Weeks followed")
    wizard.pick(wizard.page.panel.unit, "Weeks")
    for _ in ("Dead", "Alive"):
        wizard.press("Not in this file: forget it")
    wizard.give_meaning("Deceased", "event")
    wizard.next()
    assert wizard.step == "Validate", wizard.to_fix
    assert "converted from weeks to days" in wizard.words()
    wizard.click(wizard.page.recalibrate.box)
    wizard.click(wizard.wizard.next, wait=False)
    driver.wait(
        lambda: len(driver.window.shelf.listings) == 2 and driver.window.models.model.tabs.count()
    )
    new, old = driver.window.shelf.listings
    assert driver.window.models.model.listing == new and new.name.endswith("recalibrated")
    driver.wait(
        lambda: driver.window.shelf.listings[1].status.startswith("Tested on another cohort")
    )
    page = driver.open_model(1)
    driver.wait(page.tabs.count)
    assert page.listing == old and "Validation 1" in tabs_of(page)


def test_a_finished_validation_is_shown(start, store, small_training, qtbot, tmp_path):
    driver = start(store)
    wizard = begin(driver, qtbot)
    table = pd.read_csv(small_training[0].path)
    table["Age (years)"] += 1
    wizard.drop_file(cohort_file(tmp_path, table))
    wizard.go_to("Validate")
    before = driver.window.models.model
    wizard.click(wizard.wizard.next, wait=False)
    models = driver.window.models
    driver.wait(lambda: models.model is not before and models.model.tabs.count())
    assert models.model.tabs.currentWidget().section.title == "Validation 1"


def test_a_missing_predictor_is_named_before_any_job_and_cancel_goes_back(
    start, store, small_training, qtbot, tmp_path
):
    driver = start(store)
    wizard = begin(driver, qtbot)
    table = pd.read_csv(small_training[0].path).drop(columns="Age (years)")
    wizard.drop_file(cohort_file(tmp_path, table))
    for _ in range(3):
        wizard.next()
    assert wizard.step == "Validate" and "Age (years)" in wizard.words()
    assert not driver.window.jobs.unfinished
    assert 'Validating "Ward <i>A</i>", version 1' in driver.words()
    driver.press("Patient")
    driver.press("About")
    driver.press("Keep them")
    assert driver.window.page is wizard.wizard
    driver.press("Cancel")
    assert driver.window.page is driver.window.models


def test_the_report_is_saved_from_the_models_page(start, store, tmp_path, monkeypatch):
    driver = start(store)
    driver.wait(lambda: driver.window.shelf.listings)
    page = driver.open_model()
    answer = (str(tmp_path / "report"), "Web page (*.html)")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: answer)
    driver.click(page.report)
    menu = page.findChild(QMenu)
    assert [action.text() for action in menu.actions()] == ["Full report", "Facts sheet"]
    menu.actions()[0].trigger()
    menu.close()
    driver.wait(lambda: page.saved.text().startswith("Saved") or page.problems.problems)
    assert "Ward &lt;i&gt;A&lt;/i&gt;" in (tmp_path / "report.html").read_text()
