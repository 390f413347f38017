"""A frozen model on another cohort."""

from core.blocks import Block, Facts, Section, Text
from core.cohort import PatientFlow
from core.model import TrainedModel, Validation
from core.problems import Problem
from core.report.cohort_tab import MOST_VARIABLES, case_mix_table, flow_table, missing_table
from core.report.measures import (
    beats_chance,
    calibration_in_words,
    performance_table,
    ranking_in_words,
)
from core.report.performance_tab import performance_charts
from core.report.scored import Scored
from core.report.wording import figure, with_interval
from core.validate.case_mix import case_mix

CALIBRATION = ("observed_expected", "calibration_slope")


def external_section(
    title: str,
    model: TrainedModel,
    scored: Scored,
    validation: Validation,
    flow: PatientFlow,
    problems: tuple[Problem, ...],
    of_study: tuple[Block, ...],
) -> Section:
    horizon, shown = model.horizons[0], sorted(model.ranked[:MOST_VARIABLES])
    before = with_interval(model.validation.estimate("harrell_c"))
    summary = (
        (
            "Patients",
            f"{flow.patients:,}, of whom {validation.events:,} had the event within the "
            "model's time span.",
        ),
        (
            "How well it ranks",
            f"{ranking_in_words(validation)} In its first validation it was {before}.",
        ),
        ("How right the risks are", calibration_in_words(validation, horizon)),
    )
    blocks: list[Block] = [Facts("On this cohort", summary)]
    if miscalibrated(validation, horizon):
        overall, slope = (validation.estimate(name, horizon) for name in CALIBRATION)
        remedy = "Retrain" if model.setup.progression else "Recalibrate"
        why = (
            f"observed / expected is {with_interval(overall)}, and the calibration slope "
            f"{with_interval(slope)}"
        )
        text = f"The risks do not fit this cohort: {why}, where both should be 1."
        blocks.append(Text(f"{text} {remedy} before use here.", "caution"))
    blocks += [Text(str(p), "caution" if p.severity == "caution" else "muted") for p in problems]
    blocks += [
        performance_table(validation, model.setup),
        case_mix_table(model.schema, model.case_mix, case_mix(scored.cohort), shown, "This cohort"),
        *of_study,
        *performance_charts(scored, validation, model.ranked),
        flow_table(flow),
        missing_table(scored.cohort),
    ]
    return Section(title, tuple(blocks))


def miscalibrated(validation: Validation, horizon: float) -> bool:
    ratios = (validation.estimate(name, horizon) for name in CALIBRATION)
    return any(
        e.low is not None and e.high is not None and not e.low <= 1 <= e.high for e in ratios
    )


def external_status(validation: Validation, horizon: float) -> str:
    """It goes with every result, so it says how the test came out."""
    if (concordance := validation.estimate("harrell_c").value) is None:
        return "Not estimable on another cohort"
    if not beats_chance(validation):
        return f"No better than chance on another cohort (C {figure(concordance)})"
    off = ", risks off" if miscalibrated(validation, horizon) else ""
    return f"Tested on another cohort (C {figure(concordance)}{off})"
