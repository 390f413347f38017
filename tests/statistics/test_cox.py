import numpy as np
import pytest
from numpy.testing import assert_allclose
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

from core.estimators.cox import fit_cox, proportional_hazards_test
from core.estimators.logrank import logrank
from tests.sources import r_input, r_result
from tests.statistics.cohorts import outcome_of


def lung():
    table, outcome = r_input("lung")
    return table[["age", "sex", "ecog"]].to_numpy(float), outcome


def split_in_two(outcome):
    """Each patient as two rows, the second entering late. No risk set changes."""
    cut, none = np.floor(outcome.time / 2), np.zeros(len(outcome))
    return outcome_of(np.r_[cut, outcome.time], np.r_[none, outcome.event], np.r_[none, cut])


@pytest.mark.parametrize("delayed", [False, True])
@pytest.mark.parametrize("name", ["lung", "pbc_tied"])
def test_the_fit_and_its_check_match_r(name, delayed):
    table, outcome = r_input(name)
    expected = r_result(f"cox_{name}", "efron")
    design = table[expected["names"]].to_numpy(float)
    if delayed:
        design, outcome = np.vstack([design, design]), split_in_two(outcome)
    fit = fit_cox(design, outcome)
    assert fit.converged and fit.estimable.all()
    assert_allclose(fit.coefficients, expected["coef"], atol=1e-7)
    assert_allclose(fit.covariance, expected["vcov"], atol=1e-8)
    assert_allclose([fit.null_log_likelihood, fit.log_likelihood], expected["loglik"], atol=1e-8)
    check = proportional_hazards_test(fit, design, outcome, [[j] for j in range(design.shape[1])])
    statistics = [test.statistic for test in (*check.groups, check.overall)]
    assert_allclose(statistics, expected["ph_test_chisq"], atol=1e-6)


def test_a_group_is_tested_together_without_its_aliased_columns():
    design, outcome = lung()
    design = np.column_stack([design, design[:, 1]])
    check = proportional_hazards_test(fit_cox(design, outcome), design, outcome, [range(4), [3]])
    assert check.groups[0].statistic == pytest.approx(
        r_result("cox_lung", "efron")["ph_test_chisq"][-1]
    )
    assert (check.groups[0].degrees_of_freedom, check.groups[1]) == (3, None)


def test_ridge_matches_scikit_survival():
    design, outcome = lung()
    peer = CoxPHSurvivalAnalysis(alpha=30, ties="efron")
    peer.fit(design, Surv.from_arrays(outcome.event, outcome.time))
    assert_allclose(fit_cox(design, outcome, ridge=30).coefficients, peer.coef_, atol=1e-7)


def test_shifting_or_scaling_a_column_changes_nothing_else():
    design, outcome = lung()
    moved = fit_cox(design * [1e-8, 1, 1e6] + [0, 1e6, 0], outcome)
    assert_allclose(moved.coefficients * [1e-8, 1, 1e6], fit_cox(design, outcome).coefficients)


def test_constant_and_combined_columns_are_flagged_and_leave_the_rest_alone():
    design, outcome = lung()
    fit = fit_cox(np.column_stack([np.full(len(design), 0.1), design, design @ [1, 2, 3]]), outcome)
    assert fit.estimable.tolist() == [False, True, True, True, False]
    assert_allclose(fit.coefficients, [0, *fit_cox(design, outcome).coefficients, 0])
    assert_allclose(fit.covariance[1:4, 1:4], fit_cox(design, outcome).covariance)
    assert np.isnan(fit.covariance[0]).all()


def test_a_level_without_events_is_flagged_and_the_rest_are_as_without_it():
    design, outcome = lung()
    level = ~outcome.event & (np.arange(len(design)) % 5 == 0)
    fit = fit_cox(np.column_stack([design, level]), outcome)
    rest = fit_cox(design[~level], outcome[~level])
    assert fit.estimable.tolist() == [True, True, True, False]
    assert_allclose(fit.coefficients[:3], rest.coefficients, atol=1e-6)
    assert_allclose(fit.covariance[:3, :3], rest.covariance, atol=1e-6)


@pytest.mark.parametrize("patients", [5, 50, 2000])
def test_a_column_that_orders_the_events_perfectly_is_flagged(patients):
    time = np.random.default_rng(0).exponential(size=patients)
    fit = fit_cox(-time[:, None], outcome_of(time, np.ones(patients)))
    assert not fit.estimable[0]
    assert 0 < fit.coefficients[0] < np.inf


def test_more_columns_than_patients_gives_no_hazard_ratio():
    random = np.random.default_rng(0)
    design, outcome = random.normal(size=(20, 40)), outcome_of(range(20), np.ones(20))
    fit = fit_cox(design, outcome)
    assert np.isfinite(fit.coefficients).all() and not fit.estimable.any()
    assert proportional_hazards_test(fit, design, outcome, [[0]]).overall is None
    assert fit_cox(design, outcome, ridge=1).estimable.all()


def test_no_columns_or_no_events_gives_the_null_fit():
    design, outcome = lung()
    fit = fit_cox(design[:, :0], outcome)
    assert fit.log_likelihood == pytest.approx(r_result("cox_lung", "efron")["loglik"][0])
    assert not fit_cox(design, outcome.stopped_at(1)).estimable.any()


@pytest.mark.parametrize("delayed", [False, True])
@pytest.mark.parametrize(("case", "column"), [("two_groups", "sex"), ("three_groups", "ecog3")])
def test_the_log_rank_test_matches_r(case, column, delayed):
    table, outcome = r_input("lung")
    groups, expected = table[column].to_numpy(), r_result("logrank", case)
    if delayed:
        groups, outcome = np.tile(groups, 2), split_in_two(outcome)
    result = logrank(outcome, groups)
    assert_allclose([result.observed, result.expected], [expected["obs"], expected["exp"]])
    assert result.test.statistic == pytest.approx(expected["chisq"])
    assert result.test.p_value == pytest.approx(expected["pvalue"])


def test_groups_that_are_never_at_risk_together_have_no_log_rank_test():
    outcome = outcome_of([1, 2, 5, 6], [1, 1, 1, 1], entry=[0, 0, 3, 3])
    assert logrank(outcome, np.array([0, 0, 1, 1])).test is None
    assert logrank(outcome, np.zeros(4)).test is None
