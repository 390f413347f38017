"""Recursively imputed trees, and importance by random branches."""

import tracemalloc

import numpy as np
import pytest

from benchmarks.simulated import simulate
from core.cohort import TimeToEvent
from core.estimators.forest import SurvivalForest
from core.estimators.grid import time_grid
from core.estimators.imputed_trees import ImputedTrees, impute
from core.explain.permutation import concordance
from core.explain.random_branch import branch_importance
from models_store.codec import encode

HORIZON = np.array([700.0])
UNSEEN = simulate(3000, seed=99)


def fitted(cohort, **settings):
    return ImputedTrees(**settings).fit(cohort.values, cohort.outcome, time_grid(cohort.outcome))


def truncated(cohort, latest):
    """Those who were still followed at a random time of entry."""
    entry = np.random.default_rng(0).uniform(0, latest, len(cohort.values)).round()
    kept = entry < cohort.outcome.time
    return cohort.values[kept], TimeToEvent(cohort.outcome.time, cohort.outcome.event, entry)[kept]


def test_draws_follow_the_curve_beyond_the_censoring_time():
    # Kaplan-Meier: 4/5 after day 1, 3/5 after day 2, 3/10 after day 4.
    outcome = TimeToEvent(np.array([1.0, 2, 2, 4, 5]), np.array([True, True, False, True, False]))
    design, times = np.zeros((5, 1)), time_grid(outcome)
    forest = ImputedTrees(trees=2000, cycles=0).fit(design, outcome, times)
    assert forest.risk(design, times)[0] == pytest.approx([0.2, 0.4, 0.7])
    tied, last = impute(forest, design, outcome.time, np.array([2, 4]), 0).T
    assert np.bincount(tied) / 2000 == pytest.approx([0, 0, 0.5, 0.5], abs=0.04)
    assert (last == 3).all()


def test_imputed_times_exceed_the_censoring_time():
    cohort = simulate(800)
    forest, censored = fitted(cohort), np.flatnonzero(~cohort.outcome.event)
    drawn = impute(forest, cohort.values, cohort.outcome.time, censored, 1)
    assert (np.r_[forest.times, np.inf][drawn] > cohort.outcome.time[censored]).all()
    assert len(np.unique(drawn, axis=0)) == 50


@pytest.mark.parametrize("latest_entry", [0, 900])
def test_without_predictors_the_cycles_keep_the_kaplan_meier_curve(latest_entry):
    values, outcome = truncated(simulate(1000, event_share=0.4), latest_entry)
    design, times = np.zeros_like(values), time_grid(outcome)
    before, after = (ImputedTrees(cycles=k).fit(design, outcome, times) for k in (0, 5))
    assert after.risk(design[:1], times) == pytest.approx(before.risk(design[:1], times), abs=0.01)


def test_cuts_are_drawn_evenly_among_those_that_leave_six_events():
    x = np.arange(200.0)
    event = (x >= 100) & (x < 114)
    outcome = TimeToEvent(np.random.default_rng(0).permutation(200) + 1.0, event)
    trees = ImputedTrees(600, cycles=0).fit(x[:, None], outcome, time_grid(outcome)).trees
    cuts, counts = np.unique(trees.threshold[trees.roots], return_counts=True)
    assert cuts.tolist() == [105.5, 106.5, 107.5]
    assert counts.min() > 150


def test_risks_converge_on_the_truth_and_stay_calibrated():
    truth = UNSEEN.true_risk(*HORIZON)
    small, large = (fitted(simulate(n)).risk(UNSEEN.values, HORIZON)[:, 0] for n in (300, 6000))
    assert np.abs(large - truth).mean() < 0.7 * np.abs(small - truth).mean()
    for fifth in np.array_split(np.argsort(large), 5):
        assert large[fifth].mean() == pytest.approx(truth[fifth].mean(), abs=0.04)


def test_delayed_entry_is_honoured():
    values, outcome = truncated(simulate(8000), 700)
    honoured, ignored = (
        ImputedTrees().fit(values, each, HORIZON).risk(UNSEEN.values, HORIZON).mean()
        for each in (outcome, TimeToEvent(outcome.time, outcome.event))
    )
    assert honoured == pytest.approx(UNSEEN.true_risk(*HORIZON).mean(), abs=0.025)
    assert ignored < honoured - 0.06


def test_noise_scores_at_chance_on_unseen_patients():
    unseen = simulate(3000, seed=1, signal=0)
    risk = fitted(simulate(600, signal=0)).risk(unseen.values, HORIZON)[:, 0]
    assert concordance(unseen.outcome, risk).estimates[0].value == pytest.approx(0.5, abs=0.025)


def test_threads_do_not_change_the_trees():
    values, outcome = truncated(simulate(2000), 300)
    one, three, other = (
        encode(ImputedTrees(8, rows_per_tree=900).fit(values, outcome, HORIZON, seed, threads))
        for seed, threads in ((1, 1), (1, 3), (2, 1))
    )
    assert one == three != other


@pytest.mark.parametrize("event_share", [0.01, 1])
def test_hardly_any_events_or_no_censoring(event_share):
    risk = fitted(simulate(100, event_share=event_share)).risk(UNSEEN.values, HORIZON)
    assert ((risk >= 0) & (risk <= 1)).all()


def test_memory_holds_no_curve_for_each_patient():
    cohort = simulate(20_000)
    fitted(simulate(100))
    tracemalloc.start()
    fitted(cohort, trees=10, cycles=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * 20_000


@pytest.mark.parametrize("latest_entry", [0, 400])
def test_random_branches_find_the_variables_that_matter(latest_entry):
    values, outcome = truncated(simulate(1200, 8, linear=True), latest_entry)
    forest = SurvivalForest(100, random_state=0, sampling="with-replacement").fit(values, outcome)
    variable = np.array([0, 1, 3, 3, 4, 4, 4, 5])
    found = branch_importance(forest, values, outcome, variable, 0)
    strongest, second, absent, _, *noise = found
    assert strongest.high > strongest.value > strongest.low > 0.03
    assert strongest.value > second.value > second.low > 0
    assert (absent.value, absent.low, absent.high) == (0, 0, 0)
    assert [each.value for each in noise] == pytest.approx([0, 0], abs=0.01)
    assert found == branch_importance(forest, values, outcome, variable, 0)
