"""What the pipeline asks of a learner."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from core.arrays import Flags, Floats
from core.cohort import Cohort
from core.estimators.ensemble import Ensemble
from core.problems import Problem
from core.progress import Meter
from core.risk_model import RiskModel
from core.validate.budget import Budget


@dataclass(frozen=True)
class Work:
    """The terms of one fit."""

    horizons: tuple[float, ...]
    budget: Budget
    seed: int
    threads: int
    meter: Meter


class Rival(Protocol):
    def risk(self, values: Floats, times: Floats) -> Floats: ...


@dataclass(frozen=True)
class OnSome:
    """A model of some of a cohort's variables, given the values of all."""

    variables: tuple[int, ...]
    model: Rival

    def risk(self, values: Floats, times: Floats) -> Floats:
        return self.model.risk(values[:, self.variables], times)


@dataclass(frozen=True)
class Fit:
    title: str
    method: str  # how it was made, in sentences for a paper
    model: RiskModel
    rivals: dict[str, Rival | str]  # to compare on the same folds; a string says why not
    settings: dict[str, str]  # in words, by member
    left_out: dict[str, str]  # variables that said nothing in these rows, and why
    failed_trials: int
    refit: Callable[[Flags, Work], Ensemble]  # the same settings, on some of the same rows
    loss: float = 0.0  # its first member's Brier score in tuning, to compare fits to one cohort
    kept: tuple[int, ...] | None = None  # the variables that `model` takes, if not all
    probes: dict[str, Rival] = field(default_factory=dict)  # judged too, for a study's analyses
    readout: Callable[[Cohort], Floats] | None = None  # numbers to collect for unseen patients
    extra: Any = None  # for the study's analyses
    obstacle: Problem | None = None  # why this fit may serve in a fold but must not be stored


class Learner(Protocol):
    def fit(self, cohort: Cohort, work: Work) -> Fit:
        """Everything that is learned from patients is learned in here."""
