"""Survival without predictors: numbers at risk, Kaplan-Meier and Nelson-Aalen.

All of it honours delayed entry, and an event tied with a censoring comes first.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Flags, Floats, Integers
from core.cohort import TimeToEvent

FEWEST_AT_RISK = 10
NORMAL_95 = 1.959963984540054


@dataclass(frozen=True)
class Median:
    """The median time and its 95% interval. None means "not reached"."""

    time: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class KaplanMeier:
    """One element per distinct time of event or censoring, with a 95% log-log band."""

    time: Floats
    at_risk: Integers
    events: Integers
    survival: Floats
    low: Floats
    high: Floats

    def at(self, times: ArrayLike) -> Floats:
        """Survival past each time. The last value is carried beyond the end of follow-up."""
        return step_values(self.time, self.survival, times, start=1.0)

    def band_at(self, times: ArrayLike) -> tuple[Floats, Floats]:
        """Before the first event Greenwood's band has no width, so the binomial's stands in."""
        low, high = (
            step_values(self.time, each, times, start=1.0) for each in (self.low, self.high)
        )
        followed = self.at_risk[
            np.searchsorted(self.time, np.asarray(times)).clip(max=len(self.time) - 1)
        ]
        return np.where(low == 1, 0.025 ** (1 / followed), low), high

    @property
    def median(self) -> Median:
        """Where the curve and its band fall to a half (Brookmeyer and Crowley's interval)."""
        return Median(*(self._halved(curve) for curve in (self.survival, self.low, self.high)))

    def _halved(self, curve: Floats) -> float | None:
        # A curve that rests at exactly a half gives the middle of that stretch, as in R.
        reached, passed = self.time[curve <= 0.5 + 1e-9], self.time[curve < 0.5 - 1e-9]
        if not len(reached):
            return None
        return float(reached[0] + (passed[0] if len(passed) else self.time[-1])) / 2


def kaplan_meier(outcome: TimeToEvent) -> KaplanMeier:
    time, exposed, events = _life_table(outcome)
    survival = product_limit(events, exposed)
    greenwood = np.cumsum(events / exposed / np.maximum(exposed - events, 1))
    inside = (survival > 0) & (survival < 1)
    stretch = np.exp(NORMAL_95 * np.sqrt(greenwood[inside]) / -np.log(survival[inside]))
    low, high = survival.copy(), survival.copy()
    low[inside], high[inside] = survival[inside] ** stretch, survival[inside] ** (1 / stretch)
    # Greenwood's variance is undefined at zero, where a band of no width would claim certainty.
    high[survival == 0] = high[inside][-1] if inside.any() else 1.0
    return KaplanMeier(time, exposed, events, survival, low, high)


def nelson_aalen(outcome: TimeToEvent) -> tuple[Floats, Floats]:
    """The distinct times of event or censoring, and the cumulative hazard at each."""
    time, exposed, events = _life_table(outcome)
    return time, np.cumsum(events / exposed)


def at_risk(outcome: TimeToEvent, times: ArrayLike) -> Integers:
    """How many patients have entry < t <= time, for each t."""
    outcome, times = outcome[ever_at_risk(outcome)], np.asarray(times, dtype=float)
    entered = np.searchsorted(np.sort(entry_times(outcome)), times)
    return entered - np.searchsorted(np.sort(outcome.time), times)


def longest_horizon(outcome: TimeToEvent) -> float | None:
    """The last time with at least ten patients at risk, if there is one."""
    times = np.unique(outcome.time)
    supported = times[at_risk(outcome, times) >= FEWEST_AT_RISK]
    return float(supported[-1]) if len(supported) else None


def first_event(outcome: TimeToEvent) -> float:
    return float(outcome.time[outcome.event].min(initial=np.inf))


def entry_times(outcome: TimeToEvent) -> Floats:
    """Entry times with "from the start" as minus infinity, so that entry < t holds at zero."""
    if outcome.entry is None:
        return np.full(len(outcome), -np.inf)
    return np.where(outcome.entry > 0, outcome.entry, -np.inf)


def ever_at_risk(outcome: TimeToEvent) -> Flags:
    """False for whoever left on entering, as after follow-up is cut before their entry."""
    return entry_times(outcome) < outcome.time


def event_spans(outcome: TimeToEvent) -> tuple[Floats, Flags, Integers, Integers]:
    """The distinct event times, and per patient: had an event, and at risk at times[first:stop]."""
    is_case = outcome.event & ever_at_risk(outcome)
    times = np.unique(outcome.time[is_case]).astype(float)
    first = np.searchsorted(times, entry_times(outcome), side="right")
    return times, is_case, first, np.searchsorted(times, outcome.time, side="right")


def product_limit(events: Floats | Integers, exposed: Floats | Integers) -> Floats:
    """Survival past each time, from its events and numbers at risk. Time runs down the rows."""
    return np.cumprod(1 - events / np.maximum(exposed, 1), axis=0)


def step_values(steps: Floats, values: Floats, times: ArrayLike, start: float = 0.0) -> Floats:
    """A right-continuous step function at `times`. It is `start` before its first step."""
    passed = np.searchsorted(steps, np.asarray(times, dtype=float), side="right")
    return np.concatenate([[start], values])[passed]


def _life_table(outcome: TimeToEvent) -> tuple[Floats, Integers, Integers]:
    outcome = outcome[ever_at_risk(outcome)]
    time, position = np.unique(outcome.time, return_inverse=True)
    return time, at_risk(outcome, time), np.bincount(position[outcome.event], minlength=len(time))
