from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulated import simulate
from core.cohort import Cohort
from core.problems import Refusal
from core.report.model_page import model_page
from core.schema import Schema
from core.setup import Design
from core.validate.budget import budget_for
from core.validate.splits import plan_splits
from tests.cohorts import block_titled, trained, ward


@given(st.integers(30, 200), st.integers(2, 10), st.integers(1, 3), st.integers(0, 1000))
def test_each_repeat_holds_out_every_patient_once_with_events_spread_evenly(
    size, folds, repeats, seed
):
    simulated = simulate(size, seed=seed)
    cohort = Cohort(Schema(()), simulated.values, simulated.outcome)
    plan = plan_splits(
        cohort, Design(folds=folds, repeats=repeats), budget_for("quick", size), seed
    )
    held_out = np.array([split.held_out for split in plan.splits]).reshape(repeats, folds, size)
    assert (held_out.sum(axis=1) == 1).all()
    assert np.ptp((held_out & cohort.outcome.event).sum(axis=2)) <= 1


def test_a_sealed_hold_out_is_never_trained_on(tmp_path):
    model = trained(ward(400), tmp_path, design=Design("hold-out", hold_out_share=0.3)).model
    assert (model.validation.patients, model.validation.events) == (120, 60)
    assert model.trained_on == (280, 140)
    assert model.case_mix[0].known + model.case_mix[0].missing == 280
    assert block_titled(model_page(model), "Difference in case mix").columns[2] == "Hold-out"


def test_a_split_by_date_trains_on_earlier_patients_only(tmp_path):
    table = ward(400)
    table["Admitted"] = pd.date_range("2020-01-13", periods=400).strftime("%Y-%m-%d")
    design = Design("by-date", "Admitted", "2020-11-08")
    model = trained(table, tmp_path, design=design).model
    assert model.validation.patients == 100 and "from 2020-11-08 on" in model.validation.description
    earlier = trained(table[:300], tmp_path).model
    assert np.array_equal(
        model.predictor.risk(model.background, model.times),
        earlier.predictor.risk(model.background, model.times),
    )
    with pytest.raises(Refusal, match="to train on"):
        trained(table, tmp_path, design=replace(design, split_date="2019-01-01"))


def test_leaving_out_each_site_shows_the_site_that_differs(tmp_path):
    table = ward(900)
    table["Hospital"] = np.tile(["North", "South", "West"], 300)
    table.loc[table["Hospital"] == "West", "Follow-up (days)"] //= 2
    model = trained(table, tmp_path, design=Design("by-site", "Hospital"), horizons=("400",)).model
    assert "Hospital" not in model.schema.names and model.validation.patients == 900
    ratios = {
        row[0]: float(row[4].split()[0])
        for row in block_titled(model_page(model), "Subgroups").rows
    }
    assert ratios["Hospital: West"] > 1.5 and ratios["Hospital: North"] < 0.95


def test_a_sealed_hold_out_does_not_widen_the_range_seen_in_training(tmp_path):
    table = ward(200)
    table["Admitted"] = pd.date_range("2020-01-13", periods=200).strftime("%Y-%m-%d")
    table.loc[199, "Marker 5"] = 6.5
    model = trained(table, tmp_path, design=Design("by-date", "Admitted")).model
    assert (
        model.schema.variables[model.schema.index("Marker 5")].seen[1]
        == table["Marker 5"][:150].max()
    )


def test_sites_that_differ_only_in_overall_risk_do_not_rank_backwards(tmp_path):
    table = ward(900, signal=0)
    table["Hospital"] = np.tile(["North", "South", "West"], 300)
    table["Follow-up (days)"] = np.ceil(table["Follow-up (days)"] * np.tile([0.3, 1, 3], 300))
    model = trained(table, tmp_path, design=Design("by-site", "Hospital"), horizons=("300",)).model
    assert model.validation.estimate("harrell_c").value == pytest.approx(0.5, abs=0.04)
    assert "clearly off at" in block_titled(model_page(model), "From site to site").text
