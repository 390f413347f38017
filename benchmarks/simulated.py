"""Seeded simulated cohorts whose true risks are known. Tests use them too."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.cohort import Cohort, TimeToEvent
from core.schema import Schema, Variable

SHAPE, SCALE = 1.3, 1500.0  # of the Weibull baseline, in days

REAL = 7  # of the candidates

# patients, variables, share with the event
BENCHMARK_SIZES = ((560, 73, 0.11), (2_473, 11, 0.50), (20_000, 30, 0.40))


@dataclass(frozen=True)
class Simulated:
    values: Floats
    outcome: TimeToEvent
    log_hazard: Floats

    def true_risk(self, horizon: float) -> Floats:
        return -np.expm1(-((horizon / SCALE) ** SHAPE) * np.exp(self.log_hazard))

    def cohort(self) -> Cohort:
        names = (f"Marker {index + 1}" for index in range(self.values.shape[1]))
        return Cohort(
            Schema(tuple(Variable(name, name) for name in names)), self.values, self.outcome
        )

    def table(self) -> pd.DataFrame:
        """As a user's file would hold it. Every fourth variable is Yes or No."""
        columns = {
            "Patient ID": np.arange(1, len(self.values) + 1),
            "Follow-up (days)": self.outcome.time,
            "Status": np.where(self.outcome.event, "Dead", "Alive"),
        }
        for index, values in enumerate(self.values.T):
            if index % 4 == 3:
                columns[f"Finding {index + 1}"] = np.where(values > 0, "Yes", "No")
            else:
                columns[f"Marker {index + 1}"] = values
        return pd.DataFrame(columns)


def simulate(
    patients: int,
    variables: int = 6,
    event_share: float = 0.5,
    seed: int = 0,
    signal: float = 1.0,
    linear: bool = False,
) -> Simulated:
    """Correlated variables, of which the first five set the hazard, with independent censoring.

    Unless `linear`, the hazard also has a U-shaped term and an interaction.
    """
    random = np.random.default_rng(seed)
    x = _variables(patients, max(variables, 5), random)
    log_hazard = 0.7 * x[:, 0] - 0.5 * x[:, 1] + 0.3 * x[:, 2] + 0.6 * x[:, 3]
    if not linear:
        log_hazard += 0.4 * (np.abs(x[:, 4]) - 0.8) + 0.3 * x[:, 0] * x[:, 1]
    log_hazard *= signal
    return Simulated(x[:, :variables], follow_up(log_hazard, event_share, random), log_hazard)


def simulate_candidates(patients: int, seed: int, signal: float = 1.0) -> Simulated:
    """A rare disease's shape: 58 candidates. The first seven have hazard ratios of 1.4 to 1.8 a
    standard deviation."""
    random = np.random.default_rng(seed)
    x = _variables(patients, 58, random)
    real = x[:, :REAL] - x[:, :REAL].mean(axis=0)
    log_hazard = signal * (real / real.std(axis=0)) @ [0.6, -0.55, 0.5, 0.45, -0.4, 0.4, 0.35]
    return Simulated(x, follow_up(log_hazard, 0.7, random), log_hazard)


def simulate_visits(
    patients: int, markers: int = 3, baseline: int = 2, seed: int = 0, effect: float = 1.0
) -> pd.DataFrame:
    """A row for each visit, every 90 days while followed, up to day 900.

    After day 365 the hazard rises with how fast "Marker 1" climbs, whatever its level. "Marker 2"
    only drifts with time, alike in everyone, and the rest are noise.
    """
    random = np.random.default_rng(seed)
    climb, days = random.normal(size=patients), np.arange(0, 901, 90)
    outcome = follow_up(effect * climb, 0.5, random)
    time = np.where(
        random.random(patients) < 0.1, random.integers(1, 365, patients), outcome.time + 365
    )
    values = random.normal(size=(markers, patients, 1)) * 2 + random.normal(
        0, 0.3, (markers, patients, len(days))
    )
    values[0] += climb[:, None] * (days - 180) / 180
    values[1] += days / 60
    who, visit = np.nonzero(days < time[:, None])
    columns = {
        "Patient ID": who + 1,
        "Follow-up (days)": time[who],
        "Status": np.where(outcome.event, "Dead", "Alive")[who],
        **{
            f"Baseline {k + 1}": random.normal(size=patients).round(2)[who] for k in range(baseline)
        },
        "Visit day": days[visit],
        **{f"Marker {k + 1}": (20 + values[k, who, visit]).round(2) for k in range(markers)},
    }
    return pd.DataFrame(columns)


def follow_up(log_hazard: Floats, event_share: float, random: np.random.Generator) -> TimeToEvent:
    patients = len(log_hazard)
    event_time = SCALE * (random.exponential(size=patients) / np.exp(log_hazard)) ** (1 / SHAPE)
    censoring = random.uniform(0.2, 1.0, patients)
    censoring *= np.quantile(event_time / censoring, event_share)
    return TimeToEvent(np.ceil(np.minimum(event_time, censoring)), event_time <= censoring)


def _variables(patients: int, count: int, random: np.random.Generator) -> Floats:
    shared = random.normal(size=(patients, 1))
    x = (0.9 * random.normal(size=(patients, count)) + 0.4 * shared).round(3)
    x[:, 3::4] = x[:, 3::4] > 0.4
    return x
