"""How well the model did on patients whom it never saw."""

from core.blocks import Section
from core.report.evidence import Evidence
from core.report.measures import performance_table


def performance(evidence: Evidence) -> Section:
    model = evidence.model
    return Section("Performance", (performance_table(model.validation, model.setup),))
