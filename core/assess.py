"""A trained model applied to one patient, or to a list of them."""

from collections.abc import Iterator

import numpy as np

from core.arrays import Flags, Floats
from core.cohort import PatientList
from core.entry import UNKNOWN, range_caution, read_entry, read_visits
from core.estimators.competing import competing_side
from core.estimators.compiled import cores, on_threads, shares
from core.explain.shap_values import shap_values
from core.learners.refits import risk_range
from core.model import TrainedModel
from core.points import PointsScore, span
from core.prediction import Assessment, Form, RiskCurve, VisitsAsked
from core.prepare.summaries import summarise
from core.problems import Problem, Refusal, refusal
from core.progress import Meter
from core.report.wording import duration, landmark_of, listed, quoted
from core.schema import Schema

CELLS_AT_ONCE = 400_000
EXPLAINED_AT_ONCE = 256
TOO_LITTLE = "Most of what the model relies on is unknown, so no risk is given."
MOST_UNKNOWN = 2 / 3  # of the variables' importance

Visits = dict[str, tuple[tuple[float, float], ...]]
Cell = str | float | None


def form(model: TrainedModel) -> Form:
    setup = model.setup
    horizons = {horizon: duration(horizon, setup) for horizon in model.horizons}
    status = model.validation.status
    baseline = tuple(variable for variable in model.schema.variables if not variable.marker)
    about = (setup.moment, setup.population, status, setup.example)
    return Form(Schema(baseline), horizons, *about, _visits_asked(model))


def _visits_asked(model: TrainedModel) -> VisitsAsked | None:
    setup, markers = model.setup, tuple(each.variable for each in model.schema.markers)
    if not (markers and setup.visits and setup.outcome.time_unit):
        return None
    names = (setup.visits.visit_time or "", setup.id or "")
    return VisitsAsked(markers, landmark_of(setup) or 0.0, setup.outcome.time_unit, *names)


def assess(
    model: TrainedModel, entries: dict[str, str], horizon: float | None = None
) -> Assessment:
    """`entries` has an answer for every variable, as typed; "unknown" is an answer.

    A marker's answer has its values with their times: "350@0; 280@6".
    """
    horizon = supported(model, model.horizons[0] if horizon is None else horizon)
    given, visits, cautions = _patient(model, entries)
    if _too_little_known(model, given)[0]:
        wanted = next(model.schema.variables[k] for k in model.ranked if np.isnan(given[0, k]))
        raise refusal(TOO_LITTLE, f"{wanted.label} would help most.")
    values = model.predictor.blueprint.fill(given)
    times = np.union1d(model.times, [horizon])
    design, at = model.predictor.blueprint.design(values), np.searchsorted(times, horizon)
    risks = model.predictor.risk(values, times)
    (risk,), (low,), (high,) = (
        risks,
        *risk_range(risks, model.refits, design, times, _if_known(model, given, times)),
    )
    shap = shap_values(model.predictor, values, model.background, horizon)[0]
    names, competing = model.schema.names, _competing(model, values, times, risks)
    return Assessment(
        horizon=horizon,
        risk=float(risk[at]),
        low=float(low[at]),
        high=float(high[at]),
        curve=RiskCurve(times, risk, low, high),
        baseline=average_risk(model, horizon),
        contributions=dict(zip(names, shap.tolist(), strict=True)),
        values=dict(zip(names, values[0].tolist(), strict=True)),
        unknown=tuple(name for name, gap in zip(names, np.isnan(given[0]), strict=True) if gap),
        cautions=(*cautions, *_cautions(model.schema, given[0])),
        visits=visits,
        competing=None if competing is None else competing[0],
    )


def _competing(model: TrainedModel, values: Floats, times: Floats, risk: Floats) -> Floats | None:
    """Recalibration fits the two events apart, so their sum is held to one."""
    if not (side := competing_side(model.predictor.ensemble)):
        return None
    return np.minimum(side.risk(model.predictor.blueprint.design(values), times), 1 - risk)


def _if_known(model: TrainedModel, given: Floats, times: Floats) -> Floats | None:
    """The risks that this patient would have with each background row's value in their gaps."""
    gaps = np.isnan(given)
    return (
        model.predictor.risk(np.where(gaps, model.background, given), times) if gaps.any() else None
    )


def average_risk(model: TrainedModel, horizon: float) -> float:
    return float(model.predictor.risk(model.background, np.array([horizon])).mean())


def supported(model: TrainedModel, horizon: float) -> float:
    if horizon <= 0 or not model.first_event <= horizon <= model.longest_horizon:
        message = f"This model gives no risk at {duration(horizon, model.setup)}."
        longest = duration(model.longest_horizon, model.setup)
        first = duration(model.first_event, model.setup)
        remedy = (
            f"Choose a time from the first event, at {first}, to the longest supported: {longest}."
        )
        raise refusal(message, remedy, field="horizons")
    return horizon


def score_list(
    model: TrainedModel, patients: PatientList, explain: bool, meter: Meter
) -> tuple[list[str], Iterator[list[Cell]]]:
    """The columns and rows of the results, in the list's order, made a share at a time."""
    columns = [f"risk_{typed}" for typed in model.setup.horizons]
    if competing_side(model.predictor.ensemble):
        columns += [f"competing_{typed}" for typed in model.setup.horizons]
    risks = len(columns)
    columns += ["points", "group"] if model.score else []
    if explain:
        columns += ["shap_baseline", *(f"shap_{name}" for name in model.schema.names)]
    count, variables = patients.values.shape
    at_once = EXPLAINED_AT_ONCE if explain else max(1, CELLS_AT_ONCE // variables)

    def rows() -> Iterator[list[Cell]]:
        for share in shares(count, -(-count // at_once)):
            given = patients.values[share]
            numbers = _numbers(model, given, explain).tolist()
            notes = _notes(model, given)
            if model.score:
                _add_points(model.score, given, risks, numbers, notes)
            for place, note, cells in zip(range(count)[share], notes, numbers, strict=True):
                note = patients.refused.get(place, note)
                scored = place not in patients.refused and note != TOO_LITTLE
                yield [patients.ids[place], *(cells if scored else [None] * len(cells)), note]
            meter.advance(len(given) / max(count, 1))

    return [patients.id_title, *columns, "note"], rows()


def _numbers(model: TrainedModel, given: Floats, explain: bool) -> Floats:
    times, threads = np.unique(model.horizons), cores()
    parts = shares(len(given), threads)
    places = np.searchsorted(times, model.horizons)

    def risks(rows: slice) -> Floats:
        own = model.predictor.risk(given[rows], times)
        both = (own, _competing(model, given[rows], times, own))
        return np.hstack([each[:, places] for each in both if each is not None])

    risk = np.concatenate(on_threads(risks, parts, threads))
    if not explain:
        return risk
    shap = shap_values(model.predictor, given, model.background, model.horizons[0], threads)
    return np.c_[risk, np.full(len(given), average_risk(model, model.horizons[0])), shap]


def _add_points(
    score: PointsScore, given: Floats, after: int, rows: list[list[Cell]], notes: list[str]
) -> None:
    """An unknown finding leaves the total empty, and the group too unless it cannot matter."""
    least, most = score.totals(given)
    lowest, highest = score.group_of(least), score.group_of(most)
    for k, row in enumerate(rows):
        group = score.groups[lowest[k]] if lowest[k] == highest[k] else None
        row[after:after] = [int(least[k]) if least[k] == most[k] else None, group]
        if least[k] < most[k] and notes[k] != TOO_LITTLE:
            notes[k] += f" The total is {span(least[k], most[k])} points."


def _notes(model: TrainedModel, given: Floats) -> list[str]:
    variables, gaps = model.schema.variables, np.isnan(given)
    low, high = np.array([variable.seen or (-np.inf, np.inf) for variable in variables]).T
    outside, notes = (given < low) | (given > high), [""] * len(given)
    too_little = _too_little_known(model, given)
    for row in np.flatnonzero((gaps | outside).any(axis=1)).tolist():
        parts = [
            str(range_caution(variables[k], given[row, k])) for k in np.flatnonzero(outside[row])
        ]
        if unknown := [variables[k].name for k in np.flatnonzero(gaps[row])]:
            parts.append(f"Unknown, so estimated: {listed(unknown)}.")
        notes[row] = TOO_LITTLE if too_little[row] else " ".join(parts)
    return notes


def _too_little_known(model: TrainedModel, given: Floats) -> Flags:
    weight = model.importance + 1e-12  # so that, in a model with no effects, all count alike
    return np.isnan(given) @ weight > MOST_UNKNOWN * weight.sum()


def _cautions(schema: Schema, given: Floats) -> tuple[Problem, ...]:
    cautions = map(range_caution, schema.variables, given.tolist())
    return tuple(caution for caution in cautions if caution)


def _patient(model: TrainedModel, entries: dict[str, str]) -> tuple[Floats, Visits, list[Problem]]:
    """One row of values, the visits that it was made from, and a caution for any left out."""
    numbers, typed = _read_entries(model.schema, entries)
    landmark, cautions = landmark_of(model.setup) or 0.0, []
    visits = {
        name: tuple(visit for visit in own if visit[0] <= landmark) for name, own in typed.items()
    }
    if typed and not any(visits.values()):
        message = f"There is no visit up to the landmark, {duration(landmark, model.setup)}."
        raise refusal(message, "Give at least one measurement with its time.")
    if visits != typed:
        message = f"Visits after the landmark, {duration(landmark, model.setup)}, are not used."
        cautions.append(Problem("caution", message))
    summaries = {}
    for name, own in visits.items():
        times, values = np.reshape(own, (-1, 2)).T
        summaries[name] = summarise(np.zeros(len(own), int), times, values, 1)
    row = [
        summaries[v.marker][v.summary][0] if v.marker else numbers[v.name]
        for v in model.schema.variables
    ]
    return np.array([row]), visits, cautions


def _read_entries(schema: Schema, entries: dict[str, str]) -> tuple[dict[str, float], Visits]:
    """Every mistake is reported at once."""
    asked, repeated = schema.asked, {marker.variable.name for marker in schema.markers}
    numbers, visits, answered, problems = {}, {}, set(), list[Problem]()
    for name, text in entries.items():
        try:
            variable = asked.variables[asked.index(name)]
            if variable.name in answered:
                raise refusal("This is answered twice.", "Give it once.", column=name)
            answered.add(variable.name)
            if variable.name in repeated:
                visits[variable.name] = read_visits(variable, text)
            else:
                numbers[variable.name] = read_entry(variable, text)
        except Refusal as refused:
            problems += refused.problems
    if missing := quoted(name for name in asked.names if name not in answered):
        message = f"No answer was given for {listed(missing, 40)}."
        problems.append(Problem("error", message, f'Give each a value, or "{UNKNOWN}".'))
    if problems:
        raise Refusal(*problems)
    return numbers, visits
