"""The facts sheet and the full report, from the same blocks as the model's page."""

from dataclasses import replace

from core.blocks import Section, Text
from core.model import ExternalValidation, TrainedModel
from core.report.document import Document
from core.report.methods import methods_paragraph
from core.report.model_page import model_page, question
from core.report.tripod import GAP, tripod_table


def model_report(
    model: TrainedModel,
    findings: tuple[Section, ...],
    validations: tuple[ExternalValidation, ...],
    identity: str,
    facts_only: bool = False,
) -> Document:
    """`identity` is the model's name, version and status, for the foot of every page."""
    overview, *others = model_page(model, findings, validations)
    facts = replace(overview, title="Model facts")
    gap = GAP.format("the source of the data, eligibility, and how the outcome was ascertained")
    methods = Section("Methods", (Text(gap, "caution"), Text(methods_paragraph(model))))
    checklist = Section("Reporting guideline", (tripod_table(model, validations),))
    sections = (facts,) if facts_only else (facts, methods, *others, checklist)
    return Document(model.setup.name, question(model), identity, sections)
