"""The options that describe a file and a set-up, and how they change a `Setup`."""

import re
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, TypeVar, get_args

import click

from core.entry import read_number
from core.problems import refusal
from core.schema import Kind
from core.setup import (
    ColumnChoice,
    DateOrder,
    DecimalMark,
    DesignKind,
    Effort,
    FollowUp,
    Progression,
    Reading,
    RowFilter,
    Setup,
    Source,
    State,
    Structure,
    TimeUnit,
)
from core.study import Setting

Choices = TypeVar("Choices")
Given = dict[str, Any]  # the options' values, by the name of the field that each one sets


def _option(names: str, takes: Any, words: str, many: bool = False) -> click.Option:
    """`takes` is the values' placeholders, a `Literal` of choices, a click type, or None."""
    kind: dict[str, Any] = {"type": takes}
    if takes is None:
        kind = {"is_flag": True}
    elif isinstance(takes, str):
        kind = {"metavar": takes, "nargs": len(takes.split())}
    elif get_args(takes):
        kind = {"type": click.Choice(get_args(takes), case_sensitive=False)}
    words += " May be repeated." if many else ""
    return click.Option(names.split(), help=words, multiple=many, **kind)


SOURCE = [
    _option("--sheet", "NAME", "The workbook's sheet that holds the table."),
    _option("--header-row", click.IntRange(1), "The row of the column names."),
    _option("--dictionary", "FILE", "A REDCap data dictionary or a SAS catalogue."),
]
READING = [
    _option("--date-order", DateOrder, "How to read 01/02/2024."),
    _option("--decimal-mark", DecimalMark, "How to read 1,234 and 1.234."),
    _option("--missing", "VALUE", "A cell that means unknown in any column.", True),
    _option("--column-missing", "COL VALUE", "A cell that means unknown in one column.", True),
    _option("--genuine", "COL VALUE", "A suspected missing code that is a real value.", True),
    _option("--merge", "COL LEVEL INTO", "Count one level as another.", True),
]
COLUMNS = [
    click.Option(
        ["--column-type"],
        type=(str, click.Choice(get_args(Kind), case_sensitive=False)),
        metavar="COL TYPE",
        multiple=True,
        help=f"One of {', '.join(get_args(Kind))}. May be repeated.",
    ),
    _option("--column-label", "COL TEXT", "The name to show.", True),
    _option("--column-unit", "COL UNIT", "The unit to show.", True),
    _option("--level", "COL LEVEL", "The next level in a category's order.", True),
    _option("--range", "COL LOW HIGH", 'The possible values; "" leaves an end open.', True),
]
ID = [_option("--id", "COL", "The patient's identifier.")]
COHORT = [
    *ID,
    _option("--predictor predictors", "COL", "By default, all that pass the checks.", True),
    _option("--exclude", "COL", "Not a predictor.", True),
]
ROWS = [
    _option("--include", "COL VALUE", "Use only the rows with such a value.", True),
    _option("--include-range", "COL LOW HIGH", 'Use only these rows; "" is open.', True),
    _option("--all-rows", None, "Drop the stored model's choice of rows."),
    _option("--leave-out-faulty", None, "Leave out and count the rows that have errors."),
]
FOLLOW_UP = [
    _option("--time", "COL", "The length of follow-up."),
    _option("--start-date", "COL", "The start of follow-up, in place of --time."),
    _option("--end-date", "COL", "The date of the event or of censoring."),
    _option("--last-contact", "COL", "The date to use where the end date is empty."),
    _option("--study-end", "YYYY-MM-DD", "The day on which all follow-up stops."),
    _option("--status", "COL", "Whether the event happened."),
    _option("--event", "VALUE", "A status that is the event. Never guessed.", True),
    _option("--censored", "VALUE", "A status that means no event so far.", True),
    _option("--competing", "VALUE", "A status that rules the event out.", True),
    _option("--entry", "COL", "The time at which a patient joined, if later than zero."),
    _option("--time-unit", TimeUnit, "Unless the column's name or the dates give it."),
]
_ALSO_OF_STATES = ("start_date", "last_contact", "study_end", "entry", "time_unit")
TIMING = [option for option in FOLLOW_UP if option.name in _ALSO_OF_STATES]
STATES = [
    _option(
        "--state",
        "NAME TIME_COL STATUS_COL REACHED_VALUE",
        'The next state, in order of progression. With "" as status, a time means reached.',
        True,
    ),
]
STRUCTURE = [
    _option("--first-state", "NAME", 'The state in which follow-up begins; by default "Start".'),
    _option("--structure", Structure, "By default observed: the moves that patients made."),
    _option("--arrow", "FROM TO", "A possible move; makes the structure chosen.", True),
]
VISITS = [
    _option("--visits", "FILE", "A second file with a row for each visit or test."),
    _option("--visits-sheet", "NAME", "Its sheet."),
    _option("--visit-time", "COL", "The time or date of each visit."),
    _option("--origin", "COL", "The start date, if only the visits have dates."),
    _option("--test-name", "COL", "In a laboratory export, which test a row holds."),
    _option("--test-value", "COL", "In a laboratory export, the result."),
    _option("--visit-at", "VISIT T", 'For wide columns, when "visit 2" took place.', True),
]
LANDMARK = [
    _option("--landmark", "T", "Visits up to this time are used, and horizons count from it."),
    _option("--baseline", "COL", "Not a repeated measurement.", True),
    _option("--repeated", "COL", "A repeated measurement.", True),
]
TRAINING = [
    _option("--horizon horizons", "T", "A time by which to give the risk.", True),
    _option("--effort", Effort, "By default standard."),
    _option("--seed", click.IntRange(0, 2**32 - 1), "By default 1."),
    _option("--moment", "TEXT", 'When the model will be used: "on admission".'),
    _option("--population", "TEXT", "Who the model is for."),
    _option("--event-phrase", "TEXT", 'Completes "12 in 100 patients ...": "had a relapse".'),
    _option("--design kind", DesignKind, "How to validate; by default cross-validation."),
    _option("--split-column", "COL", "The date or the site to split by."),
    _option("--split-date", "YYYY-MM-DD", "Hold out the patients from this day on."),
    _option("--hold-out-share", click.FloatRange(0.05, 0.9), "By default 0.25."),
    _option("--folds", click.IntRange(2, 20), "By default as the effort sets."),
    _option("--repeats", click.IntRange(1, 100), "Of the cross-validation."),
]


def with_options(*groups: list[click.Option]) -> Callable[[click.Command], click.Command]:
    def add(command: click.Command) -> click.Command:
        command.params += [option for group in groups for option in group]
        return command

    return add


def setting_option(setting: Setting) -> click.Option:
    kind = (
        click.Choice(list(setting.choices)) if setting.choices else click.IntRange(*setting.limits)
    )
    words = setting.help + (f" By default {setting.default}." if setting.default else "")
    name = f"--{setting.name.replace('_', '-')}"
    if setting.per_column:
        return _option(name, f"COL {'|'.join(setting.choices) or 'NUMBERS'}", words, many=True)
    return _option(name, kind, words)


def source_from(file: str, given: Given) -> Source:
    visits = Source(given["visits"], given.get("visits_sheet")) if given.get("visits") else None
    return _updated(Source(file), given | {"visits": visits})


def setup_from(start: Setup, given: Given, settings: tuple[Setting, ...] = ()) -> Setup:
    """`start`, changed by every option that was given."""
    chosen, by_column = dict(start.settings), dict(start.column_settings)
    for setting in (each for each in settings if given.get(each.name) not in (None, ())):
        if setting.per_column:
            by_column[setting.name] = by_column.get(setting.name, {}) | dict(given[setting.name])
        else:
            chosen[setting.name] = str(given[setting.name])
    if given.get("exclude") and start.predictors and not given.get("predictors"):
        dropped = {name.casefold() for name in given["exclude"]}
        start = replace(
            start, predictors=tuple(n for n in start.predictors if n.casefold() not in dropped)
        )
    redrawn = any(given.get(name) for name in ("state", "structure", "arrow"))
    if redrawn and re.fullmatch('died|reached ".*"', start.event_phrase):
        start = replace(start, event_phrase="")  # it was worded from the stored states
    return replace(
        _updated(start, given | {"visits": None}),
        progression=start.progression and _progression(start.progression, given),
        visits=start.visits
        and _updated(start.visits, given | {"visit_at": dict(given.get("visit_at", ())) or None}),
        reading=_reading(start.reading, given),
        include=_filters(given) or (() if given.get("all_rows") else start.include),
        outcome=_follow_up(start.outcome, given),
        design=_updated(start.design, given),
        settings=chosen,
        column_settings=by_column,
    )


def _updated(choices: Choices, given: Given) -> Choices:
    values = {field.name: given.get(field.name) for field in fields(choices)}  # type: ignore[arg-type]
    changes = {k: v for k, v in values.items() if v is not None and v is not False and v != ()}
    return replace(choices, **changes)  # type: ignore[type-var]


def _follow_up(start: FollowUp, given: Given) -> FollowUp:
    """A choice that is made anew drops the stored ones that went with it."""
    if given.get("time"):
        start = replace(start, start_date=None, end_date=None, last_contact=None, study_end=None)
    if given.get("start_date"):
        start = replace(start, time=None)
    if given.get("event"):
        start = replace(start, censored=(), competing=())
    return _updated(start, given)


def _progression(start: Progression, given: Given) -> Progression:
    """A state that is given again with the same columns gains a value that means reached."""
    values: dict[tuple[str, str, str], tuple[str, ...]] = {}
    for name, time, status, value in given.get("state", ()):
        values[name, time, status] = (*values.get((name, time, status), ()), value)
    states = tuple(
        State(name, time or None, status or None, reached if status else ())
        for (name, time, status), reached in values.items()
    )
    arrows, structure = given.get("arrow"), given.get("structure")
    if arrows and structure not in (None, "chosen"):
        message = f"A structure that is {structure} sets its own arrows."
        raise refusal(message, "Give either the structure or the arrows.", field="structure")
    first = given.get("first_state") or start.first
    stored = tuple((first if a == start.first else a, b) for a, b in start.arrows)
    structure = "chosen" if arrows else structure or start.structure
    return Progression(states or start.states, first, structure, arrows or stored)


def _reading(start: Reading, given: Given) -> Reading:
    columns = dict(start.columns)

    def choice(name: str) -> ColumnChoice:
        return columns.get(name, ColumnChoice())

    for option, field in (
        ("column_type", "kind"),
        ("column_label", "label"),
        ("column_unit", "unit"),
    ):
        for name, value in given.get(option, ()):
            columns[name] = replace(choice(name), **{field: value})
    for option, field in (("column_missing", "missing"), ("genuine", "genuine")):
        for name, value in given.get(option, ()):
            columns[name] = _updated(choice(name), {field: (*getattr(choice(name), field), value)})
    for name, levels in _grouped(given.get("level", ())).items():
        columns[name] = replace(choice(name), levels=levels)
    for name, level, into in given.get("merge", ()):
        columns[name] = replace(choice(name), merges=choice(name).merges | {level: into})
    for name, *ends in given.get("range", ()):
        low, high = (read_number(end, column=name, field="range") if end else None for end in ends)
        columns[name] = replace(choice(name), lowest=low, highest=high)
    missing = (*start.missing, *given.get("missing", ()))
    return replace(_updated(start, given), missing=missing, columns=columns)


def _filters(given: Given) -> tuple[RowFilter, ...]:
    ranges = given.get("include_range", ())
    return (
        *(RowFilter(name, values) for name, values in _grouped(given.get("include", ())).items()),
        *(RowFilter(name, (), low or None, high or None) for name, low, high in ranges),
    )


def _grouped(pairs: tuple[tuple[str, str], ...]) -> dict[str, tuple[str, ...]]:
    return {name: tuple(value for each, value in pairs if each == name) for name, _ in pairs}
