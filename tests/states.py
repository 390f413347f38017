"""A simulated illness-death cohort whose true state probabilities are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.setup import FollowUp, Progression, Setup, State
from core.states import Standing

STATES = Progression(
    (State("Ill", "Years to illness", "Ill", ("Yes",)), State("Dead", "Years", "Died", ("Yes",))),
    first="Well",
)
SETUP = Setup(
    "progression",
    name="States",
    outcome=FollowUp(time_unit="years"),
    progression=STATES,
    horizons=("3", "5"),
    effort="quick",
)
SHAPE = 2.0  # of the Weibull hazard of death after illness, which is what tells the clocks apart


@dataclass(frozen=True)
class IllnessDeath:
    markov: bool

    def paths(self, x, random, standing=None):
        """Times of illness (infinite if death comes first) and of death."""
        standing = standing or Standing()
        unit = random.exponential(size=(3, len(x)))
        ill = standing.now + unit[0] / (0.25 * np.exp(0.7 * x[:, 0]))
        direct = standing.now + unit[1] / 0.06
        if standing.state:
            ill, direct = np.full(len(x), standing.entered), np.inf
        origin = 0 if self.markov else ill
        already = (np.maximum(ill, standing.now) - origin) ** SHAPE
        after = origin + (already + unit[2] / (0.08 * np.exp(0.7 * x[:, 1]))) ** (1 / SHAPE)
        return np.where(ill < direct, ill, np.inf), np.where(ill < direct, after, direct)

    def table(self, patients, seed=0):
        random = np.random.default_rng(seed)
        x = random.normal(size=(patients, 3)).round(2)
        (ill, dead), end = self.paths(x, random), random.uniform(3, 12, patients)
        words = np.array(["No", "Yes"])
        return pd.DataFrame(
            {
                "Patient ID": np.arange(patients) + 1,
                "Years to illness": np.minimum(ill, np.minimum(dead, end)).round(5),
                "Ill": words[(ill < end) * 1],
                "Years": np.minimum(dead, end).round(5),
                "Died": words[(dead < end) * 1],
                **{f"Marker {k + 1}": x[:, k] for k in range(3)},
            }
        )

    def truth(self, x, horizon, standing=None):
        """Well, ill and dead, from 200,000 simulated copies of one patient."""
        ill, dead = self.paths(np.tile(x, (200_000, 1)), np.random.default_rng(0), standing)
        then = horizon + (standing.now if standing else 0)
        return np.bincount(np.where(dead <= then, 2, ill <= then), minlength=3) / len(ill)
