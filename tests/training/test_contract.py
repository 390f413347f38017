"""What must hold for every learner."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.coverage import coverage
from core.assess import assess, score_list
from core.cohort import TimeToEvent
from core.learners.judging import fit_and_judge
from core.learners.learner import Work
from core.progress import Meter
from core.reading.cohorts import build_cohort, match_patients
from core.reading.table import read_table
from core.setup import Source
from core.studies.catalogue import study_named
from core.validate.budget import budget_for
from core.validate.splits import plan_splits
from models_store.codec import encode
from models_store.store import Store
from tests.cohorts import SETUP, answers, saved, trained, ward

LEARNERS = ["ensemble", "elastic-net", "forest", "imputed-trees", "network", "svm", "cox"]
HORIZON = np.array([730.0])


@pytest.fixture(scope="module", params=LEARNERS)
def training(request, tmp_path_factory):
    return trained(ward(), tmp_path_factory.mktemp("ward"), settings={"learner": request.param})


def cohort_of(table, folder, setup=SETUP):
    return build_cohort(read_table(Source(saved(table, folder)), setup.reading), setup)[0]


def batch(model, table, folder, explain=False):
    file = read_table(Source(saved(table, folder, "list.csv")), model.setup.reading)
    columns, rows = score_list(
        model, match_patients(file, model.schema, model.setup), explain, Meter()
    )
    return [dict(zip(columns, row, strict=True)) for row in rows]


def risks(model, table, folder):
    return np.array([row["risk_730"] for row in batch(model, table, folder)])


def test_the_form_the_batch_and_the_reloaded_model_agree(training, tmp_path):
    store, patients = Store(tmp_path / "store"), ward(40, seed=1)
    reloaded = store.load(store.save(training, Source("cohort.csv")).id)
    rows = batch(training.model, patients, tmp_path, explain=True)
    with_gaps = np.flatnonzero(patients.isna().any(axis=1))
    for index in [0, 1, *with_gaps[:2]]:
        entries = answers(training.model, patients.iloc[index])
        first, again = assess(training.model, entries), assess(reloaded, entries)
        assert (first.risk, first.low, first.contributions) == (
            again.risk,
            again.low,
            again.contributions,
        )
        assert rows[index]["risk_730"] == pytest.approx(first.risk, abs=1e-12)
        for name, value in first.contributions.items():
            assert rows[index][f"shap_{name}"] == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize("horizon", [None, 411.5])
def test_shap_values_add_up_to_the_risk_shown(training, horizon):
    model = training.model
    for _, patient in ward(6, seed=2).iterrows():
        result = assess(model, answers(model, patient), horizon)
        assert list(result.contributions) == list(model.schema.names)
        assert result.baseline + sum(result.contributions.values()) == pytest.approx(
            result.risk, abs=1e-9
        )
        assert 0 <= result.low <= result.risk <= result.high <= 1
        assert (np.diff(result.curve.risk) >= 0).all()


def test_the_average_patient_is_synthetic_and_has_the_cohorts_risk(training, tmp_path):
    model, cohort = training.model, cohort_of(ward(), tmp_path)
    times = np.array([200.0, 730.0, model.longest_horizon])
    cohort_risk = model.predictor.risk(cohort.values, times).mean(axis=0)
    assert model.predictor.risk(model.background, times).mean(axis=0) == pytest.approx(
        cohort_risk, abs=0.01
    )
    assert not {tuple(row) for row in model.background} & {tuple(row) for row in cohort.values}
    stage = model.background[:, model.schema.names.index("Stage")]
    assert set(stage) == {0, 1, 2}


def test_it_finds_the_signal(training):
    concordance = training.model.validation.estimate("harrell_c")
    assert 0.6 < concordance.low < concordance.value < concordance.high < 0.8
    assert training.model.validation.estimate("ipa", 730).value > 0.05


@pytest.mark.parametrize("learner", LEARNERS)
def test_altering_held_out_patients_leaves_that_folds_fit_unchanged(learner, tmp_path):
    setup = replace(SETUP, settings={"learner": learner})
    setup = replace(setup, design=replace(setup.design, kind="hold-out"))
    cohort, budget = cohort_of(ward(150), tmp_path), replace(budget_for("standard", 150), trees=20)
    plan = plan_splits(cohort, setup.design, budget, seed=1)
    hidden, outcome = plan.judges, cohort.outcome
    altered = replace(
        cohort,
        values=np.where(hidden[:, None], cohort.values[::-1].round(), cohort.values),
        outcome=TimeToEvent(outcome.time + 5 * hidden, outcome.event ^ hidden),
    )
    work, chosen = Work((730.0,), budget, 1, 1, Meter()), study_named("risk").learner_for(setup)
    first, second = (fit_and_judge(chosen, each, plan, work) for each in (cohort, altered))
    assert encode(first.final.model) == encode(second.final.model)
    assert not np.array_equal(first.held_out.values, second.held_out.values, equal_nan=True)


def test_shuffled_outcomes_score_at_chance(tmp_path):
    found = []
    for seed in range(6):
        table = ward(300, seed)
        noise = np.random.default_rng(seed).normal(size=(300, 30)).round(2)
        table[[f"Noise {k}" for k in range(30)]] = noise
        outcome = ["Follow-up (days)", "Status"]
        table[outcome] = table[outcome].sample(frac=1, random_state=seed).to_numpy()
        validation = trained(
            table, tmp_path, effort="standard" if seed == 0 else "quick"
        ).model.validation
        found.append(
            [validation.estimate("harrell_c").value, validation.estimate("ipa", 730).value]
        )
    concordance, ipa = np.mean(found, axis=0)
    assert concordance == pytest.approx(0.5, abs=0.03)
    assert ipa < 0.005


def test_threads_do_not_change_the_model(tmp_path):
    one, two = (trained(ward(120), tmp_path, threads, effort="standard") for threads in (1, 2))
    assert encode(one.model) == encode(two.model)


@pytest.fixture(scope="module")
def usual_risks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("usual")
    return risks(trained(ward(), folder).model, ward(50, seed=3), folder)


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table[table.columns[::-1]],
        lambda table: table.assign(**{"Marker 2": (table["Marker 2"] + 1_000_000).round(3)}),
    ],
    ids=["reordered", "shifted"],
)
def test_reordering_or_shifting_columns_gives_the_same_risks(change, usual_risks, tmp_path):
    model = trained(change(ward()), tmp_path).model
    assert risks(model, change(ward(50, seed=3)), tmp_path) == pytest.approx(usual_risks, abs=1e-4)


def test_the_time_unit_does_not_change_the_risks(usual_risks, tmp_path):
    table = ward().rename(columns={"Follow-up (days)": "Weeks"}).eval("Weeks = Weeks / 8")
    outcome = replace(SETUP.outcome, time="Weeks", time_unit="weeks")
    model = trained(table, tmp_path, outcome=outcome, horizons=("91.25",)).model
    found = [row["risk_91.25"] for row in batch(model, ward(50, seed=3), tmp_path)]
    assert found == pytest.approx(usual_risks, abs=1e-9)


def test_awkward_column_names_change_risks_by_chance_only(usual_risks, tmp_path):
    names = dict(zip(ward().columns[3:], ["N", "index", "1", 'a="b"', "<b>"], strict=True))
    model = trained(ward().rename(columns=names), tmp_path, predictors=tuple(names.values())).model
    assert set(model.schema.names) == set(names.values())
    found = risks(model, ward(50, seed=3).rename(columns=names), tmp_path)
    assert np.abs(found - usual_risks).mean() < 0.01


@pytest.mark.parametrize("learner", ["ensemble", "cox"])
def test_a_patients_range_usually_holds_the_true_risk(learner):
    held, width = np.mean([coverage(learner, 300, 5, 0.5, True, seed) for seed in range(4)], axis=0)
    assert held > 0.85 and width < 0.3
