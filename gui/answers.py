"""What has been entered on the patient form, and what is wrong with it. No Qt."""

import string

from core.entry import range_caution, read_entry
from core.problems import Problem, Refusal
from core.schema import Schema, Variable

_MORE_DIGITS = [digit * count for digit in string.digits for count in (1, 2, 3)]


class Answers:
    def __init__(self, schema: Schema) -> None:
        self.variables = {variable.name: variable for variable in schema.variables}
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
            elif problem := problem_with(self.variables[name], text):
                self.problems[name] = problem
        return before != (self.entries.get(name), self.typing)

    @property
    def unanswered(self) -> list[Variable]:
        return [variable for name, variable in self.variables.items() if name not in self.entries]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems.values() if problem.severity == "error"]

    @property
    def complete(self) -> bool:
        return len(self.entries) == len(self.variables) and not (self.errors or self.typing)


def problem_with(variable: Variable, text: str) -> Problem | None:
    try:
        return range_caution(variable, read_entry(variable, text))
    except Refusal as refused:
        return refused.problems[0]


def half_typed(variable: Variable, text: str) -> bool:
    """Whether the entry looks wrong now but more digits could put it right, as "6" for an age."""
    return problem_with(variable, text) is not None and any(
        problem_with(variable, text + digits) is None for digits in _MORE_DIGITS
    )
