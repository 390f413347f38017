import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp

from core.estimators.kaplan_meier import step_values
from core.estimators.partial_likelihood import RiskSets
from tests.sources import r_input, r_result
from tests.statistics.cohorts import is_at_risk, outcome_of, tied_outcome


def by_definition(outcome, log_hazard):
    log_likelihood, expected = log_hazard[outcome.event].sum(), np.zeros(len(outcome))
    for time in np.unique(outcome.time[outcome.event]):
        exposed, cases = is_at_risk(outcome, time), outcome.event & (outcome.time == time)
        for tied in range(cases.sum()):
            logs = (log_hazard + np.log1p(-cases.astype(float) * tied / cases.sum()))[exposed]
            log_likelihood -= logsumexp(logs)
            expected[exposed] += np.exp(logs - logsumexp(logs))
    return log_likelihood, expected


@pytest.mark.parametrize(("spread", "shift"), [(1, 0), (1, 5000), (80, 0)])
@pytest.mark.parametrize(("delayed", "days"), [(False, 25), (True, 25), (True, 1000)])
def test_it_matches_the_definition_even_for_huge_scores(delayed, days, spread, shift):
    for seed in range(3):
        outcome = tied_outcome(seed, delayed=delayed, days=days)
        log_hazard = shift + spread * np.random.default_rng(seed).normal(size=len(outcome))
        log_likelihood, expected = RiskSets(outcome).evaluate(log_hazard)
        assert log_likelihood == pytest.approx(by_definition(outcome, log_hazard)[0])
        assert_allclose(expected, by_definition(outcome, log_hazard)[1], atol=1e-9)


def test_the_gradient_is_event_minus_expected():
    outcome = outcome_of([0, 2, 2, 2, 3, 5, 4], [1, 1, 1, 0, 1, 0, 1], [0, 0, 1, 0, 2, 1, 4])
    sets, log_hazard = RiskSets(outcome), np.linspace(-1, 1, 7)
    slopes = [
        (sets.evaluate(log_hazard + step)[0] - sets.evaluate(log_hazard - step)[0]) / 2e-6
        for step in 1e-6 * np.eye(7)
    ]
    assert_allclose(outcome.event - sets.evaluate(log_hazard)[1], slopes, atol=1e-8)


@pytest.mark.parametrize("name", ["lung", "pbc_tied"])
def test_likelihood_and_baseline_match_r(name):
    table, outcome = r_input(name)
    fit, sets = r_result(f"cox_{name}", "efron"), RiskSets(outcome)
    log_hazard, baseline = table[fit["names"]].to_numpy() @ fit["coef"], fit["baseline_at_zero"]
    assert sets.evaluate(log_hazard)[0] == pytest.approx(fit["loglik"][1], abs=1e-9)
    assert_allclose(step_values(*sets.baseline(log_hazard), baseline["time"]), baseline["hazard"])


def test_absurd_scores_stay_finite():
    outcome = tied_outcome(0, delayed=True)
    log_likelihood, expected = RiskSets(outcome).evaluate(np.linspace(-1e6, 1e6, len(outcome)))
    assert np.isfinite(log_likelihood)
    assert expected.sum() == pytest.approx(outcome.events)


def test_without_events_nothing_is_expected():
    log_likelihood, expected = RiskSets(outcome_of([1, 2], [0, 0])).evaluate(np.zeros(2))
    assert (log_likelihood, expected.tolist()) == (0, [0, 0])
