"""Everything that a user chooses, in the wizard or on the command line.

A `Setup` holds no path and no patient, so it is stored with the model, applied to later files and
reused on next year's export. A `Source` says where one file is.
"""

from dataclasses import dataclass, field
from typing import Literal

from core.schema import Kind

DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal["point", "comma"]
TimeUnit = Literal["days", "weeks", "months", "years"]
Effort = Literal["quick", "standard", "thorough"]
Structure = Literal["observed", "progressive", "competing", "chosen"]
DesignKind = Literal["cross-validation", "hold-out", "by-date", "by-site"]

DAYS_IN: dict[TimeUnit, float] = {"days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25}


@dataclass(frozen=True)
class Source:
    """A file, and where in it the table is. None leaves the finding to the reader."""

    path: str
    sheet: str | None = None
    header_row: int | None = None
    dictionary: str | None = None  # a REDCap data dictionary or a SAS catalogue
    visits: "Source | None" = None  # a second file, with a row for each visit or test


@dataclass(frozen=True)
class ColumnChoice:
    """The user's corrections to how one column is read. None or empty keeps the reader's."""

    kind: Kind | None = None
    label: str | None = None
    unit: str | None = None
    levels: tuple[str, ...] = ()  # their order, after merging
    merges: dict[str, str] = field(default_factory=dict)  # level in the file -> level to use
    missing: tuple[str, ...] = ()  # cells that mean "not known", such as "-9"
    genuine: tuple[str, ...] = ()  # suspected missing codes that are real values
    lowest: float | None = None  # the possible range
    highest: float | None = None


@dataclass(frozen=True)
class Reading:
    """How cells become values."""

    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    missing: tuple[str, ...] = ()  # cells that mean "not known" in every column
    columns: dict[str, ColumnChoice] = field(default_factory=dict)


@dataclass(frozen=True)
class RowFilter:
    """Include the rows whose cell is one of `values`, or lies from `lowest` to `highest`."""

    column: str
    values: tuple[str, ...] = ()
    lowest: str | None = None  # a number, or a date as YYYY-MM-DD
    highest: str | None = None


@dataclass(frozen=True)
class FollowUp:
    """Where a file keeps a time-to-event outcome: a duration, or two dates."""

    time: str | None = None
    start_date: str | None = None
    end_date: str | None = None
    last_contact: str | None = None  # a column, for patients with no end date
    study_end: str | None = None  # YYYY-MM-DD
    status: str | None = None
    event: tuple[str, ...] = ()
    censored: tuple[str, ...] = ()
    competing: tuple[str, ...] = ()
    entry: str | None = None
    time_unit: TimeUnit | None = None
    # The review fills in the median follow-up, which exposes a later file in another time unit.
    typical_time: float | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Visits:
    """Where repeated measurements are, and up to when they are used."""

    landmark: str = ""  # as typed, in the outcome's time unit; horizons count from it
    visit_time: str | None = None  # a column of times or dates
    origin: str | None = None  # the start date, if visits have dates and follow-up does not
    test_name: str | None = None  # in a laboratory export, with a row for each result
    test_value: str | None = None
    visit_at: dict[str, str] = field(default_factory=dict)  # wide columns: "visit 2" -> its time
    baseline: tuple[str, ...] = ()  # corrections to which columns are repeated
    repeated: tuple[str, ...] = ()


@dataclass(frozen=True)
class State:
    """Where a file says whether, and when, each patient reached one state."""

    name: str
    time: str | None = None  # a column of times or dates; of last contact, if it was not reached
    status: str | None = None
    reached: tuple[str, ...] = ()  # the statuses that mean so


@dataclass(frozen=True)
class Progression:
    """The outcome as states. `FollowUp` still gives the time unit, any entry and start date."""

    states: tuple[State, ...] = ()  # after the first, in order of progression
    first: str = "Start"  # the name of the state in which follow-up begins
    structure: Structure = "observed"
    arrows: tuple[tuple[str, str], ...] = ()  # by name, if "chosen"; a review fills them in


@dataclass(frozen=True)
class Design:
    """How patients are kept from the fit so that they can judge it."""

    kind: DesignKind = "cross-validation"
    split_column: str | None = None  # the date or the site; never a predictor
    split_date: str | None = None  # YYYY-MM-DD; by default, where `hold_out_share` falls
    hold_out_share: float = 0.25
    folds: int | None = None  # None follows the effort
    repeats: int | None = None


@dataclass(frozen=True)
class Setup:
    study: str
    name: str = ""
    reading: Reading = field(default_factory=Reading)
    id: str | None = None
    include: tuple[RowFilter, ...] = ()
    leave_out_faulty: bool = False  # leave out and count rows with errors, instead of refusing
    outcome: FollowUp = field(default_factory=FollowUp)
    visits: Visits | None = None
    progression: Progression | None = None
    predictors: tuple[str, ...] | None = None  # None: every column that passes the checks
    exclude: tuple[str, ...] = ()
    moment: str = ""  # when the model is used: "on admission"
    population: str = ""  # who it is for
    event_phrase: str = ""  # completes "12 in 100 similar patients ...": "had AIDS or died"
    horizons: tuple[str, ...] = ()  # as typed, because they name the columns of `predict`
    effort: Effort = "standard"
    design: Design = field(default_factory=Design)
    settings: dict[str, str] = field(default_factory=dict)  # by `core.study.Setting.name`
    column_settings: dict[str, dict[str, str]] = field(default_factory=dict)  # then by column
    seed: int = 1
    example: bool = False  # trained on an example cohort: not for clinical use
