"""`prognoscope assess`"""

from pathlib import Path

import click

from cli.models import version_option
from cli.output import Answer, answering
from core import assess as assessing
from core import assess_states
from core.blocks import Text
from core.entry import read_number
from core.problems import refusal
from core.report.patient import patient_result
from core.report.patient_states import Course, course_result
from core.schema import Schema
from core.setup import Source
from core.states import NOW, STATE, STAY, TARGET
from models_store.store import Store

STANDING = {
    "in_state": STATE,
    "since_start": NOW,
    "since_entering": STAY,
    "reaching": TARGET,
}


@click.command()
@click.argument("name")
@click.argument("answers", nargs=-1, metavar="VARIABLE=VALUE...")
@click.option("--horizon", metavar="T", help="By default, the model's first.")
@click.option("--visits", metavar="FILE", help="This patient's visits, a row for each.")
@click.option("--in-state", metavar="STATE", help="For progression. By default, the first.")
@click.option("--since-start", metavar="T", help="Time since follow-up began. By default, 0.")
@click.option("--since-entering", metavar="T", help="Time since entering that state.")
@click.option("--reaching", metavar="STATE", help="The state to explain. By default, the last.")
@version_option
@answering
def assess(
    name: str,
    answers: tuple[str, ...],
    horizon: str | None,
    visits: str | None,
    version: int | None,
    store_path: Path,
    **standing: str | None,
) -> Answer:
    """Give one patient's risk and explain it. A VALUE may be "unknown".

    A repeated measurement takes its values with their times: "CD4=350@0; 280@6".
    """
    store = Store(store_path)
    listing = store.find(name, version)
    model = store.load(listing.id)
    time = None if horizon is None else read_number(horizon, field="horizons")
    entries = _entries(answers, model.schema.asked)
    if visits is not None:
        from core.reading.visit_values import typed_visits  # the reader is slow to import

        entries = typed_visits(Source(visits), model.schema, model.setup) | entries
    given = {STANDING[option]: text for option, text in standing.items() if text is not None}
    if model.setup.progression:
        course = assess_states.assess(model, entries | given, time)
        result, blocks, of_states = course.reaching, course_result(course), _states(course)
    elif given:
        raise refusal("This model has no states.", "Leave out the options that are about them.")
    else:
        result = assessing.assess(model, entries, time)
        blocks, of_states = patient_result(model, result), {}
    filled = {
        variable.name: variable.show(result.values[variable.name])
        for variable in model.schema.variables
        if variable.name in result.unknown
    }
    cautions = [str(caution) for caution in result.cautions]
    cautions += [
        f'"{name}" is unknown, and was taken as {value}.' for name, value in filled.items()
    ]
    answer: dict[str, object] = {
        "name": listing.name,
        "version": listing.version,
        "horizon": result.horizon,
        "risk": result.risk,
        "low": result.low,
        "high": result.high,
        "baseline": result.baseline,
        "contributions": result.contributions,
        "filled_in": filled,
        "cautions": cautions,
    }
    if result.competing_risk is not None:
        answer["competing_risk"] = result.competing_risk
    if score := model.score:
        (least,), (most,) = score.totals(result.given[None])
        groups = score.groups[score.group_of(least) : score.group_of(most) + 1]
        answer |= {
            "points": int(least) if least == most else None,
            "points_low": int(least),
            "points_high": int(most),
            "group": groups[0] if len(groups) == 1 else None,
        }
    return Answer(answer | of_states, (Text(listing.identity), *blocks))


def _states(course: Course) -> dict[str, object]:
    names = course.diagram.states
    return {
        "reaching": names[course.target],
        "states": dict(zip(names, course.at_horizon.tolist(), strict=True)),
        "expected_time": dict(zip(names, course.expected_stays.tolist(), strict=True)),
    }


def _entries(answers: tuple[str, ...], schema: Schema) -> dict[str, str]:
    """A name or a level may itself hold "=", so a known name decides where to cut."""
    known, entries = {name.casefold() for name in schema.names}, {}
    for answer in answers:
        cuts = [place for place, sign in enumerate(answer) if sign == "="]
        if not cuts:
            raise refusal(f'"{answer}" has no "=".', 'Write each answer as "Age (years)=61".')
        cut = max((c for c in cuts if answer[:c].strip().casefold() in known), default=cuts[0])
        name = answer[:cut].strip()
        if name in entries:
            raise refusal("This is answered twice.", "Give it once.", column=name)
        entries[name] = answer[cut + 1 :]
    return entries
