"""The states of a progression model: how patients moved, and how right its chances are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.blocks import Axis, Block, Curves, Section, Series, Stack, Table, Text
from core.cohort import TimeToEvent
from core.estimators.kaplan_meier import kaplan_meier
from core.estimators.transitions import histories_of, state_shares, transitions
from core.learners.progression import FEWEST_EVENTS
from core.learners.state_readout import Readout
from core.model import TrainedModel
from core.prediction import Estimate
from core.reading.state_chart import state_chart
from core.report.evidence import Evidence
from core.report.model_page import OVERVIEW
from core.report.wording import (
    duration,
    listed,
    percent,
    quoted,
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
    "expected and the States tab's figures allow for that. Other measures and curves do not."
)


def diagram_of(evidence: Evidence) -> Diagram:
    return histories_of(evidence.cohort.outcome).diagram


def readout_of(evidence: Evidence) -> Readout:
    return Readout.of(evidence.judged.readouts, diagram_of(evidence), evidence.model.horizons)


def with_state_shares(evidence: Evidence) -> TrainedModel:
    """With observed risks that allow for dropout differing between the states."""
    model, horizons = evidence.model, sorted(evidence.model.horizons)
    scale = dict(
        zip(horizons, _over_kaplan_meier(evidence.held_out.outcome, horizons), strict=True)
    )

    def corrected(each: Estimate) -> Estimate:
        if each.measure != "observed_expected" or each.horizon is None:
            return each
        value, low, high = (
            v and v * scale[each.horizon] for v in (each.value, each.low, each.high)
        )
        return replace(each, value=value, low=low, high=high)

    performance = tuple(map(corrected, model.validation.performance))
    own = np.interp(model.times, horizons, _over_kaplan_meier(evidence.seen.outcome, horizons))
    return replace(
        model,
        cohort_risk=(model.cohort_risk * own).clip(max=1),
        validation=replace(model.validation, performance=performance),
    )


def _over_kaplan_meier(outcome: TimeToEvent, horizons: Sequence[float]) -> list[float]:
    final = list(histories_of(outcome).diagram.final)
    ended = np.array([observed_shares(outcome, horizon)[final].sum() for horizon in horizons])
    scale = ratio(ended, 1 - kaplan_meier(outcome).at(horizons))
    return list(map(float, np.nan_to_num(scale, nan=1)))


def overview(evidence: Evidence) -> Section:
    diagram = diagram_of(evidence)
    final = listed(quoted(diagram.states[state] for state in diagram.final)).replace(
        " and ", " or "
    )
    words = (
        f"The figures above, and the Performance and Explanation tabs, are for reaching {final} "
        "from the start of follow-up. The States and Transitions tabs judge the rest."
    )
    blocks: list[Block] = [Text(words), state_chart(histories_of(evidence.cohort.outcome))]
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
    blocks: list[Block] = [_cohort_shares(evidence)]
    for at in range(len(evidence.model.horizons)):
        blocks += [_accuracy(evidence, at), _calibration(evidence, at)]
    return Section("States", tuple(blocks))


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


def _accuracy(evidence: Evidence, at: int) -> Table:
    horizon, work = evidence.model.horizons[at], evidence.work
    chances = readout_of(evidence).states[:, :, at]
    terms = (horizon, evidence.scored.resampling[0], work.seed, work.threads)
    found = state_accuracy(evidence.held_out.outcome, chances, *terms)
    rows = []
    for name, each in zip(diagram_of(evidence).states, found, strict=True):
        shares = (
            "Not known" if one.value is None else risk_with_interval(one.value, one.low, one.high)
            for one in (each["predicted"], each["observed"])
        )
        rows.append((name, *shares, with_interval(each["brier"], 3), with_interval(each["ipa"], 3)))
    return Table(
        f"Each state at {duration(horizon, evidence.model.setup)}",
        "On unseen patients. An IPA above zero means less error than one chance for everyone.",
        ("State", "Predicted", "Observed", "Brier score", "IPA"),
        tuple(rows),
    )


def _calibration(evidence: Evidence, at: int) -> Curves:
    horizon, outcome = evidence.model.horizons[at], evidence.held_out.outcome
    chances = readout_of(evidence).states[:, :, at].mean(axis=0)
    series = [
        Series(name, *state_calibration(outcome, chances, state, horizon))
        for state, name in enumerate(diagram_of(evidence).states)
    ]
    gaps = {each.name: float(np.nan_to_num(np.abs(each.x - each.y)).mean()) for each in series}
    worst = max(gaps, key=gaps.__getitem__)
    return Curves(
        f"Calibration of the states at {duration(horizon, evidence.model.setup)}",
        f'Unseen patients, in groups by each chance. "{worst}" is furthest from the diagonal, by '
        f"{100 * gaps[worst]:.1f} percentage points on average.",
        Axis("Predicted chance", percent=True, low=0, high=1),
        Axis("Observed share", percent=True, low=0, high=1),
        (*series, Series("Ideal", np.arange(2.0), np.arange(2.0), reference=True)),
    )
