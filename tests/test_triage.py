import re
import shutil
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import simulate_candidates
from core.cohort import TimeToEvent
from core.learners.judging import fit_and_judge
from core.learners.learner import Work
from core.progress import Meter
from core.setup import Design, Setup
from core.studies.catalogue import study_named
from core.validate.budget import budget_for
from core.validate.splits import plan_splits
from models_store.codec import encode
from models_store.store import Store
from tests.cohorts import OUTCOME_OPTIONS, block_titled, refused, run, run_json, saved
from tests.sources import shared

QUICK = (*OUTCOME_OPTIONS, "--effort", "quick", "--horizon", "700")
REAL = {"Marker 1", "Marker 2", "Marker 3", "Finding 4", "Marker 5", "Marker 6", "Marker 7"}


def candidates(patients=200, seed=0, signal=1.5, columns=25):
    return simulate_candidates(patients, seed, signal).table().iloc[:, : 3 + columns]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("triage")
    file = saved(candidates(), folder)
    run_json("train", "triage", file, "--name", "Score", *QUICK, store=folder / "store")
    return folder


@pytest.fixture
def store(home, tmp_path):
    return shutil.copy(home / "store", tmp_path / "store")


def of_score(performance):
    return {each["measure"]: each["value"] for each in performance}


def by_pen(card, patient):
    """Add up the card as a person would, from its printed words alone."""
    least = most = 0
    lines = block_titled(card.sections, "Findings").rows[:-1]
    for number, (finding, *_, unknown, _) in enumerate(lines):
        if not finding:
            continue
        own = [lines[number], *takewhile(lambda line: not line[0], lines[number + 1 :])]
        options = "\n".join(cell for line in own for cell in line[1:-2])
        value, scored = patient[finding], [int(each) for each in re.findall(r"\d+", unknown)]
        for words, points in re.findall(r"☐ (.+)\n(\d+) point", options):
            edges = [float(each) for each in re.findall(r"-?[\d.]+", words)]
            edges = [-np.inf, *edges] if words.startswith("Under") else [*edges, np.inf]
            if words == value or (isinstance(value, float) and edges[0] <= value < edges[1]):
                scored = [int(points)]
        least, most = least + scored[0], most + scored[-1]
    return least, most


def test_it_keeps_real_variables_and_judges_the_score_on_unseen_patients(store):
    shown = run_json("models", "show", "Score", store=store)
    chosen, score = set(shown["predictors"]), of_score(shown["score"]["performance"])
    assert len(chosen & REAL) >= 5 and len(chosen - REAL) <= 1
    assert shown["left_out"]["Marker 25"] == "A candidate that was not selected."
    assert score["spearman"] > 0.95 and not shown["score"]["apparent"]
    assert score["harrell_c"] == pytest.approx(shown["performance"][0]["value"], abs=0.02)
    assert 0.6 < score["sensitivity"] < 1 and 0.6 < score["specificity"] < 1
    page = run("models", "show", "Score", store=store).stdout
    for part in (
        "How often each learner",
        "against the number of variables",
        "Bins for",
        "log-rank",
    ):
        assert part in page


def test_the_card_the_form_and_the_batch_give_the_same_total(store, tmp_path):
    opened, patients = Store(store), candidates(12, seed=5)
    listing = opened.find("Score")
    model, card = opened.load(listing.id), opened.report(listing, "card")
    names = list(model.schema.names)
    patients.loc[0, names[0]] = model.score.items[0].edges[0]
    patients.loc[1, names[0]] = patients.loc[2, names[:3]] = None
    run_json(
        "predict", "Score", saved(patients, tmp_path), "--out", tmp_path / "out.csv", store=store
    )
    batch = pd.read_csv(tmp_path / "out.csv")
    assert list(batch) == ["Patient ID", "risk_700", "points", "group", "note"]
    for (_, patient), (_, row) in zip(patients.iterrows(), batch.iterrows(), strict=True):
        entries = [
            f"{name}={'unknown' if pd.isna(patient[name]) else patient[name]}" for name in names
        ]
        form = run_json("assess", "Score", *entries, store=store)
        least, most = by_pen(card, patient)
        assert (form["points_low"], form["points_high"]) == (least, most)
        assert form["risk"] == pytest.approx(row["risk_700"])
        if least == most:
            group = "High" if least > model.score.cut_offs[0] else "Low"
            assert (
                (form["points"], form["group"]) == (row["points"], row["group"]) == (least, group)
            )
        else:
            assert form["points"] is None and pd.isna(row["points"])
            assert f"{least} to {most} points" in row["note"]
    assert batch["points"].isna().sum() == 2


def test_the_card_is_one_page_even_with_the_most_findings(tmp_path):
    table = candidates(300, columns=15)
    forced = [part for name in table.columns[3:] for part in ("--force", name, "in")]
    options = (*QUICK, *forced, "--most-variables", 15, "--groups", 3, "--name", "Long")
    store = tmp_path / "store"
    answer = run_json("train", "triage", saved(table, tmp_path), *options, store=store)
    assert answer["score"]["groups"] == ["Low", "Intermediate", "High"]
    run_json("report", "Long", "--card", "--out", tmp_path / "card.pdf", store=store)
    content = (tmp_path / "card.pdf").read_bytes()
    assert content.count(b"/Type /Page") - content.count(b"/Type /Pages") == 1


def test_variables_can_be_forced_and_capped_and_edges_follow_reference_limits(tmp_path):
    options = ["--force", "marker 21", "in", "--force", "Marker 1", "out", "--most-variables", 3]
    options += [
        "--force",
        "Marker 2",
        "in",
        "--limits",
        "Marker 2",
        "-0,77; 0.83",
        "--name",
        "Own",
        *QUICK,
    ]
    file, store = saved(candidates(), tmp_path), tmp_path / "store"
    answer = run_json("train", "triage", file, *options, store=store)
    chosen = set(answer["predictors"])
    assert len(chosen) == 3 and "Marker 21" in chosen and "Marker 1" not in chosen
    assert -0.77 in answer["score"]["points"]["Marker 2"]["edges"]
    assert "Marker 99" in refused(
        "train", "triage", file, *options, "--force", "Marker 99", "in", store=store
    )


@pytest.mark.parametrize("seed", range(3))
def test_with_no_signal_no_score_is_made(seed, tmp_path):
    file, store = saved(candidates(150, seed, 0, 58), tmp_path), tmp_path / "store"
    assert "No reliable variable was found" in refused(
        "train", "triage", file, "--name", "x", *QUICK, store=store
    )
    assert run_json("models", "list", store=store) == []


def test_selection_bins_and_cut_off_never_see_the_held_out_patients():
    cohort = simulate_candidates(160, 1, 1.5).cohort().of_variables(range(15))
    budget, outcome = budget_for("quick", 160), cohort.outcome
    plan = plan_splits(cohort, Design("hold-out"), budget, seed=1)
    hidden = plan.judges
    values = np.where(hidden[:, None], cohort.values[::-1], cohort.values)
    altered = replace(
        cohort, values=values, outcome=TimeToEvent(outcome.time, outcome.event ^ hidden)
    )
    learner, work = (
        study_named("triage").learner_for(Setup("triage")),
        Work((700.0,), budget, 1, 1, Meter()),
    )
    first, second = (fit_and_judge(learner, each, plan, work).final for each in (cohort, altered))
    assert first.kept == second.kept
    assert encode((first.model, first.extra.score)) == encode((second.model, second.extra.score))


@pytest.mark.parametrize("learner", ["forest", "cox"])
def test_a_forced_score_on_noise_scores_at_chance(learner, tmp_path):
    file = saved(candidates(400, 3, 0, 12), tmp_path)
    forced = [part for k in (1, 2, 3, 5, 6, 7) for part in ("--force", f"Marker {k}", "in")]
    options = ("--name", "x", "--learner", learner, *forced, *QUICK)
    answer = run_json("train", "triage", file, *options, store=tmp_path / "store")
    assert of_score(answer["score"]["performance"])["harrell_c"] == pytest.approx(0.5, abs=0.05)


def test_an_edit_is_a_new_version_that_is_apparent_until_validated(store, tmp_path):
    before = run_json("models", "show", "Score", store=store)
    edits = (
        "--edges",
        "Marker 1",
        "0",
        "--edges",
        "Marker 2",
        "-1 1",
        "--points",
        "Marker 2",
        "9 4 0",
    )
    after = run_json("models", "edit-score", "Score", *edits, "--groups", 3, store=store)
    points = after["score"]["points"]
    assert (
        after["version"] == 2
        and after["score"]["apparent"]
        and len(after["score"]["cut_offs"]) == 2
    )
    assert points["Marker 2"]["points"] == [9, 4, 0]
    assert points["Marker 1"]["points"][0] == 0 < points["Marker 1"]["points"][1]
    assert points["Marker 3"] == before["score"]["points"]["Marker 3"]
    assert run_json("models", "show", "Score", "--version", 1, store=store) == before
    assert "apparent" in run_json("models", "list", store=store)[0]["status"]
    assert "that figure is apparent" in " ".join(
        run("models", "show", "Score", store=store).stdout.split()
    )
    other = saved(candidates(300, seed=8), tmp_path)
    validated = run("validate", "Score", other, "--recalibrate", "Local", store=store).stdout
    assert "Patients clustered by their findings" in validated and "Risk groups" in validated
    assert "that figure is apparent" not in " ".join(
        run("models", "show", "Score", store=store).stdout.split()
    )
    assert not run_json("models", "show", "Score", store=store)["score"]["apparent"]
    assert run_json("models", "show", "Local", store=store)["score"]["points"] == points


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ((), "leave the score as it is"),
        (("--edges", "Marker 1", "1 0"), "must rise"),
        (("--points", "Marker 1", "1"), "1 values were given"),
        (("--points", "Finding 4", "0 1.5"), "whole numbers"),
        (
            ("--edges", "Marker 1", "50", "--points", "Marker 1", "0 90", "--cut-offs", "80"),
            "No training patient",
        ),
        (("--edges", "Marker 1", "0", "--points", "Marker 1", "90 0"), "had a lower risk"),
        (("--cut-offs", "900"), "rising, from 0"),
        (("--cut-offs", "3", "--file", "moved.csv"), "Choose the file that it was trained from"),
    ],
)
def test_a_bad_edit_is_refused_and_stores_nothing(store, edits, message):
    assert message in refused("models", "edit-score", "Score", *edits, store=store)
    assert len(run_json("models", "list", store=store)) == 1


def test_a_score_from_the_pbc_trial_holds_in_the_other_patients(tmp_path):
    file, store = shared("cohorts/pbc.csv"), tmp_path / "store"
    options = [*OUTCOME_OPTIONS, "--censored", "Alive", "--censored", "Transplant", "--name", "PBC"]
    run_json(
        "train",
        "triage",
        file,
        *options,
        "--effort",
        "quick",
        "--include",
        "Cohort",
        "Trial",
        store=store,
    )
    answer = run_json("validate", "PBC", file, "--include", "Cohort", "Non-trial", store=store)
    score = of_score(answer["score_performance"])
    assert answer["patients"] == 106 and score["spearman"] >= 0.95
    assert score["harrell_c"] == pytest.approx(answer["performance"][0]["value"], abs=0.02)
