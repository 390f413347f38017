"""A stored model on another hospital's patients, and its report."""

import shutil

import numpy as np
import pandas as pd
import pytest

from tests.cohorts import OUTCOME_OPTIONS, refused, run, run_json, saved, ward
from tests.sources import shared

NAME = "<b>Ward & co"
PATIENT = ["Age (years)=61", "Stage=II", "Marker 2=0.4", "Finding 4=no", "Marker 5=1"]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    table = ward(600)
    options = ("--name", NAME, "--effort", "quick", "--horizon", "730")
    run_json(
        "train", "risk", saved(table, folder), *OUTCOME_OPTIONS, *options, store=folder / "store"
    )
    return folder


@pytest.fixture
def store(home, tmp_path):
    return shutil.copy(home / "store", tmp_path / "store")


def figures(answer):
    return {each["measure"]: each["value"] for each in answer["performance"]}


def sicker(patients=1200):
    table = ward(patients, seed=7)
    table["Follow-up (days)"] = np.ceil(table["Follow-up (days)"] * 0.6)
    return table


def test_validation_uses_the_frozen_model_and_is_kept_in_its_history(store, tmp_path):
    before = run_json("assess", NAME, *PATIENT, store=store)["risk"]
    other = ward(800, seed=5)
    other["Follow-up (days)"] += np.where(other["Follow-up (days)"] > 1500, 9000, 0)
    answer = run_json("validate", NAME, saved(other, tmp_path, "leeds.csv"), store=store)
    assert answer["patients"] == 800 and figures(answer)["harrell_c"] > 0.66
    assert figures(answer)["observed_expected"] == pytest.approx(1, abs=0.15)
    history = run_json("models", "show", NAME, store=store)["validations"]
    assert [(each["file"], each["performance"]) for each in history] == [
        ("leeds.csv", answer["performance"])
    ]
    assert "Difference in case mix" in run("models", "show", NAME, store=store).stdout
    assert run_json("assess", NAME, *PATIENT, store=store)["risk"] == before


def test_recalibration_makes_a_new_model_with_its_own_unseen_performance(store, tmp_path):
    file = saved(sicker(), tmp_path)
    answer = run_json("validate", NAME, file, "--recalibrate", "Local", store=store)
    frozen, local = figures(answer), figures(answer["recalibrated"])
    assert (
        frozen["observed_expected"] > 1.3
        and "cross-validation" in answer["recalibrated"]["validation"]
    )
    assert local["observed_expected"] == pytest.approx(1, abs=0.05)
    assert local["ipa"] > frozen["ipa"] + 0.05
    assert local["harrell_c"] == pytest.approx(frozen["harrell_c"], abs=0.005)
    old, new = (run_json("assess", name, *PATIENT, store=store) for name in (NAME, "Local"))
    assert old["risk"] + 0.08 < new["risk"] and new["low"] < new["risk"] < new["high"]
    assert new["baseline"] + sum(new["contributions"].values()) == pytest.approx(
        new["risk"], abs=1e-9
    )


def test_training_patients_never_count_as_validation(store, tmp_path):
    same = ward(600).sample(frac=1, random_state=0)
    assert "trained on 600 of these 600" in refused(
        "validate", NAME, saved(same, tmp_path), store=store
    )
    same["Follow-up (days)"] += 30
    next_year = pd.concat([same, ward(200, seed=6)]).assign(**{"Patient ID": range(800)})
    answer = run_json("validate", NAME, saved(next_year, tmp_path), store=store)
    assert (answer["patients"], answer["excluded"]) == (
        200,
        {"Already in the training cohort": 600},
    )


def test_a_cohort_followed_too_briefly_says_what_cannot_be_estimated(store, tmp_path):
    brief = ward(300, seed=8)
    brief.loc[brief["Follow-up (days)"] > 400, ["Follow-up (days)", "Status"]] = [400, "Alive"]
    file = saved(brief, tmp_path)
    answer = run_json("validate", NAME, file, store=store)
    auc = next(each for each in answer["performance"] if each["measure"] == "auc")
    assert (
        auc["value"] is None and "followed" in auc["why_not"] and figures(answer)["harrell_c"] > 0.6
    )
    assert "to 400 days" in refused("validate", NAME, file, "--recalibrate", "Local", store=store)


def test_the_report_follows_tripod_and_keeps_users_text_as_text(store, tmp_path):
    run_json("validate", NAME, saved(sicker(300), tmp_path, "york.csv"), store=store)
    run_json("report", NAME, "--out", tmp_path / "report.html", store=store)
    report = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;Ward &amp; co" in report and "<b>Ward" not in report
    for part in (
        "TRIPOD+AI",
        "Authors to complete",
        "3-fold cross-validation",
        "seed 1",
        "york.csv",
        "numba",
    ):
        assert part in report


def test_the_facts_sheet_is_one_page(store, tmp_path):
    for seed in range(1, 5):
        run_json("validate", NAME, saved(ward(100, seed), tmp_path), store=store)
    run_json("report", NAME, "--facts", "--out", tmp_path / "facts.pdf", store=store)
    content = (tmp_path / "facts.pdf").read_bytes()
    assert content.count(b"/Type /Page") - content.count(b"/Type /Pages") == 1


def test_rotterdam_to_gbsg_reproduces_the_published_validation(tmp_path):
    predictors = ("Tumour size", "Grade", "Positive nodes (capped at 19)", "Nodes spline term")
    options = [part for name in predictors for part in ("--predictor", name)]
    options += ["--time", "Follow-up (years)", "--status", "Recurrence or death", "--event", "Yes"]
    options += ["--learner", "cox", "--horizon", "5", "--horizon", "4.99", "--name", "Rotterdam"]
    store = tmp_path / "store"
    run_json(
        "train", "risk", shared("cohorts/breast_rotterdam_development.csv"), *options, store=store
    )
    answer = run_json(
        "validate", "Rotterdam", shared("cohorts/breast_gbsg_validation.csv"), store=store
    )
    found = {(each["measure"], each["horizon"]): each["value"] for each in answer["performance"]}
    published = {
        ("harrell_c", None): 0.6524,
        ("auc", 4.99): 0.6774,
        ("brier", 4.99): 0.2249,
        ("observed_expected", 5): 1.0176,
        ("calibration_slope", 5): 1.0562,
        ("ici", 5): 0.0301,
        ("e50", 5): 0.0262,
        ("e90", 5): 0.0746,
    }
    assert {key: found[key] for key in published} == pytest.approx(published, abs=0.0005)


def test_follow_up_in_another_unit_is_converted_or_refused(store, tmp_path):
    other = ward(300, seed=9)
    expected = figures(run_json("validate", NAME, saved(other, tmp_path), store=store))
    other["Follow-up (weeks)"] = other.pop("Follow-up (days)") / 7
    file, time = saved(other, tmp_path), ("--time", "Follow-up (weeks)")
    assert "weeks" in refused("validate", NAME, file, *time, store=store)
    answer = run_json("validate", NAME, file, *time, "--time-unit", "weeks", store=store)
    assert figures(answer) == pytest.approx(expected)


def test_a_recalibrated_model_is_not_validated_on_its_local_patients(store, tmp_path):
    file = saved(sicker(300), tmp_path)
    run_json("validate", NAME, file, "--recalibrate", "Local", store=store)
    assert "trained on 300" in refused("validate", "Local", file, store=store)


def test_training_patients_are_known_by_id_when_predictors_are_few_and_the_file_has_grown(tmp_path):
    table, store = (
        ward(330)[["Patient ID", "Follow-up (days)", "Status", "Stage", "Finding 4"]],
        tmp_path / "store",
    )
    options = ("--name", "Few", "--effort", "quick", "--horizon", "500")
    run_json("train", "risk", saved(table[:300], tmp_path), *OUTCOME_OPTIONS, *options, store=store)
    table["Follow-up (days)"] += 40
    assert run_json("validate", "Few", saved(table, tmp_path), store=store)["patients"] == 30
    strangers = saved(ward(300, seed=11), tmp_path)  # the same IDs, by coincidence
    assert run_json("validate", "Few", strangers, store=store)["patients"] == 300


def test_a_recalibrated_model_remembers_its_parents_patients(store, tmp_path):
    run_json("validate", NAME, saved(sicker(300), tmp_path), "--recalibrate", "Local", store=store)
    assert "trained on 600" in refused("validate", "Local", saved(ward(600), tmp_path), store=store)


def test_a_failed_validation_shows_wherever_the_model_is_used(store, tmp_path):
    reversed_ages = ward(500, seed=12)
    reversed_ages[["Age (years)", "Marker 2"]] = [124, 0] - reversed_ages[
        ["Age (years)", "Marker 2"]
    ]
    run_json("validate", NAME, saved(reversed_ages, tmp_path), store=store)
    assert (
        "No better than chance on another cohort"
        in run("assess", NAME, *PATIENT, store=store).stdout
    )


def test_an_unknown_input_widens_the_range(store):
    def width(*answers):
        answer = run_json("assess", NAME, *answers, *PATIENT[1:], store=store)
        return answer["high"] - answer["low"]

    assert width("Age (years)=unknown") > 1.5 * width("Age (years)=62")


def test_no_risk_is_given_before_the_first_event(store):
    assert "from the first event" in refused(
        "assess", NAME, *PATIENT, "--horizon", "0.5", store=store
    )
