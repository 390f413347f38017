"""One patient's result, as a doctor reads it."""

from core.blocks import Axis, Block, Curves, IconArray, Series, Step, Text, Waterfall
from core.model import TrainedModel
from core.prediction import Assessment
from core.report.score_card import patient_points
from core.report.trajectories import marker_charts
from core.report.wording import (
    competing_phrase,
    duration,
    event_phrase,
    in_100,
    landmark_note,
    listed,
    natural_frequency,
    percent,
    time_axis_title,
    within,
)

MOST_STEPS = 10
ASSOCIATION = (
    "These figures show what went with the outcome in past patients. They do not show what "
    "changing a value, or any treatment, would do."
)


def patient_result(model: TrainedModel, assessment: Assessment) -> tuple[Block, ...]:
    when = within(duration(assessment.horizon, model.setup), model.setup)
    happened = f"{event_phrase(model.setup)} {when}"
    return (
        Text(f"{natural_frequency(assessment.risk)} similar patients {happened}.", "lead"),
        Text(f"{_range(assessment)} {landmark_note(model.setup)}".strip()),
        *_competing(model, assessment),
        *(Text(str(caution), "caution") for caution in assessment.cautions),
        *_filled_in(model, assessment),
        *_points(model, assessment),
        _icons(model, assessment, happened),
        *marker_charts(model, assessment),
        _curve(model, assessment),
        _waterfall(model, assessment, when),
        Text(ASSOCIATION, "muted"),
    )


def _range(assessment: Assessment) -> str:
    decimals = int(assessment.low < 0.1)
    low, high = percent(assessment.low, decimals), percent(assessment.high, decimals)
    return (
        f"Risk {percent(assessment.risk, 1)}, range {low} to {high}. The range shows "
        "how much the risk varies when the model is refitted on resampled cohorts. It does not "
        "cover differences between hospitals."
    )


def _competing(model: TrainedModel, assessment: Assessment) -> tuple[Text, ...]:
    if (risk := assessment.competing_risk) is None:
        return ()
    text = (
        f"Over the same time, {natural_frequency(risk).lower()} {competing_phrase(model.setup)} "
        "first. They are not counted in the risk above, whatever happened to them later."
    )
    return (Text(text, "plain", "Competing event"),)


def _filled_in(model: TrainedModel, assessment: Assessment) -> tuple[Text, ...]:
    filled = [
        f"{variable.label} as {variable.show(assessment.values[variable.name])}"
        for variable in model.schema.variables
        if variable.name in assessment.unknown
    ]
    text = f"The model estimated {listed(filled)}, and the range is wider for it."
    return (Text(text, "caution", "Unknown values"),) if filled else ()


def _points(model: TrainedModel, assessment: Assessment) -> tuple[Block, ...]:
    if model.score is None:
        return ()
    return patient_points(model, model.score, assessment.given, assessment.horizon)


def _icons(model: TrainedModel, assessment: Assessment, happened: str) -> IconArray:
    title, count = "100 similar patients", in_100(assessment.risk)
    reading = f"{natural_frequency(assessment.risk)} {happened}"
    if (risk := assessment.competing_risk) is None:
        return IconArray(title, f"{reading}.", ((happened, count), ("did not", 100 - count)))
    first, others = f"{competing_phrase(model.setup)} first", min(in_100(risk), 100 - count)
    return IconArray(
        title,
        f"{reading}, and {natural_frequency(risk).lower()} {first}.",
        ((happened, count), (first, others), ("had neither", 100 - count - others)),
    )


def _curve(model: TrainedModel, assessment: Assessment) -> Curves:
    curve, horizon = assessment.curve, assessment.horizon
    when = duration(horizon, model.setup)
    everyone = model.cohort_risk[model.times.searchsorted(horizon, side="right") - 1]
    competing = () if assessment.competing is None else (assessment.competing,)
    return Curves(
        "Risk over time",
        f"By {when}: {percent(assessment.risk)} for this patient, {percent(everyone)} in the "
        "whole training cohort.",
        Axis(time_axis_title(model.setup), low=0, high=model.longest_horizon),
        Axis("Risk", percent=True, low=0),
        (
            # First, so that each event has its colour in the icon array.
            *(Series("Their competing event", curve.times, each) for each in competing),
            Series("This patient", curve.times, curve.risk, curve.low, curve.high),
            Series("Whole cohort", model.times, model.cohort_risk, reference=True),
        ),
        marks=((horizon, when),),
    )


def _waterfall(model: TrainedModel, assessment: Assessment, when: str) -> Waterfall:
    steps = []
    for variable in model.schema.variables:
        value = variable.show(assessment.values[variable.name])
        shown = f"unknown, taken as {value}" if variable.name in assessment.unknown else value
        steps.append(Step(variable.label, shown, assessment.contributions[variable.name]))
    steps.sort(key=lambda step: -abs(step.change))
    if len(rest := steps[MOST_STEPS - 1 :]) > 1:
        others = Step(f"{len(rest):,} other variables", "", sum(step.change for step in rest))
        steps[MOST_STEPS - 1 :] = [others]
    largest = steps[0]
    reading = (
        f"{largest.label} ({largest.value}) {'raises' if largest.change > 0 else 'lowers'} "
        "this patient's risk most, compared with the average patient's."
        if abs(largest.change) >= 0.0005
        else "No variable moves this patient's risk from the average patient's."
    )
    axis = Axis(f"Risk {when}", percent=True)
    return Waterfall("What makes up this risk", reading, axis, assessment.baseline, tuple(steps))
