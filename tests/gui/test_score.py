"""The triage study in the window: from the wizard to a patient's points, and an edit."""

from benchmarks.simulated import simulate_candidates
from core.blocks import Table
from gui.pages.score_editor import ScoreEditor
from gui.side_bar import Place
from tests.gui.wizard_driver import OUTCOME, WizardDriver, cohort_file


def train_score(driver, qtbot, folder):
    driver.window.go_to(Place.NEW_MODEL)
    wizard = WizardDriver(qtbot, driver.window.wizard)
    table = simulate_candidates(200, 0, 1.5).table().iloc[:, :20]
    wizard.open_file(cohort_file(folder, table), "triage")
    wizard.next()
    wizard.set_outcome(*OUTCOME)
    wizard.next()
    wizard.confirm_predictors()
    wizard.next()
    wizard.next()
    wizard.name_model("Score")
    page = wizard.page
    wizard.type(page.settings.controls["most_variables"], "3")
    for name in ("Finding 4", "Marker 2"):
        wizard.pick(page.by_column.add, name)
        wizard.pick(page.by_column.controls["force", name], "Always")
    wizard.pick(page.by_column.add, "Marker 1")
    wizard.type(page.by_column.controls["limits", "Marker 1"], "high")
    wizard.next()
    assert "Reference limits" in wizard.to_fix[0]
    wizard.type(page.by_column.controls["limits", "Marker 1"], "0.33")
    wizard.train()
    driver.wait(lambda: driver.window.shelf.listings)


def points_shown(driver, entries):
    driver.activate()
    driver.press("Assess a patient")
    driver.fill_in(entries)
    blocks = driver.result()
    table = next(block for block in blocks if isinstance(block, Table))
    return {row[0]: row[2] for row in table.rows}, next(b for b in blocks if "points" in b.title)


def test_from_the_wizard_to_a_patients_points_and_an_edited_version(start, qtbot, tmp_path):
    driver = start(tmp_path / "models.sqlite")
    train_score(driver, qtbot, tmp_path)
    page = driver.open_model()
    driver.wait(page.edit.isVisible)
    entries = {"Marker 1": "0.33", "Marker 2": "unknown", "Finding 4": "Yes"}
    points, summary = points_shown(driver, entries)
    assert set(driver.form.fields) == set(entries)
    assert " to " in points["Marker 2"] and " to " in points["Total"]
    assert "In validation" in summary.text
    assert "Points for each finding" in driver.words(driver.form)
    driver.press("New patient")
    assert "Points for each finding" not in driver.words()

    driver.press("Models", driver.window.side_bar)
    driver.click(page.edit)
    editor = driver.window.findChild(ScoreEditor)
    assert "0.33" in editor.edges["Marker 1"].text().split()
    editor.points["Finding 4"].selectAll()
    qtbot.keyClicks(editor.points["Finding 4"], "0 11 4")
    driver.click(editor.confirm)
    driver.wait(lambda: editor.problems.problems)
    assert "3 values were given for 2 bins" in str(editor.problems.problems[0])
    editor.points["Finding 4"].selectAll()
    qtbot.keyClicks(editor.points["Finding 4"], "0 11")
    driver.click(editor.confirm)
    driver.wait(lambda: driver.window.models.model.listing.version == 2)
    assert "apparent" in driver.words()
    points, summary = points_shown(driver, entries)
    assert points["Finding 4"] == "11" and "apparent" in summary.text
