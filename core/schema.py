"""The variables that a model asks for. A schema generates the patient form."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Literal

import numpy as np

from core.problems import refusal

MOST_OFFERED = 20
Kind = Literal["number", "category", "date", "identifier", "text"]


@dataclass(frozen=True)
class Variable:
    """A number, or a category if it has levels. A category's value is the index of its level."""

    name: str  # the column in the user's files, such as "Age (years)"
    label: str  # for people, without the unit: "Age"
    unit: str = ""
    levels: tuple[str, ...] = ()
    seen: tuple[float, float] | None = None  # the range in training; outside it, a caution
    possible: tuple[float, float] | None = None  # outside it, no risk is given
    whole: bool = False  # every training value was a whole number
    marker: str = ""  # the repeated measurement of which this is a summary, if it is one
    summary: str = ""
    required: bool = False  # "unknown" is no answer

    @property
    def column(self) -> str:
        """What the user chose as a predictor."""
        return self.marker or self.name

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    def show(self, value: float) -> str:
        """The value as a person would write it, with its unit."""
        if np.isnan(value):
            return "unknown"
        if self.levels:
            return self.levels[int(value)]
        return f"{show_number(value, 4 if self.marker else 10)} {self.unit}".strip()


@dataclass(frozen=True)
class Marker:
    """A variable that is measured at each visit."""

    variable: Variable
    bands: tuple[tuple[float, ...], ...] = ()  # time, then the cohort's 10th, 50th and 90th centile


@dataclass(frozen=True)
class Schema:
    variables: tuple[Variable, ...]
    markers: tuple[Marker, ...] = ()

    @cached_property
    def asked(self) -> "Schema":
        """What a person is asked for: the baseline variables, then the markers."""
        baseline = (variable for variable in self.variables if not variable.marker)
        return Schema((*baseline, *(marker.variable for marker in self.markers)))

    def of_variables(self, indices: Sequence[int]) -> "Schema":
        variables = tuple(self.variables[index] for index in indices)
        used = {variable.marker for variable in variables}
        return Schema(variables, tuple(each for each in self.markers if each.variable.name in used))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    def index(self, name: str, field: str | None = None) -> int:
        """A variable answers to its name, in any letter case if that is unambiguous."""
        names, folded = self.names, name.strip().casefold()
        if name in names:
            return names.index(name)
        near = [each for each in names if each.casefold().startswith(folded)]
        if len(same := [each for each in near if len(each.casefold()) == len(folded)]) == 1:
            return names.index(same[0])
        offered = (near or get_close_matches(name, names) or names)[:MOST_OFFERED]
        remedy = "It has " + ", ".join(f'"{each}"' for each in offered) + "."
        raise refusal("The model has no such variable.", remedy, column=name, field=field)


def show_number(value: float, digits: int = 10) -> str:
    """At most `digits` significant digits, but every digit before the point, and no exponent."""
    digits = max(digits, len(f"{abs(value):.0f}"))
    return np.format_float_positional(value + 0.0, precision=digits, fractional=False, trim="-")
