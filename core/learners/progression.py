"""A hazard model for each arrow between states, by each of several learners."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.cohort import Cohort, TimeToEvent
from core.estimators.ensemble import Ensemble
from core.estimators.grid import time_grid
from core.estimators.kaplan_meier import FEWEST_AT_RISK, at_risk, longest_horizon
from core.estimators.multistate import Clock, Hazard, Multistate, Seen, step_times
from core.estimators.transitions import Transition, histories_of, transitions, unadjusted
from core.learners.competing import for_own_hazard
from core.learners.cox import ElasticNet, elastic_net_paths, path_fitter
from core.learners.ensemble import Method
from core.learners.forest import ForestSettings, default_settings
from core.learners.learner import Fit, Rival, Work
from core.learners.state_readout import read_out
from core.learners.tuning import (
    NotFitted,
    Rows,
    Search,
    Trial,
    search_by_folds,
    tuning_rows,
    untuned,
)
from core.prepare.blueprint import learn_blueprint
from core.problems import Problem
from core.progress import Meter
from core.risk_model import RiskModel
from core.schema import show_number

FEWEST_EVENTS = 15  # along an arrow, for its hazard to have predictors
LEAF_EVENTS, MOST_STEPS = 6, 200
MOST_BEYOND, ROWS_TO_CHECK = 0.1, 200  # for one patient; for a cohort, half of that
ENTRY_SHARES = (0.05, 0.35, 0.65, 0.95)  # the times of entering that a hazard is worked out for
CLOCKS: dict[Clock, str] = {
    "forward": "time since the start of follow-up (Markov)",
    "reset": "time since entering the state",
    "entry": "time since entering the state, with the time of entering as a predictor",
}


def multistate_forest(patients: int, columns: int) -> ForestSettings:
    usual = default_settings(patients, columns)
    return replace(usual, leaf_events=LEAF_EVENTS, sampling="with-replacement")


def _search_forest(rows: Rows, meter: Meter) -> Search:
    return untuned(multistate_forest(*rows.design.shape))


def _search_lasso(rows: Rows, meter: Meter) -> Search:
    if (sample := tuning_rows(rows)) is None:
        return untuned(ElasticNet(1.0, 1.0))
    path = elastic_net_paths(rows.design.shape[1], 0, 40)[-1][::3]
    return search_by_folds([path], sample, 5, 3, meter, path_fitter)


FOREST = Method("Multistate forest", "a bootstrap survival forest", _search_forest, 0.3)
LASSO = Method("Lasso Cox regression", "Cox regression with the lasso", _search_lasso, 0.2)


@dataclass(frozen=True)
class ProgressionLearner:
    compared: tuple[Method, ...]
    members: tuple[Method, ...]  # those that the model averages
    clock: Clock
    gaps_from_others: bool = True

    def fit(self, cohort: Cohort, work: Work) -> Fit:
        blueprint, left_out = learn_blueprint(cohort.schema, cohort.values, self.gaps_from_others)
        design, found = blueprint.design(cohort.values), transitions(cohort.outcome)
        frame = self._frame(cohort.outcome, found, work.horizons)

        def by_arrow(patients: Flags | slice, work: Work) -> list[Rows]:
            some = found if isinstance(patients, slice) else transitions(cohort.outcome[patients])
            own = design[patients], blueprint.variable
            return [transition_rows(frame, *each, *own, work) for each in enumerate(some)]

        rows, trials, models, failed = by_arrow(slice(None), work), {}, {}, 0
        meters = work.meter.split(*(method.cost for method in self.compared))
        for method, meter in zip(self.compared, meters, strict=True):
            searches = list(map(partial(_search, method), rows, meter.split(*[1] * len(rows))))
            trials[method] = [search.best if search else None for search in searches]
            models[method] = replace(frame, hazards=tuple(map(_fitted, trials[method], rows)))
            failed += sum(search.failed for search in searches if search)
            meter.advance()

        def refit(patients: Flags, work: Work) -> Ensemble:
            some = by_arrow(patients, work)
            hazards = (tuple(map(_fitted, trials[method], some)) for method in self.members)
            return Ensemble(tuple(replace(frame, hazards=each) for each in hazards))

        title = "Ensemble" if self.members[1:] else self.members[0].title
        learners = {title: tuple(models[method] for method in self.members)}
        learners |= {method.title: (model,) for method, model in models.items()}
        risk_models = {name: RiskModel(blueprint, Ensemble(own)) for name, own in learners.items()}
        rivals: dict[str, Rival | str] = {n: m for n, m in risk_models.items() if n != title}
        return Fit(
            title=title,
            method=self._described(),
            model=risk_models[title],
            rivals=rivals,
            settings=self._settings(frame.diagram.title, trials),
            left_out=left_out,
            failed_trials=failed,
            refit=refit,
            readout=partial(read_out, blueprint, learners, work.horizons),
            extra=tuple(learners),
            obstacle=_beyond_the_data(learners[title][-1], design, work.horizons),
        )

    def _frame(
        self, outcome: TimeToEvent, found: list[Transition], horizons: tuple[float, ...]
    ) -> Multistate:
        """A model with everything but its hazards."""
        diagram = histories_of(outcome).diagram
        own = [each.forward if self.clock == "forward" else each.reset for each in found]
        ends = [each.time[each.event] for each in (*own, outcome)]
        later = np.concatenate([[], *(each.entered[each.entered > 0] for each in found)])
        entries = np.zeros(1)
        if self.clock == "entry" and len(later):
            entries = np.unique(np.quantile(later, ENTRY_SHARES))
        seen = {
            source: _seen(on_clock, each.entered)
            for (source, _), on_clock, each in zip(diagram.arrows, own, found, strict=True)
        }
        times = step_times([*ends, np.array([longest_horizon(outcome) or 0.0])], horizons)
        return Multistate(diagram, (), times, diagram.final, self.clock, entries, seen=seen)

    def _settings(
        self, title: Callable[[int], str], trials: dict[Method, list[Trial | None]]
    ) -> dict[str, str]:
        settings = {"Clock": CLOCKS[self.clock]}
        for method in self.members:
            settings[method.title] = ". ".join(
                f"{title(arrow)}: {trial.describe() if trial else 'no predictors'}"
                for arrow, trial in enumerate(trials[method])
            )
        return settings

    def _described(self) -> str:
        members = "; ".join(member.described for member in self.members)
        mean = ", and their probabilities were averaged" if self.members[1:] else ""
        return (
            f"Each transition's hazard was modelled on {CLOCKS[self.clock]}, by: {members}. A "
            f"transition with fewer than {FEWEST_EVENTS} events had no predictors. State "
            f"probabilities were integrated from those hazards{mean}. Missing values were filled "
            "in from the training patients."
        )


def transition_rows(
    frame: Multistate,
    arrow: int,
    transition: Transition,
    design: Floats,
    variable: Integers,
    work: Work,
) -> Rows:
    """The time of entering, if it is a predictor, is the variable after the last."""
    design = frame.columns_for(arrow, design[transition.patients], transition.entered)
    variable = np.r_[variable, variable.max() + 1][: design.shape[1]]
    outcome = transition.forward if frame.clock == "forward" else transition.reset
    outcome = for_own_hazard(replace(outcome, competing=transition.diverted))
    times = time_grid(outcome, frame.times.tolist(), MOST_STEPS)
    return Rows(design, variable, outcome, times, work.budget, work.seed, work.threads)


def _seen(outcome: TimeToEvent, entered: Floats) -> Seen:
    starts = np.zeros(1) if outcome.entry is None else np.unique(outcome.entry)
    enough = starts[at_risk(outcome, np.nextafter(starts, np.inf)) >= FEWEST_AT_RISK]
    ends = np.quantile(entered, [0.01, 0.99]).tolist() if len(entered) else (0.0, 0.0)
    first, last = float(enough.min(initial=np.inf)), longest_horizon(outcome) or 0.0
    return Seen(min(first, last), last, (ends[0], ends[1]))


def _beyond_the_data(
    model: Multistate, design: Floats, horizons: tuple[float, ...]
) -> Problem | None:
    """A hazard is zero past a state's follow-up, which is harmless only if few get that far."""
    some = design[:: 1 + len(design) // ROWS_TO_CHECK]
    beyond = model.beyond_the_data(some, model.times).mean(axis=0)
    longest = model.times[np.maximum.accumulate(beyond) <= MOST_BEYOND / 2].max(initial=0)
    if max(horizons) <= longest:
        return None
    message = "Too few patients were followed for long enough after entering a later state."
    remedy = f"Keep the horizons within {show_number(longest, 2)}, or make that state final."
    return Problem("error", message, remedy, field="horizons")


def _search(method: Method, rows: Rows, meter: Meter) -> Search | None:
    return method.search(rows, meter) if rows.outcome.events >= FEWEST_EVENTS else None


def _fitted(trial: Trial | None, rows: Rows) -> Hazard:
    try:
        return trial.fit(rows) if trial and rows.outcome.events > 1 else unadjusted(rows.outcome)
    except NotFitted:
        return unadjusted(rows.outcome)
