"""The answers in a column of categories: which spellings are one answer, and their order."""

import re
from collections import Counter
from itertools import combinations

from core.reading.cells import number_text
from core.reading.names import name_key

_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]+|,0)?")
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "v": 5, "vi": 6}
_STAGE = re.compile(r"\b(vi|v|iv|i{1,3})(?=[abc]?\b)")
_BELOW = re.compile(r"[<≤]|\b(under|below|less|fewer|up to)\b")
_ABOVE = re.compile(r"[>≥]|[0-9]\+|\b(over|above|more)\b")
_SCALE = (
    "no|n|false|none|never|absent|negative|neg|-|normal|unchecked",
    "very low",
    "low|mild|former|previous|past|well|well differentiated|small|short",
    "medium|moderate|intermediate|moderately differentiated",
    "high|severe|current|poor|poorly differentiated|large|long",
    "very high|very severe",
    "yes|y|true|present|positive|pos|+|abnormal|checked",
)
_RANK = {word: rank for rank, words in enumerate(_SCALE) for word in words.split("|")}
_LAST = ("other", "unknown")
_MOST_COMPARED = 60


def level_key(text: str) -> str:
    """Equal for "Yes", "YES" and "yes.", and for 1, 01 and 1.0."""
    key = name_key(text)
    if key.endswith(".") and key[-4:-1].isalnum():
        key = key[:-1]
    return number_text(float(key.replace(",", "."))) if _NUMBER.fullmatch(key) else key


def natural_order(levels: list[str]) -> list[str]:
    """No before Yes, mild before severe, 9 before 10, stage IV after III; else the alphabet."""
    return sorted(levels, key=_place)


def on_a_scale(levels: list[str]) -> bool:
    return all(level.casefold() in _RANK for level in levels)


def usual_spelling(spellings: Counter[str]) -> str:
    return min(spellings, key=lambda spelling: (-spellings[spelling], spelling.swapcase()))


def lookalikes(levels: tuple[str, ...]) -> list[tuple[str, str]]:
    """Pairs that are probably one answer: a slip of one letter, or Y beside Yes."""
    if len(levels) > _MOST_COMPARED:
        return []
    pairs = combinations(sorted(levels, key=len), 2)
    return [pair for pair in pairs if _alike(pair[0].casefold(), pair[1].casefold())]


def _alike(short: str, long: str) -> bool:
    if long in ("yes", "no", "male", "female", "positive", "negative") and long.startswith(short):
        return True
    if (short, long) in (("1", "yes"), ("1", "true"), ("0", "no"), ("0", "false")):
        return True
    differing = set(short.split()) ^ set(long.split())
    if not all(word.isalpha() and len(word) >= 5 for word in differing):
        return False
    dropped = [long[:at] + long[at + 1 :] for at in range(1, len(long))]
    return short in dropped or (len(short) == len(long) and sorted(short) == sorted(long))


def _place(level: str) -> tuple[object, ...]:
    text = level.casefold()
    rank = _RANK.get(text, len(_SCALE) + (text in _LAST))
    figures = _STAGE.sub(lambda found: str(_ROMAN[found[1]]), text)
    numbers = [float(n) for n in re.findall(r"(?:^-)?[0-9]+(?:\.[0-9]+)?", figures)]
    side = -1 if _BELOW.search(text) else 1 if _ABOVE.search(text) else 0
    return rank, not numbers, numbers[:1], side, numbers[1:], text
