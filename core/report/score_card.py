"""A points score for one patient, and as a card to fill in with a pen."""

import numpy as np

from core.arrays import Floats
from core.blocks import Block, Facts, Section, Table, Text
from core.model import TrainedModel
from core.points import Item, PointsScore, span
from core.report.document import Document
from core.report.model_page import question
from core.report.wording import duration, event_phrase, risk_with_interval
from core.schema import Variable

BOX, BLANK = "☐", "_____"
ABREAST = 4


def patient_points(
    model: TrainedModel, score: PointsScore, given: Floats, horizon: float
) -> tuple[Block, ...]:
    """`given` has NaN for an unknown finding, which gets a range and never an estimate."""
    (least,), (most,) = score.totals(given[None])
    groups = range(score.group_of(least), score.group_of(most) + 1)
    names = " or ".join(score.groups[k].lower() for k in groups)
    happened = f"{event_phrase(model.setup)} within {duration(horizon, model.setup)}"
    observed = "; ".join(
        f"{score.groups[k].lower()} risk, {_observed(model, score, k, horizon)}" for k in groups
    )
    text = f"{score.basis}, this share {happened}: {observed}."
    if least < most:
        text = f"{text} An unknown finding could score anything in its range."
    rows = [
        (variable.label, variable.show(value), _points(item, value))
        for variable, item, value in zip(
            model.schema.variables, score.items, given.tolist(), strict=True
        )
    ]
    rows.append(("Total", "", span(least, most)))
    return (
        Text(text, "plain", f"{span(least, most)} points: {names} risk"),
        *_doubt(score),
        Table("Points for each finding", "", ("Finding", "Value", "Points"), tuple(rows)),
    )


def score_card(model: TrainedModel, score: PointsScore, identity: str) -> Document:
    setup, horizon = model.setup, model.horizons[0]
    pairs = zip(model.schema.variables, score.items, strict=True)
    findings = [
        line for variable, item in pairs if any(item.points) for line in _lines(variable, item)
    ]
    groups = tuple(
        (totals, f"{BOX} {name}", _observed(model, score, k, horizon))
        for k, (name, totals) in enumerate(zip(score.groups, score.group_totals(), strict=True))
    )
    use = (("For", setup.population), ("When", setup.moment), ("Patient and date", "_" * 50))
    example = Text("Trained on an example cohort. Not for clinical use.", "caution")
    blocks: tuple[Block, ...] = (
        *([example] if setup.example else []),
        Facts("Use", tuple(fact for fact in use if fact[1])),
        Table(
            "Findings",
            "Tick one box for each finding and write its points. If a finding is unknown, add "
            "up twice, with its lowest and its highest points: the total lies between.",
            ("Finding", "Value", *[""] * (ABREAST - 1), "Unknown", "Points"),
            (*findings, ("Total", *[""] * (ABREAST + 1), BLANK)),
        ),
        Table(
            "Risk group",
            f"{score.basis}, with 95% intervals.",
            (
                "Total",
                "Group",
                f"Share who {event_phrase(setup)} within {duration(horizon, setup)}",
            ),
            groups,
        ),
        *_doubt(score),
        Text("The score supports clinical judgement. It gives no advice on treatment.", "muted"),
    )
    return Document(setup.name, question(model), identity, (Section("Score card", blocks),))


def _lines(variable: Variable, item: Item) -> list[tuple[str, ...]]:
    """A box for each bin, four abreast. The first line has the finding and the place to write."""
    pairs = zip(item.bin_names(variable), item.points, strict=True)
    options = [f"{BOX} {name}\n{points} point{'s' * (points != 1)}" for name, points in pairs]
    options += [""] * (-len(options) % ABREAST)
    lines = [("", *options[k : k + ABREAST], "", "") for k in range(0, len(options), ABREAST)]
    return [(variable.title, *lines[0][1:-2], f"{BOX} {_points(item, np.nan)}", BLANK), *lines[1:]]


def _points(item: Item, value: float) -> str:
    if np.isnan(value):
        return span(min(item.points), max(item.points))
    return str(item.points[item.bins(np.array([value]))[0]])


def _observed(model: TrainedModel, score: PointsScore, group: int, horizon: float) -> str:
    seen, at = score.observed[group], model.times.searchsorted(horizon, side="right") - 1
    if not seen.patients:
        return "no patient was placed here"
    if np.isnan(seen.risk[at]):
        return "not followed so long"
    return f"{risk_with_interval(seen.risk[at], seen.low[at], seen.high[at])} of {seen.patients:,}"


def _doubt(score: PointsScore) -> list[Text]:
    unproven = Text("This score was not shown to rank patients better than chance.", "caution")
    return [] if (score.performance[0].low or 0) > 0.5 else [unproven]
