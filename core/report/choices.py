"""A set-up in words, complete enough to repeat it."""

from dataclasses import fields

from core.report.wording import listed, quoted
from core.setup import ColumnChoice, Reading, RowFilter, Setup, State


def outcome_definition(setup: Setup) -> str:
    outcome = setup.outcome
    columns = {
        "follow-up": outcome.time,
        "start": outcome.start_date,
        "end": outcome.end_date,
        "last contact": outcome.last_contact,
        "end of study": outcome.study_end,
        "entry": outcome.entry,
        "status": outcome.status,
    }
    values = {"event": outcome.event, "censored": outcome.censored, "competing": outcome.competing}
    parts = [f'{role} "{name}"' for role, name in columns.items() if name]
    parts += [f"{role} {listed(quoted(each), 100)}" for role, each in values.items() if each]
    if visits := setup.visits:
        timing = (
            ("visits timed by", visits.visit_time),
            ("from", visits.origin),
            ("tests", visits.test_name),
            ("results", visits.test_value),
        )
        parts += [
            f"landmark {visits.landmark}",
            *(f'{role} "{name}"' for role, name in timing if name),
        ]
        parts += [f"{visit} at {time}" for visit, time in visits.visit_at.items()]
    if progression := setup.progression:
        parts += [f'first state "{progression.first}"', *map(_state, progression.states)]
        parts.append("moves " + ", ".join(" → ".join(arrow) for arrow in progression.arrows))
    return f"In {outcome.time_unit}: {'; '.join(parts)}."


def eligibility(setup: Setup) -> str:
    rules = "; ".join(map(_filter, setup.include))
    faulty = " Rows with errors were left out." if setup.leave_out_faulty else ""
    return (f"Rows with {rules}." if rules else "Every row with an outcome.") + faulty


def reading_choices(reading: Reading) -> str:
    parts = [
        f"{name} {value}"
        for name, value in (("dates", reading.date_order), ("decimal", reading.decimal_mark))
        if value
    ]
    if reading.missing:
        parts.append(f"missing codes {listed(quoted(reading.missing), 100)}")
    parts += [f'"{name}": {words}' for name, c in reading.columns.items() if (words := _column(c))]
    return f"{'; '.join(parts)}." if parts else "As detected."


def settings_chosen(setup: Setup) -> str:
    parts = [f"{name} {value}" for name, value in setup.settings.items() if value]
    for name, by_column in setup.column_settings.items():
        parts += [f'{name} "{column}" {value}' for column, value in by_column.items()]
    return "; ".join(parts) or "Defaults"


def _state(state: State) -> str:
    status = f' if "{state.status}" is {" or ".join(quoted(state.reached))}' if state.status else ""
    return f'"{state.name}" at "{state.time}"{status}'


def _filter(rule: RowFilter) -> str:
    parts = [" or ".join(quoted(rule.values))] if rule.values else []
    parts += [
        f"{word} {end}" for word, end in (("from", rule.lowest), ("up to", rule.highest)) if end
    ]
    return f'"{rule.column}" {" ".join(parts)}'


def _column(choice: ColumnChoice) -> str:
    parts = []
    for field in fields(choice):
        value = getattr(choice, field.name)
        if isinstance(value, dict):
            value = tuple(f"{level} into {merged}" for level, merged in value.items())
        if value is not None and value != ():
            parts.append(f"{field.name} {' / '.join(value) if isinstance(value, tuple) else value}")
    return ", ".join(parts)
