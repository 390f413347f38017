"""The states of a progression model: how patients moved, and how right its chances are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.blocks import Axis, Block, Curves, Section, Series, Stack, Table, Text
from core.cohort import TimeToEvent
from core.estimators.kaplan_meier import kaplan_meier
from core.estimators.transitions import histories_of, state_shares, transitions
from core.learners.progression import FEWEST_EVENTS
from core.learners.state_readout import Readout
from core.model import TrainedModel, Validation
from core.prediction import Estimate
from core.reading.state_chart import state_chart
from core.report.evidence import Evidence
from core.report.model_page import OVERVIEW
from core.report.scored import Scored
from core.report.wording import (
    duration,
    listed,
    percent,
    risk_with_interval,
    time_axis_title,
    with_interval,
)
from core.states import Diagram
from core.validate.censoring import ratio
from core.validate.state_accuracy import observed_shares, state_accuracy, state_calibration

UNEVEN = 0.07
UNEVEN_FOLLOW_UP = (
    "Patients were followed for longer in some states than in others. The model, observed / "
    "expected and the figures for each state allow for that. Other measures and curves do not."
)


def diagram_of(evidence: Evidence) -> Diagram:
    return histories_of(evidence.cohort.outcome).diagram


def readout_of(evidence: Evidence) -> Readout:
    return Readout.of(evidence.judged.readouts, diagram_of(evidence), evidence.model.horizons)


def with_state_shares(evidence: Evidence) -> TrainedModel:
    """With observed risks that allow for dropout differing between the states."""
    model, horizons = evidence.model, sorted(evidence.model.horizons)
    scale = np.interp(model.times, horizons, _over_kaplan_meier(evidence.seen.outcome, horizons))
    validation = for_uneven_dropout(model.validation, evidence.held_out.outcome)
    return replace(
        model, cohort_risk=(model.cohort_risk * scale).clip(max=1), validation=validation
    )


def for_uneven_dropout(validation: Validation, outcome: TimeToEvent) -> Validation:
    def corrected(each: Estimate) -> Estimate:
        if each.measure != "observed_expected" or each.horizon is None:
            return each
        (scale,) = _over_kaplan_meier(outcome, [each.horizon])
        value, low, high = (end and end * scale for end in (each.value, each.low, each.high))
        return replace(each, value=value, low=low, high=high)

    return replace(validation, performance=tuple(map(corrected, validation.performance)))


def _over_kaplan_meier(outcome: TimeToEvent, horizons: Sequence[float]) -> list[float]:
    final = list(histories_of(outcome).diagram.final)
    ended = np.array([observed_shares(outcome, horizon)[final].sum() for horizon in horizons])
    scale = ratio(ended, 1 - kaplan_meier(outcome).at(horizons))
    return list(map(float, np.nan_to_num(scale, nan=1)))


def overview(evidence: Evidence) -> Section:
    diagram = diagram_of(evidence)
    blocks: list[Block] = [state_chart(histories_of(evidence.cohort.outcome))]
    scales = _over_kaplan_meier(evidence.held_out.outcome, evidence.model.horizons)
    if any(abs(each - 1) > UNEVEN for each in scales):
        blocks.append(Text(UNEVEN_FOLLOW_UP, "caution", "Uneven follow-up"))
    for arrow, each in enumerate(transitions(evidence.seen.outcome)):
        if each.forward.events < FEWEST_EVENTS:
            few = (
                f"With only {each.forward.events} of these moves seen, their hazard is the same "
                "for everyone: no predictor affects it."
            )
            blocks.append(Text(few, "caution", diagram.title(arrow)))
    return Section(OVERVIEW, tuple(blocks))


def states(evidence: Evidence) -> Section:
    judged = judge_states(evidence.scored, readout_of(evidence).states)
    return Section("States", (_cohort_shares(evidence), *judged))


def judge_states(scored: Scored, chances: Floats) -> tuple[Block, ...]:
    """`chances` is repeats x patients x horizons x states."""
    return tuple(
        block(scored, chances[:, :, at], horizon)
        for at, horizon in enumerate(scored.work.horizons)
        for block in (_accuracy, _calibration)
    )


def _cohort_shares(evidence: Evidence) -> Stack:
    model, names = evidence.model, diagram_of(evidence).states
    shares, horizon = state_shares(evidence.cohort.outcome, model.times), model.horizons[0]
    then = zip(names, shares[model.times.searchsorted(horizon)].tolist(), strict=True)
    return Stack(
        "Where the cohort was, over time",
        f"By the Aalen-Johansen estimate, at {duration(horizon, model.setup)}: "
        f"{listed([f'{name} {percent(share)}' for name, share in then])}.",
        Axis(time_axis_title(model.setup), low=0, high=model.longest_horizon),
        Axis("Share of patients", percent=True, low=0, high=1),
        model.times,
        dict(zip(names, shares.T.copy(), strict=True)),
        ((horizon, duration(horizon, model.setup)),),
    )


def _accuracy(scored: Scored, chances: Floats, horizon: float) -> Table:
    outcome = scored.cohort.outcome
    found, rows = state_accuracy(outcome, chances, horizon, *scored.resampling), []
    for name, each in zip(histories_of(outcome).diagram.states, found, strict=True):
        seen, told = each["observed"], each["predicted"].value
        shares = (
            "Not known" if told is None else percent(told),
            "Not known"
            if seen.value is None
            else risk_with_interval(seen.value, seen.low, seen.high),
        )
        rows.append((name, *shares, with_interval(each["brier"], 3), with_interval(each["ipa"], 3)))
    return Table(
        f"Each state at {scored.when(horizon)}",
        "On unseen patients. An IPA above zero means less error than one chance for everyone.",
        ("State", "Predicted", "Observed", "Brier score", "IPA"),
        tuple(rows),
    )


def _calibration(scored: Scored, chances: Floats, horizon: float) -> Curves:
    outcome, mean = scored.cohort.outcome, chances.mean(axis=0)
    series = [
        Series(name, *state_calibration(outcome, mean, state, horizon))
        for state, name in enumerate(histories_of(outcome).diagram.states)
    ]
    gaps = {each.name: float(np.nan_to_num(np.abs(each.x - each.y)).mean()) for each in series}
    worst = max(gaps, key=gaps.__getitem__)
    return Curves(
        f"Calibration of the states at {scored.when(horizon)}",
        f'Unseen patients, in groups by each chance. "{worst}" is furthest from the diagonal, by '
        f"{100 * gaps[worst]:.1f} percentage points on average.",
        Axis("Predicted chance", percent=True, low=0, high=1),
        Axis("Observed share", percent=True, low=0, high=1),
        (*series[1:], series[0], Series("Ideal", np.arange(2.0), np.arange(2.0), reference=True)),
    )
