"""Numbers as they are written in a cell."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from core.reading.units import is_unit
from core.setup import DecimalMark

_CELL = re.compile(
    r"(?P<bound>[<>]=?|[≤≥])? ?(?P<sign>[-+−–])? ?"
    r"(?P<digits>[0-9.,](?:[0-9.,]|[ '](?=[0-9]{3}(?![0-9])))*)"
    r"(?P<exponent>[eE][-+]?[0-9]{1,3})? ?(?P<unit>.*)"
)
_OPEN_ENDED = re.compile(r"[1-9][0-9]+\+")

LARGEST = 1e30  # models hold values in single precision


def _spelling(mark: str, grouping: str) -> re.Pattern[str]:
    thousands = f"[1-9][0-9]{{0,2}}(?:[{grouping} '][0-9]{{3}})+"
    lakhs = "[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}|" if grouping == "," else ""
    return re.compile(f"(?:{lakhs}{thousands}|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+")


_WITH_POINT, _WITH_COMMA = _spelling(".", ","), _spelling(",", ".")
_WITHOUT_GROUPING = {
    "point": str.maketrans("", "", ", '"),
    "comma": str.maketrans(",", ".", ". '"),
}


class Numeral(NamedTuple):
    """A cell's value under each decimal mark: NaN under one that it cannot be written with."""

    point: float
    comma: float
    unit: str = ""
    bounded: bool = False  # "<0.5"

    @property
    def mark(self) -> DecimalMark | None:
        """The decimal mark that this cell proves."""
        return "point" if math.isnan(self.comma) else "comma" if math.isnan(self.point) else None

    @property
    def ambiguous(self) -> bool:
        return self.mark is None and self.point != self.comma


@lru_cache(maxsize=65536)
def read_numeral(text: str) -> Numeral | None:
    # Exports hide the oldest ages as "90+". "2+" is a grade.
    found = _CELL.fullmatch(f">={text[:-1]}" if _OPEN_ENDED.fullmatch(text) else text)
    if not found or (found["unit"] and not _is_unit_after_number(found["unit"])):
        return None
    sign = "-" if found["sign"] in ("-", "−", "–") else ""
    point, comma = (
        float(sign + found["digits"].translate(_WITHOUT_GROUPING[mark]) + (found["exponent"] or ""))
        if spelling.fullmatch(found["digits"])
        else math.nan
        for mark, spelling in (("point", _WITH_POINT), ("comma", _WITH_COMMA))
    )
    if not (abs(point) < LARGEST or abs(comma) < LARGEST):
        return None
    if found["exponent"] and not math.isnan(point + comma):  # 1.234E+05 has no thousands
        point = comma = min(point, comma, key=abs)
    return Numeral(point + 0.0, comma + 0.0, found["unit"], bool(found["bound"]))


def _is_unit_after_number(text: str) -> bool:
    # "3-6 months" and "120/80 mmHg" are not one number with a unit.
    return bool(re.match(r"[^\W\d]|[%‰°×]|/[^\W\d]", text)) and is_unit(text)
