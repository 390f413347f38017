"""A points score, and how it did."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.blocks import Axis, Block, Curves, Series, Table, Text
from core.cohort import TimeToEvent
from core.estimators.incidence import compare_groups, spared
from core.estimators.ranks import spearman
from core.explain.points import POINT
from core.model import TrainedModel
from core.points import Item, PointsScore
from core.prediction import Estimate
from core.report.groups import group_curves
from core.report.scored import Scored
from core.report.wording import (
    estimator_and_test,
    figure,
    p_value,
    percent,
    risk_with_interval,
    with_interval,
)
from core.schema import Schema, Variable, show_number
from core.validate.groups import classing_accuracy, group_risk
from core.validate.performance import Predictions, difference

TITLE = "Points score"
FEWEST_AT_A_TOTAL = 5  # so that no point is one patient's
COMPARED = {"harrell_c": "Harrell's C", "auc": "AUC", "ipa": "IPA"}
ACCURACY = {
    "sensitivity": ("Sensitivity", "Of those who had the event, the share in the High group"),
    "specificity": ("Specificity", "Of those who did not, the share not in it"),
    "ppv": ("Positive predictive value", "Of the High group, the share who had the event"),
    "npv": ("Negative predictive value", "Of the others, the share who did not"),
}


@dataclass(frozen=True)
class ScoreTrial:
    """A score beside its model on the same patients, with an entry for each repeat."""

    scored: Scored  # with the model's risks
    risks: list[Predictions]  # the score's
    groups: Floats  # repeats x patients; NaN where that fold had no score
    basis: str  # completes "These figures come from ..."


def fixed_trial(model: TrainedModel, score: PointsScore, scored: Scored, basis: str) -> ScoreTrial:
    totals = score.totals(_filled(model, scored.cohort.values))[0]
    times = scored.repeats[0].times
    risks = [Predictions(times, score.risk(totals, times))]
    return ScoreTrial(scored, risks, score.group_of(totals)[None] * 1.0, basis)


def judge_score(
    model: TrainedModel, score: PointsScore, trial: ScoreTrial
) -> tuple[PointsScore, tuple[Block, ...]]:
    """The score with what this trial observed, and the blocks that show it."""
    scored, horizon = trial.scored, model.horizons[0]
    outcome, work = scored.cohort.outcome, scored.work
    terms = (work.budget.replicates, work.seed, work.threads)
    own, full = (
        replace(scored, repeats=each).measure(COMPARED, [horizon], terms[0])
        for each in (trial.risks, scored.repeats)
    )
    is_high = np.where(np.isnan(trial.groups), np.nan, trial.groups == len(score.groups) - 1)
    accuracy = classing_accuracy(outcome, is_high, horizon, *terms)
    pairs = zip(trial.risks, scored.repeats, strict=True)
    agreement = float(np.mean([spearman(a.at([horizon]), b.at([horizon])) for a, b in pairs]))
    group = trial.groups[0]
    judged = replace(
        score,
        observed=tuple(
            group_risk(outcome, trial.groups == k, model.times) for k in range(len(score.groups))
        ),
        performance=(*own.estimates, *accuracy, _correlation(agreement, horizon)),
    )
    rows = zip(COMPARED.values(), own.estimates, full.estimates, difference(own, full), strict=True)
    against = Table(
        "The score against the full model",
        f"Their Spearman correlation is {with_interval(judged.performance[-1], 3)}; "
        "the AUC and IPA "
        f"are at {scored.when(horizon)}.",
        ("Measure", "Score", "Full model", "Difference"),
        tuple((name, *(with_interval(each, 3) for each in row)) for name, *row in rows),
    )
    basis = _basis(trial, np.isnan(scored.cohort.values).any(axis=1).sum(), score.apparent)
    return judged, (
        basis,
        *_group_blocks(model, judged, outcome, group),
        _accuracy_table(accuracy, scored),
        against,
    )


def points_table(schema: Schema, score: PointsScore) -> Table:
    rows = [
        (variable.title if place == 0 else "", name, str(points))
        for variable, item in zip(schema.variables, score.items, strict=True)
        for place, (name, points) in enumerate(
            zip(item.bin_names(variable), item.points, strict=True)
        )
    ]
    groups = (
        f"{name} is {totals}"
        for name, totals in zip(score.groups, score.group_totals(), strict=True)
    )
    reading = f"Add up one line for each finding: {'; '.join(groups)}."
    return Table("Points", reading, ("Finding", "Value", "Points"), tuple(rows))


def agreement_chart(model: TrainedModel, score: PointsScore, values: Floats) -> Curves:
    totals = score.totals(_filled(model, values))[0]
    risk = model.predictor.risk(values, np.array(model.horizons[:1]))[:, 0]
    each = np.flatnonzero(np.bincount(totals) >= FEWEST_AT_A_TOTAL)
    low, middle, high = np.reshape(
        [np.quantile(risk[totals == t], [0.1, 0.5, 0.9]) for t in each], (-1, 3)
    ).T
    return Curves(
        "The model's risk at each total",
        "In the training patients, the total and the model's risk have a Spearman correlation of "
        f"{with_interval(_correlation(spearman(totals * 1.0, risk), None), 3)}.",
        Axis("Total points"),
        Axis("Model's risk", percent=True, low=0),
        (Series("Median, and 10th to 90th centile", each * 1.0, middle, low, high, "points"),),
        marks=tuple((cut + 0.5, "Cut-off") for cut in score.cut_offs),
    )


def bin_charts(
    schema: Schema, score: PointsScore, values: Floats, shap: Floats
) -> tuple[Block, ...]:
    columns = zip(schema.variables, score.items, values.T, shap.T / POINT, strict=True)
    return tuple(_bin_chart(*column) for column in columns if not column[0].levels)


def _bin_chart(variable: Variable, item: Item, values: Floats, points: Floats) -> Curves:
    order, scored = np.argsort(values), np.take(item.points, item.bins(values))
    x = np.array(
        [
            min(values.min(), *item.edges, np.inf),
            *item.edges,
            max(values.max(), *item.edges, -np.inf),
        ]
    )
    steps = Series("Points", x, np.array([*item.points, item.points[-1]], float), style="steps")
    # Only differences matter, so the dots are moved to the same mean as the points.
    dots = Series(
        "Patients", values[order], (points + (scored - points).mean())[order], style="points"
    )
    return Curves(
        f"Bins for {variable.label}",
        f"Each dot is a patient's SHAP value in points; {len(item.points)} bins stand in for them, "
        f"with a mean gap of {figure(float(np.abs(dots.y - scored[order]).mean()), 1)} points.",
        Axis(variable.title),
        Axis("Points"),
        (dots, steps),
    )


def _group_blocks(
    model: TrainedModel, score: PointsScore, outcome: TimeToEvent, group: Floats
) -> tuple[Block, ...]:
    classed = ~np.isnan(group)
    if not outcome[classed].events:
        return (Text("No patient with the event was placed in a group.", "caution", "Risk groups"),)
    test, rows = compare_groups(outcome[classed], group[classed]), []
    places = model.times.searchsorted(model.horizons)
    for k, (name, seen) in enumerate(zip(score.groups, score.observed, strict=True)):
        members = outcome[group == k]
        risks = (risk_with_interval(seen.risk[at], seen.low[at], seen.high[at]) for at in places)
        rows.append((name, f"{len(members):,}", f"{members.events:,}", _median(members), *risks))
    estimator, test_name = estimator_and_test(model.setup)
    reading = (
        f"{estimator} estimates with 95% intervals; {test_name} "
        f"{p_value(test.p_value if test else None, 'p')}."
    )
    unit, names = model.setup.outcome.time_unit, dict(enumerate(score.groups))
    columns = (
        f"Median time ({unit})",
        *(f"Risk at {show_number(h)} {unit}" for h in model.horizons),
    )
    return (
        group_curves(
            "What happened in each group",
            reading,
            model.setup,
            outcome[classed],
            group[classed].astype(int),
            names,
        ),
        Table("Risk groups", reading, ("Group", "Patients", "Events", *columns), tuple(rows)),
    )


def _median(outcome: TimeToEvent) -> str:
    if not len(outcome):
        return "No patient"
    median = spared(outcome).median
    time, low, high = (
        "not reached" if t is None else show_number(t, 3)
        for t in (median.time, median.low, median.high)
    )
    return "Not reached" if median.low is None else f"{time} ({low} to {high})".capitalize()


def _accuracy_table(accuracy: tuple[Estimate, ...], scored: Scored) -> Table:
    rows = []
    for each in accuracy:
        title, meaning = ACCURACY[each.measure]
        shown = (
            with_interval(each)
            if each.value is None
            else risk_with_interval(each.value, each.low, each.high)
        )
        rows.append((title, shown, meaning))
    reading = f"For the event by {scored.when(scored.work.horizons[0])}, allowing for censoring."
    return Table("The High group as a test", reading, ("Measure", "Value", "Meaning"), tuple(rows))


def _basis(trial: ScoreTrial, with_gaps: int, apparent: bool) -> Text:
    text = f"The figures below come from {trial.basis}."
    if with_gaps:
        text += (
            f" For {with_gaps:,} patients with an unknown finding, the model's estimate was scored."
        )
    if unclassed := np.isnan(trial.groups).mean():
        text += (
            f" The folds of {percent(unclassed)} of the patients found no such groups; those "
            "patients count in C, AUC and IPA, but in no group."
        )
    return Text(text, "caution", "Apparent performance") if apparent else Text(text, "muted")


def _correlation(value: float, horizon: float | None) -> Estimate:
    if np.isnan(value):
        return Estimate("spearman", horizon, None, why_not="Everyone has the same total.")
    return Estimate("spearman", horizon, value)


def _filled(model: TrainedModel, values: Floats) -> Floats:
    return model.predictor.blueprint.fill(values)
