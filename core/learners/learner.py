"""What the pipeline asks of a learner."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from core.arrays import Flags
from core.cohort import Cohort
from core.estimators.ensemble import Ensemble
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


@dataclass(frozen=True)
class Fit:
    title: str
    method: str  # how it was made, in sentences for a paper
    model: RiskModel
    rivals: dict[str, RiskModel | str]  # to compare on the same folds; a string says why not
    settings: dict[str, str]  # in words, by member
    left_out: dict[str, str]  # variables that said nothing in these rows, and why
    failed_trials: int
    refit: Callable[[Flags, Work], Ensemble]  # the same settings, on some of the same rows


class Learner(Protocol):
    def fit(self, cohort: Cohort, work: Work) -> Fit:
        """Everything that is learned from patients is learned in here."""
