"""Results as plain data. Each kind of block has one renderer for the screen and for print.

Every string is plain text, never markup. NaN in an array means "nothing to draw here".
"""

from dataclasses import dataclass
from typing import Literal

from core.arrays import Floats

Style = Literal["line", "steps", "points"]
Tone = Literal["plain", "lead", "muted", "good", "caution", "error"]


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = "plain"
    title: str = ""


@dataclass(frozen=True)
class Facts:
    """Short answers under short headings."""

    title: str
    facts: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Table:
    title: str
    reading: str  # one sentence that says what to take from it, as on every chart
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Axis:
    title: str
    percent: bool = False  # values run from 0 to 1 and are shown from 0% to 100%
    low: float | None = None
    high: float | None = None
    log: bool = False


@dataclass(frozen=True)
class Series:
    """A line, or points. `low` and `high` are a band round a line and error bars on points."""

    name: str
    x: Floats
    y: Floats
    low: Floats | None = None
    high: Floats | None = None
    style: Style = "line"
    reference: bool = False  # for comparison: grey and dashed


@dataclass(frozen=True)
class AtRisk:
    """Patients still followed, printed under a time axis."""

    times: tuple[float, ...]
    counts: dict[str, tuple[int, ...]]  # by series name


@dataclass(frozen=True)
class Curves:
    title: str
    reading: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    marks: tuple[tuple[float, str], ...] = ()  # labelled vertical lines, such as the horizon
    at_risk: AtRisk | None = None


@dataclass(frozen=True)
class Bar:
    label: str
    value: float | None  # None: not estimable
    low: float | None = None
    high: float | None = None
    text: str = ""  # the value in words or figures, printed beside it


@dataclass(frozen=True)
class Bars:
    """One row a label: bars from zero, or points with intervals about a `reference` line."""

    title: str
    reading: str
    axis: Axis
    bars: tuple[Bar, ...]
    reference: float | None = None


@dataclass(frozen=True)
class Swarm:
    label: str
    x: Floats
    shade: Floats  # 0 to 1: from the variable's lowest value to its highest
    ends: tuple[str, str]  # what shades 0 and 1 stand for


@dataclass(frozen=True)
class Beeswarm:
    title: str
    reading: str
    axis: Axis
    swarms: tuple[Swarm, ...]


@dataclass(frozen=True)
class Step:
    label: str
    value: str  # as entered: "61 years"
    change: float


@dataclass(frozen=True)
class Waterfall:
    """From the average patient's risk to this patient's: `start` plus every step's change."""

    title: str
    reading: str
    axis: Axis
    start: float
    steps: tuple[Step, ...]
    start_label: str = "Average patient"
    end_label: str = "This patient"


@dataclass(frozen=True)
class IconArray:
    """100 people. The last group is those to whom nothing happened."""

    title: str
    reading: str
    groups: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Stack:
    """Shares that add up to 1 at each x, as bands from the bottom up."""

    title: str
    reading: str
    x: Axis
    y: Axis
    times: Floats
    shares: dict[str, Floats]  # by state, in order of progression
    marks: tuple[tuple[float, str], ...] = ()


@dataclass(frozen=True)
class Arrow:
    source: int
    end: int
    text: str


@dataclass(frozen=True)
class StateChart:
    """Boxes, each with a name and a note, and arrows from earlier boxes to later ones."""

    title: str
    reading: str
    boxes: tuple[tuple[str, str], ...]
    arrows: tuple[Arrow, ...]


Chart = Curves | Bars | Beeswarm | Waterfall | IconArray | Stack | StateChart
Block = Text | Facts | Table | Chart


@dataclass(frozen=True)
class Section:
    """A tab of the model page, or a chapter of a report."""

    title: str
    blocks: tuple[Block, ...]
