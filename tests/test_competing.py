"""Competing events, from the file to the patient."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.assess import assess
from core.estimators.competing import competing_side
from core.reading.review import review
from core.reading.table import read_table
from core.report.patient import patient_result
from core.setup import Source
from models_store.store import Store
from tests.cohorts import (
    OUTCOME,
    OUTCOME_OPTIONS,
    SETUP,
    block_titled,
    run_json,
    saved,
    trained,
)
from tests.competing import race
from tests.sources import shared

COMPETING = replace(OUTCOME, competing=("Transplant",))
OPTIONS = (*OUTCOME_OPTIONS, "--competing", "Transplant", "--effort", "quick")
PATIENT = {"Marker 1": "0.5", "Marker 2": "1", "Marker 3": "0"}
TYPED = [f"{name}={value}" for name, value in PATIENT.items()]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("competing")
    file = saved(race(1500).table(), folder)
    run_json(
        "train", "risk", file, *OPTIONS, "--name", "Race", "--horizon", 730, store=folder / "s"
    )
    return folder / "s"


@pytest.fixture
def store(home, tmp_path):
    return shutil.copy(home, tmp_path / "store")


def figures(answer):
    return {each["measure"]: each["value"] for each in answer["performance"]}


def reviewed(table, folder, outcome=COMPETING):
    setup = replace(SETUP, id=None, outcome=outcome)
    return review(read_table(Source(saved(table, folder)), setup.reading), setup)


def test_the_review_counts_both_events_and_sees_a_leak_of_the_competing_one(tmp_path):
    cohort = race(300)
    found = reviewed(cohort.table().assign(Graft=cohort.outcome.competing * 1), tmp_path)
    assert not found.errors and found.setup.outcome.censored == ("Alive",)
    assert found.flow.competing == cohort.outcome.competing.sum()
    assert [each.name for each in found.kaplan_meier.series] == ["Event", "Competing event"]
    assert [each.name for each in found.candidates if each.used] == list(PATIENT)


def test_a_competing_event_after_the_end_of_the_study_is_censored(tmp_path):
    cohort = race(300)
    table, start = cohort.table(), pd.Timestamp("2000-01-01")
    table["End"] = start + pd.to_timedelta(table.pop("Follow-up (days)"), "D")
    dated = replace(
        COMPETING, time=None, start_date="Start", end_date="End", study_end="2002-09-27"
    )
    found = reviewed(table.assign(Start=start), tmp_path, dated)
    assert found.flow.competing == cohort.outcome.stopped_at(1000).competing_events


def test_predicted_incidence_converges_on_the_truth(tmp_path):
    new, errors, changes = race(2_000, seed=9), [], {"settings": {"learner": "elastic-net"}}
    for patients in (400, 20_000):
        table = race(patients).table()
        model = trained(table, tmp_path, id=None, outcome=COMPETING, **changes).model.predictor
        both = (model, replace(model, ensemble=competing_side(model.ensemble)))
        risks = [each.risk(new.values, np.array([730.0]))[:, 0] for each in both]
        errors.append([np.abs(risks[k] - new.incidence(730, k)).mean() for k in (0, 1)])
    assert max(errors[1]) < 0.012 and max(errors[1]) < min(errors[0])


def test_follow_up_in_whole_years_does_not_lower_the_incidence(tmp_path):
    table, cox = race(3_000, step=365.0).table(), {"learner": "cox"}
    model = trained(table, tmp_path, id=None, outcome=COMPETING, settings=cox).model
    assert model.validation.estimate("observed_expected", 730).value == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("count", [1, 4])
def test_very_few_competing_events_get_no_predictors(count, tmp_path):
    table = race(200).table()
    table.loc[table.index[table["Status"] == "Transplant"][count:], "Status"] = "Alive"
    model = trained(table, tmp_path, id=None, outcome=COMPETING).model
    assert "too few" in model.settings["Competing event"]
    assert assess(model, PATIENT).competing_risk < 0.08


def test_the_patient_sees_the_competing_event_separately(store):
    model = Store(store).load(Store(store).find("Race").id)
    result = assess(model, PATIENT)
    assert (result.risk, result.competing_risk) == pytest.approx((0.334, 0.636), abs=0.07)
    assert result.baseline + sum(result.contributions.values()) == pytest.approx(result.risk)
    assert result.low < result.risk < result.high
    assert (result.curve.risk + result.competing <= 1).all()
    blocks = {block.title: block for block in patient_result(model, result)}
    counts = [count for _, count in blocks["100 similar patients"].groups]
    assert len(counts) == 3 and sum(counts) == 100
    assert len(blocks["Risk over time"].series) == 3
    assert "transplant first" in blocks["Competing event"].text


def test_the_form_and_the_batch_agree(store, tmp_path):
    answer, out = run_json("assess", "Race", *TYPED, store=store), tmp_path / "out.csv"
    run_json("predict", "Race", saved(pd.DataFrame([PATIENT]), tmp_path), "--out", out, store=store)
    row = pd.read_csv(out).iloc[0]
    assert list(row.index[1:]) == ["risk_730", "competing_730", "note"]
    assert list(row.iloc[1:3]) == pytest.approx([answer["risk"], answer["competing_risk"]], 1e-4)


def test_validation_and_recalibration_use_the_incidence(store, tmp_path):
    table = race(2000, seed=5).table()
    answer = run_json("validate", "Race", saved(table, tmp_path), store=store)
    assert figures(answer)["observed_expected"] == pytest.approx(1, abs=0.1)
    table["Follow-up (days)"] /= 2
    file = saved(table, tmp_path)
    answer = run_json("validate", "Race", file, "--recalibrate", "Local", store=store)
    assert figures(answer)["observed_expected"] > 1.1
    assert figures(answer["recalibrated"])["observed_expected"] == pytest.approx(1, abs=0.04)
    local = run_json("assess", "Local", *TYPED, store=store)
    assert (local["risk"], local["competing_risk"]) == pytest.approx((0.343, 0.656), abs=0.1)


def test_a_cohort_without_the_competing_event_is_validated_with_a_caution(store, tmp_path):
    file = saved(race(400, seed=5).table().replace("Transplant", "Alive"), tmp_path)
    assert "no patient here had one" in str(run_json("validate", "Race", file, store=store))


def test_a_points_score_gives_incidences(tmp_path):
    store, cohort = tmp_path / "store", race(400)
    options = ("--name", "Score", "--horizon", 730, "--groups", 3)
    run_json("train", "triage", saved(cohort.table(), tmp_path), *OPTIONS, *options, store=store)
    listing = Store(store).find("Score")
    model = Store(store).load(listing.id)
    assert "Gray's" in block_titled(Store(store).page(listing.id), "Risk groups").reading
    values = cohort.values[:, [list(PATIENT).index(name) for name in model.schema.names]]
    risk = model.score.risk(model.score.totals(values)[0], np.array([730.0]))
    assert risk.mean() == pytest.approx(cohort.incidence(730).mean(), abs=0.05)
    run_json("models", "edit-score", "Score", "--groups", 2, store=store)


@pytest.mark.parametrize(
    ("study", "file", "options"),
    [
        ("risk", "pbc.csv", ()),
        ("triage", "pbc.csv", ()),
        ("biomarkers", "pbcseq_visits.csv", ("--visit-time", "Visit day", "--landmark", 730)),
    ],
)
def test_liver_cohorts_with_transplant_competing(study, file, options, tmp_path):
    file, named = shared(f"cohorts/{file}"), ("--name", "Liver", "--horizon", 1825)
    found = figures(
        run_json("train", study, file, *OPTIONS, *options, *named, store=tmp_path / "s")
    )
    assert found["auc"] > 0.8 and found["observed_expected"] == pytest.approx(1, abs=0.15)


def test_progression_of_mgus_with_death_competing(tmp_path):
    outcome = ("--time", "time", "--time-unit", "months", "--status", "cause", "--event", 1)
    options = ("--competing", 2, "--name", "MGUS", "--horizon", 240, "--effort", "quick")
    file, store = shared("reference/mgus2_competing.csv"), tmp_path / "store"
    run_json("train", "risk", file, *outcome, *options, store=store)
    man = run_json("assess", "MGUS", "male=1", store=store)
    assert (man["risk"], man["competing_risk"]) == pytest.approx((0.096, 0.748), abs=0.02)
