"""What the reader and the checks have to say about a file, before any training."""

from dataclasses import dataclass, field

from core.blocks import Curves, StateChart
from core.cohort import PatientFlow
from core.problems import Problem
from core.schema import Kind
from core.setup import Setup, Source


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    label: str
    unit: str
    kind: Kind
    rows: int
    missing: int
    distinct: int
    # Counts by value, in order: for categories, and for numbers with few enough to be a status.
    levels: dict[str, int] = field(default_factory=dict)
    lowest: float | str | None = None  # a date is YYYY-MM-DD
    highest: float | str | None = None
    histogram: tuple[int, ...] = ()
    strays: dict[str, int] = field(default_factory=dict)  # cells that do not fit the kind
    suspected_codes: dict[str, int] = field(default_factory=dict)  # unsettled, such as "-9"


@dataclass(frozen=True)
class TableSummary:
    source: Source  # with the sheet, header row and dictionary that were used
    sheets: tuple[str, ...]
    rows: int
    columns: tuple[ColumnSummary, ...]
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class Candidate:
    """A column that is not part of the outcome, and whether it will be a predictor."""

    name: str
    used: bool
    usable: bool  # False if no model can take it as it is read: a date, an empty column
    reason: str = ""  # why it starts switched off; kept if the user switches it on


@dataclass(frozen=True)
class VisitReview:
    columns: tuple[str, ...] = ()  # of the table that holds the visits
    sheets: tuple[str, ...] = ()  # of a second file
    sheet: str | None = None
    # In wide columns: "visit 2", "month 6"; each with the time that its name gives, if any.
    named_visits: dict[str, str] = field(default_factory=dict)
    measured: tuple[ColumnSummary, ...] = ()  # the visits' columns, with one for each marker
    repeated: tuple[str, ...] = ()
    baseline: tuple[str, ...] = ()  # columns of the visits that do not change
    trajectories: dict[str, Curves] = field(default_factory=dict)
    remaining: Curves | None = None  # patients and events, against the landmark


@dataclass(frozen=True)
class Review:
    """The state of a set-up, finished or not. What cannot be worked out yet is None or empty."""

    setup: Setup  # with what follows from the file filled in: id, unit, censoring, horizons
    problems: tuple[Problem, ...]
    candidates: tuple[Candidate, ...] = ()
    flow: PatientFlow | None = None
    kaplan_meier: Curves | None = None
    longest_horizon: float | None = None
    patients_needed: int | None = None  # Riley's sample size
    visits: VisitReview | None = None
    states: StateChart | None = None  # with the patients along each arrow
    # The columns among the patients who pass the filters, if those are not just the file's rows.
    included: dict[str, ColumnSummary] = field(default_factory=dict)

    @property
    def errors(self) -> tuple[Problem, ...]:
        return tuple(problem for problem in self.problems if problem.severity == "error")

    @property
    def left_out(self) -> dict[str, str]:
        return {
            candidate.name: candidate.reason or "Not chosen."
            for candidate in self.candidates
            if not candidate.used
        }
