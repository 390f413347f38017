"""A cohort with two competing events of constant hazard, whose incidences are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.cohort import TimeToEvent


@dataclass(frozen=True)
class Race:
    """The first column raises the event's hazard, and the second only the competing event's."""

    values: np.ndarray
    hazards: np.ndarray  # the two events x patients
    outcome: TimeToEvent

    def incidence(self, time, cause=0):
        total = self.hazards.sum(axis=0)
        return self.hazards[cause] / total * -np.expm1(-total * time)

    def table(self):
        outcome = self.outcome
        status = np.select([outcome.event, outcome.competing], ["Dead", "Transplant"], "Alive")
        columns = {f"Marker {k + 1}": each for k, each in enumerate(self.values.T)}
        return pd.DataFrame({"Follow-up (days)": outcome.time, "Status": status, **columns})


def race(patients, seed=0, step=1.0):
    """Times are rounded up to whole steps."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(patients, 3)).round(3)
    hazards = np.exp([values[:, 0], 0.3 * values[:, 0] + values[:, 1]]) / 1000
    ends = np.vstack([random.exponential(1 / hazards), random.uniform(0, 2000, patients)])
    time, cause = np.ceil(ends.min(axis=0) / step) * step, ends.argmin(axis=0)
    return Race(values, hazards, TimeToEvent(time, cause == 0, None, cause == 1))
