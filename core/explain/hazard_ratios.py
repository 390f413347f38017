"""Hazard ratios from a plain Cox model of every predictor, and its proportional-hazards check."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.cohort import TimeToEvent
from core.estimators.cox import ProportionalHazards, fit_cox, proportional_hazards_test
from core.estimators.kaplan_meier import NORMAL_95
from core.schema import Schema, Variable, show_number

MOST_TERMS = 200


@dataclass(frozen=True)
class HazardRatio:
    variable: int
    contrast: str  # "per 10 years", "Yes against No"
    ratio: tuple[float, float, float] | None  # with its 95% limits; None if not estimable


def hazard_ratios(
    schema: Schema, values: Floats, outcome: TimeToEvent
) -> tuple[list[HazardRatio], ProportionalHazards] | None:
    """None if there are more terms than events. A variable with gaps left in it has no term."""
    terms = [
        (index, contrast, column)
        for index, variable in enumerate(schema.variables)
        if not np.isnan(values[:, index]).any()
        for contrast, column in _terms(variable, values[:, index])
    ]
    if not 0 < len(terms) <= min(outcome.events, MOST_TERMS):
        return None
    owner, design = np.array([term[0] for term in terms]), np.column_stack([t[2] for t in terms])
    # A level without events has a ratio of zero, which is the same as leaving its patients out.
    telling = np.ones(len(outcome), bool)
    for index in np.unique(owner):
        if schema.variables[index].levels:
            telling &= np.isin(values[:, index], values[outcome.event, index])
    design, outcome = design[telling], outcome[telling]
    fit = fit_cox(design, outcome)
    margins = NORMAL_95 * np.sqrt(np.diag(fit.covariance))
    ratios = []
    for (index, contrast, _), estimate, margin in zip(
        terms, fit.coefficients, margins, strict=True
    ):
        usable = abs(estimate) + margin < 20  # false for NaN
        limits = (
            np.exp([estimate, estimate - margin, estimate + margin]).tolist() if usable else None
        )
        ratios.append(HazardRatio(index, contrast, tuple(limits) if limits else None))
    groups = [np.flatnonzero(owner == index) for index in range(len(schema.variables))]
    return ratios, proportional_hazards_test(fit, design, outcome, groups)


def _terms(variable: Variable, cells: Floats) -> list[tuple[str, Floats]]:
    if not variable.levels:
        step = 10 ** np.round(np.log10(cells.std())) if cells.std() else 1.0
        step = max(step, 1.0) if variable.whole else step
        return [(f"per {show_number(step)} {variable.unit}".strip(), cells / step)]
    counts = np.bincount(cells.astype(int), minlength=len(variable.levels))
    # The first level, unless it is too rare to compare the others with.
    base = 0 if counts[0] >= 0.1 * len(cells) or len(counts) == 2 else int(counts.argmax())
    return [
        (f"{level} against {variable.levels[base]}", (cells == index).astype(float))
        for index, level in enumerate(variable.levels)
        if index != base and counts[index]
    ]
