"""One value as a person types it on the patient form or the command line."""

import math
import re

from core.problems import Problem, Refusal, refusal
from core.schema import Variable, show_number

UNKNOWN = "unknown"
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]{1,2})?")
_VISIT = re.compile(r"[^@]*@[^@;]*?(?=;|,\s|$)|.+")
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def read_entry(variable: Variable, text: str) -> float:
    """The value to give the model: NaN for "unknown". Refuses what cannot be right."""
    typed = " ".join(text.split()).casefold()
    levels = [level.casefold() for level in variable.levels]
    if typed in levels:  # before "unknown", which may be a level that the model has learned
        return float(levels.index(typed))
    if typed == UNKNOWN:
        if variable.required:
            raise refusal("This must be known.", column=variable.name)
        return math.nan
    if levels:
        raise refusal(*unseen_level(variable, text.strip()), column=variable.name)
    value = read_number(typed.removesuffix(variable.unit.casefold()), column=variable.name)
    if variable.possible and not variable.possible[0] <= value <= variable.possible[1]:
        raise refusal(*impossible_value(variable, value), column=variable.name)
    return value


def problem_with(variable: Variable, text: str) -> Problem | None:
    try:
        return range_caution(variable, read_entry(variable, text))
    except Refusal as refused:
        return refused.problems[0]


def read_visits(marker: Variable, text: str) -> tuple[tuple[float, float], ...]:
    """Times and values, from such as "350@0; 280@6": each value, then its time."""
    if text.strip().casefold() in ("", UNKNOWN):
        return ()
    visits = []
    for visit in filter(None, (each.strip(" ;,") for each in _VISIT.findall(text.strip()))):
        value, at, time = visit.rpartition("@")
        if not at:
            remedy = 'Give each value with its time, such as "350@0; 280@6".'
            raise refusal(f'"{visit.strip()}" has no time.', remedy, column=marker.name)
        visits.append((read_number(time, column=marker.name), read_entry(marker, value)))
    known = {visit for visit in visits if not math.isnan(visit[1])}
    if marker.levels and len(known) > len(dict(known)):
        raise refusal("There are two answers at one time.", "Keep one.", column=marker.name)
    return tuple(sorted(visit for visit in visits if visit in known))


def read_number(text: str, *, column: str | None = None, field: str | None = None) -> float:
    """A number with a decimal point or comma."""
    typed = text.strip().casefold().replace("−", "-")
    if not _NUMBER.fullmatch(typed):
        message, remedy = f'"{text.strip()}" is not a number.', "Type one such as 12.5."
        raise refusal(message, remedy, column=column, field=field)
    if _THOUSANDS_OR_DECIMALS.fullmatch(typed):
        either, other = typed.replace(",", ""), typed.replace(",", ".")
        message, remedy = f'"{typed}" could mean {either} or {other}.', "Type one of those."
        raise refusal(message, remedy, column=column, field=field)
    return float(typed.replace(",", "."))


def read_numbers(
    text: str, *, column: str | None = None, field: str | None = None
) -> tuple[float, ...]:
    """Numbers with spaces or semicolons between. A comma inside a number is its decimal mark."""
    parts = re.split(r"[,;]?\s+|;", text.strip().rstrip(",;"))
    return tuple(read_number(part, column=column, field=field) for part in parts if part)


def unseen_level(variable: Variable, text: str) -> tuple[str, str]:
    """The message and remedy for a level that training never saw."""
    known = ", ".join(f'"{level}"' for level in variable.levels)
    return f'"{text}" was not seen in training.', f"The known answers are {known}."


def impossible_value(variable: Variable, value: float) -> tuple[str, str]:
    """The message and remedy for a number outside the possible range."""
    message = f"{variable.show(value)} is not plausible; training saw {seen_range(variable)}."
    return message, "Check the value and its unit."


def range_caution(variable: Variable, value: float) -> Problem | None:
    if variable.seen is None or not (value < variable.seen[0] or value > variable.seen[1]):
        return None
    message = f"{variable.show(value)} is outside the range in training, {seen_range(variable)}."
    remedy = "The model treats it as the nearest value in that range, so the risk may be off."
    return Problem("caution", message, remedy, variable.name)


def seen_range(variable: Variable) -> str:
    if variable.seen is None:
        return ""
    low, high = (show_number(edge, 6) for edge in variable.seen)
    return f"{low} to {high} {variable.unit}".strip()
