"""Cohorts that break comparable tools."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import simulate
from core.assess import assess
from core.learners import cox
from core.learners.tuning import NotFitted
from core.pipeline import train_from_file
from core.problems import Refusal
from core.report.model_page import model_page
from core.report.patient import patient_result
from core.setup import Source
from models_store.codec import encode
from tests.cohorts import SETUP, answers, saved, trained, ward


def notes(training):
    return " ".join(map(str, training.model.problems))


def test_more_columns_than_patients(tmp_path):
    table = simulate(60, 150, seed=1, signal=2).table()
    model = trained(table, tmp_path, effort="standard", horizons=()).model
    result = assess(model, answers(model, table.iloc[0]))
    assert len(result.contributions) == 150
    assert np.count_nonzero(list(result.contributions.values())) > 145
    assert result.baseline + sum(result.contributions.values()) == pytest.approx(
        result.risk, abs=1e-9
    )
    waterfall = patient_result(model, result)[-2]
    assert waterfall.start + sum(step.change for step in waterfall.steps) == pytest.approx(
        result.risk
    )
    with pytest.raises(Refusal, match="too many"):
        trained(table, tmp_path, horizons=(), settings={"learner": "cox"})


@pytest.mark.parametrize("learner", ["ensemble", "cox"])
def test_a_chosen_column_that_separates_the_outcome_trains(learner, tmp_path):
    table = ward(150)
    table["Oracle"] = -table["Follow-up (days)"] / 7 + 400
    options = {"predictors": ("Oracle", "Stage"), "settings": {"learner": learner}}
    model = trained(table, tmp_path, effort="standard", **options).model
    assert model.validation.estimate("auc", 730).value > 0.99


def test_a_trial_that_fails_is_skipped_and_counted(tmp_path, monkeypatch):
    fit = cox._Path.fit

    def failing(self, trial):
        if trial.lasso_share < 0.1:
            raise NotFitted("no convergence")
        return fit(self, trial)

    monkeypatch.setattr(cox._Path, "fit", failing)
    training = trained(ward(), tmp_path, effort="standard", settings={"learner": "elastic-net"})
    assert "tuning trials did not converge" in notes(training)
    assert "lasso share 0.5" in training.model.settings["Elastic-net Cox regression"]


def test_a_level_or_a_finding_in_one_patient_only(tmp_path):
    table = ward(120)
    table.loc[7, "Stage"] = "IV"
    table["Rash"] = np.where(table.index == 9, "Yes", "No")
    training = trained(table, tmp_path, predictors=("Stage", "Rash", "Age (years)"))
    assert 'validation fold in which it was constant, empty or a copy: "Rash"' in notes(training)
    entries = {"Stage": "IV", "Rash": "Yes", "Age (years)": "60"}
    assert 0 < assess(training.model, entries).risk < 1


def test_everyone_still_alive_is_censored_at_the_horizon(tmp_path):
    table = ward(400)
    table.loc[table["Follow-up (days)"] > 365, ["Follow-up (days)", "Status"]] = [365, "Alive"]
    table.loc[0, ["Follow-up (days)", "Status"]] = [0, "Dead"]
    model = trained(table, tmp_path, horizons=("365",)).model
    assert model.flow.patients == 400
    assert all(each.value is not None for each in model.validation.performance)
    assert model.validation.estimate("observed_expected", 365).value == pytest.approx(1, abs=0.1)
    with pytest.raises(Refusal, match="longest supported: 365 days"):
        assess(model, answers(model, table.iloc[1]), 366)


@pytest.mark.parametrize("effort", ["quick", "standard"])
@pytest.mark.parametrize(("patients", "events"), [(14, 5), (20, 10), (25, 25), (200, 2), (200, 5)])
def test_a_tiny_cohort_trains_or_is_refused_plainly(patients, events, effort, tmp_path):
    random = np.random.default_rng(patients)
    table = pd.DataFrame(
        {
            "Patient ID": np.arange(patients) + 1,
            "Follow-up (days)": np.arange(patients) * 3 + 2,
            "Status": np.where(np.arange(patients) < events, "Dead", "Alive"),
            "Weight": random.normal(70, 10, patients).round(1),
        }
    )
    try:
        training = trained(table, tmp_path, horizons=(), effort=effort)
    except Refusal as refusal:
        assert "event" in str(refusal) or "patients" in str(refusal)
        return
    result = assess(training.model, {"Weight": "70"})
    assert 0 <= result.low <= result.risk <= result.high <= 1
    assert "nan" not in str(
        [b for s in model_page(training.model) for b in s.blocks if hasattr(b, "rows")]
    )


def test_delayed_entry_is_honoured_from_the_file_to_the_risk(tmp_path):
    cohort = simulate(3000, event_share=0.8, seed=5)
    table = cohort.table()
    table["Entry (days)"] = np.random.default_rng(0).uniform(-200, 1200, 3000).round().clip(0)
    table = table[table["Follow-up (days)"] > table["Entry (days)"]]
    outcome = replace(SETUP.outcome, entry="Entry (days)")
    model = trained(table, tmp_path, outcome=outcome, horizons=("1200",)).model
    risk = model.predictor.risk(cohort.values, np.array([1200.0]))[:, 0]
    assert np.abs(risk - cohort.true_risk(1200)).mean() < 0.06
    assert model.validation.estimate("observed_expected", 1200).value == pytest.approx(1, abs=0.08)


def test_a_model_holds_no_identifier_and_no_path(tmp_path):
    table = ward()
    table["Patient ID"] = [f"MRN-{7_340_000 + k}" for k in range(len(table))]
    text, arrays = encode(trained(table, tmp_path).model)
    assert "MRN-" not in text and b"MRN-" not in arrays and str(tmp_path) not in text


def test_progress_rises_steadily_to_the_end(tmp_path):
    shares = []
    train_from_file(
        Source(saved(ward(), tmp_path)), SETUP, 2, lambda share, _: shares.append(share)
    )
    assert shares == sorted(shares) and shares[-1] == pytest.approx(1)
    assert np.diff(shares).max() < 0.15
