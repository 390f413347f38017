import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core.estimators.kaplan_meier import (
    Median,
    at_risk,
    kaplan_meier,
    longest_horizon,
    nelson_aalen,
)
from tests.sources import r_input, r_result
from tests.statistics.cohorts import is_at_risk, outcome_of, tied_outcome


def test_the_curve_and_its_band_match_r():
    curve = kaplan_meier(r_input("lung")[1])
    table, band = r_result("kaplan_meier", "log"), r_result("kaplan_meier", "log_log")
    assert_array_equal(curve.time, table["time"])
    assert_array_equal(curve.at_risk, table["n.risk"])
    assert_array_equal(curve.events, table["n.event"])
    assert_allclose(curve.survival, table["surv"], atol=1e-12)
    assert_allclose(curve.band_at(band["time"]), [band["lower"], band["upper"]], atol=1e-12)


@pytest.mark.parametrize("sex", [1, 2])
def test_medians_match_r(sex):
    table, outcome = r_input("lung")
    expected = r_result("kaplan_meier", "median_by_sex")
    median = kaplan_meier(outcome[(table["sex"] == sex).to_numpy()]).median
    assert median == Median(*(expected[key][sex - 1] for key in ("quantile", "lower", "upper")))


def test_nelson_aalen_matches_r():
    expected = r_result("nelson_aalen", "overall")
    assert_allclose(nelson_aalen(r_input("lung")[1]), [expected["time"], expected["cumhaz"]])


def test_an_event_at_zero_is_kept_and_a_tied_censoring_comes_second():
    curve = kaplan_meier(outcome_of([0, 2, 2, 3], [1, 1, 0, 0], entry=[0, 0, 0, 0]))
    assert_allclose(curve.at([-1, 0, 1.9, 2, 9]), [1, 3 / 4, 3 / 4, 1 / 2, 1 / 2])


def test_a_patient_is_not_at_risk_until_after_entry():
    curve = kaplan_meier(outcome_of([2, 4, 4, 5, 3], [1, 1, 0, 0, 1], entry=[0, 0, 2, 3, 3]))
    assert_allclose(curve.at([2, 3, 4]), [1 / 2, 1 / 2, 1 / 3])


def test_a_median_on_a_flat_half_is_its_middle_and_an_unreached_one_is_none():
    assert kaplan_meier(outcome_of([1, 2, 4, 8], [1, 1, 1, 1])).median == Median(3, 1, None)
    assert kaplan_meier(outcome_of([1, 2, 4, 8], [1, 0, 0, 0])).median.time is None


def test_the_band_keeps_its_width_when_the_curve_reaches_zero():
    curve = kaplan_meier(outcome_of([1, 2, 3], [1, 1, 1]))
    assert curve.low[-1] == 0 < curve.high[-1] == curve.high[-2]


@pytest.mark.parametrize("delayed", [False, True])
def test_numbers_at_risk_match_a_direct_count(delayed):
    outcome, times = tied_outcome(0, delayed=delayed).stopped_at(12), np.arange(0, 14, 0.5)
    assert at_risk(outcome, times).tolist() == [is_at_risk(outcome, t).sum() for t in times]


def test_the_longest_horizon_has_ten_at_risk():
    assert longest_horizon(outcome_of(range(1, 16), [1] * 15)) == 6
    assert longest_horizon(outcome_of(range(1, 10), [1] * 9)) is None
    assert longest_horizon(outcome_of(range(1, 16), [1] * 15, entry=range(15))) is None
