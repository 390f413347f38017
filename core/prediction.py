"""What a model says: about one patient, and about itself."""

from dataclasses import dataclass, field

import numpy as np

from core.arrays import Floats
from core.problems import Problem
from core.schema import Schema, Variable
from core.setup import TimeUnit


@dataclass(frozen=True)
class Estimate:
    """A measure of performance with its 95% interval. Without a value, `why_not` says why."""

    measure: str
    horizon: float | None
    value: float | None
    low: float | None = None
    high: float | None = None
    why_not: str = ""


@dataclass(frozen=True)
class RiskCurve:
    times: Floats
    risk: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Assessment:
    horizon: float
    risk: float
    low: float
    high: float
    curve: RiskCurve
    baseline: float  # the average patient's risk; with the contributions it adds up to `risk`
    contributions: dict[str, float]  # SHAP values, by variable name
    values: dict[str, float]  # what the model was given, gaps filled
    unknown: tuple[str, ...]
    cautions: tuple[Problem, ...]
    visits: dict[str, tuple[tuple[float, float], ...]]  # by marker: the times and values used
    competing: Floats | None = None  # the competing event's risk, at the curve's times

    @property
    def competing_risk(self) -> float | None:
        if self.competing is None:
            return None
        return float(self.competing[self.curve.times.searchsorted(self.horizon)])

    @property
    def given(self) -> Floats:
        """The values as entered, with NaN for an unknown one."""
        return np.array([np.nan if name in self.unknown else v for name, v in self.values.items()])


@dataclass(frozen=True)
class Suggestion:
    """A retraining that a model's analyses recommend."""

    words: str
    settings: dict[str, str]


@dataclass(frozen=True)
class VisitsAsked:
    """The form's table of visits. The names are those of the training file's columns."""

    markers: tuple[Variable, ...]
    landmark: float
    time_unit: TimeUnit
    time_name: str = ""
    id_name: str = ""


@dataclass(frozen=True)
class Form:
    """What the patient form needs to know of a model."""

    schema: Schema  # the baseline variables
    horizons: dict[float, str]  # time -> words ("5 years"); the first is the default
    moment: str
    population: str
    status: str  # how it was validated, in a few words
    example: bool
    visits: VisitsAsked | None = None
    defaults: dict[str, str] = field(default_factory=dict)  # answers that are filled in
    # Questions that are not asked while another has this answer.
    skipped: dict[str, tuple[str, str]] = field(default_factory=dict)
    # Questions whose options depend on another: its name, and the options for each of its answers.
    narrowed: dict[str, tuple[str, dict[str, tuple[str, ...]]]] = field(default_factory=dict)
