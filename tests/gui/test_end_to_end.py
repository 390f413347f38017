"""The main job on the real widgets: from a file to an explained patient, and again tomorrow."""

import pytest

from core.blocks import Waterfall
from gui.charts.canvas import Canvas
from gui.side_bar import Place
from tests.gui.wizard_driver import OUTCOME, WizardDriver, cohort_file
from tests.sources import shared


def simulated(folder):
    patient = {"Marker 1": "1.5", "Marker 2": "0", "Marker 3": "unknown", "Finding 4": "No"}
    return cohort_file(folder), OUTCOME, patient, "Marker 1"


def actg320(folder):
    patient = {
        "Indinavir": "No",
        "Regimen": "ZDV + 3TC",
        "CD4 stratum at screening": "50 or below",
        "Sex": "Male",
        "Race or ethnicity": "White non-Hispanic",
        "Injecting drug use": "unknown",
        "Haemophilia": "No",
        "Karnofsky score": "90",
        "CD4 count (cells/mm3)": "8,5",
        "Prior zidovudine (months)": "12",
        "Age (years)": "41",
    }
    outcome = ("Days to AIDS or death", "AIDS or death", "Yes")
    return shared("cohorts/actg320.csv"), outcome, patient, "CD4 count"


def explanation(driver):
    (waterfall,) = [block for block in driver.result() if isinstance(block, Waterfall)]
    return waterfall


@pytest.mark.parametrize("case", [simulated, actg320])
def test_from_a_file_to_an_explained_patient_and_the_same_after_a_restart(
    case, qtbot, start, tmp_path
):
    path, outcome, patient, strongest = case(tmp_path)
    today = start(tmp_path / "models.sqlite")
    today.press("Use my own file")
    wizard = WizardDriver(qtbot, today.window.wizard)
    wizard.reach_train_page(path, *outcome)
    wizard.name_model("Ward model")
    wizard.train()
    today.activate()

    (card,) = today.window.side_bar.cards.values()
    today.press("New model", today.window.side_bar)
    today.wait(lambda: not card.job.unfinished)
    assert today.window.place is Place.NEW_MODEL and "Ready to use" in today.words(card)

    page = today.open_model()
    today.wait(lambda: "Adults on the ward" in today.words(page))
    today.press("Assess a patient")
    today.fill_in(patient)
    sentence, waterfall = today.result()[0].text, explanation(today)
    assert sentence in today.words() and "in 100 similar patients" in sentence
    assert waterfall.steps[0].label == strongest and waterfall.steps[0].change > 0
    assert sum(each.isVisible() for each in today.patient.findChildren(Canvas)) == 3
    today.window.close()

    tomorrow = start(tmp_path / "models.sqlite")
    tomorrow.fill_in(patient)
    assert tomorrow.result()[0].text == sentence and explanation(tomorrow) == waterfall
