"""Estimators and measures with a competing event."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.cohort import TimeToEvent
from core.estimators.fine_gray import rising_line
from core.estimators.incidence import aalen_johansen, compare_groups, spared, swapped
from core.validate.bootstrap import draw_counts
from core.validate.curves import decision_curve, roc_curve
from core.validate.groups import classing_accuracy, group_risk
from core.validate.performance import measure
from tests.competing import race
from tests.sources import shared
from tests.statistics.cohorts import one_horizon, point_values, tied_outcome

# survival 3.8-12 (concordance, finegray, coxph), riskRegression 2026.3.11 (Score) and
# cmprsk 2.2-12 (cuminc), on the cohort of `tied`.
FROM_R = {
    "harrell_c": 0.70737569655,
    "auc": 0.78429026193,
    "brier": 0.17795623417,
    "ipa": 0.22427834772,
    "observed_expected": 0.89679527452,
    "calibration_slope": 1.0345129142,
    "ici": 0.044236662174,
    "e50": 0.042517379971,
    "e90": 0.057086594620,
}
GRAY_FROM_R = 10.1426270472131


def outcome_of(time, cause):
    cause = np.array(cause)
    return TimeToEvent(np.array(time, float), cause == 1, None, cause == 2)


def tied():
    cohort = race(400, seed=1, step=30.0)
    return cohort, cohort.incidence(800).round(2).clip(min=0.01)


def test_incidence_worked_on_paper():
    outcome = outcome_of(range(1, 7), [0, 1, 1, 2, 2, 0])
    assert 1 - spared(swapped(outcome)).at([3.5, 4, 6]) == pytest.approx([0, 0.2, 0.4])
    assert 1 - spared(outcome).at([6]) == pytest.approx(0.4)


def test_incidence_and_its_error_match_r():
    table = pd.read_csv(shared("reference/mgus2_competing.csv"))
    cases = json.loads(shared("reference/cumulative_incidence.json").read_text())["cases"]
    wanted, outcome = cases["overall"]["result"], outcome_of(table["time"], table["cause"])
    for column, own in ((1, outcome), (2, swapped(outcome))):
        time, incidence, error = aalen_johansen(own)
        assert time == pytest.approx(wanted["time"])
        assert incidence == pytest.approx(np.array(wanted["pstate"])[:, column], abs=1e-12)
        assert error == pytest.approx(np.array(wanted["std.err"])[:, column], abs=1e-8)


def test_measures_and_grays_test_match_r():
    cohort, risk = tied()
    assert point_values(cohort.outcome, one_horizon(risk, 600), 600, FROM_R) == pytest.approx(
        FROM_R, abs=1e-8
    )
    test = compare_groups(cohort.outcome, np.digitize(cohort.values[:, 1], [-0.5, 0.5]))
    assert (test.statistic, test.degrees_of_freedom) == (pytest.approx(GRAY_FROM_R), 2)


def test_wolbers_c_worked_on_paper():
    # Weights: 1/5 for the competing event, then 4/15 for each event and for the last patient.
    outcome, risk = outcome_of(range(1, 6), [2, 0, 1, 1, 0]), [0.5, 0.1, 0.6, 0.4, 0.2]
    found = point_values(outcome, one_horizon(risk, 4), 4, ("harrell_c", "uno_c", "auc"))
    assert found == pytest.approx({"harrell_c": 4 / 5, "uno_c": 15 / 18, "auc": 11 / 14})


def test_without_censoring_a_competing_event_is_simply_a_non_case():
    outcome = outcome_of([1, 2, 3, 4, 9, 9], [2, 1, 2, 1, 0, 0])
    risk = np.array([0.9, 0.8, 0.1, 0.2, 0.7, 0.1])
    found = classing_accuracy(outcome, (risk > 0.5)[None] * 1.0, 5, 0, 0, 1)
    assert [each.value for each in found] == pytest.approx([1 / 2, 2 / 4, 1 / 3, 2 / 3])
    benefit = decision_curve(outcome, one_horizon(risk, 5), 5, 0, 0, 1, np.array([0.5]))
    assert (benefit.model.value[0], benefit.treat_all.value[0]) == pytest.approx((-1 / 6, -2 / 6))
    roc = roc_curve(outcome, one_horizon(risk, 5), 5)
    assert roc.false_positive_rate[roc.threshold == 0.9] == pytest.approx(1 / 4)


def test_a_group_in_which_everyone_had_an_event_has_a_known_risk_ever_after():
    found = group_risk(outcome_of([1, 2], [1, 2]), np.ones((1, 2), bool), np.array([5.0]))
    assert found.risk == pytest.approx(0.5)


def test_a_competing_event_that_nobody_had_changes_nothing():
    outcome, risk = tied_outcome(0, delayed=True), np.random.default_rng(0).random(60)
    named = replace(outcome, competing=np.zeros(60, bool))
    both = [point_values(each, one_horizon(risk, 12), 12) for each in (outcome, named)]
    assert both[0] == both[1]


def test_a_resample_scores_as_the_cohort_of_its_copies():
    cohort, risk = tied()
    found = measure(cohort.outcome, one_horizon(risk, 600), [600], 1, 3, 1, ("uno_c", *FROM_R))
    copies = np.repeat(np.arange(400), draw_counts(400, 1, 3, 0)[:, 0].astype(int))
    wanted = point_values(cohort.outcome[copies], one_horizon(risk[copies], 600), 600)
    for estimate, (value,) in zip(found.estimates, found.replicates, strict=True):
        assert value == pytest.approx(wanted[estimate.measure], abs=2e-3)


def test_true_incidences_are_calibrated_and_late_entry_does_not_bias_the_measures():
    cohort = race(40_000, step=1e-3)
    risk, entry = cohort.incidence(600), np.random.default_rng(1).uniform(-200, 500, 40_000)
    seen = entry < cohort.outcome.time
    late = replace(cohort.outcome, entry=entry.clip(min=0))[seen]
    whole = point_values(cohort.outcome, one_horizon(risk, 600), 600)
    truncated = point_values(late, one_horizon(risk[seen], 600), 600)
    assert whole["observed_expected"] == pytest.approx(1, abs=0.02) and whole["ici"] < 0.02
    for name in ("uno_c", "auc", "brier", "observed_expected", "calibration_slope"):
        assert truncated[name] == pytest.approx(whole[name], rel=0.03)
    assert 1 - spared(late).at(600) == pytest.approx(risk.mean(), abs=0.01)


def test_a_line_on_an_index_gives_incidences():
    cohort, times = race(5_000), np.array([600.0])
    for index in (cohort.values[:, 0] + 7, -cohort.values[:, 0], np.ones(5_000)):
        slope, baseline = rising_line(index, cohort.outcome, times)
        mean = -np.expm1(-baseline * np.exp(slope * index)).mean()
        assert slope >= 0 and mean == pytest.approx(cohort.incidence(600).mean(), abs=0.02)
