"""Charts of calibration, discrimination and clinical use, from unseen patients."""

import numpy as np

from core.blocks import Axis, Block, Curves, Series, Style, Text
from core.model import Validation
from core.report.scored import Scored
from core.report.wording import figure, listed, percent, time_axis_title, with_interval
from core.validate import curves
from core.validate.curves import Band


def calibration_chart(scored: Scored, validation: Validation, horizon: float) -> Block:
    title, error = f"Calibration at {scored.when(horizon)}", validation.estimate("ici", horizon)
    found = curves.calibration_curve(
        scored.cohort.outcome, scored.repeats, horizon, *scored.resampling
    )
    if found is None or error.value is None:
        return Text(f"{with_interval(error)}.", "caution", title)
    drawn = (found.smooth.x, found.smooth.value, found.groups.x, found.groups.high)
    top = min(
        1.0, 1.05 * max(float(np.max(each, initial=0.01)) for each in drawn if each is not None)
    )
    return Curves(
        title,
        f"Predicted and observed risk differ by {figure(100 * error.value, 1)} "
        "percentage points on "
        "average; above the diagonal, the model's risks are too low.",
        Axis("Predicted risk", percent=True, low=0, high=top),
        Axis("Observed risk", percent=True, low=0, high=top),
        (
            _series("Smoothed", found.smooth),
            _series("Groups of patients", found.groups, style="points"),
            Series("Ideal", np.array([0, top]), np.array([0, top]), reference=True),
        ),
    )


def roc_chart(scored: Scored, validation: Validation) -> Block:
    series, areas = [], []
    for horizon in scored.work.horizons:
        area = validation.estimate("auc", horizon)
        if roc := curves.roc_curve(scored.cohort.outcome, scored.repeats, horizon):
            series.append(Series(scored.when(horizon), roc.false_positive_rate, roc.sensitivity))
            areas.append(f"{with_interval(area)} at {scored.when(horizon)}")
    if not series:
        return Text(f"{with_interval(area)}.", "caution", "ROC curve")
    return Curves(
        "ROC curve",
        f"The area under the curve is {listed(areas)}; the diagonal is chance.",
        Axis("False positives (1 − specificity)", percent=True, low=0, high=1),
        Axis("Sensitivity", percent=True, low=0, high=1),
        (*series, Series("Chance", np.array([0.0, 1]), np.array([0.0, 1]), reference=True)),
    )


def over_time_charts(scored: Scored) -> tuple[Block, ...]:
    found = curves.over_time(scored.cohort.outcome, scored.repeats, *scored.resampling)
    auc, brier, plain = found.auc, found.brier, found.kaplan_meier_brier
    if len(auc.x) < 2:
        return (Text("Too few events to follow it over time.", "caution", "Accuracy over time"),)
    time = Axis(time_axis_title(scored.setup), low=0)
    marks = tuple((horizon, scored.when(horizon)) for horizon in scored.work.horizons)
    better = (brier.value < np.interp(brier.x, plain.x, plain.value)).sum()
    return (
        Curves(
            "AUC over time",
            f"The AUC runs from {figure(auc.value.min())} to {figure(auc.value.max())} over "
            "follow-up; 0.5 is chance.",
            time,
            Axis("AUC", high=1),
            (
                _series("Model", auc),
                Series("Chance", auc.x, np.full(len(auc.x), 0.5), reference=True),
            ),
            marks,
        ),
        Curves(
            "Brier score over time",
            f"The model's error is lower than that of one risk for everyone at {better} of the "
            f"{len(brier.x)} times checked.",
            time,
            Axis("Brier score (lower is better)", low=0),
            (
                _series("Model", brier),
                Series("One risk for everyone", plain.x, plain.value, reference=True),
            ),
            marks,
        ),
    )


def decision_chart(scored: Scored, validation: Validation, horizon: float) -> Block:
    title = f"Decision curve at {scored.when(horizon)}"
    top = float(np.clip(np.quantile(scored.repeats[0].at([horizon]), 0.99), 0.02, 0.95))
    thresholds = np.unique(np.linspace(0, top, 41)[1:].round(3 if top < 0.4 else 2))
    replicates, seed, threads = scored.resampling
    terms = (
        horizon,
        0 if scored.is_large else replicates,
        seed,
        threads,
        thresholds[thresholds > 0],
    )
    found = curves.decision_curve(scored.cohort.outcome, scored.repeats, *terms)
    if found is None or not len(found.model.x):
        return Text(f"{with_interval(validation.estimate('ici', horizon))}.", "caution", title)
    model, everyone = found.model, found.treat_all
    highest = max(float(everyone.value.max()), float(model.value.max()), 0.001)
    return Curves(
        title,
        _where_it_helps(model, everyone),
        Axis("Risk at which one would act", percent=True, low=0, high=top),
        Axis("Net benefit", low=-0.15 * highest, high=1.15 * highest),
        (
            _series("Act on the model", model),
            Series("Act for everyone", everyone.x, everyone.value),
            Series("Act for no one", model.x, np.zeros(len(model.x)), reference=True),
        ),
    )


def _where_it_helps(model: Band, everyone: Band) -> str:
    """The longest run of thresholds at which the model beats both simple policies."""
    helps = model.value > np.interp(model.x, everyone.x, everyone.value).clip(min=0) + 1e-9
    edges = np.flatnonzero(np.diff(np.r_[False, helps, False])).reshape(-1, 2)
    if not len(edges) or np.diff(edges).max() < 3:
        return "Acting on the model does not steadily beat acting for everyone or for no one."
    first, stop = edges[np.diff(edges).argmax()]
    return (
        f"At thresholds from {percent(model.x[first])} to {percent(model.x[stop - 1])}, acting on "
        "the model has more net benefit than acting for everyone or for no one."
    )


def _series(name: str, band: Band, style: Style = "line") -> Series:
    return Series(name, band.x, band.value, band.low, band.high, style)
