"""Units, in a column's name and after a number."""

import re
from functools import lru_cache

from core.setup import TimeUnit

_TIME_UNITS: dict[TimeUnit, tuple[str, ...]] = {
    "days": ("days", "day", "d", "tage", "jours", "dias", "días", "giorni", "dagen"),
    "weeks": ("weeks", "week", "wk", "wks", "wochen", "semaines", "semanas"),
    "months": ("months", "month", "mo", "mos", "mth", "mths", "monate", "mois", "meses", "mesi"),
    "years": ("years", "year", "y", "yr", "yrs", "jahre", "ans", "años", "anos", "anni", "jaar"),
}
_TIME_UNIT_OF = {word: unit for unit, words in _TIME_UNITS.items() for word in words}
_SHORT_FORMS = {"mm hg": "mmhg", "kilograms": "kg", "percent": "%", "lbs": "lb", "hours": "h"}
SHORT_TIMES = re.compile("h|hrs?|hours?|min|mins|minutes?|m?s|m?sec|seconds?")
_PART = re.compile(
    r"[kdcmunpf]?(g|l|mol|osm|eq|m|u|iu|kat|pa|gy|v|hz)|mcg|mmhg|cmh2o|k?cal|lbs?|in|inch(es)?|ft"
    r"|oz|cc|bpm|ppm|%|‰|°[cf]?|cells|copies|beats|breaths|units?|points?|packs?|hpf|feu|kilograms?"
    r"|grams?|(centi|milli)?met(re|er)s?|pounds|percent|celsius|degrees|hg|log|per|x|×|e"
    f"|{SHORT_TIMES.pattern}|{'|'.join(_TIME_UNIT_OF)}"
)
_BETWEEN_PARTS = re.compile(r"[\s/*·^.\-0-9²³⁶⁹]+")
_BRACKETED = re.compile(r"(.*\S)\s*(?:\((.+?)\)|\[(.+?)\])")


@lru_cache(maxsize=4096)
def is_unit(text: str) -> bool:
    spelled = unit_key(text).replace("h2o", "")
    parts = [part for part in _BETWEEN_PARTS.split(spelled) if part]
    # "(30 days)" and "(day 1)" say when; "10^9/L" and "mg/24 h" say how much.
    counted = re.search("[0-9]", re.sub(r"(?<=m)[23]\b|log ?(10|2)", "", spelled))
    if not parts or (counted and "/" not in spelled) or spelled in ("x", "e", "per"):
        return False
    return all(map(_PART.fullmatch, parts))


def unit_key(text: str) -> str:
    """Equal for two spellings of one unit."""
    key = text.casefold().replace("μ", "u").replace("²", "2").replace("³", "3").strip(" .")
    return _TIME_UNIT_OF.get(key) or _SHORT_FORMS.get(key, key)


def split_title(title: str) -> tuple[str, str]:
    """The label and unit of "Age (years)". Other words in the brackets stay in the label."""
    found = _BRACKETED.fullmatch(title)
    if not found:
        return title, ""
    unit, _, rest = (part.strip() for part in (found[2] or found[3]).partition(","))
    unit = unit.removeprefix("in ")
    if not is_unit(unit):
        return title, ""
    return (f"{found[1]} ({rest})" if rest else found[1]), unit


def time_unit(unit: str) -> TimeUnit | None:
    return _TIME_UNIT_OF.get(unit_key(unit))


def time_unit_named(words: list[str]) -> TimeUnit | None:
    """From names such as "Days to death" and "OS_MONTHS", but not "5 year survival"."""
    named = {
        _TIME_UNIT_OF[word]
        for before, word in zip(["", *words], words, strict=False)
        if word in _TIME_UNIT_OF and len(word) > 1 and not before.isdigit()
    }
    return named.pop() if len(named) == 1 else None
