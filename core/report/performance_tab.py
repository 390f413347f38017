"""How well the model did on patients whom it never saw."""

from core.blocks import Block, Section
from core.learners.ensemble import PLAIN_COX
from core.model import Validation
from core.report import accuracy_charts, groups
from core.report.comparison import against, comparison_table
from core.report.evidence import Evidence
from core.report.measures import performance_table
from core.report.model_page import OVERVIEW
from core.report.scored import Scored


def overview(evidence: Evidence) -> Section:
    blocks = list(groups.site_spread(evidence.scored))
    if PLAIN_COX.title in evidence.judged.final.rivals:
        blocks.append(against(evidence, PLAIN_COX.title, "plain Cox regression"))
    return Section(OVERVIEW, tuple(blocks))


def performance(evidence: Evidence) -> Section:
    model = evidence.model
    table = performance_table(model.validation, model.setup)
    charts = performance_charts(evidence.scored, model.validation, evidence.ranked_candidates)
    return Section("Performance", (table, comparison_table(evidence), *charts))


def performance_charts(
    scored: Scored, validation: Validation, ranked: tuple[int, ...]
) -> tuple[Block, ...]:
    horizons = scored.work.horizons
    return (
        groups.risk_group_chart(scored),
        accuracy_charts.roc_chart(scored, validation),
        *(accuracy_charts.calibration_chart(scored, validation, each) for each in horizons),
        *(accuracy_charts.decision_chart(scored, validation, each) for each in horizons),
        *accuracy_charts.over_time_charts(scored),
        *groups.subgroup_blocks(scored, list(ranked)),
    )
