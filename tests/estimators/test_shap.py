from itertools import permutations

import numpy as np
import pytest
import shap

from benchmarks.simulated import simulate
from core.estimators.basis import unskewed_basis
from core.estimators.forest import SurvivalForest
from core.estimators.hazard_model import hazard_model
from core.estimators.network import fit_network
from core.estimators.partial_likelihood import RiskSets
from core.explain.hazard_shap import hazard_shap
from core.explain.routes import STEPS, plan_routes
from core.explain.tree_shap import tree_shap

HORIZON = np.array([900.0])
GROUPS = np.array([0, 1, 2, 2, 3, 2])  # three columns of one variable, as a category's flags are


def shapley_by_definition(model, patient, background, variable):
    variables = variable.max() + 1
    orders, total = list(permutations(range(variables))), np.zeros(variables)
    for order in orders:
        rows = background.copy()
        for each in order:
            before = model.risk(rows, HORIZON).mean()
            rows[:, variable == each] = patient[variable == each]
            total[each] += model.risk(rows, HORIZON).mean() - before
    return total / len(orders)


def fitted_network(cohort):
    basis, outcome = unskewed_basis(cohort.values, bend=0.6), cohort.outcome
    layers = fit_network(basis.features(cohort.values), outcome, 0.02, seed=0)
    return hazard_model(basis, layers, cohort.values, RiskSets(outcome), HORIZON)


@pytest.mark.parametrize("rows", [1, 20, 64])
def test_tree_values_are_the_shapley_values_of_whole_variables(rows):
    cohort = simulate(300, seed=1)
    forest = SurvivalForest(8, 5, random_state=0).fit(cohort.values, cohort.outcome).forest_
    patients, background = cohort.values[:3], cohort.values[100 : 100 + rows]
    found = tree_shap(forest.trees, forest.leaf_risk(900.0), patients, background, GROUPS, 4)
    expected = [shapley_by_definition(forest, each, background, GROUPS) for each in patients]
    assert found == pytest.approx(np.array(expected), abs=1e-12)


def test_tree_values_match_the_shap_library():
    cohort = simulate(300, 8, seed=2)
    x = cohort.values.astype(np.float32).astype(float)
    forest = SurvivalForest(20, 8, random_state=0).fit(x, cohort.outcome).forest_
    found = tree_shap(forest.trees, forest.leaf_risk(900.0), x[:2], x[50:80], np.arange(8), 8)
    explainer = shap.KernelExplainer(lambda rows: forest.risk(rows, HORIZON)[:, 0], x[50:80])
    expected = explainer.shap_values(x[:2], nsamples=256, l1_reg=False, silent=True)
    assert found == pytest.approx(expected, abs=1e-9)


def test_with_few_variables_the_networks_values_are_exact():
    cohort = simulate(300, seed=3)
    model, background = fitted_network(cohort), cohort.values[100:130]
    found = hazard_shap(model, 900.0, cohort.values[:1], background, GROUPS, plan_routes(4, 30, 0))
    expected = shapley_by_definition(model, cohort.values[0], background, GROUPS)
    assert found[0] == pytest.approx(expected, abs=1e-9)


def test_sampled_orders_add_up_and_come_close_to_the_exact_values():
    cohort = simulate(500, 9, seed=4)
    model, patients, background = fitted_network(cohort), cohort.values[:5], cohort.values[100:164]
    exact, sampled = (
        hazard_shap(model, 900.0, patients, background, np.arange(9), plan_routes(9, 64, 0, steps))
        for steps in (512, 18 * (STEPS // 146))  # as few orders as 73 variables get
    )
    gap = model.risk(patients, HORIZON)[:, 0] - model.risk(background, HORIZON).mean()
    assert sampled.sum(axis=1) == pytest.approx(gap, abs=1e-9)
    assert 0 < np.abs(sampled - exact).max() < 0.004
