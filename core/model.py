"""A trained model, as it is stored. It holds no patient's row and no identifier."""

from dataclasses import dataclass

from core.arrays import Floats
from core.blocks import Block, Section
from core.cohort import PatientFlow
from core.estimators.ensemble import Ensemble
from core.points import PointsScore
from core.prediction import Estimate, Suggestion
from core.problems import Problem
from core.risk_model import RiskModel
from core.schema import Schema
from core.setup import Setup
from core.validate.case_mix import Summary
from core.validate.overlap import Register


@dataclass(frozen=True)
class Validation:
    """Performance on patients whom the fit never saw."""

    status: str  # in a few words
    description: str  # completes "Performance comes from ..."
    patients: int
    events: int
    performance: tuple[Estimate, ...]

    def estimate(self, measure: str, horizon: float | None = None) -> Estimate:
        return next(e for e in self.performance if (e.measure, e.horizon) == (measure, horizon))


@dataclass(frozen=True)
class TrainedModel:
    setup: Setup
    schema: Schema
    flow: PatientFlow
    trained_on: tuple[int, int]  # patients and events: fewer than the flow's with a sealed hold-out
    left_out: dict[str, str]  # columns that are not predictors, and why
    problems: tuple[Problem, ...]
    patients_needed: int | None  # by Riley's criteria
    case_mix: tuple[Summary, ...]
    fingerprint: str  # of the whole cohort, to know it again
    learner: str
    method: str  # how it was made, in sentences for a paper
    settings: dict[str, str]  # as tuned, in words
    predictor: RiskModel
    refits: tuple[Ensemble, ...]  # on halves of the cohort, for each patient's range
    background: Floats  # synthetic rows: the "average patient"
    importance: Floats  # by variable: the mean absolute SHAP value
    horizons: tuple[float, ...]
    first_event: float  # no risk is given for an earlier time
    times: Floats  # from zero to the longest supported horizon, for curves
    cohort_risk: Floats  # the observed cumulative incidence, at `times`
    validation: Validation
    software: dict[str, str]
    score: PointsScore | None = None
    suggestion: Suggestion | None = None
    recalibrated_from: str = ""  # a model's name
    sections: tuple[Section, ...] = ()  # the study's analyses

    @property
    def ranked(self) -> tuple[int, ...]:
        """The variables, from the most important down."""
        return tuple((-self.importance).argsort(kind="stable").tolist())

    @property
    def longest_horizon(self) -> float:
        return float(self.times[-1])


@dataclass(frozen=True)
class ExternalValidation:
    """An entry in a model's history: the frozen model on another cohort."""

    file: str  # its name, without the folder
    date: str
    flow: PatientFlow
    problems: tuple[Problem, ...]
    validation: Validation
    section: Section
    findings: tuple[Block, ...]  # about individuals
    score: PointsScore | None  # the model's, with what was observed in this cohort


@dataclass(frozen=True)
class Training:
    """A model, and the findings about individuals that are kept apart from it."""

    model: TrainedModel
    findings: tuple[Section, ...]
    registers: tuple[Register, ...]  # of each cohort that it learned from


@dataclass(frozen=True)
class Examination:
    """A validation on another cohort, and the model recalibrated to it if that was asked for."""

    validation: ExternalValidation
    recalibrated: Training | None
