"""What drives the model's risks across the cohort."""

import numpy as np

from core.arrays import Floats
from core.blocks import Axis, Bar, Bars, Beeswarm, Block, Curves, Section, Series, Swarm
from core.estimators.ranks import mid_ranks
from core.report.evidence import Evidence
from core.report.wording import duration, figure, listed
from core.schema import Variable

TITLE = "Explanation"
MOST_BARS, MOST_SWARMS, MOST_DEPENDENCES = 20, 12, 6
CHANGE = "Change in risk (percentage points)"


def importance(evidence: Evidence) -> Section:
    model, explained = evidence.model, evidence.explained
    size, variables = 100 * model.importance, model.schema.variables
    leaders = listed([variables[index].label for index in model.ranked[:3]])
    bars = Bars(
        "Which variables matter most",
        f"The risk within {_when(evidence)} depends most on {leaders}, by mean absolute SHAP value "
        f"in {len(explained.values):,} of the cohort's patients.",
        Axis("Average change in risk (percentage points)"),
        tuple(
            Bar(variables[k].label, float(size[k]), text=figure(size[k], 1))
            for k in model.ranked[:MOST_BARS]
        ),
    )
    return Section(TITLE, (bars,))


def individuals(evidence: Evidence) -> Section:
    values, shap = evidence.explained.values, 100 * evidence.explained.shap
    variables = evidence.model.schema.variables
    ranked = [k for k in evidence.model.ranked if shap[:, k].any()]
    beeswarm = Beeswarm(
        "Which way each variable pushes",
        "Each dot is a patient: right of zero, their value goes with a higher risk within "
        f"{_when(evidence)}.",
        Axis(CHANGE),
        tuple(_swarm(variables[k], values[:, k], shap[:, k]) for k in ranked[:MOST_SWARMS]),
    )
    charts = (dependence(variables[k], values[:, k], shap[:, k]) for k in ranked[:MOST_DEPENDENCES])
    return Section(TITLE, (beeswarm, *charts) if ranked else ())


def dependence(variable: Variable, values: Floats, shap: Floats) -> Block:
    title = f"Risk by {variable.label}"
    if variable.levels:
        bars = [
            Bar(level, float(own.mean()), float(own.min()), float(own.max()), figure(own.mean(), 1))
            for code, level in enumerate(variable.levels)
            if len(own := shap[values == code])
        ]
        highest = max(bars, key=lambda bar: bar.value or 0).label
        reading = (
            f'"{highest}" goes with the highest risk; a line spans the patients\' SHAP values.'
        )
        return Bars(title, reading, Axis(CHANGE), tuple(bars), reference=0.0)
    order = np.argsort(values, kind="stable")
    values, shap = values[order], shap[order]
    low, middle, high = (float(part.mean()) for part in np.array_split(shap, 3))
    reading = (
        "On average, the lowest, middle and highest thirds of values change the risk by "
        f"{figure(low, 1)}, {figure(middle, 1)} and {figure(high, 1)} percentage points."
    )
    no_change = Series("No change", values[[0, -1]], np.zeros(2), reference=True)
    patients = Series("Patients", values, shap, style="points")
    return Curves(title, reading, Axis(variable.title), Axis(CHANGE), (patients, no_change))


def _swarm(variable: Variable, values: Floats, shap: Floats) -> Swarm:
    # In order of effect, so that nothing links a dot to the same patient's dot in another row.
    order = np.argsort(shap)
    shade: Floats
    if levels := variable.levels:
        shade, ends = values / max(len(levels) - 1, 1), (levels[0], levels[-1])
    else:
        shade, ends = mid_ranks(values[:, None])[:, 0], ("low", "high")
    return Swarm(variable.label, shap[order], shade[order], ends)


def _when(evidence: Evidence) -> str:
    return duration(evidence.model.horizons[0], evidence.model.setup)
