"""The analyses of a fit to repeated measurements."""

from dataclasses import replace

import numpy as np

from core.blocks import Axis, Bar, Bars, Block, Curves, Section, Series, Table, Text
from core.estimators.ranks import spearman
from core.explain.permutation import concordance
from core.learners.biomarkers import BASELINE_ONLY, Comparison, Importance
from core.model import TrainedModel
from core.prediction import Suggestion
from core.report.comparison import against
from core.report.evidence import Evidence
from core.report.model_page import OVERVIEW
from core.report.wording import figure, listed, with_interval
from core.validate.performance import Performance, difference

TITLE = "Markers"
MOST_BARS = 20
AS_GOOD = 0.01  # of Harrell's C
STEADY = 0.5  # the rank correlation of value and SHAP value from which a direction is named


def with_ablation(evidence: Evidence) -> TrainedModel:
    """The model with its ablation curve, and the offer to retrain on the smallest good set."""
    model, found, scored = evidence.model, evidence.judged.final.extra, evidence.scored
    by_size = {
        int(size): replace(scored, repeats=repeats).measure(("harrell_c",), model.horizons[:1])
        for size, repeats in evidence.judged.probes.items()
    }
    by_size = {size: each for size, each in by_size.items() if each.estimates[0].value is not None}
    if not isinstance(found, Comparison) or not by_size:
        return model
    everything = by_size[max(by_size)]
    smallest = min(size for size, each in by_size.items() if _as_good(each, everything))
    chart = _ablation(by_size, smallest, found.importance.ranked[:smallest])
    words = f"Retrain on the best {smallest}"
    offer = (
        Suggestion(words, {"keep": str(smallest)})
        if smallest < len(model.schema.asked.names)
        else None
    )
    return replace(model, sections=(Section(TITLE, (chart,)),), suggestion=offer)


def overview(evidence: Evidence) -> Section:
    found = evidence.judged.final.extra
    if not isinstance(found, Comparison):
        return Section(OVERVIEW, ())
    return Section(OVERVIEW, (against(evidence, BASELINE_ONLY, "the first visit alone"),))


def markers(evidence: Evidence) -> Section:
    found = evidence.judged.final.extra
    if not isinstance(found, Comparison):
        return Section(TITLE, ())
    chosen = Text(
        f"Chosen on the whole cohort: {found.chosen}. Performance has every pair.", "muted"
    )
    blocks = (
        _permutation(found.importance, evidence),
        _directions(evidence),
        _growth(found.importance),
    )
    return Section(TITLE, (*blocks, chosen))


def _as_good(smaller: Performance, everything: Performance) -> bool:
    (gap,) = difference(smaller, everything)
    return gap.value is not None and gap.value >= -AS_GOOD and (gap.high or 0) >= 0


def _ablation(by_size: dict[int, Performance], smallest: int, names: list[str]) -> Curves:
    estimates = [each.estimates[0] for each in by_size.values()]
    value, low, high = np.array([(e.value, e.low, e.high) for e in estimates], float).T
    reading = (
        f"The best {smallest} of {max(by_size)} do as well as all on unseen patients (C within "
        f"{AS_GOOD}): {listed(names)}."
        if smallest < max(by_size)
        else "No smaller set of variables does as well on unseen patients as all of them."
    )
    return Curves(
        "How few variables are enough",
        reading,
        Axis("Variables kept, ranked within each fold", low=0),
        Axis("Harrell's C"),
        (Series("Unseen patients", np.array(list(by_size), float), value, low, high),),
        marks=((smallest, f"Best {smallest}"),),
    )


def _permutation(importance: Importance, evidence: Evidence) -> Bars:
    shuffled, (replicates, seed, _) = importance.shuffled, evidence.scored.resampling
    intact, bars = concordance(shuffled.outcome, shuffled.intact, replicates, seed), []
    for k in np.argsort(-importance.fall[: shuffled.shuffled.shape[1]], kind="stable")[:MOST_BARS]:
        (fall,) = difference(
            intact, concordance(shuffled.outcome, shuffled.shuffled[:, k], replicates, seed)
        )
        bars.append(
            Bar(importance.columns[k], fall.value, fall.low, fall.high, with_interval(fall, 3))
        )
    clear = listed([bar.label for bar in bars if (bar.low or 0) > 0], 6) or "no single variable"
    of = " of the cause-specific hazard" if evidence.model.setup.outcome.competing else ""
    return Bars(
        "Permutation importance",
        f"A forest's out-of-bag ranking{of} clearly needs {clear}; the 95% intervals "
        "resample patients.",
        Axis("Fall in Harrell's C when shuffled"),
        tuple(bars),
        reference=0.0,
    )


def _directions(evidence: Evidence) -> Table:
    model, explained, rows = evidence.model, evidence.explained, []
    for k in model.ranked[:MOST_BARS]:
        variable, trend = (
            model.schema.variables[k],
            spearman(explained.values[:, k], explained.shap[:, k]),
        )
        if variable.levels and model.importance[k]:
            codes = explained.values[:, k].astype(int)
            means = np.bincount(codes, explained.shap[:, k]) / np.bincount(codes).clip(min=1)
            riskier = variable.levels[int(means.argmax())]
        else:
            riskier = (
                "No steady direction"
                if not abs(trend) >= STEADY
                else "Higher"
                if trend > 0
                else "Lower"
            )
        rows.append((variable.label, riskier, figure(100 * float(model.importance[k]), 1)))
    columns = ("Variable", "Goes with more risk", "Mean SHAP size (percentage points)")
    return Table(
        "Each marker's direction",
        "From the stored model's SHAP values; these are associations.",
        columns,
        tuple(rows),
    )


def _growth(importance: Importance) -> Block:
    rows, points, title = importance.rows, [], "Out-of-bag error against the number of trees"
    for trees, score in importance.forest.out_of_bag_scores(rows.design):
        scored = ~np.isnan(score)
        found = concordance(rows.outcome[scored], score[scored]).estimates[0].value
        points += [] if found is None else [(trees, 1 - found)]
    if not points:
        return Text("There are too few events to estimate it.", "caution", title)
    trees_grown, error = np.transpose(points)
    settled = trees_grown[np.maximum.accumulate(np.abs(error - error[-1])[::-1])[::-1] <= 0.005][0]
    return Curves(
        title,
        f"A forest's error settles at {figure(error[-1], 3)}, and stays within 0.005 of that from "
        f"{settled:.0f} trees on.",
        Axis("Trees", low=0),
        Axis("Error (1 − Harrell's C)"),
        (Series("Out of bag", trees_grown, error),),
    )
