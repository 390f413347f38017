"""Small cohorts for the tests of the statistics."""

import numpy as np

from core.cohort import TimeToEvent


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
