"""What a cohort's follow-up can support: enough events, the horizons, and its survival curve."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.blocks import AtRisk, Axis, Curves, Series
from core.cohort import TimeToEvent
from core.entry import read_number
from core.estimators import kaplan_meier as estimator
from core.estimators.incidence import spared, swapped
from core.problems import Problem, Refusal
from core.reading.names import counted
from core.schema import show_number
from core.setup import TimeUnit

_POINTS = 200
_ROUND_TIMES: dict[TimeUnit | None, tuple[float, ...]] = {
    "days": (1, 2, 3, 5, 7, 10, 14, 21, 30, 60, 90, 120, 180, 365, 730, 1095, 1825, 3650, 7300),
    "weeks": (1, 2, 4, 6, 8, 12, 26, 52, 104, 156, 260, 520),
    "months": (1, 2, 3, 6, 9, 12, 18, 24, 36, 60, 120, 180, 240),
    "years": (0.25, 0.5, 1, 2, 3, 5, 10, 15, 20),
    None: (),
}


@dataclass(frozen=True, eq=False)
class Support:
    outcome: TimeToEvent
    unit: TimeUnit | None

    @cached_property
    def curve(self) -> estimator.KaplanMeier:
        return spared(self.outcome)

    @cached_property
    def longest(self) -> float | None:
        return estimator.longest_horizon(self.outcome)

    @cached_property
    def median_time(self) -> float:
        return float(np.median(self.outcome.time))

    @cached_property
    def first_event(self) -> float:
        return float(self.outcome.time[self.outcome.event].min())

    @cached_property
    def shortfall(self) -> Problem | None:
        """Why no model can be trained or judged on this follow-up."""
        outcome, fewest = self.outcome, estimator.FEWEST_AT_RISK
        if outcome.events < 2:
            message = (
                "No patient" if not outcome.events else "Only one patient"
            ) + " had the event."
            remedy = "Check which value is the event, or bring a larger cohort."
            return Problem("error", message, remedy, field="event")
        if outcome.time.min() == outcome.time.max():
            message = "Every patient has the same follow-up time, so there is no survival to model."
            return Problem("error", message, "Check the follow-up column.", field="time")
        if not self.longest or self.longest < self.first_event:
            message = (
                f"Fewer than {fewest} patients are still followed when the first event happens."
            )
            return Problem("error", message, "Bring a larger cohort.", field="time")
        return None

    @cached_property
    def default_horizon(self) -> str:
        """The round time nearest to the median event time, among those supported."""
        assert self.longest
        typical = min(float(np.median(self.outcome.time[self.outcome.event])), self.longest)
        typical = typical or self.longest / 2
        scale = 10.0 ** math.floor(math.log10(typical))
        figures = tuple(round(digit * scale, 12) for digit in range(1, 11))
        for times in (_ROUND_TIMES[self.unit], figures):
            near = [time for time in times if typical / 1.75 <= time <= typical * 1.75]
            if supported := [time for time in near if self._objection(time) is None]:
                return show_number(min(supported, key=lambda time: abs(math.log(time / typical))))
        return self._longest_typed

    def check(self, horizons: tuple[str, ...]) -> list[Problem]:
        problems: list[Problem] = []
        seen = set()
        for typed in horizons:
            try:
                horizon = read_number(typed, field="horizons")
            except Refusal as refused:
                problems += refused.problems
                continue
            objection = (
                ("is given twice.", "Remove one.") if horizon in seen else self._objection(horizon)
            )
            if objection:
                message = f"The horizon of {self._with_unit(typed.strip())} {objection[0]}"
                problems.append(Problem("error", message, objection[1], field="horizons"))
            seen.add(horizon)
        return problems

    def _objection(self, horizon: float) -> tuple[str, str] | None:
        assert self.longest
        fewest = estimator.FEWEST_AT_RISK
        if horizon <= 0:
            return "is not after the start.", "Choose a later time."
        if horizon > self.longest:
            remedy = f"The longest supported is {self._with_unit(self._longest_typed)}."
            return f"is past the time when {fewest} patients are still followed.", remedy
        if horizon < self.first_event:
            first = self._with_unit(show_number(self.first_event, 6))
            return f"is before the first event, at {first}.", "Choose a later time."
        if (
            self.outcome.entry is not None
            and estimator.at_risk(self.outcome, [horizon])[0] < fewest
        ):
            return (
                f"has fewer than {fewest} patients at risk.",
                "Choose a time when more have entered.",
            )
        return None

    @property
    def _longest_typed(self) -> str:
        """Never rounded up, so that typing it back is accepted."""
        assert self.longest
        typed = show_number(self.longest, 6)
        if float(typed) <= self.longest and float(typed) >= self.first_event:
            return typed
        lower = float(typed) - 10.0 ** (math.floor(math.log10(self.longest)) - 5)
        return show_number(lower, 6) if self.first_event <= lower else repr(self.longest)

    def _with_unit(self, time: str) -> str:
        return f"{time} {self.unit or ''}".strip()

    @cached_property
    def chart(self) -> Curves:
        curve, outcome = self.curve, self.outcome
        end = float(outcome.time.max()) or 1.0
        times = curve.time[curve.events > 0]
        if len(times) > _POINTS - 2:
            times = np.linspace(times[0], times[-1], _POINTS - 2)
        times = np.concatenate([[0.0], times, [end]])
        survival, (low, high) = curve.at(times), curve.band_at(times)
        survival[0] = low[0] = high[0] = 1.0
        step = next(
            s
            for s in 10.0 ** math.floor(math.log10(end)) * np.array([0.2, 0.5, 1, 2])
            if end / s <= 6
        )
        ticks = np.arange(0, end + step / 1e6, step).round(12)
        counts = {"All patients": tuple(estimator.at_risk(outcome, ticks).tolist())}
        chart = Curves(
            "Patients free of the event",
            f"{outcome.events:,} of {counted(len(outcome), 'patient')} had the event.",
            Axis(f"Time ({self.unit})" if self.unit else "Time", low=0),
            Axis("Free of the event", percent=True, low=0, high=1),
            (Series("All patients", times, survival, low, high, "steps"),),
            at_risk=AtRisk(tuple(ticks.tolist()), counts),
        )
        return chart if outcome.competing is None else self._as_incidence(chart, end)

    def _as_incidence(self, chart: Curves, end: float) -> Curves:
        times, other, series = np.linspace(0, end, _POINTS), swapped(self.outcome), []
        for name, curve in (("Event", self.curve), ("Competing event", spared(other))):
            low, high = curve.band_at(times)
            series.append(Series(name, times, 1 - curve.at(times), 1 - high, 1 - low, "steps"))
        return replace(
            chart,
            title="Patients who had each event",
            reading=f"{chart.reading[:-1]}, and {other.events:,} the competing event.",
            y=Axis("Cumulative incidence", percent=True, low=0),
            series=tuple(series),
        )
