"""What the user has chosen so far. No Qt: the pages are views of this."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any

from core.review import Candidate
from core.setup import ColumnChoice, Design, Progression, Setup, Source, Visits
from gui.wizard.state_edits import UNANSWERED

MEANINGS = ("event", "censored", "competing")
OF_FORM = {
    "duration": ("time",),
    "dates": ("start_date", "end_date", "last_contact", "study_end"),
}
# No check of the file depends on these, so typing them never costs a pass over a million rows.
UNCHECKED = ("name", "moment", "population", "event_phrase", "settings", "column_settings")


class Draft:
    """`setup` holds only the user's own choices; a review fills in what follows from the file."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self.opening = 0
        self._hold(Setup(study=""), None)

    def _hold(self, setup: Setup, source: Source | None) -> None:
        self.source = source
        self.setup = replace(setup, predictors=None, exclude=(), seed=Setup.seed)
        self.form = "dates" if setup.outcome.start_date else "duration"
        self.seed = str(setup.seed)  # as typed, which may not be a number yet
        self.reused = False
        self.confirmed: frozenset[str] = frozenset()
        self._only_switched = setup.predictors is not None
        self._switched = dict.fromkeys(setup.predictors or (), True)
        self._switched |= dict.fromkeys(setup.exclude, False)
        self._last_read: tuple[str, frozenset[str]] = ("", frozenset())

    def start(self, setup: Setup, source: Source | None) -> None:
        self._hold(setup, source)
        self.opening += 1
        self._changed()

    def reuse(self, setup: Setup, source: Source | None) -> None:
        """A finished set-up: its predictors stay as they were, and were already confirmed."""
        self._hold(setup, source)
        self.opening += 1
        self.reused = True
        self.confirmed = frozenset(setup.predictors or ()) if setup.moment else frozenset()
        self._changed()

    def _blank(self) -> Setup:
        visits, states = self.setup.visits and Visits(), self.setup.progression and UNANSWERED
        return Setup(self.setup.study, visits=visits, progression=states)

    @property
    def progression(self) -> Progression:
        return self.setup.progression or UNANSWERED

    def choose_study(self, study: str, takes_visits: bool, takes_states: bool) -> None:
        if study == self.setup.study:
            return
        if self.source is not None and not takes_visits:
            self.source = replace(self.source, visits=None)
        visits = Visits() if takes_visits else None
        states = UNANSWERED if takes_states else None
        self.change(study=study, visits=visits, progression=states, settings={}, column_settings={})

    def choose_file(self, path: str) -> None:
        if self.setup.example and (self.source is None or self.source.path != path):
            self._hold(self._blank(), None)
        if self.source is None or self.source.path != path:
            self.source = Source(path)
            self.confirmed = frozenset()
        self.opening += 1
        self._changed()

    def change_source(self, **choices: Any) -> None:
        if self.source is not None:
            self.source = replace(self.source, **choices)
            self._changed()

    def notice_columns(self, names: Collection[str]) -> None:
        """Choices carry over to a corrected copy of a file, but never to an unrelated one."""
        path = self.source.path if self.source else ""
        earlier_path, earlier = self._last_read
        if earlier_path != path and not self.reused:
            shared = len(earlier.intersection(names))
            if 2 * shared < len(earlier):
                self._hold(self._blank(), self.source)
        self._last_read = (path, frozenset(names))

    def change(self, **choices: Any) -> None:
        self.setup = replace(self.setup, **choices)
        self._changed()

    def change_outcome(self, **choices: Any) -> None:
        self.change(outcome=replace(self.setup.outcome, **choices))

    def change_design(self, **choices: Any) -> None:
        self.change(design=replace(self.setup.design, **choices))

    def change_visits(self, **choices: Any) -> None:
        self.change(visits=replace(self.setup.visits or Visits(), **choices))

    def choose_visits(self, file: Source | None) -> None:
        self.opening += 1
        self.change_source(visits=file)

    def mark_repeated(self, name: str, repeated: bool) -> None:
        visits = self.setup.visits or Visits()
        lists = {
            kind: tuple(each for each in getattr(visits, kind) if each != name)
            for kind in ("baseline", "repeated")
        }
        lists["repeated" if repeated else "baseline"] += (name,)
        self.change_visits(**lists)

    def choose_design(self, kind: str) -> None:
        if kind != self.setup.design.kind:
            self.change_design(**vars(Design()) | {"kind": kind})

    def change_reading(self, **choices: Any) -> None:
        self.change(reading=replace(self.setup.reading, **choices))

    def column_choice(self, name: str) -> ColumnChoice:
        return self.setup.reading.columns.get(name, ColumnChoice())

    def change_columns(self, choices: dict[str, ColumnChoice]) -> None:
        columns = self.setup.reading.columns | choices
        untouched = ColumnChoice()
        self.change_reading(
            columns={name: choice for name, choice in columns.items() if choice != untouched}
        )

    def choose_form(self, form: str) -> None:
        """Follow-up as a duration or as dates. The other form's answers are kept for a return."""
        self.form = form
        self._changed()

    def choose_status(self, column: str | None) -> None:
        if column != self.setup.outcome.status:
            self.change_outcome(status=column, **dict.fromkeys(MEANINGS, ()))

    def give_meaning(self, value: str, meaning: str) -> None:
        """Any meaning but the three takes the value's meaning away."""
        lists = {
            each: tuple(other for other in getattr(self.setup.outcome, each) if other != value)
            for each in MEANINGS
        }
        if meaning in lists:
            lists[meaning] += (value,)
        self.change_outcome(**lists)

    def set_moment(self, moment: str) -> None:
        self.confirmed = frozenset()
        self.change(moment=moment)

    def set_for_column(self, setting: str, column: str, value: str) -> None:
        values = self.setup.column_settings.get(setting, {}) | {column: value}
        given = {name: text for name, text in values.items() if text}
        self.change(column_settings=self.setup.column_settings | {setting: given})

    def set_seed(self, typed: str) -> None:
        self.seed = typed
        self._changed()

    def confirm(self, predictors: Iterable[str]) -> None:
        self.confirmed = frozenset(predictors)
        self._changed()

    def switch(self, names: Iterable[str], on: bool) -> None:
        self._switched |= dict.fromkeys(names, on)
        self._changed()

    def uses(self, candidate: Candidate) -> bool:
        if not candidate.usable:
            return False
        by_default = not self._only_switched and not candidate.reason
        return self._switched.get(candidate.name, by_default)

    @property
    def switched_on(self) -> list[str]:
        return [name for name, on in self._switched.items() if on]

    def to_check(self, candidates: tuple[Candidate, ...]) -> Setup:
        """The set-up to review, given the candidates that the last review found."""
        blank = Setup(self.setup.study)
        setup = replace(self.setup, **{name: getattr(blank, name) for name in UNCHECKED})
        unused: dict[str, Any] = {
            name: None for form, names in OF_FORM.items() if form != self.form for name in names
        }
        if setup.progression is None:  # states may mix durations and dates
            setup = replace(setup, outcome=replace(setup.outcome, **unused))
        if not candidates or not (self._switched or self._only_switched):
            return setup
        return replace(setup, predictors=tuple(each.name for each in candidates if self.uses(each)))

    def finished(self, reviewed: Setup, predictors: Iterable[str]) -> Setup:
        """What is trained: the reviewed set-up, the user's wording and the confirmed predictors."""
        wording = {name: getattr(self.setup, name) for name in UNCHECKED}
        seed = int(self.seed) if self.seed else reviewed.seed
        used = tuple(predictors)
        wording["column_settings"] = {
            setting: {name: value for name, value in values.items() if name in used}
            for setting, values in self.setup.column_settings.items()
        }
        return replace(reviewed, predictors=used, seed=seed, **wording)
