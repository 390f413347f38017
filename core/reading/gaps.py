"""The ways in which a file says "not known"."""

import numpy as np

from core.arrays import Flags, Floats, Integers

# Never an answer, in a column of any kind. "None", "Negative" and "Unknown" can be.
GAP_WORDS = frozenset(
    {"", ".", "..", "...", "?", "-", "--", "---", "–", "—", "na", "n/a", "n.a.", "n.a", "<na>"}
    | {"nan", "nat", "null", "(null)", "\\n", "missing", "(missing)", "(blank)", "not available"}
    | {"[not available]", "[not applicable]", "[unknown]", "[not evaluated]", "[discrepancy]"}
    | {"#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
)
# Among numbers or dates these cannot be answers either. "None" and "ND" might mean zero.
GAP_WORDS_AMONG_NUMBERS = GAP_WORDS | frozenset(
    {"unknown", "unk", "not known", "not done", "not recorded", "not measured", "not tested"}
    | {"not applicable", "not collected", "not reported", "no data", "n/k", "nk"}
    | {f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"}
)

_LONG_CODES = [digit * (10**width - 1) // 9 for digit in (7, 8, 9) for width in range(3, 8)]
_USUAL_CODES = np.array(
    sorted(
        {-1, -7, -8, -9, -77, -88, -98, -99, 9, 88, 98, 99, 997, 998, 9998, 99.9, 999.9, 999.99}
        | {sign * code for code in _LONG_CODES for sign in (1, -1)}
    )
)
_NEIGHBOURS = 10


def is_usual_code(numbers: Floats) -> Flags:
    return _USUAL_CODES[_USUAL_CODES[:-1].searchsorted(numbers)] == numbers


def suspected_codes(numbers: Floats, counts: Integers) -> list[float]:
    """Those of a column's distinct, rising numbers that look like codes for "not known"."""
    places = numbers[:-1].searchsorted(_USUAL_CODES)
    usual = np.zeros(len(numbers), dtype=bool)
    if len(numbers):
        usual[places[numbers[places] == _USUAL_CODES]] = True
    if not usual.any() or usual.all():
        return []
    others = numbers[~usual]
    low, high = float(others[0]), float(others[-1])
    if len(others) < 2 or (len(others) < 5 and high > 9):  # too few to show what is far away
        return [code for code in numbers[usual].tolist() if code < -1 < low or code > 9 * high > 80]
    elsewhere = counts[~usual]
    return [
        code
        for code, count in zip(numbers[usual].tolist(), counts[usual].tolist(), strict=True)
        if stands_apart(code, low, high, count) or _is_spike(code, count, others, elsewhere)
    ]


def stands_apart(code: float, low: float, high: float, count: int = 1) -> bool:
    """Whether a usual code lies too far from the range of the real values to be one of them."""
    span, distance = high - low, max(low - code, code - high)
    if code == -1:  # also the foot of scales such as -1, 0, 1
        return low >= 0 and span > 2
    if code < 0:
        return low >= 0 or distance > span
    if code == 9:
        return high <= 4 and count > 1
    if code in (88, 98, 777, 888, 997, 998):  # a skewed measurement reaches these by chance
        return count > 1 and code - high > span
    repeated = count > 1 or code > 100
    return code - high > (span / 4 if repeated else span)


def _is_spike(code: float, count: int, others: Floats, counts: Integers) -> bool:
    """Inside the range, 999 shows only by being far commoner than the values around it."""
    if abs(code) < 999 or count < 5 or len(others) < 2 * _NEIGHBOURS:
        return False
    start = max(0, int(others.searchsorted(code)) - _NEIGHBOURS)
    distances = np.abs(others[start : start + 2 * _NEIGHBOURS] - code)
    around = start + distances.argsort()[:_NEIGHBOURS]
    return count > 4 * counts[around].max()
