import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize

from benchmarks.simulated import simulate
from core.cohort import TimeToEvent
from core.estimators.forest import SurvivalForest
from core.estimators.ranks import spearman
from core.estimators.svm import PENALTY, fit_svm, kernel_features
from core.explain.permutation import concordance, shuffle_out_of_bag
from core.learners.svm import Svm
from core.learners.tuning import NotFitted, Rows
from core.validate.budget import budget_for
from tests.sources import r_input, r_result


def rows_of(cohort):
    columns, times = np.arange(cohort.values.shape[1]), np.array([700.0])
    return Rows(cohort.values, columns, cohort.outcome, times, budget_for("quick", 1), 0)


def test_the_ranking_agrees_with_rs_survivalsvm():
    veteran, outcome = r_input("veteran")
    x = veteran[["trt", "karno", "diagtime", "age", "prior"]].to_numpy(float)
    seen, expected = (
        (veteran["test"] == 0).to_numpy(),
        r_result("survivalsvm", "hybrid_add_makediff3"),
    )
    features = kernel_features(x[seen], "additive", np.arange(5), 0)
    machine = features.machine(fit_svm(features.values, outcome.time[seen], outcome.event[seen]))
    found = (machine.basis.features(x) @ machine.layers[0].weights)[:, 0]
    assert spearman(found[seen], np.array(expected["predicted_train"])) > 0.98
    assert spearman(found[~seen], np.array(expected["predicted_test"])) > 0.98
    ranked = concordance(outcome[~seen], -found[~seen]).estimates[0].value
    assert ranked == pytest.approx(expected["harrell_test"], abs=0.02)


def test_the_additive_features_give_the_clinical_kernel():
    numbers, level = np.array([0.0, 1, 4, 10, 4]), np.array([0, 1, 2, 0, 1])
    design = np.c_[numbers, np.eye(3)[level]]
    features = kernel_features(design, "additive", np.array([0, 1, 1, 1]), 0).values
    kernel = 1 - np.abs(numbers - numbers[:, None]) / 10 + (level == level[:, None])
    distances = np.square(features - features[:, None]).sum(axis=2)
    assert distances == pytest.approx(2 * (kernel[0, 0] - kernel), abs=1e-5)


def test_the_solver_reaches_the_minimum_of_the_stated_objective():
    cohort = simulate(40, 2, seed=1)
    x, event = cohort.values, cohort.outcome.event
    y = cohort.outcome.time / 200 + np.arange(40) * 1e-6
    earlier = [
        (i, max((j for j in np.flatnonzero(event) if y[j] < y[i]), key=y.__getitem__, default=-1))
        for i in range(40)
    ]
    i, j = np.transpose([pair for pair in earlier if pair[1] >= 0])

    # As a quadratic programme in w, b and a slack for each hinge: slack >= gap - row . (w, b).
    ones = np.c_[x, np.ones(40)]
    rows, gaps = np.r_[ones[i] - ones[j], ones, -ones[event]], np.r_[y[i] - y[j], y, -y[event]]
    best = minimize(
        lambda p: p[:2] @ p[:2] / 2 + PENALTY * p[3:].sum(),
        np.r_[0, 0, 0, gaps.clip(min=0)],
        jac=lambda p: np.r_[p[:2], 0, np.full(len(gaps), PENALTY)],
        bounds=[(None, None)] * 3 + [(0, None)] * len(gaps),
        constraints=LinearConstraint(np.c_[rows, np.eye(len(gaps))], gaps),
        method="SLSQP",
        tol=1e-10,
    )
    assert fit_svm(x, y, event) == pytest.approx(best.x[:2], abs=0.01)


@pytest.mark.parametrize("kernel", ["additive", "linear", "rbf"])
def test_the_score_is_calibrated_on_unseen_patients_and_keeps_no_row(kernel):
    cohort, unseen = simulate(600, 30, seed=2), simulate(3000, 30, seed=3)
    model = Svm(kernel).fit(rows_of(cohort))
    risk, truth = model.risk(unseen.values, np.array([700.0]))[:, 0], unseen.true_risk(700)
    assert np.corrcoef(risk, truth)[0, 1] > 0.6
    assert np.polyfit(risk, truth, 1) == pytest.approx([1, 0], abs=0.25)
    assert all(600 not in layer.weights.shape for layer in model.layers)


def test_the_time_unit_does_not_matter_and_delayed_entry_is_declined():
    rows = rows_of(simulate(150, seed=4))
    outcome = rows.outcome
    weeks = Rows(
        rows.design,
        rows.variable,
        TimeToEvent(outcome.time / 8, outcome.event),
        rows.times / 8,
        rows.budget,
        0,
    )
    in_days, in_weeks = (
        Svm("additive").fit(each).risk(rows.design, each.times) for each in (rows, weeks)
    )
    assert in_weeks == pytest.approx(in_days, abs=1e-6)
    late = TimeToEvent(outcome.time, outcome.event, outcome.time / 2)
    with pytest.raises(NotFitted, match="delayed entry"):
        Svm("linear").fit(Rows(rows.design, rows.variable, late, rows.times, rows.budget, 0))


def test_permutation_importance_finds_the_real_variables_and_groups_columns():
    cohort = simulate(800, 10, seed=5, linear=True)
    forest = SurvivalForest(200, random_state=0).fit(cohort.values, cohort.outcome)

    def importance(variable):
        return shuffle_out_of_bag(forest, cohort.values, cohort.outcome, variable, 0)

    alone = importance(np.arange(10))
    *_, (trees, last) = forest.out_of_bag_scores(cohort.values)
    assert trees == 200 and alone.intact == pytest.approx(last)
    fall = alone.importance()
    assert fall[0] > fall[1] > 0.02 and np.abs(fall[5:]).max() < 0.008
    together = importance(np.r_[0, 0, 1:9]).importance()
    assert together[0] > fall[0] + 0.02
