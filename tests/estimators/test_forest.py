import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit
from sklearn.base import clone
from sksurv.ensemble import RandomSurvivalForest
from sksurv.metrics import concordance_index_censored
from sksurv.tree import SurvivalTree
from sksurv.util import Surv

from benchmarks.simulated import simulate
from core.cohort import TimeToEvent
from core.estimators import growth
from core.estimators.binning import bin_columns
from core.estimators.forest import SurvivalForest, follow_up_records
from core.estimators.grid import time_grid
from core.estimators.kaplan_meier import nelson_aalen, step_values
from core.estimators.lanes import WIDTH, lane_numbers
from core.estimators.trees import LeafValues
from tests.sources import r_input, r_result


@njit
def _score_first_cuts(table, rules, patients, events):
    statistic = growth.score_cuts(table, len(table), lane_numbers(), rules, patients, events)
    return [statistic[lane] for lane in range(WIDTH)]


def split_statistics(x, outcome, rule="log-rank", draws=None):
    """The kernel's squared statistic for a cut after each distinct value of x, at the root."""
    records = follow_up_records(outcome, np.unique(outcome.time))
    bins = bin_columns(np.asarray(x, float)[:, None], records[:, growth.PATIENT]).bins
    members = np.arange(len(records), dtype=np.uint32)
    table = np.empty((len(records), growth.TABLE_WIDTH), np.float32)
    draws = np.ones(len(x), np.int32) if draws is None else draws.astype(np.int32)
    patients, events = growth.fill_risk_sets(records, members, draws, table)
    if rule == "log-rank":
        growth.fill_residuals(len(members), table)
    else:
        growth.fill_scores(records, members, np.empty(len(x)), table)
    growth.fill_bins(bins, 0, members, table)
    rules = SurvivalForest(min_samples_leaf=1).rules_for(len(x), 1)
    return np.array(_score_first_cuts(table, rules, patients, events))[: len(set(x)) - 1]


def log_rank_by_definition(left, outcome):
    difference = variance = 0.0
    for time in np.unique(outcome.time[outcome.event]):
        exposed = (outcome.time >= time) & ((outcome.entry < time) | (outcome.entry == 0))
        died = outcome.event & (outcome.time == time)
        total, share, deaths = exposed.sum(), left[exposed].mean(), died.sum()
        difference += died[left].sum() - share * deaths
        variance += share * (1 - share) * deaths * (total - deaths) / max(total - 1, 1)
    return difference**2 / variance if variance > 1e-9 else 0.0


def leaf_sizes(forest, design):
    leaves = len(forest.leaf_end)
    numbers = np.arange(leaves + 1, dtype=np.uint32)
    each_its_own = LeafValues(numbers, numbers[:-1], np.ones(leaves), leaves)
    return forest.trees.total(design, each_its_own).sum(axis=0)


def test_log_rank_matches_r():
    lung, outcome = r_input("lung")
    expected = r_result("logrank", "two_groups")["chisq"]
    assert split_statistics(lung["sex"], outcome) == pytest.approx([expected], rel=1e-5)


def test_log_rank_score_matches_r_with_ties():
    table, outcome = r_input("logrank_scores")
    expected = np.square(r_result("logrank_scores", "split_statistic")["z"])
    found = split_statistics(table["x"], outcome, "log-rank-score")
    assert found == pytest.approx(expected, rel=1e-5, abs=1e-6)


def test_log_rank_on_four_patients_worked_by_hand():
    # Left has both early deaths: O - E = 1/2 + 2/3, variance = 1/4 + 2/9.
    outcome = TimeToEvent(np.array([1.0, 2, 3, 4]), np.array([True, True, True, False]))
    assert split_statistics([0, 0, 1, 1], outcome) == pytest.approx([(7 / 6) ** 2 / (17 / 36)])


@given(st.integers(0, 10_000))
def test_log_rank_follows_its_definition_with_ties_and_delayed_entry(seed):
    random = np.random.default_rng(seed)
    time, x = random.integers(0, 9, 30).astype(float), random.integers(0, 6, 30)
    outcome = TimeToEvent(time, random.random(30) < 0.7, np.floor(time * random.random(30)))
    expected = [log_rank_by_definition(x <= cut, outcome) for cut in np.unique(x)[:-1]]
    assert split_statistics(x, outcome) == pytest.approx(expected, rel=1e-4, abs=1e-5)


@pytest.mark.parametrize("rule", ["log-rank", "log-rank-score"])
@given(seed=st.integers(0, 10_000))
def test_a_patient_drawn_twice_counts_as_two(rule, seed):
    random = np.random.default_rng(seed)
    time, x = random.integers(1, 9, 20).astype(float), random.integers(0, 4, 20)
    outcome = TimeToEvent(time, random.random(20) < 0.7, np.floor(time * random.random(20)))
    draws = random.integers(1, 4, 20)
    copies = np.repeat(np.arange(20), draws)
    expected = split_statistics(x[copies], outcome[copies], rule)
    assert split_statistics(x, outcome, rule, draws) == pytest.approx(expected, rel=1e-4, abs=1e-5)


def test_with_no_randomness_a_tree_is_scikit_survivals():
    cohort = simulate(250, 5, seed=3)
    x, y = cohort.values, Surv.from_arrays(cohort.outcome.event, cohort.outcome.time)
    ours = SurvivalForest(1, 20, max_features=5, n_cuts=None, sampling="none").fit(x, y)
    theirs = SurvivalTree(min_samples_leaf=20, random_state=0).fit(x, y)
    assert len(ours.forest_.leaf_end) > 5
    assert ours.predict(x) == pytest.approx(theirs.predict(x), rel=1e-5)


@pytest.mark.parametrize("rule", ["log-rank", "log-rank-score"])
def test_predictions_agree_with_scikit_survivals_forest(rule):
    cohort = simulate(1000, 6, seed=4)
    x, y = cohort.values, Surv.from_arrays(cohort.outcome.event, cohort.outcome.time)
    theirs = RandomSurvivalForest(100, min_samples_leaf=15, random_state=0).fit(x[:400], y[:400])
    ours = SurvivalForest(300, 15, random_state=0, max_features=2, split_rule=rule)
    ours.set_params(sampling="with-replacement").fit(x[:400], y[:400])
    at = len(theirs.unique_times_) // 2
    their_risk = 1 - theirs.predict_survival_function(x[400:], return_array=True)[:, at]
    our_risk = ours.forest_.risk(x[400:], theirs.unique_times_[[at]])[:, 0]
    assert np.corrcoef(our_risk, their_risk)[0, 1] > 0.97
    assert np.abs(our_risk - their_risk).mean() < 0.03
    ranked = [
        concordance_index_censored(y["event"][400:], y["time"][400:], model.predict(x[400:]))[0]
        for model in (ours, theirs)
    ]
    assert ranked[0] > ranked[1] - 0.01


def test_a_leaf_holds_the_nelson_aalen_estimate_with_delayed_entry():
    random = np.random.default_rng(0)
    time = random.integers(0, 30, 80).astype(float)
    outcome = TimeToEvent(time, random.random(80) < 0.6, np.floor(time * random.random(80)))
    forest = SurvivalForest(1, sampling="none").fit(np.zeros((80, 1)), outcome).forest_
    times = np.arange(0.0, 32)
    expected = -np.expm1(-step_values(*nelson_aalen(outcome), times))
    assert forest.risk(np.zeros((1, 1)), times)[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("rule", ["log-rank", "log-rank-score"])
def test_corrected_ties_leave_the_risk_set_one_by_one(rule):
    outcome = TimeToEvent(np.array([1.0, 1, 1, 2, 2]), np.array([1, 1, 0, 1, 0], bool))
    forest = SurvivalForest(1, 1, sampling="none", split_rule=rule, correct_ties=True)
    risk = forest.fit(np.zeros((5, 1)), outcome).forest_.risk(np.zeros((1, 1)), np.array([1.0, 2]))
    assert -np.log1p(-risk[0]) == pytest.approx([1 / 5 + 1 / 4, 1 / 5 + 1 / 4 + 1 / 2])


def test_delayed_entry_removes_the_bias_of_left_truncation():
    cohort = simulate(6000, 4, event_share=0.8, seed=5, linear=True)
    entry = np.random.default_rng(0).uniform(0, 1200, 6000).round()
    seen = cohort.outcome.time > entry
    late = TimeToEvent(cohort.outcome.time, cohort.outcome.event, entry)[seen]

    def mean_risk(outcome):
        forest = SurvivalForest(50, 60, random_state=0).fit(cohort.values[seen], outcome).forest_
        return forest.risk(cohort.values, np.array([1200.0])).mean()

    truth = cohort.true_risk(1200).mean()
    assert mean_risk(late) == pytest.approx(truth, abs=0.05)
    assert mean_risk(cohort.outcome[seen]) < truth - 0.12


@pytest.mark.parametrize("sampling", ["with-replacement", "without-replacement", "none"])
def test_threads_change_nothing_and_seeds_do(sampling):
    cohort = simulate(300, seed=6)

    def predictions(**options):
        forest = SurvivalForest(21, sampling=sampling, **options)
        return forest.fit(cohort.values, cohort.outcome).predict(cohort.values)

    alone = predictions(random_state=1)
    assert np.array_equal(alone, predictions(random_state=1, n_jobs=3))
    assert not np.array_equal(alone, predictions(random_state=2))


@pytest.mark.parametrize(
    ("options", "distinct", "total"),
    [
        ({"sampling": "without-replacement"}, 632, 632),
        ({"sampling": "with-replacement"}, 632, 1000),
        ({"sampling": "none"}, 1000, 1000),
        ({"max_samples": 100}, 100, 100),
    ],
)
def test_sampling_options(options, distinct, total):
    draws = np.empty(1000, np.int32)
    growth.draw_sample(7, SurvivalForest(**options).rules_for(1000, 1), draws)
    assert draws.sum() == total
    assert (draws > 0).sum() == pytest.approx(distinct, abs=30)


def test_leaves_keep_their_smallest_size_in_patients_and_events():
    cohort = simulate(400, seed=7)
    options = {"min_events_leaf": 6, "sampling": "none", "random_state": 0}
    forest = SurvivalForest(10, 9, **options).fit(cohort.values, cohort.outcome).forest_
    assert leaf_sizes(forest, cohort.values).min() == 9
    assert leaf_sizes(forest, cohort.values[cohort.outcome.event]).min() == 6


def test_out_of_bag_risk_is_honest_on_noise():
    cohort = simulate(400, 20, seed=8, signal=0)
    forest = SurvivalForest(200, 3, random_state=0).fit(cohort.values, cohort.outcome)
    times = np.array([np.median(cohort.outcome.time)])

    def concordance(risk):
        return concordance_index_censored(cohort.outcome.event, cohort.outcome.time, risk[:, 0])[0]

    assert concordance(forest.forest_.risk(cohort.values, times)) > 0.85
    assert concordance(forest.out_of_bag_risk(cohort.values, times)) == pytest.approx(0.5, abs=0.06)


def test_out_of_bag_risk_uses_exactly_the_trees_that_left_a_patient_out():
    cohort = simulate(100, seed=9)
    forest = SurvivalForest(1, 5, random_state=0).fit(cohort.values, cohort.outcome)
    times = np.array([500.0, 1000.0])
    out_of_bag = forest.out_of_bag_risk(cohort.values, times)
    left_out = ~np.isnan(out_of_bag[:, 0])
    assert left_out.sum() == 100 - 64
    assert out_of_bag[left_out] == pytest.approx(
        forest.forest_.risk(cohort.values[left_out], times)
    )


def test_many_distinct_values_and_times_keep_risks_exact_at_the_horizon():
    random = np.random.default_rng(0)
    outcome = TimeToEvent(random.exponential(size=3000), np.ones(3000, bool))
    forest = SurvivalForest(1, 3000, sampling="none")
    forest.fit(random.normal(size=(3000, 1)), outcome, time_grid(outcome, [0.7]))
    expected = -np.expm1(-step_values(*nelson_aalen(outcome), [0.7]))
    assert len(forest.forest_.step) <= 1001
    assert forest.forest_.risk(np.zeros((1, 1)), np.array([0.7]))[0] == pytest.approx(
        expected, 1e-5
    )


def test_it_follows_scikit_learns_conventions():
    cohort = simulate(60)
    forest = clone(SurvivalForest(3, 5, 1, 0)).fit(cohort.values, cohort.outcome)
    assert forest.get_params()["min_samples_leaf"] == 5
    with pytest.raises(ValueError, match="fitted on 6"):
        forest.predict(cohort.values[:, :2])
    with pytest.raises(ValueError, match="finite"):
        forest.predict(cohort.values * np.nan)
