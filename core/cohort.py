"""Patients as arrays, ready for a learner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from core.arrays import Flags, Floats, Integers
from core.problems import Problem
from core.schema import Schema
from core.states import Histories


@dataclass(frozen=True)
class TimeToEvent:
    """A patient is at risk at t when entry < t <= time.

    An entry of zero means "from the start", so an event at time zero is kept. An event tied with
    a censoring comes first. A `competing` event ends follow-up and rules the event out; whatever
    models the event's own hazard may take it for a censoring. With `histories`, the event is
    reaching any final state.
    """

    time: Floats
    event: Flags
    entry: Floats | None = None
    competing: Flags | None = None  # None unless the user named a competing event
    histories: Histories | None = None

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, patients: Integers | Flags) -> "TimeToEvent":
        parts = vars(self).items()
        return replace(self, **{name: own[patients] for name, own in parts if own is not None})

    @property
    def events(self) -> int:
        return int(self.event.sum())

    @property
    def competing_events(self) -> int:
        return 0 if self.competing is None else int(self.competing.sum())

    def stopped_at(self, horizon: float) -> "TimeToEvent":
        """Follow-up cut at the horizon. Whoever entered after it is then never at risk."""
        entry = None if self.entry is None else self.entry.clip(max=horizon)
        by_then = self.time <= horizon
        competing = None if self.competing is None else self.competing & by_then
        histories = self.histories and self.histories.stopped_at(horizon)
        time = self.time.clip(max=horizon)
        return TimeToEvent(time, self.event & by_then, entry, competing, histories)


@dataclass(frozen=True)
class Cohort:
    """One row a patient. `values` has a column per variable, with NaN for a gap."""

    schema: Schema
    values: Floats
    outcome: TimeToEvent
    split_by: Floats | None = None  # the design's column: days since 1970, or an index to `sites`
    sites: tuple[str, ...] = ()
    ids: NDArray[np.object_] | None = None  # as text; they never reach a model

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, patients: Integers | Flags) -> "Cohort":
        split_by = None if self.split_by is None else self.split_by[patients]
        values, outcome = self.values[patients], self.outcome[patients]
        ids = None if self.ids is None else self.ids[patients]
        return replace(self, values=values, outcome=outcome, split_by=split_by, ids=ids)

    def of_variables(self, variables: Sequence[int]) -> "Cohort":
        schema = self.schema.of_variables(variables)
        return replace(self, schema=schema, values=self.values[:, list(variables)])


@dataclass(frozen=True)
class PatientFlow:
    """How the rows of a file became a cohort."""

    rows: int
    excluded: dict[str, int]  # by reason; each row is counted under its first
    patients: int
    events: int
    competing: int = 0

    @property
    def censored(self) -> int:
        return self.patients - self.events - self.competing


@dataclass(frozen=True)
class PatientList:
    """The rows of a file to be scored, in the file's order, with `values` as in a cohort."""

    id_title: str
    ids: list[str]
    values: Floats
    refused: dict[int, str]  # position -> why this patient cannot be scored
    problems: tuple[Problem, ...]  # about the file as a whole
