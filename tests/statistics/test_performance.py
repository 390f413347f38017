import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from benchmarks.simulated import simulate
from core.validate.bootstrap import draw_counts
from core.validate.brier import BrierScorer
from core.validate.curves import calibration_curve, decision_curve, over_time, roc_curve
from core.validate.performance import ALL, CURVE_ERRORS, Predictions, difference, measure
from tests.statistics.cohorts import (
    is_at_risk,
    one_horizon,
    outcome_of,
    point_values,
    tied_outcome,
    true_predictions,
    truncated,
)

TIMES = [200, 400, 600, 800]
COHORT = simulate(400, seed=1)
TRUTH = true_predictions(COHORT, TIMES)


def blurred(seed):
    noise = np.random.default_rng(seed).normal(0, 0.5, (len(TRUTH.risk), 1))
    return Predictions(TRUTH.times, TRUTH.risk ** np.exp(noise))


def test_five_patients_worked_on_paper():
    # Survival at 4 is 4/5 * 2/3. The cases weigh 1/5 and 4/15, and each control 4/15.
    outcome = outcome_of([1, 2, 3, 5, 6], [1, 0, 1, 1, 0])
    ours = point_values(outcome, one_horizon([0.8, 0.9, 0.4, 0.4, 0.2], 4), 4)
    brier = 0.2**2 / 5 + (0.6**2 + 0.4**2 + 0.2**2) * 4 / 15
    assert ours["harrell_c"] == pytest.approx((3 + 1.5 + 1) / 7)
    assert ours["uno_c"] == pytest.approx((3 + 1.5 * 16 / 9) / (4 + 2 * 16 / 9))
    assert ours["auc"] == pytest.approx((1 / 5 + 0.75 * 4 / 15) / (7 / 15))
    assert ours["brier"] == pytest.approx(brier)
    assert ours["ipa"] == pytest.approx(1 - brier / (8 / 15 * 7 / 15))
    assert ours["observed_expected"] == pytest.approx(7 / 15 / 0.54)


def test_late_entry_worked_on_paper():
    # One of two dies at 1 and one of three at 3, so the cases weigh 1/2 and 1/6, each control 1/6.
    outcome = outcome_of([1, 5, 3, 6], [1, 0, 1, 0], entry=[0, 0, 2, 2])
    ours = point_values(outcome, one_horizon([0.6, 0.2, 0.5, 0.7], 4), 4)
    assert ours["harrell_c"] == pytest.approx(2 / 3)
    assert ours["uno_c"] == pytest.approx((1 / 4 + 1 / 36) / (1 / 4 + 2 / 36))
    assert ours["brier"] == pytest.approx(0.4**2 / 2 + (0.2**2 + 0.5**2 + 0.7**2) / 6)
    assert ours["observed_expected"] == pytest.approx(2 / 3 / (0.6 / 2 + 1.4 / 6))


def test_an_event_tied_with_a_censoring_follows_r():
    outcome = outcome_of([11, 11, 26, 89, 128, 299, 300], [1, 0, 0, 1, 0, 1, 0])
    scores = one_horizon([-0.02, 1.2, -0.56, -1.33, -0.81, 1.02, -1.29], 299)
    assert point_values(outcome, scores, 299, ["uno_c"])["uno_c"] == pytest.approx(0.5088, abs=5e-5)


@pytest.mark.parametrize("stragglers", [0, 1])
def test_follow_up_that_closes_at_the_horizon_is_a_yes_or_no_outcome(stragglers):
    outcome = outcome_of([0, 30, 30, 30, 30 + stragglers], [1, 1, 0, 0, 0])
    risk = np.array([0.9, 0.3, 0.5, 0.2, 0.1])
    ours = point_values(outcome, one_horizon(risk, 30), 30)
    assert ours["brier"] == pytest.approx(np.mean((outcome.event - risk) ** 2))
    assert ours["auc"] == pytest.approx(5 / 6)


@pytest.mark.parametrize("seed", range(4))
def test_harrells_c_with_late_entry_matches_a_count_of_pairs(seed):
    outcome = tied_outcome(seed, delayed=True)
    risk, scores = np.random.default_rng(seed).integers(0, 8, len(outcome)) / 8, []
    for case in np.flatnonzero(outcome.event):
        time = outcome.time[case]
        others = is_at_risk(outcome, time) & ~(outcome.event & (outcome.time == time))
        scores.extend((1 + np.sign(risk[case] - risk[others])) / 2)
    ours = point_values(outcome, one_horizon(risk, 10), 10, ["harrell_c"])
    assert ours["harrell_c"] == pytest.approx(np.mean(scores))


@pytest.mark.parametrize("delayed", [False, True])
def test_a_replicate_is_the_measure_on_the_rows_drawn(delayed):
    seen, outcome = truncated(COHORT.outcome, 500 * delayed)
    risks = [blurred(seed).risk[seen].round(2) for seed in (0, 1)]
    repeats = [Predictions(TRUTH.times, risk) for risk in risks]
    performance = measure(outcome, repeats, [800], 4, 7, 1)
    for counts, replicate in zip(
        draw_counts(len(outcome), 4, 7, 0).T, performance.replicates.T, strict=True
    ):
        rows = np.repeat(np.arange(len(outcome)), counts.astype(int))
        drawn = [Predictions(TRUTH.times, risk[rows]) for risk in risks]
        expected = point_values(outcome[rows], drawn, 800)
        assert replicate[:7] == pytest.approx([expected[name] for name in ALL[:7]], abs=1e-12)
        assert replicate[7:] == pytest.approx([expected[name] for name in ALL[7:]], abs=2e-4)


def test_under_late_entry_the_measures_find_the_whole_populations():
    cohort = simulate(60_000, seed=2, signal=1.3)
    truth, (seen, outcome) = true_predictions(cohort, TIMES), truncated(cohort.outcome, 900)
    risk = truth.risk**0.8  # miscalibrated, so that the curve's errors have a size to find
    expected = point_values(cohort.outcome, [Predictions(truth.times, risk)], 800)
    repeats = [Predictions(truth.times, risk[seen])]
    ours = point_values(outcome, repeats, 800)
    ignored = point_values(outcome_of(outcome.time, outcome.event), repeats, 800)
    for name in ALL[1:]:
        margin = 0.02 if name in ("observed_expected", "calibration_slope") else 0.008
        assert ours[name] == pytest.approx(expected[name], abs=margin), name
    assert abs(ignored["observed_expected"] - expected["observed_expected"]) > 0.1


def test_intervals_cover_the_populations_values():
    population, names = simulate(60_000, seed=3), ALL[:8]
    truth = true_predictions(population, TIMES)
    expected = list(point_values(population.outcome, [truth], 800, names).values())
    covered = []
    for seed, rows in enumerate(np.arange(100 * 300).reshape(100, 300)):
        repeats = [Predictions(truth.times, truth.risk[rows])]
        estimates = measure(population.outcome[rows], repeats, [800], 160, seed, 1, names).estimates
        covered.append(
            [e.low < value < e.high for e, value in zip(estimates, expected, strict=True)]
        )
    assert np.mean(covered, axis=0).min() >= 0.87
    assert np.mean(covered) <= 0.98


def test_a_measure_is_its_mean_over_the_repeats():
    each = [point_values(COHORT.outcome, [blurred(seed)], 800) for seed in (0, 1)]
    both = point_values(COHORT.outcome, [blurred(0), blurred(1)], 800)
    assert both == pytest.approx({name: (each[0][name] + each[1][name]) / 2 for name in ALL})


def test_harrells_c_ranks_by_the_first_horizon_given():
    crossing = [Predictions(np.array([400.0, 800]), np.c_[1 - TRUTH.risk[:, 1], TRUTH.risk[:, 3]])]
    late, early = (
        measure(COHORT.outcome, crossing, horizons, 0, 0, 1).of("harrell_c").value
        for horizons in ([800, 400], [400, 800])
    )
    assert late == pytest.approx(1 - early) and late > 0.6


def test_resamples_depend_on_the_seed_alone():
    def replicates(seed, threads, measures):
        return measure(COHORT.outcome, [TRUTH], [800], 100, seed, threads, measures).replicates

    assert_array_equal(replicates(1, 1, ALL), replicates(1, 3, ALL))
    assert_array_equal(replicates(1, 1, ["auc"])[0], replicates(1, 1, ALL)[ALL.index("auc")])
    assert len(np.unique([replicates(1, 1, ["auc"]), replicates(2, 1, ["auc"])])) == 200


def test_differences_are_paired():
    better = measure(COHORT.outcome, [TRUTH], [800], 200, 0, 1)
    worse = measure(COHORT.outcome, [blurred(0)], [800], 200, 0, 1, ["auc"])
    (gain,), auc = difference(better, worse), better.of("auc", 800)
    assert gain.value == auc.value - worse.of("auc", 800).value
    assert 0 < gain.low < gain.value < gain.high
    assert {(e.value, e.low, e.high) for e in difference(better, better)} == {(0, 0, 0)}
    with pytest.raises(ValueError, match="same patients"):
        difference(better, measure(COHORT.outcome, [TRUTH], [800], 200, 1, 1, ["auc"]))


def test_equal_risks_rank_at_chance_and_have_no_slope():
    ours = point_values(COHORT.outcome, one_horizon(np.full(400, 0.1), 800), 800)
    assert [ours[name] for name in ALL[:3]] == pytest.approx([0.5] * 3)
    assert ours["calibration_slope"] is None
    gap = 0.1 * ours["observed_expected"] - 0.1
    assert [ours[name] for name in CURVE_ERRORS] == pytest.approx([gap] * 3, abs=0.002)


def test_risks_of_zero_and_one_are_scored():
    risk = np.where(np.abs(TRUTH.risk - 0.5) > 0.4, TRUTH.risk.round(), TRUTH.risk)
    assert {0, 1} <= set(risk[:, -1])
    assert None not in point_values(COHORT.outcome, [Predictions(TRUTH.times, risk)], 800).values()


@pytest.mark.parametrize(
    ("outcome", "horizon", "name", "words"),
    [
        (outcome_of([1, 2, 3], [0, 0, 1]), 3, "harrell_c", "while another"),
        (outcome_of([1, 2, 3], [0, 0, 1]), 3, "auc", "still free"),
        (outcome_of([1, 2, 3], [0, 0, 1]), 2, "observed_expected", "No patient had the event"),
        (outcome_of([1, 2, 3], [1, 1, 0]), 4, "brier", "being followed"),
        (outcome_of([1, 2, 3], [1, 1, 0]), 2, "calibration_slope", "perfect order"),
        (outcome_of([1, 2, 3], [1, 1, 0]), 2, "ibs", "earlier times"),
        (outcome_of([1, 4, 6], [1, 1, 0], [0, 2, 2]), 5, "uno_c", "before later patients"),
    ],
)
def test_what_cannot_be_estimated_says_why(outcome, horizon, name, words):
    repeats = one_horizon([0.7, 0.5, 0.2], horizon)
    (estimate,) = measure(outcome, repeats, [horizon], 20, 0, 1, [name]).estimates
    assert (estimate.value, estimate.low, estimate.high) == (None, None, None)
    assert words in estimate.why_not


def test_a_missing_risk_is_not_scored():
    repeats = one_horizon([np.nan, *TRUTH.risk[1:, -1]], 800)
    estimates = measure(COHORT.outcome, repeats, [800], 10, 0, 1).estimates
    assert {(e.value, e.why_not) for e in estimates} == {
        (None, "The model gave no risk for some patients.")
    }


def test_one_event_gives_a_value_but_no_interval():
    outcome, repeats = outcome_of(range(30), np.arange(30) == 3), one_horizon(TRUTH.risk[:30, 0], 9)
    (auc,) = measure(outcome, repeats, [9], 200, 0, 1, ["auc"]).estimates
    assert auc.value is not None and auc.low is None


def test_a_horizon_without_predictions_is_a_mistake():
    with pytest.raises(ValueError, match="no predictions"):
        measure(COHORT.outcome, [TRUTH], [500], 0, 0, 1)


def test_the_scorer_leaves_out_times_past_follow_up():
    within = BrierScorer(COHORT.outcome, TRUTH.times[:3])
    beyond = BrierScorer(COHORT.outcome, np.append(TRUTH.times[:3], 1e9))
    assert beyond.ipa(TRUTH.risk) == pytest.approx(within.ipa(TRUTH.risk[:, :3]))
    assert BrierScorer(COHORT.outcome, np.array([1e9])).ipa(TRUTH.risk[:, :1]) is None


patient = st.tuples(
    st.integers(0, 5),
    st.booleans(),
    st.sampled_from([0, 0, 0.5, 1]),
    st.sampled_from([0, 1e-300, 0.2, 0.2001, 0.6, 1]),
)


@given(st.lists(patient, min_size=1, max_size=12))
def test_tiny_cohorts_give_numbers_or_reasons(patients):
    time, event, entered, risk = np.array(patients, float).T
    outcome = outcome_of(time, event, np.floor(time * entered))
    repeats = [Predictions(np.array([1.0, 3]), np.c_[risk / 2, risk])]
    for estimate in measure(outcome, repeats, [3, 1], 12, 0, 1).estimates:
        numbers = [x for x in (estimate.value, estimate.low, estimate.high) if x is not None]
        assert np.isfinite(numbers).all() and bool(numbers) != bool(estimate.why_not)
    charts = [over_time(outcome, repeats, 12, 0, 1)]
    charts += [
        chart(outcome, repeats, 3, 12, 0, 1) for chart in (calibration_curve, decision_curve)
    ]
    drawn = [band for chart in charts if chart for band in vars(chart).values()]
    for curve in filter(None, [*drawn, roc_curve(outcome, repeats, 3)]):
        assert np.isfinite(list(vars(curve).values())).all()
