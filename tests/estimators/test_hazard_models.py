import numpy as np
import pytest
from autograd.test_util import check_grads
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.util import Surv

from benchmarks.simulated import simulate
from core.cohort import TimeToEvent
from core.estimators.basis import straight_basis, unskewed_basis
from core.estimators.cox import fit_cox
from core.estimators.elastic_net import fit_elastic_net
from core.estimators.hazard_model import hazard_model
from core.estimators.layers import Layer, dense, relu
from core.estimators.network import fit_network
from core.estimators.partial_likelihood import RiskSets
from tests.sources import r_input, r_result


def elastic_net(x, outcome, lasso, ridge):
    columns = np.ascontiguousarray(x.T, float)
    return fit_elastic_net(columns, outcome.event, RiskSets(outcome), lasso, ridge, tolerance=1e-13)


def with_late_entry(cohort):
    entry = np.random.default_rng(0).uniform(0, 1200, len(cohort.values)).round()
    seen = cohort.outcome.time > entry
    return cohort.values[seen], TimeToEvent(cohort.outcome.time, cohort.outcome.event, entry)[seen]


@pytest.mark.parametrize(("patients", "variables"), [(300, 12), (60, 100)])
@pytest.mark.parametrize(("alpha", "share"), [(0.08, 1.0), (0.1, 0.5), (0.5, 0.05)])
def test_elastic_net_matches_coxnet(patients, variables, alpha, share):
    cohort = simulate(patients, variables, seed=1)
    time = cohort.outcome.time + np.arange(patients) / 1000  # Coxnet has no Efron rule for ties
    outcome = TimeToEvent(time, cohort.outcome.event)
    coxnet = CoxnetSurvivalAnalysis(alphas=[alpha], l1_ratio=share, tol=1e-14)
    expected = coxnet.fit(cohort.values, Surv.from_arrays(outcome.event, time)).coef_[:, 0]
    penalty = alpha * patients
    found = elastic_net(cohort.values, outcome, penalty * share, penalty * (1 - share))
    assert 0 < np.count_nonzero(found) < variables
    assert found == pytest.approx(expected, abs=2e-4)


def test_without_a_penalty_it_gives_rs_cox_model_and_survival():
    lung, outcome = r_input("lung")
    x, expected = lung[["age", "sex", "ecog"]].to_numpy(float), r_result("cox_lung", "efron")
    basis = straight_basis(x)
    weights = elastic_net(basis.features(x), outcome, 0.0, 0.0)
    assert weights == pytest.approx(expected["coef"], abs=1e-5)
    layers = (Layer(weights[:, None], np.zeros(1)),)
    model = hazard_model(basis, layers, x, RiskSets(outcome), np.unique(outcome.time))
    survival = 1 - model.risk(x[:1], np.array([180.0, 365, 730]))[0]
    assert survival == pytest.approx(expected["survival_row1"], abs=1e-5)


def test_elastic_net_honours_delayed_entry():
    x, outcome = with_late_entry(simulate(600, seed=2))
    found = elastic_net(x, outcome, 0.0, 0.0)
    assert found == pytest.approx(fit_cox(x, outcome).coefficients, abs=1e-5)
    ignoring = elastic_net(x, TimeToEvent(outcome.time, outcome.event), 0.0, 0.0)
    assert np.abs(found - ignoring).max() > 0.02


def test_a_column_that_separates_the_outcome_stays_finite():
    outcome = TimeToEvent(np.arange(1.0, 41), np.arange(40) < 20)
    found = elastic_net(-outcome.time[:, None] / 10, outcome, 0.1, 0.1)
    assert 1 < found[0] < 100


def network(x, outcome, penalty):
    basis = unskewed_basis(x)
    layers = fit_network(basis.features(x), outcome, penalty, seed=0)
    assert layers[0].weights.shape == (x.shape[1], 100)
    return hazard_model(basis, layers, x, RiskSets(outcome), np.unique(outcome.time))


def test_the_network_learns_what_cox_regression_cannot():
    cohort, unseen = simulate(3000, seed=3), simulate(2000, seed=4)
    learned = network(cohort.values, cohort.outcome, 0.01).log_hazard(unseen.values)
    linear = unseen.values @ fit_cox(cohort.values, cohort.outcome).coefficients
    assert np.corrcoef(learned, unseen.log_hazard)[0, 1] > 0.96
    assert np.corrcoef(linear, unseen.log_hazard)[0, 1] < 0.92


def test_the_network_honours_delayed_entry():
    cohort = simulate(5000, event_share=0.8, seed=5)
    risk = network(*with_late_entry(cohort), 0.01).risk(cohort.values, np.array([1200.0]))
    assert np.abs(risk[:, 0] - cohort.true_risk(1200)).mean() < 0.05


def test_a_strong_penalty_flattens_the_network():
    cohort = simulate(300, seed=6)
    assert network(cohort.values, cohort.outcome, 10.0).log_hazard(cohort.values).std() < 0.01


def test_layer_gradients_match_finite_differences():
    random = np.random.default_rng(0)
    start = [random.normal(size=shape) for shape in ((7, 3), (3, 4), (4,))]
    check_grads(lambda given: relu(dense(*given)), modes=["rev"], order=1)(start)


def test_only_skewed_measurements_are_put_on_a_log_scale():
    random = np.random.default_rng(0)
    normal = random.normal(size=2000)
    design = np.c_[normal, np.exp(normal), random.random(2000) < 0.05]
    features = unskewed_basis(design).features(design)
    assert features[:, [0, 2]] == pytest.approx((design - design.mean(axis=0))[:, [0, 2]], abs=1e-6)
    assert np.corrcoef(features[:, 1], normal)[0, 1] > 0.99
