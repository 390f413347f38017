"""How a study presents itself: enough to generate its wizard pages and command options."""

from dataclasses import dataclass, field

from core.entry import read_numbers
from core.problems import refusal
from core.setup import Setup


@dataclass(frozen=True)
class Setting:
    """A choice: a control on the wizard's last page and an option of `train`.

    It is one of `choices` (value -> words), or else a whole number within `limits`. An empty
    default leaves the value to the effort and to tuning. One that is `per_column` has a value for
    each predictor: a choice, or else a list of numbers.
    """

    name: str
    label: str
    help: str
    default: str = ""
    choices: dict[str, str] = field(default_factory=dict)
    limits: tuple[int, int] = (0, 0)
    per_column: bool = False
    advanced: bool = True  # folded away

    def checked(self, value: str) -> str:
        low, high = self.limits
        if not value or value in self.choices:
            return value
        if self.choices:
            remedy = f"Choose one of: {', '.join(self.choices)}."
        elif self.per_column:
            read_numbers(value, field=self.name)
            return value
        elif value.isdecimal() and len(value) < 20 and low <= int(value) <= high:
            return value
        else:
            remedy = f"Give a whole number from {low:,} to {high:,}."
        raise refusal(f'{self.label} cannot be "{value}".', remedy, field=self.name)


@dataclass(frozen=True)
class Example:
    """A cohort in `resources/examples`, how to train on it, and an invented patient to try."""

    file: str
    credit: str
    setup: Setup
    patient: dict[str, str]


@dataclass(frozen=True)
class Question:
    study: str
    title: str
    description: str
    needs: str  # the file to bring
    settings: tuple[Setting, ...]
    example: Example
    takes_visits: bool = False  # its set-up has `Visits`
    takes_states: bool = False  # its set-up has `Progression`
