"""Which columns are predictors, and why the others are not."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.arrays import Flags, Integers
from core.cohort import TimeToEvent
from core.problems import Problem
from core.reading import leaks, names
from core.reading.column import Column
from core.reading.selection import Selection
from core.review import Candidate
from core.setup import Setup

_ROWS_COMPARED = 2_000
_MANY_LEVELS = 50
_BOOKKEEPING = re.compile(r"redcap_.*|.*_timestamp")
_UNUSABLE = {
    "identifier": "It identifies the patient or the record.",
    "text": "It is free text.",
    "date": "It is a date; a model needs a duration or an age.",
}


@dataclass(frozen=True)
class _Verdict:
    usable: bool = True
    reason: str = ""
    fingerprint: int = 0
    another_time: bool = False
    cautions: tuple[Problem, ...] = ()


@dataclass(eq=False)
class Screen:
    """The checks of columns against one set of patients. Each column is judged once."""

    kept: Flags
    outcome: TimeToEvent | None
    columns: int
    verdicts: dict[Column, _Verdict] = field(default_factory=dict)
    statuses: dict[tuple[Column, Column], bool] = field(default_factory=dict)

    @cached_property
    def positions(self) -> Integers:
        return np.flatnonzero(self.kept)

    @cached_property
    def sample(self) -> Integers:
        return self.positions[:: len(self.positions) // _ROWS_COMPARED + 1]

    @cached_property
    def judge(self) -> leaks.Judge | None:
        return leaks.Judge.of(self.outcome, self.kept, self.columns) if self.outcome else None

    def verdict(self, column: Column) -> _Verdict:
        if column not in self.verdicts:
            self.verdicts[column] = self._verdict(column)
        return self.verdicts[column]

    def paired_status(self, column: Column, times: list[Column]) -> str:
        for time in times:
            if (column, time) not in self.statuses and self.judge:
                self.statuses[column, time] = self.judge.is_status_of(column, time)
            if self.statuses.get((column, time)):
                return f'It is the status of another outcome, whose time is "{time.name}".'
        return ""

    def equal(self, one: Column, other: Column) -> bool:
        return np.array_equal(
            one.values(self.positions), other.values(self.positions), equal_nan=True
        )

    def _verdict(self, column: Column) -> _Verdict:
        if column.kind in _UNUSABLE:
            return _Verdict(False, _UNUSABLE[column.kind])
        values = column.values(self.sample)
        unsettled = column.faults or any(problem.severity == "error" for problem in column.problems)
        if not unsettled and not _varies(values) and not _varies(column.values(self.positions)):
            return self._unvarying(column)
        another_time = bool(self.judge and self.judge.is_another_time(column))
        reason = "It is the time of another outcome." if another_time else _unfit(column)
        reason = reason or (self.judge.gives_away(column) if self.judge else "")
        reason = reason or leaks.named_as_outcome(column)
        fingerprint = 0 if unsettled else hash((values + 0.0).tobytes())
        return _Verdict(
            True, reason, fingerprint, another_time, self._cautions(column, np.isnan(values))
        )

    def _unvarying(self, column: Column) -> _Verdict:
        empty = column.empty(self.positions)
        if empty.all():
            return _Verdict(False, "It is empty.")
        if empty.any():
            return _Verdict(False, "It has only one value; if empty means no, fill that in.")
        return _Verdict(False, "It has the same value for every patient.")

    def _cautions(self, column: Column, gaps: Flags) -> tuple[Problem, ...]:
        cautions = []
        if 2 * gaps.sum() > len(gaps):
            message = "More than half of its values are missing, and will be estimated."
            cautions.append((message, "Consider leaving it out."))
        if self.judge and self.judge.has_fatal_answer(column):
            message = "Everyone with one of its answers had the event."
            cautions.append((message, "Check that it is known before the event."))
        if leaks.names_late_entry(column):
            message = "Its name suggests that patients joined after follow-up began."
            cautions.append((message, "If so, make it the entry time instead of a predictor."))
        if leaks.known_late(column):
            message = "Its name suggests that it is known only at discharge."
            cautions.append((message, "Leave it out unless the model is for use after that."))
        return tuple(
            Problem("caution", *words, column.name, field="predictors") for words in cautions
        )


def choose_predictors(
    selection: Selection, screen: Screen, setup: Setup, outcome_columns: set[str]
) -> tuple[tuple[Candidate, ...], list[Column]]:
    """A candidate for each column outside the outcome, and the columns to use."""
    wanted, unwanted = _wishes(selection, setup, outcome_columns)
    reserved = {
        setup.design.split_column: "It splits the patients for validation.",
        setup.id: _UNUSABLE["identifier"],
    }
    columns = [column for column in selection.table.columns if column.name not in outcome_columns]
    times = [column for column in columns if screen.verdict(column).another_time]
    candidates, used = [], []
    by_fingerprint: dict[int, Column] = {}
    for column in columns:
        verdict = (
            _Verdict(False, reserved[column.name])
            if column.name in reserved
            else screen.verdict(column)
        )
        usable, reason = verdict.usable, verdict.reason or screen.paired_status(column, times)
        twin = by_fingerprint.get(verdict.fingerprint) if verdict.fingerprint else None
        if twin and screen.equal(column, twin):
            usable, reason = False, f'It repeats "{twin.name}".'
        asked = column.name not in unwanted and (
            not reason if wanted is None else column.name in wanted
        )
        if asked and reason:
            selection.problems.append(
                _against_advice(column, usable, reason, column.name == setup.id)
            )
        if asked and usable:
            used.append(column)
            by_fingerprint[verdict.fingerprint] = column
            selection.problems += verdict.cautions
        candidates.append(Candidate(column.name, asked and usable, usable, reason))
    if not used:
        remedy = "Choose at least one column of numbers or categories."
        selection.error("There is no predictor.", remedy, "predictors")
    return tuple(candidates), used


def _wishes(
    selection: Selection, setup: Setup, outcome_columns: set[str]
) -> tuple[set[str] | None, set[str]]:
    """The columns that the user asked for, if any were named, and those ruled out."""
    wanted = None if setup.predictors is None else _named(selection, setup.predictors, "predictors")
    for name in sorted((wanted or set()) & outcome_columns):
        remedy = "Remove it from the predictors."
        selection.error("This is part of the outcome.", remedy, "predictors", name)
    return wanted, _named(selection, setup.exclude, "exclude")


def _against_advice(column: Column, usable: bool, reason: str, is_id: bool) -> Problem:
    if usable:
        remedy = "It is used as you asked; be sure that it is known when the model is used."
        return Problem("caution", reason, remedy, column.name, field="predictors")
    if is_id or column.kind in _UNUSABLE:
        remedy = "Remove it from the predictors, or change its type if that is wrong."
        return Problem("error", reason, remedy, column.name, field="predictors")
    return Problem("caution", reason, "It is left out.", column.name, field="predictors")


def _named(selection: Selection, chosen: tuple[str, ...], choice: str) -> set[str]:
    found = (selection.column(name, choice) for name in chosen)
    return {column.name for column in found if column}


def _varies(values: np.ndarray) -> bool:
    return bool(len(values) and np.fmin.reduce(values) < np.fmax.reduce(values))


def _unfit(column: Column) -> str:
    """Reasons that need no outcome. A user who set the column's type has looked at it."""
    if names.names_birth_date(column.name) or names.names_birth_date(column.label):
        return "It is part of a birth date, which can identify a patient; use age instead."
    if column.file.personal:
        return "The data dictionary marks it as identifying."
    if _BOOKKEEPING.fullmatch(column.name) or "Unverified" in column.file.value_labels.values():
        return "It is REDCap's record of the form, not a fact about the patient."
    if not column.file.named:
        return "It has no name."
    if len(column.levels) > _MANY_LEVELS and column.choice.kind is None:
        return f"It has {len(column.levels):,} different answers; merge them into fewer."
    if _has_remarks(column) and column.choice.kind is None:
        return "Some of its cells are free text; correct those, or merge them into an answer."
    return ""


def _has_remarks(column: Column) -> bool:
    """One patient's sentence among short answers would be stored with the model as a level."""
    if not column.levels or column.file.value_labels:
        return False
    lengths = [(len(level.split()), rows) for level, rows in column.summary.levels.items()]
    usual = max((words for words, rows in lengths if rows > 1), default=0)
    return any(words >= max(6, 3 * usual) for words, _ in lengths)
