"""Small cohorts for the tests of the statistics."""

import numpy as np

from core.cohort import TimeToEvent
from core.validate.performance import ALL, Predictions, measure
from tests.sources import r_input


def outcome_of(time, event, entry=None):
    entry = None if entry is None else np.array(entry, float)
    return TimeToEvent(np.array(time, float), np.array(event, bool), entry)


def tied_outcome(seed, patients=60, delayed=False, days=25):
    """Whole days from zero, so that events, censorings and entries all tie with each other."""
    random = np.random.default_rng(seed)
    time = random.integers(0, days, patients)
    entry = np.floor(time * random.random(patients)) * (random.random(patients) < 0.6)
    return outcome_of(time, random.random(patients) < 0.6, entry if delayed else None)


def is_at_risk(outcome, time):
    entry = np.zeros(len(outcome)) if outcome.entry is None else outcome.entry
    return ((entry < time) | (entry == 0)) & (time <= outcome.time)


def true_predictions(cohort, times):
    """The known risks of a simulated cohort."""
    risk = np.column_stack([cohort.true_risk(time) for time in times])
    return Predictions(np.array(times, float), risk)


def gbsg(name):
    """The outcome and risks that R scored."""
    table, outcome = r_input(f"gbsg_{name}")
    risks = table.filter(like="risk_")
    times = [float(title.removeprefix("risk_")) for title in risks]
    return outcome, Predictions(np.array(times), risks.to_numpy())


def one_horizon(risk, horizon):
    return [Predictions(np.array([float(horizon)]), np.array(risk, float)[:, None])]


def point_values(outcome, repeats, horizon, measures=ALL):
    estimates = measure(outcome, repeats, [horizon], 0, 0, 1, measures).estimates
    return {estimate.measure: estimate.value for estimate in estimates}


def truncated(outcome, latest, seed=0):
    """Who survives to a random entry, and their outcome. A fifth are followed from the start."""
    entry = np.random.default_rng(seed).uniform(-latest / 4, latest, len(outcome)).clip(min=0)
    seen = entry < outcome.time
    return seen, TimeToEvent(outcome.time, outcome.event, entry)[seen]
