"""From a model's SHAP values to points that can be added up with a pen."""

from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from core.arrays import Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.fine_gray import rising_line
from core.estimators.incidence import compare_groups
from core.points import Item, PointsScore, total_range
from core.schema import Variable
from core.validate.curves import roc_curve
from core.validate.performance import Predictions

POINT = 0.25  # of log cumulative hazard
MOST_BINS = 8
THINNEST_BIN, FEWEST_IN_A_BIN = 0.05, 5
THINNEST_GROUP = 0.15
WINDOWS = np.linspace(0.02, 0.98, 25)  # shares of the patients, between which an edge is sought
LIMIT_REACH = 0.08  # a reference limit takes the place of edges within this share of patients
# In mean squared points: what another bin has to gain, and a further digit in its edge.
PRICE_OF_A_BIN, PRICE_OF_A_DIGIT = 0.002, 0.016


def learn_item(variable: Variable, values: Floats, shap: Floats, limits: Sequence[float]) -> Item:
    """Bins in which SHAP values are alike, and their points. `values` has no gaps."""
    edges = () if variable.levels else _edges(values, shap / POINT, limits)
    return scored_item(variable, edges, values, shap)


def scored_item(variable: Variable, edges: tuple[float, ...], values: Floats, shap: Floats) -> Item:
    """Each bin scores round(mean SHAP / 0.25), shifted so that the best scores nothing.

    A bin or level with no patient scores as the average patient does.
    """
    size = len(variable.levels) or len(edges) + 1
    bins = Item(edges, (0,) * size).bins(values)
    counts = np.bincount(bins, minlength=size)
    means = np.where(counts, np.bincount(bins, shap, size) / counts.clip(min=1), shap.mean())
    points = np.round(means / POINT).astype(int)
    return Item(edges, tuple((points - points.min()).tolist()))


def complete_score(
    items: tuple[Item, ...],
    values: Floats,
    outcome: TimeToEvent,
    horizon: float,
    times: Floats,
    groups: int,
    cut_offs: tuple[int, ...] = (),
) -> PointsScore:
    """Add the cut-offs, unless they are given, and the risk that goes with each total."""
    totals = total_range(items, values)[0]
    slope, baseline = rising_line(totals * 1.0, outcome, times)
    cut_offs = cut_offs or (_three_groups(totals, outcome) if groups == 3 else ())
    return PointsScore(
        items, cut_offs or _two_groups(totals, outcome, horizon), slope, times, baseline
    )


def _two_groups(totals: Integers, outcome: TimeToEvent, horizon: float) -> tuple[int, ...]:
    """At the ROC point nearest (0, 1). No cut-off if everyone has the same total."""
    if totals.min() == totals.max():
        return ()
    roc = roc_curve(outcome, [Predictions(np.array([horizon]), totals[:, None] * 1.0)], horizon)
    if roc is None:
        return (min(int(np.median(totals)), int(totals.max()) - 1),)
    distance = np.hypot(roc.false_positive_rate, 1 - roc.sensitivity)
    inside = (roc.threshold > totals.min()) & (roc.threshold <= totals.max())
    return (int(roc.threshold[np.where(inside, distance, np.inf).argmin()]) - 1,)


def _three_groups(totals: Integers, outcome: TimeToEvent) -> tuple[int, ...]:
    """The pair with the largest log-rank or Gray statistic, of those that leave no group thin."""
    best, chosen = 0.0, tuple[int, ...]()
    for pair in combinations(np.unique(totals)[:-1].tolist(), 2):
        group = np.searchsorted(pair, totals)
        if np.bincount(group).min() >= THINNEST_GROUP * len(totals):
            test = compare_groups(outcome, group)
            if test and test.statistic > best:
                best, chosen = test.statistic, pair
    return chosen


def _edges(values: Floats, points: Floats, limits: Sequence[float]) -> tuple[float, ...]:
    """The edges with the least squared error plus price, by dynamic programming."""
    order = np.argsort(values)
    values, points = values[order], points[order]
    prices = _candidates(values, limits)
    edges = sorted(prices)
    at = np.r_[0, np.searchsorted(values, edges), len(values)]
    sums, squares = (np.r_[0, np.cumsum(each)][at] for each in (points, points**2))
    size, total = at - at[:, None], sums - sums[:, None]  # of the bin from one place to another
    whole = np.round(total / size.clip(min=1))
    error = (squares - squares[:, None] - 2 * whole * total + whole**2 * size) / len(values)
    error += [0, *(prices[edge] for edge in edges), 0]
    error[size < min(max(FEWEST_IN_A_BIN, THINNEST_BIN * len(values)), len(values))] = np.inf
    reached = {0: (0.0, tuple[int, ...]())}
    for _ in range(MOST_BINS):
        reached = {0: reached[0]} | {
            end: min(
                (cost + error[start, end], (*route, start))
                for start, (cost, route) in reached.items()
            )
            for end in range(1, len(at))
        }
    return tuple(edges[place - 1] for place in reached[len(at) - 1][1][1:])


def _candidates(values: Floats, limits: Sequence[float]) -> dict[float, float]:
    """Possible edges of the sorted values, each with its price. Reference limits cost least."""
    marks, whole = np.unique(np.quantile(values, WINDOWS, method="nearest")), not (values % 1).any()
    typical = 10 ** np.floor(np.log10(values.std() or 1))
    prices = {}
    for low, high in pairwise(marks):
        edge, step = _roundest(low, high, whole)
        digits = np.log10(min(10 * typical, max(abs(edge), step)) / step).clip(min=0)
        prices[edge] = PRICE_OF_A_BIN + PRICE_OF_A_DIGIT * float(digits)
    share = {edge: np.searchsorted(values, edge) / len(values) for edge in (*prices, *limits)}
    far = (e for e in prices if all(abs(share[e] - share[limit]) > LIMIT_REACH for limit in limits))
    return {edge: prices[edge] for edge in far} | dict.fromkeys(limits, PRICE_OF_A_BIN)


def _roundest(low: float, high: float, whole: bool) -> tuple[float, float]:
    """The roundest number above `low` and up to `high`, and the step of which it is a multiple."""
    power = int(np.ceil(np.log10(max(abs(low), abs(high))))) + 1
    while True:
        for step in (10.0**power, 10.0**power / 2):
            edge = round(float(np.floor(high / step + 1e-9) * step), max(0, 1 - power))
            if low < edge <= high or (whole and step <= 1) or power < -14:
                return (edge + 0.0 if low < edge <= high else float(high)), step
        power -= 1
