"""Columns that give the outcome away, told apart from predictors that are merely strong.

A test on the values counts only if chance could hardly pass it among so many columns, so neither a
small cohort nor thousands of genes lose an honest predictor.
"""

import math
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.cohort import TimeToEvent
from core.reading.column import Column
from core.reading.names import name_words

_ROWS_JUDGED = 2_500  # with the event, and as many without
_CHANCE = 0.01
_NEARLY_ALL = 0.98
_MOST_STATES = 4

_ENDPOINT = re.compile(
    r"\b(died|deaths?|dead|deceased|alive|mortality|surviv(al|ed)|vital status|outcome"
    r"|censor(ed|ing)?|follow ?up|futime|lost to)\b|^(status|event)$"
    r"|^(os|pfs|dfs|dss|rfs|efs(?=.)|dmfs|fu) ?(status|event|time|days|months|years)?$"
)
_EVENT = re.compile(r"\b(relapse|recurrence|progression|readmission|event)\b")
_DURATION = re.compile(r"\b(time|days|weeks|months|years) (to|until)\b")
_KNOWN_BEFORE = re.compile(
    r"\b(history|hx|prior|previous|past|family|father|mother|parents?|siblings?|spouse"
    r"|donor|fetal|baseline|score|risk|index$|predicted|expected|probability"
    r"|at (admission|entry|enroll?ment|diagnosis|presentation|randomi[sz]ation)|pre ?op(erative)?"
    r"|aborted|dead space|motor neuron|protein|ligand|receptor|cells?|gene)\b"
)
_TIME_WORDS = {"time", "days", "weeks", "months", "years", "to", "until", "t", "date"}
_STATUS_WORDS = {"status", "event", "censor", "cens", "e", "s"}
_DEATH_LEVEL = re.compile(r"\b(died|dead|death|deceased|expired)\b(?!.donor)")
_ENTRY = re.compile(_DURATION.pattern + r".*\b(entry|enroll?ment)\b|^entry time")
_LATE = re.compile(r"\b(length of stay|los|discharge)\b")


@dataclass(frozen=True, eq=False)
class Judge:
    """An outcome, on an even sample of its rows if there are many."""

    positions: Integers
    time: Floats
    event: Flags
    columns: int
    of_competing: "Judge | None" = None

    @staticmethod
    def of(outcome: TimeToEvent, kept: Flags, columns: int) -> "Judge":
        groups = (np.flatnonzero(kept & outcome.event), np.flatnonzero(kept & ~outcome.event))
        positions = np.concatenate([_spread(group) for group in groups])
        other = None
        if outcome.competing is not None and outcome.competing[kept].any():
            other = Judge.of(TimeToEvent(outcome.time, outcome.competing), kept, columns)
        return Judge(positions, outcome.time[positions], outcome.event[positions], columns, other)

    @cached_property
    def _time_ranks(self) -> Floats:
        return _ranks(self.time)

    def is_another_time(self, column: Column) -> bool:
        """The times of two outcomes are equal for everyone who had neither."""
        if column.kind != "number":
            return False
        values = column.values(self.positions)
        equal = (values == self.time) & (self.time > 0)
        if equal.sum() < max(5, 0.25 * np.isfinite(values).sum()):
            return False
        # Small whole numbers, such as a grade and years of follow-up, also agree by luck.
        lucky = np.mean([(values == np.roll(self.time, shift)).sum() for shift in (1, 2, 3, 5, 7)])
        return bool(equal.sum() > 3 * lucky or equal.mean() > 0.9)

    def is_status_of(self, column: Column, time: Column) -> bool:
        """Whether a column is the status that goes with another outcome's time."""
        if not 2 <= column.summary.distinct <= _MOST_STATES:
            return False
        own = set(name_words(column.name).split()) - _STATUS_WORDS
        if own and own <= set(name_words(time.name).split()) - _TIME_WORDS:
            return True
        values, other = column.values(self.positions), time.values(self.positions)
        known = np.isfinite(values)
        earlier, events = (other < self.time)[known], self.event[known]
        for state in np.unique(values[known]):
            inside = values[known] == state
            if self._confined(earlier, inside) or self._confined(inside, events, 1.0):
                return True
        return False

    def has_fatal_answer(self, column: Column) -> bool:
        """Whether one answer always ends in the event: a grave sign, or else an autopsy."""
        if column.summary.distinct > _MOST_STATES:
            return False
        values = column.values(self.positions)
        return any(self._confined(values == state, self.event, 1.0) for state in np.unique(values))

    def gives_away(self, column: Column) -> str:
        """Why a column's values betray the outcome, or nothing."""
        if (reason := self._gives_away(column)) or not self.of_competing:
            return reason
        return self.of_competing.gives_away(column).replace("the event", "the competing event")

    def _gives_away(self, column: Column) -> str:
        values = column.values(self.positions)
        known = np.isfinite(values)
        if not known.all():
            for group, who in ((self.event, "had"), (~self.event, "did not have")):
                if self._confined(known, group):
                    return f"It is filled in only for patients who {who} the event."
                if (~known).sum() >= 0.2 * group.sum() and self._confined(~known, group):
                    return f"It is missing only for patients who {who} the event."
        if known.sum() < 8:
            return ""
        if column.kind == "category":
            return self._separates(
                _event_rates(values[known], self.event[known]), known, len(column.levels)
            )
        ranks = _ranks(values[known])
        times = self._time_ranks if known.all() else _ranks(self.time[known])
        agreement = abs(_correlation(ranks, times))
        if agreement >= _NEARLY_ALL and self._beyond_chance(
            math.atanh(min(agreement, 0.9999)) * math.sqrt(len(ranks) - 3)
        ):
            return "It rises or falls almost exactly with the follow-up time."
        return self._separates(ranks, known, 2)

    def _separates(self, ranks: Floats, known: Flags, levels: int) -> str:
        event = self.event[known]
        events, others = int(event.sum()), int((~event).sum())
        if not (events and others):
            return ""
        area = 0.5 + abs(float(ranks[event].sum())) / (events * others)
        if area < _NEARLY_ALL:
            return ""
        # Levels are ranked by their own event rates, and each could have fallen either way.
        luck = levels * math.log(2) - _log_choices(events + others, events)
        slips = math.sqrt((1 - min(area, 1)) * events * others) * math.log(events + others)
        if luck + slips < math.log(_CHANCE / self.columns):
            return "It tells almost perfectly who had the event, as if known only afterwards."
        return ""

    def _confined(self, rows: Flags, group: Flags, share: float = _NEARLY_ALL) -> bool:
        """Whether (nearly) all of these rows lie in the group, as chance would not have it."""
        count, inside, size, everyone = (
            int(rows.sum()),
            int((rows & group).sum()),
            int(group.sum()),
            len(rows),
        )
        if (
            not count
            or inside < share * count
            or (count - inside) * everyone > 0.1 * count * (everyone - size)
        ):
            return False
        chance = _log_choices(size, inside) + _log_choices(everyone - size, count - inside)
        return chance - _log_choices(everyone, count) < math.log(_CHANCE / 10 / self.columns)

    def _beyond_chance(self, score: float) -> bool:
        return math.erfc(score / math.sqrt(2)) < _CHANCE / self.columns


def named_as_outcome(column: Column) -> str:
    """Why a column's name or answers show it to be an outcome, or nothing."""
    titles = [name_words(title) for title in {column.name, column.label}]
    if any(map(_KNOWN_BEFORE.search, titles)):
        return ""
    if any(_ENDPOINT.search(t) or (_DURATION.search(t) and _EVENT.search(t)) for t in titles):
        return "Its name suggests an outcome, which is not known when a prediction is made."
    if any(_DEATH_LEVEL.search(level.casefold()) for level in column.levels):
        return "One of its answers is death, which is not known when a prediction is made."
    return ""


def known_late(column: Column) -> bool:
    return bool(_LATE.search(name_words(column.label)))


def names_late_entry(column: Column) -> bool:
    return bool(_ENTRY.search(name_words(column.label)))


def _spread(positions: Integers) -> Integers:
    if len(positions) <= _ROWS_JUDGED:
        return positions
    return np.sort(np.random.default_rng(0).choice(positions, _ROWS_JUDGED, replace=False))


def _ranks(values: Floats) -> Floats:
    """Mid-ranks, centred on zero."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right") - len(values)) / 2


def _event_rates(levels: Floats, event: Flags) -> Floats:
    index = levels.astype(int)
    return _ranks((np.bincount(index, event) / np.bincount(index).clip(min=1))[index])


def _correlation(one: Floats, other: Floats) -> float:
    return float(one @ other) / (math.sqrt(float(one @ one) * float(other @ other)) or 1)


def _log_choices(among: int, chosen: int) -> float:
    return math.lgamma(among + 1) - math.lgamma(chosen + 1) - math.lgamma(among - chosen + 1)
