import pandas as pd
import pytest

from benchmarks.simulated import simulate_visits
from models_store.store import Store
from tests.cohorts import OUTCOME_OPTIONS, block_titled, refused, run, run_json, saved
from tests.sources import shared

LANDMARK = (*OUTCOME_OPTIONS, "--visit-time", "Visit day", "--landmark", "365", "--effort", "quick")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("biomarkers")
    file, options = (
        saved(simulate_visits(350, markers=4), folder),
        ("--name", "Climb", "--horizon", 600),
    )
    run_json("train", "biomarkers", file, *LANDMARK, *options, store=folder / "store")
    return folder / "store"


def page_of(store, name):
    return Store(store).page(Store(store).find(name).id)


def compared(page):
    rows = block_titled(page, "Learners compared").rows
    return {row[0].removesuffix(" (this model)"): float(row[1].split()[0]) for row in rows}


def typed(visits, model):
    return [
        f"{name}="
        + (
            "; ".join(f"{v}@{t}" for t, v in visits[["Visit day", name]].to_numpy())
            if "Marker" in name
            else str(visits[name].iloc[0])
        )
        for name in model["predictors"]
    ]


def test_a_marker_whose_change_drives_the_hazard_is_found(store):
    page = page_of(store, "Climb")
    found = compared(page)
    for learner in (
        "Forest, log-rank",
        "Forest, log-rank score",
        "SVM, additive kernel",
        "SVM, linear kernel",
        "SVM, RBF kernel",
    ):
        assert found[f"{learner}: change"] > found[f"{learner}: mean"] + 0.1
    assert found["Chosen in each fold"] > found["Baseline only"] + 0.05
    leader, *others = block_titled(page, "Permutation importance").bars
    assert leader.label == "Marker 1" and leader.low > max(each.high for each in others)
    name, direction, _ = block_titled(page, "Each marker's direction").rows[0]
    assert (name.split(",")[0], direction) == ("Marker 1", "Higher")
    error = block_titled(page, "Out-of-bag error against the number of trees").series[0].y
    assert error[0] > error[-1] == pytest.approx(1 - found["Chosen in each fold"], abs=0.05)


def test_a_marker_that_only_drifts_with_time_scores_at_chance(tmp_path):
    found = []
    for seed in range(3):
        table = simulate_visits(400, seed=seed).drop(columns=["Marker 1", "Marker 3"])
        answer = run_json(
            "train",
            "biomarkers",
            saved(table, tmp_path),
            *LANDMARK,
            "--name",
            "x",
            store=tmp_path / "store",
        )
        found.append(answer["performance"][0]["value"])
    assert sum(found) / 3 == pytest.approx(0.5, abs=0.035)


def test_the_smallest_good_set_is_retrained_with_the_choice_inside_the_folds(store):
    shown = run_json("models", "show", "Climb", store=store)
    assert shown["suggested"] == {"keep": "1"}
    options = (
        "--like",
        "Climb",
        "--keep",
        1,
        "--name",
        "Small",
        "--summary",
        "slope",
        "--learner",
        "svm",
    )
    small = run_json("train", "biomarkers", store.parent / "cohort.csv", *options, store=store)
    assert small["variables"] == ["Marker 1, slope"] and small["predictors"] == ["Marker 1"]
    assert small["performance"][0]["value"] > shown["performance"][0]["value"] - 0.02


def test_the_form_and_the_batch_agree_and_ignore_later_visits(store, tmp_path):
    model, table = run_json("models", "show", "Climb", store=store), simulate_visits(8, 4, seed=3)
    table.loc[table["Visit day"] > 365, "Marker 1"] += 5
    run_json("predict", "Climb", saved(table, tmp_path), "--out", tmp_path / "out.csv", store=store)
    batch = pd.read_csv(tmp_path / "out.csv", index_col=0)
    assert list(batch) == ["risk_600", "note"] and list(batch.index) == list(range(1, 9))
    for patient, visits in table[table["Follow-up (days)"] > 500].groupby("Patient ID"):
        early = run_json(
            "assess", "Climb", *typed(visits[visits["Visit day"] <= 365], model), store=store
        )
        every = run_json("assess", "Climb", *typed(visits[::-1], model), store=store)
        assert early["risk"] == every["risk"] == pytest.approx(batch["risk_600"][patient])
        assert "after the landmark" in every["cautions"][0]
        assert every["baseline"] + sum(every["contributions"].values()) == pytest.approx(
            every["risk"]
        )
    baseline = [each for each in typed(visits, model) if "Baseline" in each]
    from_file = run_json(
        "assess", "Climb", *baseline, "--visits", saved(visits, tmp_path), store=store
    )
    assert from_file["risk"] == early["risk"]
    assert (
        "within 600 days of the landmark"
        in run("assess", "Climb", *typed(visits, model), store=store).stdout
    )


def test_a_marker_needs_its_times(store):
    answers = ["Baseline 1=0", "Baseline 2=0", *(f"Marker {k}=20" for k in range(1, 5))]
    assert "has no time" in refused("assess", "Climb", *answers, store=store)


def test_it_is_validated_and_recalibrated_on_another_cohort(store, tmp_path):
    other = saved(simulate_visits(200, markers=4, seed=9), tmp_path)
    answer = run_json("validate", "Climb", other, "--recalibrate", "Local", store=store)
    assert answer["performance"][0]["value"] > 0.66 and answer["recalibrated"]["landmark"] == 365
    assert "trained on" in refused("validate", "Climb", store.parent / "cohort.csv", store=store)


@pytest.mark.parametrize(
    ("file", "options", "patients"),
    [
        (
            "pbcseq_visits.csv",
            [
                "Follow-up (days)",
                "Visit day",
                730,
                "--censored",
                "Alive",
                "--censored",
                "Transplant",
            ],
            278,
        ),
        ("hiv_ddi_ddc_visits.csv", ["Follow-up (months)", "Visit month", 6], 403),
    ],
)
def test_real_cohorts_train_beside_a_baseline_only_model(file, options, patients, tmp_path):
    time, visit_time, landmark, *others = options
    named = (
        "--time",
        time,
        "--visit-time",
        visit_time,
        "--landmark",
        landmark,
        *OUTCOME_OPTIONS[2:],
        *others,
    )
    store = tmp_path / "store"
    answer = run_json(
        "train",
        "biomarkers",
        shared(f"cohorts/{file}"),
        *named,
        "--name",
        "x",
        "--effort",
        "quick",
        store=store,
    )
    found = compared(page_of(store, "x"))
    assert (
        answer["patients"] == patients
        and found["Chosen in each fold"] > found["Baseline only"] - 0.02
    )
