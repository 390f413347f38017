"""Dates as they are written in a cell, as whole days since 1970."""

import datetime
import math
import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.arrays import Flags, Floats
from core.setup import DateOrder

_EPOCH = datetime.date(1970, 1, 1).toordinal()
_EXCEL_EPOCH = datetime.date(1899, 12, 30).toordinal() - _EPOCH
_EXCEL_SERIALS = (3000, 73051)  # 1908 to 2099, so that a bare year is never taken for one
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
_PLAIN_CLOCK = re.compile(r"[ T](?<=[0-9].)[0-9]{1,2}:[0-9]{2}[0-9:.]*Z?(?=\n)")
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


class Days(NamedTuple):
    """The same for many cells, with the orders that they prove. Other text gives two NaNs."""

    day_first: Floats
    month_first: Floats
    short_year: Flags
    orders: set[DateOrder]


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


def read_days(texts: list[str]) -> Days:
    # A million time stamps fall on a few thousand days.
    dates = _PLAIN_CLOCK.sub("", "\n".join(texts) + "\n").split("\n")[:-1]
    codes, distinct = pd.factorize(np.array(dates, dtype=object))
    days = list(map(read_day, distinct))
    day_first, month_first, short = np.array([day or (np.nan, np.nan, 0) for day in days]).T
    orders = {day.order for day in days if day and day.order}
    return Days(day_first[codes], month_first[codes], short[codes] > 0, orders)


def numbers_as_days(numbers: Floats) -> Floats:
    """Excel's serial dates and 20240131. Any other number gives NaN."""
    serial = (numbers >= _EXCEL_SERIALS[0]) & (numbers < _EXCEL_SERIALS[1])
    days = np.where(serial, np.floor(numbers) + _EXCEL_EPOCH, np.nan)
    for entry in np.flatnonzero((numbers > 19e6) & (numbers < 21e6) & (numbers % 1 == 0)):
        day = read_day(f"{numbers[entry]:.0f}")
        days[entry] = day.day_first if day else np.nan
    return days


def typed_day(text: str) -> float | None:
    """A date in a set-up, which has to be clear by itself."""
    day = read_day(text.strip())
    return day.day_first if day and day.day_first == day.month_first else None


def show_day(days: float) -> str:
    return datetime.date.fromordinal(int(days) + _EPOCH).isoformat()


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
        return float(datetime.date(year, int(month), int(day)).toordinal() - _EPOCH)
    except (ValueError, OverflowError):
        return math.nan
