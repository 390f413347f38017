"""The hazard of the competing event, which turns the event's hazard into its incidence."""

from dataclasses import dataclass, replace

import numpy as np

from core.cohort import TimeToEvent
from core.estimators.basis import straight_basis
from core.estimators.ensemble import Member
from core.estimators.grid import time_grid
from core.estimators.hazard_model import hazard_model
from core.estimators.incidence import cause_specific, swapped
from core.estimators.layers import Layer
from core.estimators.multistate import competing_risks
from core.learners.cox import search_elastic_net
from core.learners.tuning import NotFitted, Rows, Trial
from core.progress import Meter

FEWEST_FOR_PREDICTORS = 10  # competing events
MOST_TRIALS = 28


@dataclass(frozen=True)
class CompetingHazard:
    """One model of it serves every member, so that members differ only in the event's hazard."""

    trial: Trial | None  # None: the same for everyone
    horizons: tuple[float, ...]

    def paired(
        self, members: tuple[Member, ...], rows: Rows, outcome: TimeToEvent
    ) -> tuple[Member, ...]:
        """`outcome` is that of the rows, with its competing events."""
        hazard = self._fit(_competing_rows(rows, outcome, self.horizons))
        return tuple(competing_risks(each, hazard, outcome, self.horizons) for each in members)

    def describe(self) -> str:
        if self.trial is None:
            return "one hazard for everyone, as there are too few such events for predictors"
        return f"elastic-net Cox regression, {self.trial.describe()}"

    def _fit(self, rows: Rows) -> Member:
        if self.trial and rows.outcome.events > 1:
            try:
                return self.trial.fit(rows)
            except NotFitted:
                pass
        basis = straight_basis(rows.design)
        layers = (Layer(np.zeros((len(basis.column), 1)), np.zeros(1)),)
        return hazard_model(basis, layers, rows.design, rows.risk_sets, rows.times)


def for_own_hazard(outcome: TimeToEvent) -> TimeToEvent:
    """Without the competing event. Half of those tied with an event leave just before it.

    The two hazards are joined as if they ran side by side within a step. Were each fitted as if its
    own events came first, both incidences would be too low wherever times are coarse.
    """
    if outcome.competing is None:
        return outcome
    time = outcome.time.astype(float)
    tied = np.flatnonzero(outcome.competing & (time > 0) & np.isin(time, time[outcome.event]))
    earlier = tied[np.argsort(time[tied], kind="stable")][1::2]
    time[earlier] = np.nextafter(time[earlier], 0)
    return replace(cause_specific(outcome), time=time)


def tune_competing(
    rows: Rows, outcome: TimeToEvent, horizons: tuple[float, ...], with_predictors: bool
) -> CompetingHazard:
    rows, trials = _competing_rows(rows, outcome, horizons), rows.budget.trials
    if not with_predictors or rows.outcome.events < FEWEST_FOR_PREDICTORS:
        return CompetingHazard(None, horizons)
    budget = replace(rows.budget, trials=min(trials, MOST_TRIALS) * (trials > 1), inner_repeats=1)
    return CompetingHazard(search_elastic_net(replace(rows, budget=budget), Meter()).best, horizons)


def _competing_rows(rows: Rows, outcome: TimeToEvent, horizons: tuple[float, ...]) -> Rows:
    own = for_own_hazard(swapped(outcome))
    return replace(rows, outcome=own, times=time_grid(own, horizons))
