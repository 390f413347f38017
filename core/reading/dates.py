"""Columns of dates, as whole days since 1970."""

import datetime
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.arrays import Flags, Floats
from core.days import EPOCH, read_day
from core.setup import DateOrder

_EXCEL_EPOCH = datetime.date(1899, 12, 30).toordinal() - EPOCH
_EXCEL_SERIALS = (3000, 73051)  # 1908 to 2099, so that a bare year is never taken for one
_PLAIN_CLOCK = re.compile(r"[ T](?<=[0-9].)[0-9]{1,2}:[0-9]{2}[0-9:.]*Z?(?=\n)")


class Days(NamedTuple):
    """The same for many cells, with the orders that they prove. Other text gives two NaNs."""

    day_first: Floats
    month_first: Floats
    short_year: Flags
    orders: set[DateOrder]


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
