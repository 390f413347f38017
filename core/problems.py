"""What is wrong with a user's input, where, and what to do about it."""

import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Severity = Literal["error", "caution", "note"]
ROWS_NAMED = 5


@dataclass(frozen=True)
class Problem:
    """An error stops the work, a caution deserves a look, and a note says what was done.

    `rows` count as the user's spreadsheet does. `field` names the choice that settles the problem
    (a field of `core.setup`), so that the wizard can mark it and the command line can name its
    option; the remedy itself is worded for both.
    """

    severity: Severity
    message: str
    remedy: str = ""
    column: str | None = None
    rows: tuple[int, ...] = ()
    field: str | None = None

    @property
    def place(self) -> str:
        parts = [name_rows(self.rows)] if self.rows else []
        if self.column is not None:
            parts.append(f'"{self.column}"')
        return ", ".join(parts)

    def __str__(self) -> str:
        fact = f"{self.place}: {self.message}" if self.place else self.message
        return f"{fact} {self.remedy}".strip()


class Refusal(Exception):
    """The work cannot be done as asked. Users see the problems, never a traceback."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refusal(
    message: str, remedy: str = "", *, column: str | None = None, field: str | None = None
) -> Refusal:
    return Refusal(Problem("error", message, remedy, column, field=field))


def name_rows(rows: tuple[int, ...]) -> str:
    if len(rows) == 1:
        return f"Row {rows[0]}"
    if len(rows) <= ROWS_NAMED:
        return f"Rows {', '.join(map(str, rows[:-1]))} and {rows[-1]}"
    return f"Rows {', '.join(map(str, rows[:ROWS_NAMED]))} and {len(rows) - ROWS_NAMED:,} more"


def problems_of(error: Exception) -> tuple[Problem, ...]:
    """Any failure, as a user should read it."""
    if isinstance(error, Refusal):
        return error.problems
    if isinstance(error, MemoryError):
        remedy = "Close other programs, or use fewer predictors or a quicker effort."
        return (Problem("error", "The computer ran out of memory.", remedy),)
    # The error's own text is left out: it may quote a patient's values.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    origin = f"{type(error).__name__} in {Path(frame.filename).name}, line {frame.lineno}"
    remedy = "Your files and stored models are unchanged. Please report this message."
    return (Problem("error", f"Prognoscope met an unexpected fault ({origin}).", remedy),)
