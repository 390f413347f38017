"""How a study presents itself: enough to generate its wizard pages and command options."""

from dataclasses import dataclass, field

from core.setup import Setup


@dataclass(frozen=True)
class Setting:
    """An advanced choice: a row on the wizard's last page and an option of `train`.

    It is one of `choices` (value -> words), or else a whole number within `limits`. An empty
    default leaves the value to the effort and to tuning.
    """

    name: str
    label: str
    help: str
    default: str = ""
    choices: dict[str, str] = field(default_factory=dict)
    limits: tuple[int, int] = (0, 0)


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
