"""A user's edits to a points score, as a new version of the model."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from core.arrays import Floats
from core.blocks import Section
from core.entry import read_numbers
from core.explain.points import complete_score, scored_item
from core.external import frozen_scores, training_cohort
from core.learners.triage import points_evidence
from core.model import TrainedModel, Training
from core.pipeline import terms_of_work
from core.points import Item, PointsScore, ScoreEdits
from core.problems import refusal
from core.progress import Meter
from core.report import score_tab
from core.report.wording import listed, quoted
from core.schema import Variable
from core.setup import Source

STATUS = "Edited score: apparent performance"
MOST_EDGES, MOST_POINTS = 9, 100
BASIS = (
    "the training patients, on whom the edits were made, so they may flatter. Validate the score "
    "on other patients"
)


def edit_score(training: Training, source: Source, edits: ScoreEdits) -> Training:
    """`source` is the training file. The model's own risks do not change."""
    model, old = training.model, training.model.score
    if old is None:
        raise refusal(f'"{model.setup.name}" has no points score.')
    if (cohort := training_cohort(model, source)) is None:
        message = f'"{source.path}" is missing, or no longer holds the patients of this model.'
        raise refusal(message, "Choose the file that it was trained from.", field="file")
    edges, points = (_by_variable(model, each) for each in (edits.edges, edits.points))
    work, horizon = terms_of_work(model.setup, len(cohort), None, Meter()), model.horizons[0]
    with threadpool_limits(1):
        filled = np.nan_to_num(model.predictor.blueprint.fill(cohort.values))
        values, shap = points_evidence(model.predictor, filled, horizon, work.seed)
        items = tuple(
            _item(variable, item, edges.get(k), points.get(k), values[:, k], shap[:, k])
            for k, (variable, item) in enumerate(
                zip(model.schema.variables, old.items, strict=True)
            )
        )
        groups, cut_offs = edits.groups or len(old.groups), _cut_offs(edits, items)
        if not cut_offs and items == old.items and groups == len(old.groups):
            cut_offs = old.cut_offs
        score = complete_score(items, filled, cohort.outcome, horizon, old.times, groups, cut_offs)
        if not cut_offs and len(score.groups) != groups:
            message = f"These points do not divide the patients into {groups} sizeable groups."
            raise refusal(message, "Give the cut-offs yourself.", field="cut_offs")
        if (items, score.cut_offs) == (old.items, old.cut_offs):
            raise refusal(
                "These edits leave the score as it is.", "Change an edge, points or a cut-off."
            )
        score = replace(score, apparent=True, basis="Among the training patients (apparent)")
        trial = score_tab.fixed_trial(model, score, frozen_scores(model, cohort, work), BASIS)
        score, blocks = score_tab.judge_score(model, score, trial)
        _check_groups(model, score)
        blocks = (
            score_tab.points_table(model.schema, score),
            *blocks,
            score_tab.agreement_chart(model, score, cohort.values),
        )
    edited = replace(
        model,
        score=score,
        sections=_with(model.sections, Section(score_tab.TITLE, blocks)),
        validation=replace(model.validation, status=STATUS),
    )
    charts = Section(score_tab.TITLE, score_tab.bin_charts(model.schema, score, values, shap))
    return replace(training, model=edited, findings=_with(training.findings, charts))


def _check_groups(model: TrainedModel, score: PointsScore) -> None:
    at, remedy = model.times.searchsorted(model.horizons[0]), "Check the points and the cut-offs."
    if empty := [
        name for name, seen in zip(score.groups, score.observed, strict=True) if not seen.patients
    ]:
        raise refusal(f"No training patient would be in the {listed(empty)} group.", remedy)
    falls = any(lower.risk[at] > higher.risk[at] for lower, higher in pairwise(score.observed))
    if falls or not score.slope:
        raise refusal("With these edits, patients with more points had a lower risk.", remedy)


def _item(
    variable: Variable,
    old: Item,
    edges: str | None,
    points: str | None,
    values: Floats,
    shap: Floats,
) -> Item:
    item, name = old, variable.name
    if edges is not None and (new := read_numbers(edges, column=name, field="edges")) != old.edges:
        if variable.levels:
            raise refusal("A category has levels, not edges.", column=name, field="edges")
        if len(new) > MOST_EDGES or any(low >= high for low, high in pairwise(new)):
            raise refusal(
                f"Edges must rise, and be {MOST_EDGES} at most.", column=name, field="edges"
            )
        item = scored_item(variable, new, values, shap)
    if points is None:
        return item
    if not points.strip():
        return scored_item(variable, item.edges, values, shap)
    given = _whole(points, name, "points")
    if len(given) != len(item.points):
        bins = listed(quoted(item.bin_names(variable)))
        message = f"{len(given)} values were given for {len(item.points)} bins."
        raise refusal(message, f"Give points for {bins}.", column=name, field="points")
    return Item(item.edges, given)


def _cut_offs(edits: ScoreEdits, items: tuple[Item, ...]) -> tuple[int, ...]:
    cut_offs = _whole(edits.cut_offs, None, "cut_offs")
    least, most = (sum(end(item.points) for item in items) for end in (min, max))
    rising = all(low < high for low, high in pairwise((least - 1, *cut_offs, most)))
    if cut_offs and (
        len(cut_offs) > 2 or not rising or edits.groups not in (None, len(cut_offs) + 1)
    ):
        message = (
            f"Give one cut-off for two groups or two for three, rising, from {least} to {most - 1}."
        )
        raise refusal(message, "A total above a cut-off is in the next group.", field="cut_offs")
    return cut_offs


def _whole(text: str, column: str | None, field: str) -> tuple[int, ...]:
    numbers = read_numbers(text, column=column, field=field)
    if any(
        number % 1 or not 0 <= number <= (MOST_POINTS if column else 10**4) for number in numbers
    ):
        message = f'"{text}" must be whole numbers, none negative, with spaces between.'
        raise refusal(
            message, f"A finding scores {MOST_POINTS} at most.", column=column, field=field
        )
    return tuple(map(int, numbers))


def _by_variable(model: TrainedModel, typed: dict[str, str]) -> dict[int, str]:
    return {model.schema.index(name): text for name, text in typed.items()}


def _with(sections: tuple[Section, ...], new: Section) -> tuple[Section, ...]:
    return tuple(new if section.title == new.title else section for section in sections)
