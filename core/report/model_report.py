"""The facts sheet and the full report, from the same blocks as the model's page."""

from dataclasses import replace

from core.blocks import Section, Text
from core.model import ExternalValidation, TrainedModel
from core.problems import refusal
from core.report.document import Document, ReportKind
from core.report.methods import methods_paragraph
from core.report.model_page import model_page, question
from core.report.score_card import score_card
from core.report.tripod import GAP, tripod_table


def model_report(
    model: TrainedModel,
    findings: tuple[Section, ...],
    validations: tuple[ExternalValidation, ...],
    identity: str,
    kind: ReportKind,
) -> Document:
    """`identity` is the model's name, version and status, for the foot of every page."""
    if kind == "card":
        if model.score is None:
            raise refusal(f'"{model.setup.name}" has no points score, so it has no card.')
        return score_card(model, model.score, identity)
    overview, *others = model_page(model, findings, validations)
    facts = replace(overview, title="Model facts")
    gap = GAP.format("the source of the data, eligibility, and how the outcome was ascertained")
    methods = Section(
        "Methods", (Text(gap, "caution", "Data and patients"), Text(methods_paragraph(model)))
    )
    checklist = Section("Reporting guideline", (tripod_table(model, validations),))
    sections = (facts,) if kind == "facts" else (facts, methods, *others, checklist)
    return Document(model.setup.name, question(model), identity, sections)
