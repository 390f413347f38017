"""The progression study in the wizard: states, arrows, impossible histories and validation."""

from dataclasses import replace

import pandas as pd
import pytest

from core.pipeline import train_from_file
from core.setup import Design, Progression, Source, State
from core.states import NOW, STATE
from core.studies.progression_example import EXAMPLE
from gui.wizard import state_edits
from gui.wizard.validation import ValidationWizard
from models_store.store import Store
from resources import EXAMPLES
from tests.gui.wizard_driver import WizardDriver, cohort_file, fresh_driver, shared_wizard  # noqa: F401

STATES = EXAMPLE.setup.progression.states


@pytest.fixture
def colon():
    return pd.read_csv(EXAMPLES / EXAMPLE.file)


def reach_states(driver, path, states=STATES):
    driver.open_file(path, "progression")
    driver.next()
    panel = driver.page.panel
    for line, state in zip(panel.rows, states, strict=False):
        driver.type(line.name, state.name)
        driver.pick(line.time, state.time)
        if state.status:
            driver.pick(line.status, state.status)
            driver.click(line.ticks["Yes"].box)
    return panel


def counts(driver):
    chart = driver.wizard.checker.review.states
    return {(chart.boxes[a.source][0], chart.boxes[a.end][0]): a.text for a in chart.arrows}


def test_from_a_file_to_a_set_up(driver, tmp_path, colon):
    panel = reach_states(driver, cohort_file(tmp_path, colon))
    driver.type(panel.first, "Well")
    assert counts(driver) == {
        ("Well", "Recurrence"): "468",
        ("Well", "Death"): "38",
        ("Recurrence", "Death"): "414",
    }
    assert "half a day earlier" in driver.words() and panel.unit.value == "years"
    assert not panel.pickers["start_date"].isVisible()
    driver.next()
    assert "Recurrence" not in driver.predictors()
    driver.confirm_predictors()
    driver.next()
    driver.next()
    driver.name_model("Colon")
    assert "similar patients died" in driver.words()
    progression = driver.train()[1].progression
    assert progression.states == STATES and len(progression.arrows) == 3


def test_unanswered_states_stop_next_and_another_study_forgets_them(driver, tmp_path, colon):
    reach_states(driver, cohort_file(tmp_path, colon), ())
    assert "To fix" not in driver.words()
    driver.next()
    assert driver.step == "Outcome" and "states" in driver.marked
    driver.go_to("Question")
    driver.choose_question("risk")
    driver.go_to("Outcome")
    assert driver.page.panel.pickers["time"].isVisible()


def test_impossible_histories_are_listed_and_can_be_left_out(driver, tmp_path, colon):
    colon.loc[0, "Years to recurrence"] = 9
    reach_states(driver, cohort_file(tmp_path, colon))
    assert 'Row 2, "Years to recurrence": "Recurrence" comes after "Death"' in driver.words()
    driver.press("Leave out rows with errors")
    assert driver.wizard.checker.review.flow.excluded == {"An impossible history": 1}


def test_arrows_are_chosen_from_those_in_view(driver, tmp_path, colon):
    panel = reach_states(driver, cohort_file(tmp_path, colon))
    driver.pick(panel.structure, "Those that I choose")
    assert [tick.box.isChecked() for tick in panel.arrows.values()] == [True] * 3
    driver.type(panel.rows[0].name, "Relapse")
    driver.click(panel.arrows["Start", "Death"].box)
    assert set(counts(driver)) == {("Start", "Relapse"), ("Relapse", "Death")}
    assert 'no move from "Start" to "Death"' in driver.words()


def test_states_are_added_moved_and_removed(driver, tmp_path, colon):
    panel = reach_states(driver, cohort_file(tmp_path, colon), STATES[::-1])
    driver.click(panel.rows[0].later)
    driver.click(panel.add)
    assert [line.name.text() for line in panel.rows] == ["Recurrence", "Death", ""]
    driver.click(panel.rows[2].remove)
    driver.click(panel.rows[0].remove)
    assert counts(driver) == {("Start", "Death"): "452"}


def test_dates_ask_for_the_start(driver, tmp_path, colon):
    colon["Surgery"] = pd.Timestamp("2001-03-15")
    for state in STATES:
        days = pd.to_timedelta((colon.pop(state.time) * 365.25).round(), "D")
        colon[f"{state.name} date"] = colon["Surgery"] + days
    dated = [State(s.name, f"{s.name} date", s.status) for s in STATES]
    panel = reach_states(driver, cohort_file(tmp_path, colon), dated)
    driver.next()
    assert driver.marked == {"start_date"}
    driver.pick(panel.pickers["start_date"], "Surgery")
    assert counts(driver)["Recurrence", "Death"] == "414"


def test_the_example_needs_no_answer(driver):
    driver.use_example("progression")
    driver.go_to("Predictors")
    assert driver.step == "Predictors", driver.to_fix
    assert set(driver.wizard.checker.predictors) == set(EXAMPLE.patient) - {STATE, NOW}
    driver.confirm_predictors()
    driver.next()
    assert "the patients who died" in driver.words()


def test_validation_keeps_the_states_and_asks_for_their_columns(qtbot, tmp_path, colon):
    source, store = Source(str(cohort_file(tmp_path, colon[:400]))), tmp_path / "models.sqlite"
    training = train_from_file(source, replace(EXAMPLE.setup, design=Design(folds=2)), 1)
    wizard = ValidationWizard(
        store, Store(store).save(training, source), training.model.setup, None
    )
    try:
        wizard.show()
        driver = WizardDriver(qtbot, wizard)
        other = colon[400:].replace({"Died": {"Yes": "Dead", "No": "Alive"}})
        driver.drop_file(cohort_file(tmp_path, other, "york.csv"))
        driver.go_to("Validate")
        panel = driver.page.panel
        assert driver.marked >= {"states"} and not panel.add.isVisible()
        driver.click(panel.rows[1].ticks["Dead"].box)
        driver.click(panel.rows[1].ticks["Yes"].box)
        assert len(counts(driver)) == 3 and "Disease-free → Death" in driver.words()
        driver.next()
        assert driver.step == "Validate", driver.to_fix
    finally:
        wizard.shut_down()
        wizard.close()
        wizard.deleteLater()


def test_reordering_drops_only_the_arrows_that_would_lead_back():
    arrows = (("Start", "Recurrence"), ("Recurrence", "Death"))
    swapped = state_edits.swapped(Progression(STATES, arrows=arrows), 0, 1)
    assert swapped.arrows == arrows[:1]
