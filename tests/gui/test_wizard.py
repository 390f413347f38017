"""The way through the six pages."""

import multiprocessing
import subprocess
import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel

from benchmarks.simulated import simulate
from core.setup import Design, FollowUp, Setup, Source
from core.studies.catalogue import questions
from gui.widgets.inputs import in_reading_order
from resources import EXAMPLES
from tests.gui.wizard_driver import (
    OUTCOME,
    WizardDriver,
    cohort_file,
    fresh_driver,
    opened_wizard,
    shared_wizard,
)
from tests.sources import shared

__all__ = ["fresh_driver", "shared_wizard"]  # fixtures

PREDICTORS = ("Marker 1", "Marker 2", "Marker 3", "Finding 4")


def test_choices_made_on_every_page_reach_the_training(driver, tmp_path):
    path = cohort_file(tmp_path)
    driver.reach_train_page(path, *OUTCOME)
    page = driver.page
    driver.name_model("Ward", "Adults", "thorough")
    driver.type(page.entries["event_phrase"], "died on the ward")
    driver.type(page.horizons.boxes[0], "365")
    driver.click(page.horizons.add)
    driver.type(page.horizons.boxes[1], "180.5")
    driver.unfold(page.fold)
    driver.type(page.advanced.controls["seed"], "7")
    driver.type(page.advanced.controls["leaf_size"], "25")
    driver.pick(page.advanced.controls["learner"], "Survival forest")
    assert "died on the ward within 365 days" in driver.words()

    source, setup = driver.train()

    assert source == Source(str(path))
    assert setup.outcome == FollowUp(
        "Follow-up (days)", status="Status", event=("Dead",), censored=("Alive",), time_unit="days"
    )
    assert (setup.id, setup.predictors, setup.moment) == ("Patient ID", PREDICTORS, "on admission")
    assert (setup.name, setup.population) == ("Ward", "Adults")
    assert (setup.horizons, setup.effort, setup.seed) == (("365", "180.5"), "thorough", 7)
    assert setup.settings == {"leaf_size": "25", "learner": "forest"}


def test_next_lists_what_to_fix_and_marks_it(driver, tmp_path):
    driver.choose_question()
    driver.next()
    driver.next()
    assert (driver.step, driver.marked) == ("Data", {"path"})
    driver.drop_file(cohort_file(tmp_path))
    driver.next()
    assert driver.marked == set()
    driver.next()
    assert driver.step == "Outcome" and {"time", "status"} <= driver.marked
    driver.set_outcome(*OUTCOME)
    driver.next()
    driver.next()
    assert (driver.step, driver.marked) == ("Predictors", {"moment", "confirmed"})
    driver.confirm_predictors()
    driver.go_to("Train")
    driver.unfold(driver.page.fold)
    driver.type(driver.page.advanced.controls["leaf_size"], "2")
    driver.type(driver.page.horizons.boxes[0], "99999")
    driver.next()
    assert driver.marked == {"name", "population", "horizons", "leaf_size"}
    assert len(driver.to_fix) == 4 and driver.wizard.next.isEnabled() and not driver.requests


def test_one_of_several_questions_must_be_chosen(qtbot, tmp_path):
    several = tuple(replace(questions()[0], study=f"study {n}") for n in range(6))
    with opened_wizard(tmp_path / "models.sqlite") as wizard:
        driver = WizardDriver(qtbot, wizard)
        driver.settle()
        wizard.checker.questions = several
        wizard.start_over()
        driver.next()
        assert (driver.step, driver.to_fix) == ("Question", ["Choose a question."])
        driver.choose_question("study 4")
        assert driver.to_fix == [] and wizard.checker.question == several[4]


def test_empty_status_cells_can_be_given_a_meaning(driver, tmp_path):
    table = simulate(200, 4).table()
    table["Status"] = table["Status"].where(table["Status"] == "Dead")
    driver.open_file(cohort_file(tmp_path, table))
    driver.next()
    driver.set_outcome(*OUTCOME)
    driver.next()
    assert driver.step == "Outcome" and "Empty cells" in driver.words()
    driver.give_meaning("blank", "censored")
    assert driver.wizard.checker.review.flow.patients == 200


def test_the_event_is_never_preselected_and_the_curve_follows_it(driver, tmp_path):
    driver.open_file(cohort_file(tmp_path, simulate(200, 4, event_share=0.25).table()))
    driver.next()
    driver.pick_column("time", "Follow-up (days)")
    driver.pick_column("status", "Status")
    meanings = driver.page.panel.meanings
    assert not any(b.isChecked() for row in meanings.options.values() for b in row.buttons.values())
    assert driver.words(meanings).split() == ["Alive", "150", "Dead", "50"]
    assert driver.page.curve is None

    driver.give_meaning("Dead", "event")
    assert meanings.options["Alive"].buttons["censored"].isChecked()
    deaths = driver.page.curve.series[0].y
    driver.give_meaning("Alive", "event")
    driver.give_meaning("Dead", "censored")
    assert driver.page.curve.series[0].y[-1] != deaths[-1]


def test_a_third_status_must_be_given_a_meaning(driver, tmp_path):
    table = simulate(200, 4).table()
    table.loc[:9, "Status"] = "Transplant"
    driver.open_file(cohort_file(tmp_path, table))
    driver.next()
    driver.set_outcome(*OUTCOME, censored=["Alive"])
    driver.next()
    assert driver.step == "Outcome" and "Transplant" in " ".join(driver.to_fix)
    driver.give_meaning("Transplant", "censored")
    driver.next()
    assert driver.step == "Predictors"


def test_back_keeps_everything(driver, tmp_path):
    driver.reach_train_page(cohort_file(tmp_path), *OUTCOME)
    driver.name_model("Ward")
    first = driver.train()
    for _ in range(5):
        driver.back()
    assert driver.step == "Question"
    for _ in range(5):
        driver.next()
    assert driver.page.entries["name"].text() == "Ward"
    assert driver.train() == first


def test_starting_again_asks_first(driver, tmp_path):
    driver.reach_train_page(cohort_file(tmp_path), *OUTCOME)
    (start_again,) = driver.buttons("Start again", driver.wizard)
    driver.click(driver.open_dialog(start_again).cancel)
    assert driver.step == "Train"
    driver.click(driver.open_dialog(start_again).confirm)
    driver.go_to("Train")
    assert (driver.step, driver.marked) == ("Question", {"study"})


def test_next_waits_for_a_check_that_is_still_running(driver, tmp_path):
    driver.open_file(cohort_file(tmp_path))
    driver.next()
    driver.pick_column("time", "Follow-up (days)")
    driver.pick_column("status", "Status")
    options = driver.page.panel.meanings.options
    driver.click(options["Alive"].buttons["event"], wait=False)
    driver.click(options["Alive"].buttons["censored"], wait=False)
    driver.click(options["Dead"].buttons["event"], wait=False)
    driver.click(driver.wizard.next, wait=False)
    assert (driver.step, driver.to_fix) == ("Outcome", [])
    driver.settle()
    assert driver.step == "Predictors"
    assert driver.wizard.checker.filled.outcome.event == ("Dead",)


def test_a_column_that_gives_the_outcome_away_starts_off_and_needs_confirming(driver, tmp_path):
    table = simulate(200, 4).table()
    table["Cause of death"] = table["Finding 4"].where(table["Status"] == "Dead")
    table["Cause of death"] = table["Cause of death"].map({"Yes": "Heart", "No": "Cancer"})
    driver.open_file(cohort_file(tmp_path, table))
    driver.next()
    driver.set_outcome(*OUTCOME)
    driver.next()
    assert driver.predictors() == dict.fromkeys(PREDICTORS, True) | dict.fromkeys(
        ("Patient ID", "Cause of death"), False
    )
    driver.confirm_predictors()

    driver.click_predictor("Marker 2")
    assert driver.page.confirmation.box.isChecked()
    driver.click_predictor("Cause of death")
    driver.next()
    assert (driver.step, driver.marked) == ("Predictors", {"confirmed"})

    driver.click(driver.page.use_none)
    driver.type(driver.page.search, "marker")
    driver.click(driver.page.use_all)
    driver.type(driver.page.search, "")
    driver.go_to("Train")
    driver.name_model("Ward")
    assert driver.train()[1].predictors == PREDICTORS[:3]


def test_faulty_rows_are_named_and_can_be_left_out(driver, tmp_path):
    table = simulate(200, 4).table()
    table.loc[15, "Follow-up (days)"] = -4
    driver.open_file(cohort_file(tmp_path, table))
    driver.next()
    driver.set_outcome(*OUTCOME)
    driver.next()
    driver.confirm_predictors()
    driver.go_to("Train")
    assert driver.step == "Check" and 'Row 17, "Follow-up (days)"' in driver.words()
    driver.click(driver.page.leave_out.box)
    assert {"199", "200", "−1"} <= set(driver.words(driver.page.figures).splitlines())
    driver.click(driver.page.leave_out.box)
    driver.go_to("Outcome")
    driver.press("Leave out rows with errors")
    driver.go_to("Train")
    driver.name_model("Ward")
    assert driver.train()[1].leave_out_faulty


def test_delayed_entry_and_the_id_column(driver, tmp_path):
    table = simulate(200, 4).table().rename(columns={"Patient ID": "Folder"})
    table["Joined (days)"] = table["Follow-up (days)"] // 4
    driver.reach_train_page(cohort_file(tmp_path, table), *OUTCOME)
    driver.go_to("Outcome")
    driver.pick_column("entry", "Joined (days)")
    driver.pick(driver.page.identity, "Folder")
    driver.go_to("Train")
    driver.name_model("Ward")
    setup = driver.train()[1]
    assert (setup.outcome.entry, setup.id) == ("Joined (days)", "Folder")
    assert setup.predictors == PREDICTORS


@pytest.mark.parametrize(
    ("words", "design"),
    [
        ("On patients set aside at random", Design("hold-out", hold_out_share=0.3)),
        ("On each site in turn", Design("by-site", "Hospital")),
        ("On the latest patients", Design("by-date", "Admitted", "2020-09-01")),
        ("On everyone in turn (cross-validation)", Design(folds=10, repeats=3)),
    ],
)
def test_validation_designs(driver, tmp_path, words, design):
    table = simulate(200, 4).table()
    table["Hospital"] = ["North", "South", "East", "West"] * 50
    table["Admitted"] = [f"2020-{1 + row % 12:02}-{1 + row % 28:02}" for row in range(200)]
    driver.reach_train_page(cohort_file(tmp_path, table), *OUTCOME)
    driver.name_model("Ward")
    panel = driver.page.design
    driver.pick(panel.kind, words)
    if design.split_column:
        driver.next()
        assert "split_column" in driver.marked
        driver.pick(panel.column, design.split_column)
    if design.split_date:
        driver.type(panel.date, design.split_date)
    if design.kind == "hold-out":
        driver.pick(panel.share, "30%")
    if design.folds:
        driver.pick(panel.folds, "10")
        driver.pick(panel.repeats, "3")
    setup = driver.train()[1]
    assert setup.design == design and design.split_column not in setup.predictors


def test_the_example_is_ready_to_train_and_leaves_nothing_on_a_real_file(driver, tmp_path):
    example = questions()[0].example
    driver.use_example()
    assert driver.step == "Data" and "not for clinical use" in driver.words()
    driver.go_to("Predictors")
    driver.click(driver.page.confirmation.box)
    driver.go_to("Train")
    source, setup = driver.train()
    assert source.path == str(EXAMPLES / example.file)
    assert replace(setup, predictors=None) == example.setup

    driver.go_to("Data")
    driver.drop_file(cohort_file(tmp_path))
    setup = driver.wizard.checker.draft.setup
    assert (setup.example, setup.name, setup.outcome) == (False, "", FollowUp())


def test_a_set_up_comes_back_whole_after_a_failed_job(driver, tmp_path):
    driver.reach_train_page(cohort_file(tmp_path), *OUTCOME)
    driver.go_to("Predictors")
    driver.click_predictor("Marker 3")
    driver.go_to("Train")
    driver.name_model("Ward")
    driver.unfold(driver.page.fold)
    driver.type(driver.page.advanced.controls["seed"], "42")
    source, setup = driver.train()
    driver.wizard.start_over()
    driver.wizard.reuse(setup, source)
    driver.go_to("Train")
    assert driver.train() == (source, setup)


def test_a_stored_set_up_is_reused_on_next_years_file(qtbot, store, tmp_path):
    table = simulate(260, 5, seed=1).table().rename(columns={"Marker 1": "Age (years)"})
    table["Age (years)"] = (60 + 8 * table["Age (years)"]).round()
    with opened_wizard(store) as wizard:
        driver = WizardDriver(qtbot, wizard)
        qtbot.waitUntil(driver.page.earlier.isVisible, timeout=60_000)
        driver.pick(driver.page.earlier, "Ward <i>A</i>, version 1")
        qtbot.waitUntil(lambda: driver.step == "Data", timeout=60_000)
        driver.drop_file(cohort_file(tmp_path, table))
        driver.go_to("Train")
        assert (driver.step, driver.marked) == ("Predictors", {"confirmed"})
        driver.click(driver.page.confirmation.box)
        driver.go_to("Train")
        driver.type(driver.page.entries["name"], "Another")
        assert "adds version" not in driver.words()
        driver.type(driver.page.entries["name"], "WARD  <i>a</i>")
        assert "adds version 2" in driver.words()
        setup = driver.train()[1]
    assert (setup.population, setup.horizons) == ("Adults on the ward", ("730", "365"))


def test_a_reused_set_up_keeps_its_predictors_and_names_those_that_are_gone(driver, tmp_path):
    outcome = FollowUp(OUTCOME[0], status="Status", event=("Dead",))
    driver.wizard.reuse(Setup("risk", outcome=outcome, predictors=("Marker 2", "Urea")), None)
    driver.drop_file(cohort_file(tmp_path))
    driver.go_to("Predictors")
    assert [name for name, ticked in driver.predictors().items() if ticked] == ["Marker 2"]
    assert 'not in this file: "Urea"' in driver.words()


def test_a_worker_that_died_is_replaced_unnoticed(driver, tmp_path):
    driver.open_file(cohort_file(tmp_path))
    driver.next()
    (child,) = multiprocessing.active_children()
    child.kill()
    child.join()
    driver.set_outcome(*OUTCOME)
    driver.next()
    assert driver.step == "Predictors"


def test_the_keyboard_alone_is_enough(driver, tmp_path, monkeypatch):
    path = str(cohort_file(tmp_path))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (path, ""))

    def use(control, *keys):
        for _ in range(60):
            if QApplication.focusWidget() is control:
                break
            driver.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        assert QApplication.focusWidget() is control
        for key in keys:
            press = driver.qtbot.keyClicks if isinstance(key, str) else driver.qtbot.keyClick
            press(QApplication.focusWidget(), key)
        driver.settle()

    enter, space, wizard = Qt.Key.Key_Return, Qt.Key.Key_Space, driver.wizard
    driver.settle()
    use(driver.page.cards["risk"].option, space)
    use(wizard.next, enter)
    use(driver.page.choose, enter)
    use(wizard.next, enter)
    use(driver.page.panel.pickers["time"], "Fol")
    use(driver.page.panel.pickers["status"], "Sta")
    use(driver.page.panel.meanings.options["Dead"].buttons["event"], space)
    use(wizard.next, enter)
    use(driver.page.moment, "at triage")
    use(driver.page.table, Qt.Key.Key_Down, Qt.Key.Key_Down, space)
    use(driver.page.confirmation.box, space)
    use(wizard.next, enter)
    for key, step in ((Qt.Key.Key_Left, "Predictors"), (Qt.Key.Key_Right, "Check")):
        driver.qtbot.keyClick(QApplication.focusWidget(), key, Qt.KeyboardModifier.AltModifier)
        assert driver.step == step
    use(wizard.next, enter)
    use(driver.page.entries["name"], "Ward")
    use(driver.page.entries["population"], "Adults")
    use(wizard.next, enter)
    assert driver.requests[0][1].predictors == ("Marker 1", "Marker 3", "Finding 4")
    for page in map(wizard.page_at, range(6)):
        for control in in_reading_order(page):
            assert control.accessibleName() or control.text(), (page.step, control)


def test_a_users_words_are_never_markup(driver, tmp_path):
    table = simulate(200, 4).table().rename(columns={"Marker 1": "<b>Urea</b> & co"})
    table["Status"] = table["Status"].replace("Dead", "<i>Dead</i>")
    driver.reach_train_page(cohort_file(tmp_path, table), *OUTCOME[:2], "<i>Dead</i>")
    driver.go_to("Predictors")
    driver.type(driver.page.moment, "<u>in A&E</u>")
    assert "known <u>in A&E</u>." in driver.words()
    tip = Qt.ItemDataRole.ToolTipRole
    assert "&lt;b&gt;Urea" in driver.page.table.rows.index(1, 0).data(tip)
    cells = driver.wizard.page_at(1).preview.cells
    assert "&lt;b&gt;Urea" in cells.headerData(3, Qt.Orientation.Horizontal, tip)
    formats = {each.textFormat() for each in driver.wizard.findChildren(QLabel)}
    assert formats == {Qt.TextFormat.PlainText}


def test_the_windows_process_imports_nothing_heavy():
    script = (
        "import sys, gui.wizard.wizard\n"
        "print(*{'pandas', 'numba', 'scipy', 'sqlite3', 'gui.wizard.tasks'} & set(sys.modules))"
    )
    found = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert found.stdout.split() == ["gui.wizard.tasks"], found.stderr


def test_a_trial_with_a_second_outcome(driver):
    driver.open_file(shared("cohorts/actg320.csv"))
    driver.next()
    driver.set_outcome("Days to AIDS or death", "AIDS or death", "Yes")
    driver.next()
    ticked = driver.predictors()
    assert not ticked["Died"] and not ticked["Days to death"] and ticked["CD4 count (cells/mm3)"]
    driver.confirm_predictors("at the start of treatment")
    driver.next()
    assert {"1,151", "96"} <= set(driver.words(driver.page.figures).splitlines())
