"""The plain Cox model that a reviewer will ask for."""

from core.blocks import Axis, Bar, Bars, Section, Table, Text
from core.estimators.chi_squared import ChiSquared
from core.estimators.cox import ProportionalHazards
from core.explain.hazard_ratios import HazardRatio, hazard_ratios
from core.report.evidence import Evidence
from core.report.wording import figure, listed, p_value
from core.schema import Schema

TITLE = "Hazard ratios"
CAUSE_SPECIFIC = (
    "These compare rates among patients who have had neither event. A predictor can also move the "
    "risk through the competing event, which the model's risks allow for."
)
WHY_NOT = (
    "A ratio is not estimable when a level has no events, when the predictor only repeats others, "
    "or when it separates the outcome perfectly."
)


def plain_cox(evidence: Evidence) -> Section:
    cohort, schema = evidence.seen, evidence.model.schema
    filled = evidence.model.predictor.blueprint.fill(cohort.values)
    if (found := hazard_ratios(schema, filled, cohort.outcome)) is None:
        why = (
            "There are too many predictors for a plain Cox model of "
            f"{cohort.outcome.events:,} events."
        )
        return Section(TITLE, (Text(why, "caution", "Not estimable"),))
    ratios, check = found
    competes = cohort.outcome.competing is not None
    forest_plot = Bars(
        f"{'Cause-specific hazard' if competes else 'Hazard'} ratios from plain Cox regression",
        "Above 1 goes with earlier events, the other predictors being equal; these are "
        "associations, "
        "and the intervals treat filled-in values as known.",
        Axis("Hazard ratio", log=True),
        tuple(_bar(ratio, schema) for ratio in ratios),
        reference=1.0,
    )
    notes = (Text(WHY_NOT, "muted"),) if any(each.ratio is None for each in ratios) else ()
    meaning = (Text(CAUSE_SPECIFIC, "muted"),) if competes else ()
    return Section(TITLE, (forest_plot, *meaning, *notes, _check_table(check, schema)))


def _bar(found: HazardRatio, schema: Schema) -> Bar:
    label = f"{schema.variables[found.variable].label}, {found.contrast}"
    if found.ratio is None:
        return Bar(label, None, text="Not estimable")
    return Bar(label, *found.ratio, text="{} ({} to {})".format(*map(figure, found.ratio)))


def _check_table(check: ProportionalHazards, schema: Schema) -> Table:
    tests = list(zip((each.label for each in schema.variables), check.groups, strict=True))
    doubtful = [label for label, test in tests if test and test.p_value < 0.05]
    reading = (
        f"The effect of {listed(doubtful)} may change over time (p < 0.05), so its ratio "
        "is an average."
        if doubtful
        else "No predictor's effect was found to change over time (Grambsch-Therneau test)."
    )
    rows = tuple(
        (label, *_cells(test)) for label, test in (*tests, ("All together", check.overall))
    )
    return Table("Proportional hazards", reading, ("Variable", "Chi-squared", "df", "p"), rows)


def _cells(test: ChiSquared | None) -> tuple[str, str, str]:
    if test is None:
        return "Not estimable", "", ""
    return figure(test.statistic), str(test.degrees_of_freedom), p_value(test.p_value)
