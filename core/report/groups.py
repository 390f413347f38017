"""Groups of patients: by predicted risk, and by what they have in common."""

from collections.abc import Iterator

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.blocks import AtRisk, Axis, Bar, Bars, Block, Curves, Series, Table, Text
from core.cohort import TimeToEvent
from core.estimators.incidence import compare_groups, spared
from core.estimators.kaplan_meier import at_risk, longest_horizon
from core.prediction import Estimate
from core.report.scored import Scored
from core.report.wording import (
    estimator_and_test,
    figure,
    p_value,
    percent,
    time_axis_title,
    with_interval,
)
from core.schema import Variable, show_number
from core.setup import Setup

CURVE_POINTS = 200
MOST_VARIABLES, MOST_LEVELS = 6, 6
FEWEST_EVENTS = 5
FAIRNESS = ("sex", "gender", "age", "race", "ethnicity", "ethnic")


def risk_group_chart(scored: Scored) -> Block:
    """Thirds of predicted risk. One repeat is used, since an average would flatter the model."""
    horizon, outcome = scored.work.horizons[0], scored.cohort.outcome
    risk = scored.repeats[0].at([horizon])[:, 0]
    group = np.searchsorted(np.quantile(risk, [1 / 3, 2 / 3]), risk)
    names = dict(enumerate(("Lowest third", "Middle third", "Highest third")))
    title = "What happened, by predicted risk"
    if len(np.unique(group)) < 2:
        return Text("The model gives nearly everyone the same risk.", "caution", title)
    low, high = (1 - spared(outcome[group == k]).at(horizon) for k in (0, group.max()))
    test = compare_groups(outcome, group)
    estimator, test_name = estimator_and_test(scored.setup)
    reading = (
        f"By {scored.when(horizon)}, {percent(float(low))} of those at lowest predicted "
        "risk had the "
        f"event, and {percent(float(high))} of those at highest ({estimator}; {test_name} "
        f"{p_value(test.p_value if test else None, 'p')})."
    )
    return group_curves(title, reading, scored.setup, outcome, group, names)


def group_curves(
    title: str,
    reading: str,
    setup: Setup,
    outcome: TimeToEvent,
    group: Integers,
    names: dict[int, str],
) -> Curves:
    """Cumulative incidence, with bands and numbers at risk. A curve ends with its follow-up."""
    end = longest_horizon(outcome) or float(outcome.time.max())
    times, ticks = np.linspace(0, end, CURVE_POINTS), round_times(end)
    series, counts = [], {}
    for index in np.unique(group).tolist():
        members = outcome[group == index]
        curve, followed = spared(members), times[times <= members.time.max()]
        low, high = curve.band_at(followed)
        series.append(
            Series(names[index], followed, 1 - curve.at(followed), 1 - high, 1 - low, "steps")
        )
        counts[names[index]] = tuple(at_risk(members, ticks).tolist())
    x, y = Axis(time_axis_title(setup), low=0, high=end), Axis("Had the event", percent=True, low=0)
    return Curves(
        title, reading, x, y, tuple(series), at_risk=AtRisk(tuple(ticks.tolist()), counts)
    )


def round_times(end: float) -> Floats:
    steps = np.outer([0.1, 1, 10], [1, 2, 5]).ravel() * 10 ** np.floor(np.log10(end / 6))
    step = steps[steps >= end / 6].min()
    return (np.arange(end // step + 1) * step).round(12)


def subgroup_blocks(scored: Scored, ranked: list[int]) -> tuple[Block, ...]:
    """By site, by sex, age and ethnicity, and by the first of the `ranked` variables."""
    horizon, bars, rows = scored.work.horizons[0], [], []
    for name, members in _subgroups(scored, ranked):
        some = scored.among(members)
        concordance, ratio = _estimates(some, horizon)
        if concordance.value is not None:
            limits = (concordance.low, concordance.high)
            bars.append(Bar(name, concordance.value, *limits, text=with_interval(concordance)))
        counts = (f"{len(some.cohort):,}", f"{some.cohort.outcome.events:,}")
        rows.append((name, *counts, with_interval(concordance), with_interval(ratio)))
    known = sorted(bars, key=lambda bar: bar.value or 0)
    if not known:
        return (Text("No subgroup has enough events.", "caution", "Performance by subgroup"),)
    reading = (
        f'Ranking is weakest in "{known[0].label}" and strongest in "{known[-1].label}"; within a '
        "subgroup of a strong predictor, a lower C is to be expected."
    )
    columns = ("Subgroup", "Patients", "Events", "Harrell's C", "Observed / expected")
    caption = f"Observed / expected is at {scored.when(horizon)}; above 1, the risks are too low."
    return (
        Bars("Performance by subgroup", reading, Axis("Harrell's C", high=1), tuple(bars), 0.5),
        Table("Subgroups", caption, columns, tuple(rows)),
    )


def site_spread(scored: Scored) -> tuple[Text, ...]:
    """Risks can agree with what happened overall, and at no single site."""
    horizon, site = scored.work.horizons[0], np.asarray(scored.cohort.split_by)
    found = (
        _estimates(scored.among(site == k), horizon)[1] for k in range(len(scored.cohort.sites))
    )
    if not (ratios := [each for each in found if each.value is not None]):
        return ()
    off = sum((each.low or 0) > 1 or (each.high or 1) < 1 for each in ratios)
    low, high = (figure(end(each.value or 0 for each in ratios)) for end in (min, max))
    text = (
        f"Observed / expected runs from {low} to {high}, and is clearly off at {off} of "
        f"{len(ratios)} sites."
    )
    return (Text(text, "caution" if off else "plain", "From site to site"),)


def _estimates(scored: Scored, horizon: float) -> tuple[Estimate, ...]:
    names, outcome = ("harrell_c", "observed_expected"), scored.cohort.outcome
    if outcome.events < FEWEST_EVENTS:
        why_not = f"Fewer than {FEWEST_EVENTS} events."
        return tuple(Estimate(name, horizon, None, why_not=why_not) for name in names)
    return scored.measure(names, [horizon]).estimates


def _subgroups(scored: Scored, ranked: list[int]) -> Iterator[tuple[str, Flags]]:
    cohort, variables = scored.cohort, scored.cohort.schema.variables
    for index, site in enumerate(cohort.sites):
        if (members := np.asarray(cohort.split_by) == index).any():
            yield f"{scored.setup.design.split_column}: {site}", members
    fair = [
        k
        for k in ranked
        if set(variables[k].label.casefold().replace("_", " ").split()) & set(FAIRNESS)
    ]
    chosen = [k for k in dict.fromkeys((*fair, *ranked)) if len(variables[k].levels) <= MOST_LEVELS]
    for index in chosen[:MOST_VARIABLES]:
        for name, members in _halves_or_levels(variables[index], cohort.values[:, index]):
            if members.any() and not members.all():
                yield f"{variables[index].label}: {name}", members


def _halves_or_levels(variable: Variable, cells: Floats) -> list[tuple[str, Flags]]:
    if variable.levels or np.isnan(cells).all():
        return [(level, cells == index) for index, level in enumerate(variable.levels)]
    middle = float(np.nanmedian(cells))
    rounded = float(show_number(middle, 2))
    middle = rounded if abs(rounded - middle) < np.nanstd(cells) / 4 else middle
    shown = variable.show(middle)
    return [(f"{shown} or less", cells <= middle), (f"over {shown}", cells > middle)]
