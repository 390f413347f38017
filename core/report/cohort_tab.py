"""Who the patients were."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.blocks import Block, Section, Table
from core.cohort import Cohort, PatientFlow, TimeToEvent
from core.estimators.incidence import compare_groups, either_event, spared, swapped
from core.estimators.kaplan_meier import kaplan_meier
from core.report.evidence import Evidence
from core.report.groups import group_curves
from core.report.wording import duration, figure, listed, p_value, percent
from core.schema import Schema, Variable, show_number
from core.setup import Setup
from core.validate.case_mix import Summary, case_mix, contrast

MOST_VARIABLES = 100
MATTERS = 0.2  # standard deviations between two cohorts


def cohort(evidence: Evidence) -> Section:
    model, everyone = evidence.model, evidence.cohort
    shown = sorted(model.ranked[:MOST_VARIABLES])
    blocks: list[Block] = [
        flow_table(model.flow),
        _follow_up(everyone.outcome, model.setup),
        _characteristics(everyone, shown),
        missing_table(everyone),
    ]
    if len(evidence.seen) < len(everyone):
        held_out = case_mix(evidence.held_out)
        blocks.append(case_mix_table(model.schema, model.case_mix, held_out, shown, "Hold-out"))
    return Section("Cohort", tuple(blocks))


def flow_table(flow: PatientFlow) -> Table:
    steps = {
        "Rows in the file": flow.rows,
        **{f"Excluded: {reason}": count for reason, count in flow.excluded.items()},
        "Patients included": flow.patients,
        "With the event": flow.events,
        **({"With the competing event": flow.competing} if flow.competing else {}),
        f"{'With neither' if flow.competing else 'Without it'} when last seen": flow.censored,
    }
    return Table(
        "Patient flow",
        f"{flow.patients:,} of the file's {flow.rows:,} rows were included.",
        ("Step", "Patients"),
        tuple((step, f"{count:,}") for step, count in steps.items()),
    )


def missing_table(cohort: Cohort) -> Table:
    gaps, variables = np.isnan(cohort.values), cohort.schema.variables
    counts, patients = gaps.sum(axis=0), int(gaps.any(axis=1).sum())
    emptiest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_VARIABLES)]
    rows = [(variables[k].label, int(counts[k])) for k in emptiest] + [("Any predictor", patients)]
    return Table(
        "Missing data",
        f"{patients:,} of {len(cohort):,} patients lack a value; gaps were filled in, "
        "and no one was "
        "dropped for them."
        if patients
        else "No predictor has a gap.",
        ("Variable", "Missing", "Share"),
        tuple((label, f"{count:,}", percent(count / len(cohort), 1)) for label, count in rows),
    )


def case_mix_table(
    schema: Schema,
    training: Sequence[Summary],
    other: Sequence[Summary],
    shown: Sequence[int],
    other_name: str,
) -> Table:
    rows, differing = list[tuple[str, ...]](), []
    for index in shown:
        variable, pair = schema.variables[index], (training[index], other[index])
        found = contrast(*pair)
        gap = "Not estimable" if found.standardised is None else figure(found.standardised)
        cells = [_mean(each) if not variable.levels else "" for each in pair]
        rows.append((variable.title, *cells, gap, p_value(found.p_value)))
        for place, level in enumerate(variable.levels):
            rows.append((f"   {level}", *(_share(s.counts[place], s.known) for s in pair), "", ""))
        if any(each.missing for each in pair):
            rows.append(
                ("   Missing", *(_share(s.missing, s.known + s.missing) for s in pair), "", "")
            )
        if (found.standardised or 0) > MATTERS:
            differing.append((-(found.standardised or 0), variable.label))
    names = listed([label for _, label in sorted(differing)], 6) or "no predictor"
    return Table(
        "Difference in case mix",
        f"The two groups differ by more than {MATTERS} standard deviations in {names}; numbers are "
        "mean (SD), with Welch's t test or the chi-squared test.",
        ("Variable", "Training", other_name, "Standardised difference", "p"),
        tuple(rows),
    )


def _follow_up(outcome: TimeToEvent, setup: Setup) -> Block:
    censored = ~either_event(outcome).event
    followed = kaplan_meier(TimeToEvent(outcome.time, censored, outcome.entry)).median.time
    to_event = spared(outcome).median.time
    follow_up, event = (
        "not reached" if time is None else duration(float(show_number(time, 3)), setup)
        for time in (followed, to_event)
    )
    reading = (
        f"Median follow-up (reverse Kaplan-Meier) is {follow_up}, and median time to the "
        f"event {event}."
    )
    everyone = np.zeros(len(outcome), int)
    terms = ("The whole cohort", reading, setup)
    chart = group_curves(*terms, outcome, everyone, {0: "All patients"})
    if outcome.competing is None:
        return chart
    other = group_curves(*terms, swapped(outcome), everyone, {0: "Competing event"})
    series = (replace(chart.series[0], name="Event"), *other.series)
    return replace(chart, y=replace(chart.y, title="Cumulative incidence"), series=series)


def _characteristics(cohort: Cohort, shown: Sequence[int]) -> Table:
    event, rows = cohort.outcome.event, list[tuple[str, ...]]()
    for index in shown:
        variable, cells = cohort.schema.variables[index], cohort.values[:, index]
        known = ~np.isnan(cells)
        groups = (cells[known], cells[known & event], cells[known & ~event])
        summaries = ["" if variable.levels else _median(each) for each in groups]
        rows.append(
            (variable.title, *summaries, _test(variable, cells[known], cohort.outcome[known]))
        )
        for code, level in enumerate(variable.levels):
            rows.append((f"   {level}", *(_share((g == code).sum(), len(g)) for g in groups), ""))
    sizes = {"All": len(event), "With the event": event.sum(), "Without": (~event).sum()}
    test = "the log-rank test" if cohort.outcome.competing is None else "Gray's test"
    return Table(
        "Characteristics",
        f"Numbers are median (quartiles); p is {test} across a variable's levels or "
        "quarters, which allows for unequal follow-up.",
        ("Variable", *(f"{name} ({size:,})" for name, size in sizes.items()), "p"),
        tuple(rows),
    )


def _test(variable: Variable, cells: Floats, outcome: TimeToEvent) -> str:
    if not outcome.events:
        return p_value(None)
    quartiles = np.quantile(cells, [0.25, 0.5, 0.75])
    few = variable.levels or len(np.unique(cells)) <= 4
    test = compare_groups(outcome, cells if few else np.searchsorted(quartiles, cells))
    return p_value(test.p_value if test else None)


def _median(cells: Floats) -> str:
    if len(cells) < 2:
        return "Too few"
    quartiles = np.quantile(cells, [0.5, 0.25, 0.75])
    spread = cells.std() if (quartiles % 1).any() else 10  # whole numbers need no decimals
    return "{} ({} to {})".format(*(_rounded(each, spread) for each in quartiles))


def _mean(summary: Summary) -> str:
    if summary.known < 2:
        return "Too few"
    return f"{_rounded(summary.mean, summary.spread)} ({_rounded(summary.spread, summary.spread)})"


def _rounded(value: float, spread: float) -> str:
    """To the second digit of the spread."""
    return figure(value, int(np.clip(1 - np.floor(np.log10(spread)), 0, 8)) if spread else 1)


def _share(count: int, total: int) -> str:
    return f"{count:,} ({percent(count / total)})" if total else "0"
