"""Risks, times and outcomes in plain words."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace

from core.entry import read_number
from core.prediction import Estimate
from core.schema import show_number
from core.setup import Setup

_DEATH = re.compile(r"(\d+:)?(dead|died|death|deceased|expired)( \(.*\))?", re.IGNORECASE)
_YES = re.compile(r"yes|y|true|present|positive|event|[0-9.]+", re.IGNORECASE)
_NAMES_NOTHING = re.compile(r"status|event|outcome|censor|^[a-z]{1,2}$|_|\d", re.IGNORECASE)
_HAD = "experienced "


def event_phrase(setup: Setup) -> str:
    """Completes "12 in 100 similar patients ...": the user's words, or the file's."""
    if setup.event_phrase.strip():
        return setup.event_phrase.strip()
    values, column = setup.outcome.event, setup.outcome.status or ""
    if all(_YES.fullmatch(value) for value in values):
        # Where another code is the event, as in a column named "Alive", the name may mislead.
        affirmed = all(value == "1" or value.isalpha() for value in values)
        values = (column,) if affirmed and column and not _NAMES_NOTHING.search(column) else ()
    elif any(value.casefold() in ("no", "n", "false", "absent", "negative") for value in values):
        values = ()
    if not values:
        return "had the event"
    if all(_DEATH.fullmatch(value) for value in values):
        return "died"
    names = ("death" if _DEATH.fullmatch(value) else _in_a_sentence(value) for value in values)
    return _HAD + " or ".join(names)


def competing_phrase(setup: Setup) -> str:
    """As `event_phrase`, for the competing event."""
    values = setup.outcome.competing
    if any(_YES.fullmatch(value) or value.casefold() in ("no", "blank") for value in values):
        return "had the competing event"
    outcome = replace(setup.outcome, event=values)
    phrase = event_phrase(replace(setup, event_phrase="", outcome=outcome))
    return "had the competing event" if phrase == "had the event" else phrase


def estimator_and_test(setup: Setup) -> tuple[str, str]:
    """What gives a group's observed risk, and what compares groups."""
    return ("Aalen-Johansen", "Gray's") if setup.outcome.competing else ("Kaplan-Meier", "log-rank")


def duration(time: float, setup: Setup) -> str:
    """Such as "300 days" or "1 year"."""
    unit = setup.outcome.time_unit or ""
    return f"{show_number(time)} {unit[:-1] if time == 1 else unit}".strip()


def rounded_down(time: float) -> float:
    """To three digits, or to a whole number if that has more."""
    scale = 10 ** max(0, 2 - math.floor(math.log10(time)))
    return math.floor(time * scale + 1e-9) / scale


def time_axis_title(setup: Setup) -> str:
    return f"Time{' since the landmark' if setup.visits else ''} ({setup.outcome.time_unit})"


def within(times: str, setup: Setup) -> str:
    """Such as "within 3 years", or "within 3 years of the landmark"."""
    return f"within {times}{' of the landmark' if setup.visits else ''}"


def landmark_of(setup: Setup) -> float | None:
    return read_number(setup.visits.landmark) if setup.visits else None


def landmark_note(setup: Setup) -> str:
    if (landmark := landmark_of(setup)) is None:
        return ""
    return (
        f"The landmark is {duration(landmark, setup)} into follow-up. The model is for patients "
        "who have reached it without the event; it uses visits up to then, and counts "
        "time from then."
    )


def in_100(risk: float) -> int:
    return int(risk * 100 + 0.5)


def natural_frequency(risk: float) -> str:
    """Never "0 in 100" or "100 in 100": no model is that sure."""
    if in_100(risk) < 1:
        return "Fewer than 1 in 100"
    return "More than 99 in 100" if in_100(risk) > 99 else f"About {in_100(risk)} in 100"


def percent(share: float, decimals: int = 0) -> str:
    text = f"{share * 100:.{decimals}f}"
    if float(text) == 0 and share > 0:
        return f"<{10.0**-decimals:.{decimals}f}%"
    if float(text) == 100 and share < 1:
        return f">{100 - 10.0**-decimals:.{decimals}f}%"
    return f"{text}%"


def figure(value: float, decimals: int = 2) -> str:
    return f"{round(value, decimals) + 0.0:.{decimals}f}".replace("-", "−")


def with_interval(estimate: Estimate, decimals: int = 2) -> str:
    if estimate.value is None:
        return f"Not estimable: {_in_a_sentence(estimate.why_not).rstrip('.')}"
    if estimate.low is None or estimate.high is None:
        return figure(estimate.value, decimals)
    low, high = figure(estimate.low, decimals), figure(estimate.high, decimals)
    return f"{figure(estimate.value, decimals)} ({low} to {high})"


def p_value(value: float | None, name: str = "") -> str:
    if value is None:
        return "not estimable" if name else "Not estimable"
    if value < 0.001:
        return f"{name} < 0.001" if name else "<0.001"
    shown = f"{value:.3f}" if value < 0.1 else f"{value:.2f}"
    return f"{name} = {shown}" if name else shown


def risk_with_interval(risk: float, low: float | None, high: float | None) -> str:
    if math.isnan(risk):
        return "Not followed so long"
    if low is None or high is None:
        return percent(risk)
    return f"{percent(risk)} ({percent(low)} to {percent(high)})"


def listed(names: list[str], most: int = 12) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} others"]
    between = "; " if any(", " in name for name in names) else ", "
    return " and ".join([between.join(names[:-1]), names[-1]] if len(names) > 1 else names)


def quoted(names: Iterable[str]) -> list[str]:
    return [f'"{name}"' for name in names]


def _in_a_sentence(name: str) -> str:
    """Lower the first letter, unless the word is an abbreviation."""
    return name[:1].lower() + name[1:] if name[1:2].islower() else name
