import numpy as np
import pytest
from numpy.testing import assert_allclose

from benchmarks.simulated import simulate
from core.validate.curves import calibration_curve, decision_curve, over_time, roc_curve
from core.validate.performance import measure
from tests.statistics.cohorts import (
    gbsg,
    one_horizon,
    outcome_of,
    point_values,
    true_predictions,
    truncated,
)

LARGE = simulate(40_000, seed=4)


def test_a_roc_curve_worked_on_paper():
    outcome = outcome_of([1, 2, 3, 5, 6], [1, 0, 1, 1, 0])
    curve = roc_curve(outcome, one_horizon([0.8, 0.9, 0.4, 0.4, 0.2], 4), 4)
    assert_allclose(curve.threshold[1:], [0.8, 0.4, 0.2])
    assert_allclose(curve.sensitivity, [0, 3 / 7, 1, 1])
    assert_allclose(curve.false_positive_rate, [0, 0, 1 / 2, 1])


def test_the_area_under_the_roc_curve_is_the_auc():
    outcome, predictions = gbsg("days")
    curve = roc_curve(outcome, [predictions, predictions], 1825)
    area = np.trapezoid(curve.sensitivity, curve.false_positive_rate)
    assert area == pytest.approx(point_values(outcome, [predictions], 1825)["auc"], abs=5e-4)


def test_bands_over_time_are_the_measures_intervals():
    outcome, predictions = gbsg("tied")
    curves = over_time(outcome, [predictions], 64, 5, 1)
    performance = measure(outcome, [predictions], predictions.times, 64, 5, 1, ["auc", "brier"])
    for name, band in (("auc", curves.auc), ("brier", curves.brier)):
        estimates = [performance.of(name, time) for time in predictions.times]
        expected = [(e.horizon, e.value, e.low, e.high) for e in estimates]
        assert_allclose(np.c_[band.x, band.value, band.low, band.high], expected)


def test_times_without_events_or_follow_up_are_left_off():
    cohort = simulate(200)
    curves = over_time(cohort.outcome, [true_predictions(cohort, [0.1, 800, 1e9])], 0, 0, 1)
    assert (curves.auc.x.tolist(), curves.brier.x.tolist()) == ([800], [0.1, 800])


@pytest.mark.parametrize("delayed", [False, True])
def test_calibration_finds_a_known_distortion(delayed):
    seen, outcome = truncated(LARGE.outcome, 700 * delayed)
    too_high = 1 - (1 - LARGE.true_risk(800)[seen]) ** 2
    curve = calibration_curve(outcome, one_horizon(too_high, 800), 800, 0, 0, 1)
    assert len(curve.groups.x) == 10
    assert_allclose(curve.smooth.value, 1 - np.sqrt(1 - curve.smooth.x), atol=0.02)
    assert_allclose(curve.groups.value[:9], 1 - np.sqrt(1 - curve.groups.x[:9]), atol=0.03)


def test_calibration_bands_surround_their_curves():
    outcome, predictions = gbsg("days")
    curve = calibration_curve(outcome, [predictions], 1095, 64, 0, 1)
    for band in (curve.smooth, curve.groups):
        assert len(band.x) >= 10
        assert ((band.low < band.value) & (band.value < band.high)).all()


def test_a_group_without_events_still_has_an_interval():
    outcome = outcome_of([1] * 20 + [9] * 40, [1] * 20 + [0] * 40)
    repeats = one_horizon([0.7] * 30 + [0.1] * 30, 5)
    groups = calibration_curve(outcome, repeats, 5, 0, 0, 1).groups
    assert_allclose([groups.x, groups.value], [[0.1, 0.7], [0, 2 / 3]])
    assert (1 - groups.high[0]) ** 30 == pytest.approx(0.025)


def test_net_benefit_under_late_entry_is_the_whole_populations():
    risk, thresholds = LARGE.true_risk(800), np.array([0.2, 0.4, 0.6])
    seen, outcome = truncated(LARGE.outcome, 700)
    curve = decision_curve(outcome, one_horizon(risk[seen], 800), 800, 0, 0, 1, thresholds)
    expected = [np.mean((risk >= p) * (risk - p) / (1 - p)) for p in thresholds]
    assert_allclose(curve.model.value, expected, atol=0.01)


def test_no_chart_past_the_end_of_follow_up():
    outcome, repeats = outcome_of([1, 2, 3], [1, 1, 0]), one_horizon([0.5, 0.6, 0.2], 4)
    assert roc_curve(outcome, repeats, 4) is None
    assert calibration_curve(outcome, repeats, 4, 0, 0, 1) is None
    assert decision_curve(outcome, repeats, 4, 0, 0, 1) is None
