"""What has been entered on the patient form, and what is wrong with it. No Qt."""

import string
from dataclasses import replace

from core.entry import problem_with
from core.prediction import VisitsAsked
from core.problems import Problem
from core.schema import Schema, Variable
from core.visit_entry import VisitTable

# The whole table is one question. No column's name ends in a space, so this one is its own.
VISITS = Variable("Visits ", "Visits")
_MORE_DIGITS = [digit * count for digit in string.digits for count in (1, 2, 3)]


class Answers:
    def __init__(self, schema: Schema, visits: VisitsAsked | None = None) -> None:
        self.schema, self.visits = schema, visits
        asked = (*schema.variables, *([VISITS] if visits else []))
        self.variables = {variable.name: variable for variable in asked}
        self.entries: dict[str, str] = {}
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
        return before != (self.entries.get(name), self.typing)

    def enter_all(self, entries: dict[str, str]) -> None:
        """From entries as the model takes them."""
        for name in self.variables.keys() & entries.keys():
            self.enter(name, entries[name])
        if self.visits:
            self.enter(VISITS.name, VisitTable.of_entries(self.visits, entries).text)

    @property
    def for_model(self) -> dict[str, str]:
        entries = dict(self.entries)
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
    def unanswered(self) -> list[Variable]:
        return [variable for name, variable in self.variables.items() if name not in self.entries]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems.values() if problem.severity == "error"]

    @property
    def complete(self) -> bool:
        return len(self.entries) == len(self.variables) and not (self.errors or self.typing)


def half_typed(variable: Variable, text: str) -> bool:
    """Whether the entry looks wrong now but more digits could put it right, as "6" for an age."""
    return problem_with(variable, text) is not None and any(
        problem_with(variable, text + digits) is None for digits in _MORE_DIGITS
    )
