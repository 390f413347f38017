"""Each arrow of a progression model: the learners compared, what matters, and the clock."""

import math
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.blocks import Axis, Bar, Bars, Block, Section, Table
from core.cohort import TimeToEvent
from core.estimators.cox import fit_cox
from core.estimators.kaplan_meier import longest_horizon
from core.estimators.transitions import Transition, transitions
from core.explain.random_branch import branch_importance
from core.learners.progression import CLOCKS, FEWEST_EVENTS, multistate_forest, transition_rows
from core.learners.state_readout import stays_scored
from core.prediction import Estimate
from core.report.evidence import Evidence
from core.report.interactions import interaction_chart
from core.report.state_tabs import diagram_of, readout_of
from core.report.wording import duration, figure, listed, p_value, with_interval
from core.schema import show_number
from core.validate.performance import Predictions, measure

MOST_BARS, MOST_ROWS, MOST_TREES = 12, 10_000, 300
EVENTS_A_COLUMN = 5  # with fewer, the test of the clock is not adjusted for the predictors
ENTERING = "Time of entering the state"


def by_transition(evidence: Evidence) -> Section:
    seen = evidence.seen
    if len(seen) > MOST_ROWS:
        seen = seen[np.random.default_rng(evidence.work.seed).permutation(len(seen))[:MOST_ROWS]]
    some = replace(evidence, seen=seen)
    design = evidence.model.predictor.blueprint.design(seen.values)
    clocks, charts = [], list[Block]()
    for arrow, each in enumerate(transitions(seen.outcome)):
        if each.forward.events < FEWEST_EVENTS:
            continue
        importance = _importance(some, arrow, each, design)
        ranked = sorted(importance, key=lambda variable: -(importance[variable].value or 0))
        charts.append(_importance_chart(evidence, arrow, {k: importance[k] for k in ranked}))
        charts += _interactions(some, arrow, each, design, [k for k in ranked if k is not None])
        if None in importance:
            clocks.append(_clock_row(evidence, arrow, each, design, importance[None]))
    return Section("Transitions", (_comparison(evidence), *_clock_table(evidence, clocks), *charts))


def _comparison(evidence: Evidence) -> Table:
    stays = stays_scored(evidence.model.horizons)
    rows: list[tuple[str, ...]] = []
    for arrow, each in enumerate(transitions(evidence.held_out.outcome)):
        title = f"{diagram_of(evidence).title(arrow)}, {each.forward.events:,} moves"
        if (last := _last_stay(each, stays)) is None:
            rows.append((title, "Too few to judge", "", "", ""))
            continue
        for at, learner in enumerate(evidence.judged.final.extra):
            figures = (with_interval(one, 3) for one in _judged(evidence, arrow, each, at, last))
            own = learner + " (this model)" * (learner == evidence.model.learner)
            until = duration(float(show_number(last, 3)), evidence.model.setup)
            rows.append((title * (not at), own, *figures, until * (not at)))
    return Table(
        "Learners compared on each transition",
        "On the same unseen patients, from entering the state, with other moves as censoring. A "
        "higher C and a lower Brier score are better.",
        ("Transition", "Learner", "Harrell's C", "Integrated Brier score", "Up to"),
        tuple(rows),
    )


def _beats_chance(evidence: Evidence, arrow: int) -> bool:
    each, stays = (
        transitions(evidence.held_out.outcome)[arrow],
        stays_scored(evidence.model.horizons),
    )
    last = _last_stay(each, stays)
    return last is not None and (_judged(evidence, arrow, each, 0, last)[0].low or 0) > 0.5


def _judged(
    evidence: Evidence, arrow: int, each: Transition, learner: int, last: float
) -> tuple[Estimate, ...]:
    stays, moves = stays_scored(evidence.model.horizons), readout_of(evidence).moves
    repeats = [Predictions(stays, own[each.patients, learner, arrow]) for own in moves]
    terms = (*evidence.scored.resampling, ("harrell_c", "ibs"))
    return measure(each.reset, repeats, [last], *terms).estimates


def _last_stay(transition: Transition, stays: Floats) -> float | None:
    supported = stays[stays <= (longest_horizon(transition.reset) or 0)]
    return float(supported[-1]) if len(supported) and transition.forward.events else None


def _importance(
    evidence: Evidence, arrow: int, transition: Transition, design: Floats
) -> dict[int | None, Estimate]:
    """By variable, with None for the time of entering the state."""
    entries = np.unique(np.quantile(transition.entered, np.linspace(0, 1, 21)))
    frame = replace(evidence.model.predictor.ensemble.multistate[0], clock="entry", entries=entries)
    variable = evidence.model.predictor.blueprint.variable
    rows = transition_rows(frame, arrow, transition, design, variable, evidence.work)
    trees = min(rows.budget.trees * 2, MOST_TREES)
    forest = multistate_forest(*rows.design.shape).grow(rows, trees)
    found = branch_importance(forest, rows.design, rows.outcome, rows.variable, rows.seed)
    return {(k if k <= variable.max() else None): each for k, each in enumerate(found)}


def _importance_chart(evidence: Evidence, arrow: int, found: dict[int | None, Estimate]) -> Bars:
    variables = evidence.model.schema.variables
    bars = [
        Bar(
            ENTERING if k is None else variables[k].label,
            each.value,
            each.low,
            each.high,
            figure(each.value or 0, 3),
        )
        for k, each in list(found.items())[:MOST_BARS]
    ]
    # Three standard errors, since one of many variables will pass two by chance.
    clear = [bar.label for bar in bars if 3 * (bar.low or 0) > (bar.value or 0) > 0][:3]
    clear *= _beats_chance(evidence, arrow)
    return Bars(
        f"What matters for {diagram_of(evidence).title(arrow)}",
        f"It depends most on {listed(clear)}." if clear else "No variable clearly matters.",
        Axis("Fall in a forest's out-of-bag C when its splits on the variable are made at random"),
        tuple(bars),
        reference=0.0,
    )


def _interactions(
    evidence: Evidence, arrow: int, transition: Transition, design: Floats, ranked: list[int]
) -> list[Block]:
    model = evidence.model
    stay = min(model.horizons[0], float(f"{longest_horizon(transition.reset) or 0:.2g}"))
    terms = (arrow, design[transition.patients], transition.entered, np.array([stay]))
    free = 1 - np.mean(
        [one.net_risk(*terms)[:, 0] for one in evidence.model.predictor.ensemble.multistate], axis=0
    )
    values = model.predictor.blueprint.fill(evidence.seen.values[transition.patients])
    top = [k for k in ranked if np.ptp(values[:, k]) > 0][:3]
    return interaction_chart(
        diagram_of(evidence).title(arrow),
        f"Free of this move at {duration(stay, model.setup)}",
        [(model.schema.variables[k], values[:, k]) for k in top],
        free,
    )


def _clock_row(
    evidence: Evidence, arrow: int, transition: Transition, design: Floats, importance: Estimate
) -> tuple[str, ...]:
    adjusted = design.shape[1] * EVENTS_A_COLUMN <= transition.forward.events
    columns = np.c_[design[transition.patients, : design.shape[1] * adjusted], transition.entered]
    markov, reset = (_test(columns, each) for each in (transition.forward, transition.reset))
    held = [name for name, p in (("forward", markov), ("reset", reset)) if p is None or p >= 0.05]
    fits = {0: "Neither: both times matter", 2: "Either"}.get(len(held)) or f"Clock {held[0]}"
    title = diagram_of(evidence).title(arrow)
    return title, p_value(markov), p_value(reset), with_interval(importance, 3), fits


def _test(columns: Floats, outcome: TimeToEvent) -> float | None:
    """Wald's p for the last column."""
    fit = fit_cox(columns, outcome)
    if not fit.estimable[-1]:
        return None
    return math.erfc(abs(fit.coefficients[-1]) / math.sqrt(2 * fit.covariance[-1, -1]))


def _clock_table(evidence: Evidence, rows: list[tuple[str, ...]]) -> list[Table]:
    table = Table(
        "Does it matter when a state was entered?",
        "A small p counts against a clock: the forward one is Markov's assumption. This model "
        f"uses {CLOCKS[evidence.model.predictor.ensemble.multistate[0].clock]}.",
        (
            "Transition",
            "p, from the start (forward)",
            "p, from entering (reset)",
            "Importance of the time of entering",
            "Simple clock that fits",
        ),
        tuple(rows),
    )
    return [table] if rows else []
