"""A bedside score: points for each finding, and groups by their total."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from core.arrays import Floats, Integers
from core.prediction import Estimate
from core.schema import Variable, show_number

GROUP_NAMES = {1: ("Everyone",), 2: ("Low", "High"), 3: ("Low", "Intermediate", "High")}


@dataclass(frozen=True)
class Item:
    """Points for a category's levels, or a number's bins. A bin includes its lower edge."""

    edges: tuple[float, ...]
    points: tuple[int, ...]

    def bins(self, values: Floats) -> Integers:
        """For known values."""
        if self.edges:
            return np.searchsorted(self.edges, values, side="right")
        return values.astype(int) if len(self.points) > 1 else np.zeros(len(values), int)

    def bin_names(self, variable: Variable) -> tuple[str, ...]:
        if variable.levels or not self.edges:
            return variable.levels or ("Any value",)
        edges = [show_number(edge) for edge in self.edges]
        between = (
            low
            if variable.whole and float(high) - float(low) == 1 and low.isdigit()
            else f"{low} to under {high}"
            for low, high in pairwise(edges)
        )
        return (f"Under {edges[0]}", *between, f"{edges[-1]} or more")


@dataclass(frozen=True)
class GroupRisk:
    """What happened to the patients placed in one group: their incidence, at a model's `times`."""

    patients: int
    risk: Floats  # NaN past the group's follow-up
    low: Floats
    high: Floats


@dataclass(frozen=True)
class PointsScore:
    items: tuple[Item, ...]  # one for each variable of the model's schema
    cut_offs: tuple[int, ...]  # a total above a cut-off is in the next group
    # Cox or Fine-Gray regression on the total, by which the score's own risks are judged
    slope: float
    times: Floats
    baseline: Floats
    observed: tuple[GroupRisk, ...] = ()
    performance: tuple[Estimate, ...] = ()
    basis: str = ""  # of those two, as the start of a sentence
    apparent: bool = False  # edited, so `observed` and `performance` are from the training patients

    @property
    def groups(self) -> tuple[str, ...]:
        return GROUP_NAMES[len(self.cut_offs) + 1]

    def totals(self, values: Floats) -> tuple[Integers, Integers]:
        """The least and the most that each patient can score: equal unless a finding is unknown."""
        return total_range(self.items, values)

    def group_of(self, totals: Integers) -> Integers:
        return np.searchsorted(self.cut_offs, totals)

    def group_totals(self) -> tuple[str, ...]:
        """Such as "0 to 7" and "8 to 15"."""
        (least,), (most,) = self.totals(np.full((1, len(self.items)), np.nan))
        starts, ends = (least, *(each + 1 for each in self.cut_offs)), (*self.cut_offs, most)
        return tuple(span(start, end) for start, end in zip(starts, ends, strict=True))

    def risk(self, totals: Integers, times: Floats) -> Floats:
        baseline = np.r_[0.0, self.baseline][np.searchsorted(self.times, times, side="right")]
        return -np.expm1(-np.outer(np.exp(np.minimum(self.slope * totals, 300)), baseline))


@dataclass(frozen=True)
class ScoreEdits:
    """As typed, by variable name. Points and cut-offs that are not given are worked out again."""

    edges: dict[str, str] = field(default_factory=dict)
    points: dict[str, str] = field(default_factory=dict)
    cut_offs: str = ""
    groups: int | None = None


def total_range(items: tuple[Item, ...], values: Floats) -> tuple[Integers, Integers]:
    least, most = np.zeros((2, len(values)), int)
    for item, cells in zip(items, values.T, strict=True):
        unknown, points = np.isnan(cells), np.take(item.points, item.bins(np.nan_to_num(cells)))
        least += np.where(unknown, min(item.points), points)
        most += np.where(unknown, max(item.points), points)
    return least, most


def span(least: int, most: int) -> str:
    return f"{least}" if least == most else f"{least} to {most}"
