from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.cohort import TimeToEvent
from core.estimators.cox import fit_cox
from core.estimators.multistate import Multistate, step_times
from core.estimators.partial_likelihood import RiskSets
from core.estimators.transitions import Unadjusted, product_integral, state_shares, transitions
from core.states import Diagram, Histories, Standing
from tests.sources import REFERENCE, r_result

ILLNESS_DEATH = Diagram(("Well", "Ill", "Dead"), ((0, 1), (0, 2), (1, 2)))
BRANCHING = Diagram(tuple("ABCDE"), ((0, 1), (0, 2), (0, 4), (1, 2), (1, 3), (2, 3), (2, 4)))
FINE = np.linspace(0, 10, 20_001)


def colon():
    wide = pd.read_csv(REFERENCE / "colon_wide.csv")
    reached = [
        np.zeros(len(wide)),
        wide.rtime.where(wide.rec == 1),
        wide.dtime.where(wide.death == 1),
    ]
    histories = Histories(ILLNESS_DEATH, np.column_stack(reached))
    return TimeToEvent(wide.dtime.to_numpy(float), wide.death.to_numpy(bool), histories=histories)


def test_aalen_johansen_matches_r():
    expected = r_result("aalen_johansen", "illness_death")
    found = state_shares(colon(), np.array(expected["time"], float))
    assert found == pytest.approx(np.array(expected["pstate"]), abs=1e-10)


def test_a_late_entrant_counts_only_from_entry_and_in_the_state_reached_by_then():
    histories = Histories(ILLNESS_DEATH, np.array([[0, 1, 5], [0, 4, np.nan], [np.nan, 0, 2]]))
    outcome = TimeToEvent(np.array([5.0, 6, 2]), np.array([1, 0, 1], bool), np.array([3.0, 2, 0]))
    falling_ill, _, dying = transitions(replace(outcome, histories=histories))
    assert falling_ill.patients.tolist() == [1] and falling_ill.forward.entry.tolist() == [2]
    assert dying.forward.entry.tolist() == [3, 4, 0]
    assert (dying.reset.entry.tolist(), dying.reset.time.tolist()) == ([2, 0, 0], [4, 2, 2])


def constant(diagram, rates, clock):
    hazards = tuple(Unadjusted(FINE, rate * FINE) for rate in rates)
    return Multistate(diagram, hazards, np.linspace(0, 5, 81), diagram.final, clock)


@pytest.mark.parametrize("clock", ["forward", "reset", "entry"])
def test_constant_hazards_give_the_textbook_chances_on_any_clock(clock):
    times = np.array([1.0, 2.5, 5])
    found = constant(ILLNESS_DEATH, (0.3, 0.1, 0.6), clock).occupation(np.zeros((1, 1)), times)[0]
    assert found[:, 0] == pytest.approx(np.exp(-0.4 * times), abs=1e-4)
    assert found[:, 1] == pytest.approx(
        1.5 * (np.exp(-0.4 * times) - np.exp(-0.6 * times)), abs=1e-3
    )


@given(
    st.lists(st.floats(0, 30), min_size=7, max_size=7),
    st.sampled_from(["forward", "reset", "entry"]),
    st.sampled_from([Standing(), Standing(0, 0, 1.5), Standing(1, 0.5, 2), Standing(2, 1, 1)]),
    st.sets(st.floats(0, 5), min_size=2, max_size=6),
)
def test_chances_are_shares_of_one_whatever_times_are_asked(rates, clock, standing, times):
    model = replace(constant(BRANCHING, rates, clock), standing=standing)
    times, nobody = np.array(sorted(times)), np.zeros((1, 1))
    found = model.occupation(nobody, times)[0]
    assert (found >= 0).all() and found.sum(axis=1) == pytest.approx(1, abs=1e-9)
    assert model.occupation(nobody, times[:1])[0, 0] == pytest.approx(found[0], abs=1e-12)
    assert model.risk(nobody, times)[0] == pytest.approx(found[:, 3:].sum(axis=1), abs=1e-9)


STARTS = {
    "from_well_at_0": (0, 0),
    "from_well_at_365": (0, 365),
    "from_recurrence_at_365": (1, 365),
}
TERMS, PATIENT = ["age", "node4", "lev5fu"], np.array([60.0, 1, 0])


def by_arrow():
    for _, rows in pd.read_csv(REFERENCE / "colon_long.csv").groupby("trans"):
        start, stop = rows.Tstart.to_numpy(float), rows.Tstop.to_numpy(float)
        yield rows[TERMS].to_numpy(float), TimeToEvent(stop, rows.status.to_numpy(bool), start)


def from_r(name):
    found = r_result("probtrans", "patient")[name]
    return np.array(found["time"], float), np.transpose([found[f"pstate{k}"] for k in (1, 2, 3)])


@pytest.mark.parametrize("name", STARTS)
def test_the_product_integral_of_r_s_cox_model_gives_its_probabilities(name):
    (state, now), (times, expected) = STARTS[name], from_r(name)
    coefficients = r_result("probtrans", "patient")["coef"]
    steps, rises = np.arange(now + 0.5, 3000, 0.5), []
    for arrow, (x, outcome) in enumerate(by_arrow(), 1):
        ratio = np.exp((x - PATIENT) @ [coefficients[f"{term}.{arrow}"] for term in TERMS])
        at_risk = (outcome.entry < steps[:, None]) & (steps[:, None] <= outcome.time)
        events = (steps[:, None] == outcome.time[outcome.event]).sum(axis=1)
        rises.append(events / np.maximum(at_risk @ ratio, 1e-9))
    found = product_integral(ILLNESS_DEATH, np.eye(3)[state], np.array(rises))
    assert found[steps.searchsorted(times)] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", STARTS)
def test_a_stored_cox_model_stays_close_to_r_despite_its_coarser_steps(name):
    (state, now), (times, expected) = STARTS[name], from_r(name)
    hazards, ends = [], []
    for x, outcome in by_arrow():
        log_hazard = (x - PATIENT) @ fit_cox(x, outcome).coefficients
        hazards.append(Unadjusted(*RiskSets(outcome).baseline(log_hazard)))
        ends.append(outcome.time[outcome.event])
    own = step_times(ends, (times - now)[::5])
    model = Multistate(ILLNESS_DEATH, tuple(hazards), own, (2,), standing=Standing(state, 0, now))
    found = model.occupation(np.zeros((1, 1)), times - now)[0]
    assert found[::5] == pytest.approx(expected[::5], abs=0.005)  # at its horizons
    assert found == pytest.approx(expected, abs=0.02)
