"""A date as it is written or typed, as whole days since 1970."""

import datetime
import math
import re
from functools import lru_cache
from typing import NamedTuple

from core.setup import DateOrder

EPOCH = datetime.date(1970, 1, 1).toordinal()
_MONTH_NAMES = (
    "january januar janvier enero",
    "february februar février febrero",
    "march märz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
)
_CLOCK = re.compile(
    r"(?:t|,? |:|, at | at )[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?"
    r" ?(?:[ap]\.?m\.?)? ?(?:z|utc|gmt|[+-][0-9]{2}:?(?:[0-9]{2})?)?$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_FIGURES = re.compile(r"([0-9]{1,4})([-/. 年]) ?([0-9]{1,2})(?:\2|月) ?([0-9]{1,4})[.日]?")
_PARTS = re.compile(r"([0-9]+)(?:st|nd|rd|th)?|([^\W\d]+)")


class Day(NamedTuple):
    """A cell's date under each order: NaN under one that it cannot be written in."""

    day_first: float
    month_first: float
    short_year: bool = False

    @property
    def order(self) -> DateOrder | None:
        """The order that this cell proves."""
        if math.isnan(self.month_first):
            return "day-first"
        return "month-first" if math.isnan(self.day_first) else None


@lru_cache(maxsize=65536)
def _read_without_clock(text: str) -> Day | None:
    figures = _FIGURES.fullmatch(text)
    if figures:
        first, _, second, third = figures.groups()
        if len(first) == 4:
            return _day(first, (second, third), (second, third))
        return _day(third, (second, first), (first, second))
    if len(text) == 8 and text.isdecimal() and text[:2] in ("19", "20"):
        return _day(text[:4], (text[4:6], text[6:]), (text[4:6], text[6:]))
    parts = _PARTS.findall(re.sub(r"\b(of|de)\b", "", _WEEKDAY.sub("", text)))
    numbers, words = [number for number, _ in parts if number], [word for _, word in parts if word]
    month = _month(words[0]) if len(words) == 1 and len(numbers) == 2 else None
    if month is None:
        return None
    year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    return _day(year, (month, day), (month, day))


def read_day(text: str) -> Day | None:
    """The time of day is dropped: an admission at 14:00 must not follow a death dated that day."""
    if not 6 <= len(text) <= 45:
        return None
    return _read_without_clock(_CLOCK.sub("", text.casefold()) if ":" in text else text.casefold())


def typed_day(text: str) -> float | None:
    """A date in a set-up, which has to be clear by itself."""
    day = read_day(text.strip())
    return day.day_first if day and day.day_first == day.month_first else None


def show_day(days: float) -> str:
    return datetime.date.fromordinal(int(days) + EPOCH).isoformat()


def _month(word: str) -> str | None:
    months = [
        str(month)
        for month, names in enumerate(_MONTH_NAMES, 1)
        if len(word) >= 3 and any(name.startswith(word) for name in names.split())
    ]
    return months[0] if len(months) == 1 else None


def _day(year: str, day_first: tuple[str, str], month_first: tuple[str, str]) -> Day | None:
    if len(year) not in (2, 4):
        return None
    this_year = datetime.date.today().year
    full_year = int(year) if len(year) == 4 else this_year - (this_year - int(year)) % 100
    day = Day(_days(full_year, *day_first), _days(full_year, *month_first), len(year) == 2)
    return None if math.isnan(day.day_first) and math.isnan(day.month_first) else day


def _days(year: int, month: str, day: str) -> float:
    try:
        return float(datetime.date(year, int(month), int(day)).toordinal() - EPOCH)
    except (ValueError, OverflowError):
        return math.nan
