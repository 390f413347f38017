import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.simulated import simulate, simulate_candidates
from core.cohort import TimeToEvent
from core.estimators.ranks import spearman
from core.explain.points import complete_score, learn_item
from core.points import Item, total_range
from core.schema import Variable
from core.validate.clusters import cluster_patients
from core.validate.groups import classing_accuracy
from core.validate.signal import chance_of_no_signal

AGE = Variable("Age", "Age")
AGES = np.random.default_rng(0).uniform(20, 90, 400).round(1)


def test_bins_follow_steps_in_the_shap_values_at_round_edges():
    shap = np.select([AGES < 50, AGES < 70], [-0.5, 0.0], 0.74)
    assert learn_item(AGE, AGES, shap, ()) == Item((50, 70), (0, 2, 5))


def test_an_edge_snaps_to_a_reference_limit_near_it():
    assert learn_item(AGE, AGES, (AGES >= 50) * 0.25, (48, 88.5)).edges == (48,)


def test_a_thin_bin_is_merged_and_a_flat_variable_has_one():
    assert learn_item(AGE, AGES, (AGES > 89) * 0.5, ()) == Item((), (0,))


def test_a_category_scores_by_level_with_the_best_at_zero():
    stage = Variable("Stage", "Stage", levels=("I", "II", "III"))
    item = learn_item(stage, np.array([0.0, 0, 1, 2]), np.array([0.3, 0.2, -0.26, 0.9]), ())
    assert item == Item((), (2, 0, 5))


@given(st.integers(0, 1000), st.sampled_from([1e-4, 1, 1e5]), st.sampled_from([-50, 0, 1e6]))
def test_edges_are_short_numbers_that_leave_no_thin_bin(seed, scale, shift):
    values = np.random.default_rng(seed).lognormal(size=120) * scale + shift
    item = learn_item(AGE, values, np.log(values - shift), ())
    assert 2 <= len(item.edges) <= 7 and min(item.points) == 0
    assert np.bincount(item.bins(values)).min() >= 6
    steps = (np.array(item.edges) - shift) / scale * 200
    assert shift == -50 or steps == pytest.approx(steps.round(), abs=0.01)


def test_an_unknown_finding_gives_a_range_and_an_edge_belongs_to_the_bin_above():
    items = (Item((50, 70), (0, 2, 5)), Item((), (3, 0)))
    least, most = total_range(items, np.array([[50, 1], [49.99, 0], [np.nan, 0], [70, np.nan]]))
    assert (least.tolist(), most.tolist()) == ([2, 3, 3, 5], [2, 3, 8, 8])


def test_the_cut_off_is_the_roc_point_nearest_the_corner():
    # Cases score 1, 2, 3, 3, 3 and controls 0, 0, 1, 1, 2. Above 1, sensitivity is 0.8 and the
    # false positive rate 0.2 (distance 0.28); above 2 they are 0.6 and 0 (0.4).
    totals = np.array([1.0, 2, 3, 3, 3, 0, 0, 1, 1, 2])[:, None]
    outcome = TimeToEvent(np.r_[1:6, 11:16] * 1.0, np.arange(10) < 5)
    score = complete_score((Item((), (0, 1, 2, 3)),), totals, outcome, 8.0, np.array([8.0]), 2)
    assert score.cut_offs == (1,) and score.group_totals() == ("0 to 1", "2 to 3")
    found = classing_accuracy(outcome, (totals.T > 1) * 1.0, 8.0, 0, 0, 1)
    assert [each.value for each in found] == pytest.approx([0.8, 0.8, 0.8, 0.8])


def test_sensitivity_weighs_cases_for_censoring():
    # The patient censored at 2 hands their weight on: cases weigh 1/5 and 4/15, controls 4/15 each.
    outcome = TimeToEvent(np.array([1.0, 2, 3, 9, 9]), np.array([True, False, True, False, False]))
    found = classing_accuracy(outcome, np.array([[1.0, 1, 0, 1, 0]]), 5.0, 0, 0, 1)
    assert [each.value for each in found] == pytest.approx([3 / 7, 1 / 2, 3 / 7, 1 / 2])


def test_the_test_for_any_signal_holds_its_level_and_finds_a_real_one():
    def p_value(seed, signal):
        cohort = simulate_candidates(100, seed, signal)
        return chance_of_no_signal(cohort.values, cohort.outcome, seed)

    assert stats.kstest([p_value(seed, 0) for seed in range(60)], "uniform").pvalue > 0.01
    assert max(p_value(seed, 1.5) for seed in range(5)) < 0.02


def test_spearman_matches_scipy_with_ties():
    first, second = simulate(80, 2).values.round().T
    assert spearman(first, second) == pytest.approx(stats.spearmanr(first, second).statistic)


def test_clustering_separates_cohorts_that_differ_and_mixes_those_that_do_not():
    old, new = simulate(100, 8, seed=1).values, simulate(100, 8, seed=2).values

    def shares_new(new):
        found = cluster_patients(old, new, seed=0)
        return np.bincount(found.cluster, found.is_new) / np.bincount(found.cluster)

    assert np.ptp(shares_new(new)) < 0.4
    assert np.ptp(shares_new(new + np.tile([3, -3], 4))) > 0.9
