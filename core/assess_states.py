"""A progression model applied to a patient in any state, or to a list of them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core import assess as assessing
from core.arrays import Floats
from core.cohort import PatientList
from core.entry import read_entry
from core.estimators.multistate import ROWS_AT_ONCE, Multistate
from core.learners.progression import MOST_BEYOND
from core.model import TrainedModel
from core.prediction import Form
from core.problems import Problem, refusal
from core.progress import Meter
from core.report.patient_states import Course
from core.report.wording import duration, rounded_down
from core.schema import Schema, Variable
from core.states import NOW, STATE, STAY, TARGET, Standing

RAREST_STAY = 0.1


def form(model: TrainedModel) -> Form:
    """Where the patient stands, the predictors, and the state to explain."""
    usual, asked = assessing.form(model), _questions(model)
    diagram = _members(model)[0].diagram
    names = diagram.states
    later = {name: tuple(names[k] for k in diagram.after(at)) for at, name in enumerate(names)}
    variables = (asked[STATE], asked[NOW], asked[STAY], *usual.schema.variables, asked[TARGET])
    return replace(
        usual,
        schema=Schema(variables),
        defaults={TARGET: diagram.states[-1]},
        skipped={STAY: (STATE, diagram.states[0])},
        narrowed={TARGET: (STATE, later)},
    )


def assess(model: TrainedModel, entries: dict[str, str], horizon: float | None = None) -> Course:
    """By default for a patient at the start, and of reaching the last state."""
    standing, target = _situation(model, entries)
    horizon = model.horizons[0] if horizon is None else horizon
    situated = _situated(model, standing, target, horizon)
    own = {name: text for name, text in entries.items() if name not in (STATE, NOW, STAY, TARGET)}
    reaching = assessing.assess(situated, own, horizon)
    values = np.array([list(reaching.values.values())])
    # Through every knot, so that the area under a state's curve is exact.
    knots = _members(model)[0].times
    times = np.union1d(reaching.curve.times, knots[knots < situated.longest_horizon])
    times = _supported(situated, values, times, horizon)
    reaching = replace(reaching, cautions=(*reaching.cautions, *_unusual_entry(situated)))
    chances = _chances(situated, values, times)[0]
    diagram = _members(model)[0].diagram
    return Course(situated, diagram, standing, target, reaching, times, chances)


def score_list(
    model: TrainedModel, patients: PatientList, explain: bool, meter: Meter
) -> tuple[list[str], Iterator[list[assessing.Cell]]]:
    """As `assess.score_list`, with each state's chance in place of the risks."""
    columns, rows = assessing.score_list(model, patients, explain, meter)
    states, after = _members(model)[0].diagram.states, 1 + len(model.horizons)
    own = [f"{state}_{typed}" for typed in model.setup.horizons for state in states]
    times = np.unique(model.horizons)

    def chances() -> Iterator[list[float]]:
        for first in range(0, len(patients.values), ROWS_AT_ONCE):
            some = _chances(model, patients.values[first : first + ROWS_AT_ONCE], times)
            yield from some[:, times.searchsorted(model.horizons)].reshape(len(some), -1).tolist()

    merged = (
        [row[0], *([None] * len(own) if row[1] is None else cells), *row[after:]]
        for row, cells in zip(rows, chances(), strict=True)
    )
    return [columns[0], *own, *columns[after:]], merged


def _members(model: TrainedModel) -> tuple[Multistate, ...]:
    return model.predictor.ensemble.multistate


def _chances(model: TrainedModel, values: Floats, times: Floats) -> Floats:
    design = model.predictor.blueprint.design(values)
    return np.mean([one.occupation(design, times) for one in _members(model)], axis=0)


def _questions(model: TrainedModel) -> dict[str, Variable]:
    diagram, unit = _members(model)[0].diagram, model.setup.outcome.time_unit or ""
    passing = tuple(name for at, name in enumerate(diagram.states) if at not in diagram.final)
    questions = (
        Variable(STATE, "Current state", levels=passing),
        Variable(NOW, "Time since follow-up began", unit),
        Variable(STAY, "Time since entering this state", unit),
        Variable(TARGET, "Explain the chance of reaching", levels=diagram.states[1:]),
    )
    return {each.name: replace(each, required=True) for each in questions}


def _situation(model: TrainedModel, entries: dict[str, str]) -> tuple[Standing, int]:
    diagram, asked = _members(model)[0].diagram, _questions(model)

    def answer(name: str, default: str = "unknown") -> float:
        value = read_entry(asked[name], entries.get(name, default))
        if value < 0:
            raise refusal("This cannot be negative.", column=asked[name].label)
        return value

    state = diagram.states.index(asked[STATE].show(answer(STATE, diagram.states[0])))
    target = int(answer(TARGET, diagram.states[diagram.after(state)[-1]])) + 1
    now = answer(NOW, "unknown" if state else "0")
    stay = answer(STAY) if state or STAY in entries else now
    if stay < now and not state:
        message = f'A patient in "{diagram.states[0]}" has been there since follow-up began.'
        raise refusal(message, "Give their current state.", column=asked[STAY].label)
    if stay > now:
        message = "The time in this state is longer than the time since follow-up began."
        raise refusal(message, "Check both.", column=asked[STAY].label)
    if target not in diagram.after(state):
        later = ", ".join(f'"{diagram.states[each]}"' for each in diagram.after(state))
        message = f'"{diagram.states[target]}" does not follow "{diagram.states[state]}".'
        raise refusal(message, f"Choose one of {later}.", column=asked[TARGET].label)
    return Standing(state, now - stay, now), target


def _situated(model: TrainedModel, standing: Standing, target: int, horizon: float) -> TrainedModel:
    """The model whose risk is this patient's of reaching the target, counted from now."""
    member, setup = _members(model)[0], model.setup
    room = model.longest_horizon - standing.now
    if standing != Standing():
        elapsed = standing.now - (0 if member.clock == "forward" else standing.entered)
        seen = member.seen[standing.state]
        room = min(room, seen.last - elapsed)
        if standing.state and elapsed < seen.first:
            raise refusal("Too few training patients were in this state so early.")
        if horizon > room:
            message = (
                "Too few training patients in this state were followed for another "
                f"{duration(horizon, setup)} from this point."
            )
            longest = (
                f"The longest supported is {duration(rounded_down(room), setup)}."
                if room > 0
                else ""
            )
            raise refusal(message, longest, field="horizons")
    times = np.union1d(model.times[model.times < room], [room])
    final = member.diagram.final
    phrase = f'reached "{member.diagram.states[target]}"' + " first" * (target in final)
    return replace(
        model,
        setup=setup if final == (target,) else replace(setup, event_phrase=phrase),
        predictor=model.predictor.asked(standing, (target,)),
        refits=tuple(each.asked(standing, (target,)) for each in model.refits),
        first_event=0.0,
        times=times,
        cohort_risk=np.interp(times, model.times, model.cohort_risk),
    )


def _supported(model: TrainedModel, values: Floats, times: Floats, horizon: float) -> Floats:
    """The times for which training saw enough such patients. Past them, hazards are flat."""
    members, design = _members(model), model.predictor.blueprint.design(values)
    here = members[0].standing
    terms = (here.state, design, here.entered, here.now - here.entered)
    if here.now > here.entered and np.mean([one.staying(*terms) for one in members]) < RAREST_STAY:
        message = "Fewer than 1 in 10 similar patients stayed in this state so long."
        raise refusal(message, "The model cannot say what happens next.")
    beyond = np.mean([one.beyond_the_data(design, times)[0] for one in members], axis=0)
    times = times[np.maximum.accumulate(beyond) <= MOST_BEYOND]
    if horizon > times.max(initial=0):
        message = "Too few training patients were followed for long enough in a later state."
        raise refusal(message, "Choose a shorter time.", field="horizons")
    return times


def _unusual_entry(model: TrainedModel) -> list[Problem]:
    member = _members(model)[0]
    low, high = member.seen[member.standing.state].entered
    if low <= member.standing.entered <= high:
        return []
    message = (
        "Few training patients entered this state so "
        f"{'early' if member.standing.entered < low else 'late'}."
    )
    return [Problem("caution", message, "The chances may be off.")]
