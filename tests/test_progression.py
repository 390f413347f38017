"""The progression study, against simulated cohorts whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import assess_states
from core.blocks import IconArray, Table, Text
from core.pipeline import train_from_file
from core.problems import Refusal
from core.report.model_page import model_page
from core.report.patient_states import course_result
from core.setup import Source
from core.states import NOW, STATE, STAY, TARGET, Standing
from tests.cohorts import refused, run, run_json, saved
from tests.states import SETUP, STATES, IllnessDeath

MARKOV, SEMI_MARKOV = IllnessDeath(markov=True), IllnessDeath(markov=False)
PATIENT = {"Marker 1": "0.5", "Marker 2": "0.5", "Marker 3": "0"}
X, ILL = np.array([0.5, 0.5, 0]), Standing(1, 2.0, 2.5)
WHEN_ILL = {STATE: "Ill", NOW: "2.5", STAY: "0.5"}
OPTIONS = (
    *(
        "--state",
        "Ill",
        "Years to illness",
        "Ill",
        "Yes",
        "--state",
        "Dead",
        "Years",
        "Died",
        "Yes",
    ),
    *("--horizon", "3", "--effort", "quick", "--time-unit", "years"),
)


def trained(table, folder, threads=None, **settings):
    setup = replace(SETUP, settings=settings)
    return train_from_file(Source(saved(table, folder)), setup, threads).model


def blocks(model, tab):
    return {b.title: b for each in model_page(model) if each.title == tab for b in each.blocks}


def errors(model, process):
    """The largest gap from the truth, from the start and once ill."""
    found = (assess_states.assess(model, PATIENT | own, 2).at_horizon for own in ({}, WHEN_ILL))
    truths = (process.truth(X, 2, standing) for standing in (None, ILL))
    return [np.abs(each - truth).max() for each, truth in zip(found, truths, strict=True)]


@pytest.fixture(scope="module")
def semi_markov(tmp_path_factory):
    return trained(SEMI_MARKOV.table(3000), tmp_path_factory.mktemp("states"))


def test_the_default_model_comes_near_the_truth(semi_markov):
    assert max(errors(semi_markov, SEMI_MARKOV)) < 0.05


@pytest.mark.parametrize(
    ("process", "clock", "verdict"),
    [(MARKOV, "forward", "Clock forward"), (SEMI_MARKOV, "reset", "Clock reset")],
)
def test_the_right_clock_finds_the_truth_and_the_check_names_it(tmp_path, process, clock, verdict):
    model = trained(process.table(5000, seed=2), tmp_path, clock=clock, learner="lasso")
    assert max(errors(model, process)) < 0.03
    assert (
        blocks(model, "Transitions")["Does it matter when a state was entered?"].rows[0][-1]
        == verdict
    )


def test_each_transition_has_its_own_variable_and_every_learner(semi_markov):
    found = blocks(semi_markov, "Transitions")
    assert found["What matters for Well → Ill"].bars[0].label == "Marker 1"
    assert found["What matters for Ill → Dead"].bars[0].label == "Marker 2"
    rows = found["Learners compared on each transition"].rows
    falling_ill, no_signal = ([float(row[2].split()[0]) for row in rows[at:][:4]] for at in (0, 4))
    assert min(falling_ill) > 0.62 and max(no_signal) < 0.55


def test_a_result_adds_up(semi_markov):
    course = assess_states.assess(semi_markov, PATIENT | {TARGET: "Ill"})
    reaching = course.reaching
    assert reaching.baseline + sum(reaching.contributions.values()) == pytest.approx(reaching.risk)
    assert course.at_horizon[1] < reaching.risk < course.at_horizon[1:].sum()
    assert course.expected_stays.sum() == pytest.approx(3)
    assert (course.chances >= 0).all() and course.chances.sum(axis=1) == pytest.approx(1)
    icons = next(each for each in course_result(course) if isinstance(each, IconArray))
    assert sum(count for _, count in icons.groups) == 100
    once_ill = course_result(assess_states.assess(semi_markov, PATIENT | WHEN_ILL))
    table = next(each for each in once_ill if isinstance(each, Table))
    assert [row[0] for row in table.rows] == ["Ill", "Dead"]


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({STAY: "3"}, "longer than"),
        ({NOW: "-1"}, "negative"),
        ({STAY: "unknown"}, "must be known"),
        ({TARGET: "Ill"}, "does not follow"),
        ({STATE: "Dead"}, "known answers"),
        ({NOW: "10", STAY: "9"}, "Too few"),
    ],
)
def test_a_standing_that_cannot_be_answered_is_refused(semi_markov, answers, cause):
    with pytest.raises(Refusal, match=cause):
        assess_states.assess(semi_markov, PATIENT | WHEN_ILL | answers)


def test_a_rare_transition_has_no_predictors_and_threads_change_nothing(tmp_path):
    table = SEMI_MARKOV.table(250)
    direct = table.index[(table["Ill"] == "No") & (table["Died"] == "Yes")]
    one, two = (trained(table.drop(direct[1:]), tmp_path, threads) for threads in (1, 2))
    note = blocks(one, "Overview")["Well → Dead"]
    assert isinstance(note, Text) and "same for everyone" in note.text
    first, second = (assess_states.assess(model, PATIENT) for model in (one, two))
    assert (
        np.array_equal(first.chances, second.chances) and first.reaching.low == second.reaching.low
    )


def test_patients_who_start_ill_are_judged_from_there(tmp_path):
    table = SEMI_MARKOV.table(1500)
    late = (table["Ill"] == "Yes") & (table.index % 2 == 0)
    table.loc[late, "Years"] -= table["Years to illness"]
    table.loc[late, "Years to illness"] = 0
    model = trained(table, tmp_path, learner="lasso")
    assert model.validation.estimate("observed_expected", 3.0).value == pytest.approx(1, abs=0.1)


def test_the_command_line_from_training_to_another_cohort(tmp_path):
    store, out = tmp_path / "models.sqlite", tmp_path / "out.csv"
    file = saved(SEMI_MARKOV.table(300), tmp_path)
    run_json("train", "progression", file, "--name", "P", *OPTIONS, store=store)
    run("predict", "P", file, "--out", out, store=store)
    scored, table = pd.read_csv(out), pd.read_csv(file)
    assert list(scored) == ["Patient ID", "Start_3", "Ill_3", "Dead_3", "note"]
    answers = [f"{name}={table[name][0]}" for name in PATIENT]
    one = run_json("assess", "P", *answers, store=store)
    assert list(one["states"].values()) == pytest.approx(scored.iloc[0, 1:4].tolist(), abs=1e-5)
    assert one["risk"] == pytest.approx(one["states"]["Dead"])
    ill = ("--in-state", "Ill", "--since-start", "1", "--horizon", "1")
    assert "must be known" in refused("assess", "P", *answers, *ill, store=store)
    later = run_json("assess", "P", *answers, *ill, "--since-entering", "0.5", store=store)
    assert later["states"]["Start"] == 0
    other = saved(SEMI_MARKOV.table(300, seed=1), tmp_path, "other.csv")
    assert run_json("validate", "P", other, store=store)["patients"] == 300
    run("report", "P", "--out", tmp_path / "report.html", store=store)
    report = (tmp_path / "report.html").read_text()
    assert "Learners compared on each transition" in report
    assert report.count("Each state at 3 years") >= 2  # in training, and on the other cohort


def test_times_in_whole_years_do_not_lower_the_chances(tmp_path):
    random = np.random.default_rng(0)
    ends = random.exponential(2.5, (2, 3000))
    years, first = np.ceil(ends.min(axis=0)).clip(max=6), ends.min(axis=0) < 6
    table = SEMI_MARKOV.table(3000).assign(Years=years, **{"Years to illness": years})
    table["Ill"] = np.where(first & (ends[0] < ends[1]), "Yes", "No")
    table["Died"] = np.where(first & (ends[0] > ends[1]), "Yes", "No")
    setup = replace(SETUP, progression=replace(STATES, structure="competing"), horizons=("2",))
    model = train_from_file(Source(saved(table, tmp_path)), setup).model
    assert model.validation.estimate("observed_expected", 2.0).value == pytest.approx(1, abs=0.04)


def lost_when_ill(table, after):
    """Follow-up ends this long after illness."""
    lost = (table["Ill"] == "Yes") & (table["Years"] > table["Years to illness"] + after)
    return table.assign(
        Years=table["Years"].mask(lost, table["Years to illness"] + after),
        Died=table["Died"].mask(lost, "No"),
    )


def test_a_patient_who_has_outlasted_nearly_all_like_them_gets_no_number(semi_markov):
    answers = PATIENT | {"Marker 2": "2.5", STATE: "Ill", NOW: "4", STAY: "3.5"}
    with pytest.raises(Refusal, match="Fewer than 1 in 10"):
        assess_states.assess(semi_markov, answers, 1)


@pytest.mark.parametrize("clock", ["entry", "reset"])
def test_a_horizon_beyond_a_later_states_follow_up_is_refused(tmp_path, clock):
    with pytest.raises(Refusal, match="long enough after entering"):
        trained(lost_when_ill(SEMI_MARKOV.table(400), 1), tmp_path, clock=clock)


def test_dropout_from_one_state_does_not_condemn_a_right_model(tmp_path):
    whole = SEMI_MARKOV.table(3000)
    table = lost_when_ill(whole, np.random.default_rng(0).exponential(2.5, len(whole)))
    model = trained(table, tmp_path, learner="lasso")
    assert model.validation.estimate("observed_expected", 5.0).value == pytest.approx(1, abs=0.05)
    assert "Uneven follow-up" in blocks(model, "Overview")
    for _, predicted, observed, *_ in blocks(model, "States")["Each state at 5 years"].rows:
        assert abs(int(predicted.split("%")[0]) - int(observed.split("%")[0])) <= 2


def test_deaths_on_the_first_day_are_moves_like_any_other(tmp_path):
    table = SEMI_MARKOV.table(600)
    table.loc[:59, ["Years to illness", "Ill", "Years", "Died"]] = [0, "No", 0, "Yes"]
    model = trained(table, tmp_path, learner="lasso")
    assert model.flow.patients == 600
    assert model.validation.estimate("observed_expected", 3.0).value == pytest.approx(1, abs=0.07)


def test_the_forests_rank_late_entrants_rightly_on_the_forward_clock(tmp_path):
    model = trained(MARKOV.table(3000), tmp_path, clock="forward")
    for marker in (-1, 1):
        answers = PATIENT | {"Marker 2": str(marker), STATE: "Ill", NOW: "4", STAY: "0"}
        truth = MARKOV.truth(np.array([0.5, marker, 0]), 1, Standing(1, 4, 4))
        assert assess_states.assess(model, answers, 1).at_horizon == pytest.approx(truth, abs=0.1)
