"""The analyses of a triage fit: which variables were chosen, and the score made from them."""

from dataclasses import replace

import numpy as np

from core.blocks import Axis, Block, Curves, Section, Series, Table, Text
from core.learners.selection import LEARNERS, OFTEN
from core.learners.triage import NO_VARIABLE, SCORE, Triage
from core.model import TrainedModel
from core.problems import refusal
from core.report import score_tab
from core.report.cluster_charts import cluster_blocks
from core.report.evidence import Evidence
from core.report.wording import figure, listed, p_value, percent

MOST_ROWS = 25
LEAST_CLASSED = 1 / 3  # of the held-out patients, by a fold that made a score


def with_score(evidence: Evidence) -> TrainedModel:
    """The model with its score, whose groups' risks are those of patients unseen by each fold."""
    model, judged, triage = evidence.model, evidence.judged, evidence.judged.final.extra
    if not isinstance(triage, Triage):
        return model
    basis = f"{model.validation.description}, with selection, bins and cut-offs made anew each time"
    if np.isfinite(judged.readouts).mean() < LEAST_CLASSED:
        message = (
            "No reliable variable was found: those picked from the whole cohort did not make a "
            "score again in most validation folds. No score was made."
        )
        raise refusal(message, NO_VARIABLE.remedy)
    scored = replace(evidence.scored, cohort=evidence.held_out)
    trial = score_tab.ScoreTrial(scored, judged.predictions[SCORE], judged.readouts, basis)
    score, blocks = score_tab.judge_score(
        model, replace(triage.score, basis="In validation on this cohort"), trial
    )
    agreement = score_tab.agreement_chart(model, score, evidence.seen.values)
    section = Section(
        score_tab.TITLE, (score_tab.points_table(model.schema, score), *blocks, agreement)
    )
    return replace(model, score=score, sections=(section,))


def selection(evidence: Evidence) -> Section:
    triage = evidence.judged.final.extra
    blocks = (
        (_frequencies(evidence, triage), _ladder(evidence)) if isinstance(triage, Triage) else ()
    )
    return Section("Selection", blocks)


def bins(evidence: Evidence) -> Section:
    triage, schema = evidence.judged.final.extra, evidence.model.schema
    if not isinstance(triage, Triage):
        return Section(score_tab.TITLE, ())
    return Section(
        score_tab.TITLE, score_tab.bin_charts(schema, triage.score, triage.values, triage.shap)
    )


def clusters(evidence: Evidence) -> Section:
    if len(evidence.seen) == len(evidence.cohort):
        return Section("Cohort", ())
    fill = evidence.model.predictor.blueprint.fill
    both = (fill(evidence.seen.values), fill(evidence.held_out.values))
    return Section(
        "Cohort", cluster_blocks(evidence.model.schema, *both, "Hold-out", evidence.work.seed)
    )


def _frequencies(evidence: Evidence, triage: Triage) -> Table:
    found, kept, folds = (
        triage.selection,
        evidence.judged.final.kept or (),
        evidence.judged.kept_in_folds,
    )
    rows = []
    for k in list(dict.fromkeys((*(k for k in found.ranked if k in kept), *found.ranked)))[
        :MOST_ROWS
    ]:
        verdict = (
            "Forced in"
            if k in triage.forced
            else "Yes"
            if k in kept
            else "Over the cap"
            if k in found.chosen
            else "No"
        )
        again = f"{sum(k in each for each in folds)} of {len(folds)}"
        shares = (percent(share) for share in found.frequency[:, k].tolist())
        rows.append((triage.candidates.variables[k].label, *shares, verdict, again))
    names = listed([variable.label for variable in evidence.model.schema.variables])
    return Table(
        "How often each learner selected each variable",
        f"Of {len(triage.candidates.variables):,} candidates, {names} were kept: a variable needs "
        f"over {OFTEN:.0%} from two learners (test for any signal: {p_value(found.p_value, 'p')}).",
        ("Variable", *LEARNERS, "Kept", "Kept in validation folds"),
        tuple(rows),
    )


def _ladder(evidence: Evidence) -> Block:
    scored, title, points = evidence.scored, "Performance against the number of variables", []
    for size, repeats in evidence.judged.probes.items():
        (found,) = (
            replace(scored, repeats=repeats)
            .measure(("harrell_c",), scored.work.horizons[:1])
            .estimates
        )
        points += [(int(size), found.value, found.low, found.high)] * (found.value is not None)
    if not points:
        return Text("No fold could rank the variables.", "caution", title)
    size, value, low, high = np.array(points, float).T
    kept, enough = len(evidence.model.schema.variables), size[value >= value.max() - 0.01][0]
    return Curves(
        title,
        "On unseen patients, elastic-net Cox regression on the best-ranked variables "
        "reaches a C of "
        f"{figure(value.max())}, and is within 0.01 of that with {enough:.0f}.",
        Axis("Number of variables", low=0),
        Axis("Harrell's C"),
        (Series("Unseen patients", size, value, low, high),),
        marks=((kept, f"{kept} kept"),),
    )
