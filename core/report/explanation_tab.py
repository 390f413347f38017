"""What drives the model's risks across the cohort."""

import numpy as np

from core.arrays import Floats
from core.blocks import Axis, Bar, Bars, Beeswarm, Section, Swarm
from core.report.evidence import Evidence
from core.report.wording import duration, figure, listed
from core.schema import Variable

TITLE = "Explanation"
MOST_BARS, MOST_SWARMS = 20, 12


def importance(evidence: Evidence) -> Section:
    values, shap = evidence.explained
    size, variables = 100 * np.abs(shap).mean(axis=0), evidence.model.schema.variables
    order = _by_importance(shap)[:MOST_BARS]
    leaders = listed([variables[index].label for index in order[:3]])
    bars = Bars(
        "Which variables matter most",
        f"The risk within {_when(evidence)} depends most on {leaders}, by mean absolute SHAP value "
        f"in {len(values):,} of the cohort's patients.",
        Axis("Average change in risk (percentage points)"),
        tuple(Bar(variables[k].label, float(size[k]), text=figure(size[k], 1)) for k in order),
    )
    return Section(TITLE, (bars,))


def individuals(evidence: Evidence) -> Section:
    values, shap = evidence.explained
    variables = evidence.model.schema.variables
    order = _by_importance(shap)[:MOST_SWARMS]
    beeswarm = Beeswarm(
        "Which way each variable pushes",
        f"Each dot is a patient: right of zero, their value raises the risk "
        f"within {_when(evidence)}.",
        Axis("Change in risk (percentage points)"),
        tuple(_swarm(variables[k], values[:, k], 100 * shap[:, k]) for k in order),
    )
    return Section(TITLE, (beeswarm,))


def _swarm(variable: Variable, values: Floats, shap: Floats) -> Swarm:
    # In order of effect, so that nothing links a dot to the same patient's dot in another row.
    order = np.argsort(shap)
    if variable.levels:
        shade, ends = (
            values / max(len(variable.levels) - 1, 1),
            (variable.levels[0], variable.levels[-1]),
        )
    else:
        ranked = np.sort(values)
        middle = ranked.searchsorted(values) + ranked.searchsorted(values, side="right")
        shade, ends = middle / (2 * len(values)), ("low", "high")
    return Swarm(variable.label, shap[order], shade[order], ends)


def _by_importance(shap: Floats) -> list[int]:
    return np.argsort(-np.abs(shap).mean(axis=0), kind="stable").tolist()


def _when(evidence: Evidence) -> str:
    return duration(evidence.model.horizons[0], evidence.model.setup)
