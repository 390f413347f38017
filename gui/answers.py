"""What has been entered on the patient form, and what is wrong with it. No Qt."""

import string
from dataclasses import replace

from core.entry import problem_with
from core.prediction import Form
from core.problems import Problem
from core.schema import Schema, Variable
from core.visit_entry import VisitTable

# The whole table is one question. No column's name ends in a space, so this one is its own.
VISITS = Variable("Visits ", "Visits", required=True)
_MORE_DIGITS = [digit * count for digit in string.digits for count in (1, 2, 3)]


class Answers:
    def __init__(self, schema: Schema, form: Form | None = None) -> None:
        self.schema, self.form, self.visits = schema, form, form.visits if form else None
        asked = (*schema.variables, *([VISITS] if self.visits else []))
        self.variables = {variable.name: variable for variable in asked}
        self.entries: dict[str, str] = dict(form.defaults) if form else {}
        self.narrowed = form.narrowed if form else {}
        self.problems: dict[str, Problem] = {}
        self.typing: str | None = None  # the variable whose entry is not to be judged yet

    def enter(self, name: str, text: str, *, finished: bool = True) -> bool:
        """Record an entry, or with no text remove it. False if that changes nothing."""
        before = self.entries.get(name), self.typing
        self.entries.pop(name, None)
        self.problems.pop(name, None)
        if self.typing == name:
            self.typing = None
        if text.strip():
            self.entries[name] = text
            if not finished:
                self.typing = name
            elif problem := self._problem_with(name, text):
                self.problems[name] = problem
        for each in self.narrowed.keys() & self.entries.keys():
            if self.entries[each] not in self.offered(each):
                self.entries[each] = self.offered(each)[-1]
        return before != (self.entries.get(name), self.typing)

    def offered(self, name: str) -> tuple[str, ...]:
        """The options of a narrowed question that the other's answer leaves."""
        other, options = self.narrowed[name]
        return options.get(self.entries.get(other, ""), self.variables[name].levels)

    def enter_all(self, entries: dict[str, str]) -> None:
        """From entries as the model takes them."""
        for name in self.variables.keys() & entries.keys():
            self.enter(name, entries[name])
        if self.visits:
            self.enter(VISITS.name, VisitTable.of_entries(self.visits, entries).text)

    @property
    def for_model(self) -> dict[str, str]:
        entries = {name: text for name, text in self.entries.items() if name not in self.skipped}
        if self.visits:
            entries |= VisitTable.of_text(self.visits, entries.pop(VISITS.name)).entries()
        return entries

    def _problem_with(self, name: str, text: str) -> Problem | None:
        if self.visits is None or name != VISITS.name:
            return problem_with(self.variables[name], text)
        found = VisitTable.of_text(self.visits, text).problems().values()
        worst = min(found, key=lambda problem: problem.severity != "error", default=None)
        return worst and replace(worst, column=name)

    @property
    def skipped(self) -> set[str]:
        """The questions that another's answer makes needless, or may yet."""
        rules = self.form.skipped.items() if self.form else ()
        return {name for name, (other, its) in rules if self.entries.get(other, its) == its}

    @property
    def unanswered(self) -> list[Variable]:
        done = self.entries.keys() | self.skipped
        return [variable for name, variable in self.variables.items() if name not in done]

    @property
    def errors(self) -> list[Problem]:
        found = (problem for name, problem in self.problems.items() if name not in self.skipped)
        return [problem for problem in found if problem.severity == "error"]

    @property
    def complete(self) -> bool:
        return not (self.unanswered or self.errors or self.typing)


def half_typed(variable: Variable, text: str) -> bool:
    """Whether the entry looks wrong now but more digits could put it right, as "6" for an age."""
    return problem_with(variable, text) is not None and any(
        problem_with(variable, text + digits) is None for digits in _MORE_DIGITS
    )
