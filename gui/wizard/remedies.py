"""The one-click answers that a problem can be offered. No Qt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from core.problems import Problem
from core.report.wording import listed, quoted
from core.review import ColumnSummary
from core.setup import ColumnChoice
from gui.wizard.draft import Draft
from gui.wizard.wording import CONVENTIONS, count

Columns = dict[str, ColumnSummary]
Cells = dict[str, list[str]]  # by column
CELLS_NAMED = 4


@dataclass(frozen=True)
class Remedy:
    words: str
    apply: Callable[[], object]


def remedies_for(problem: Problem, columns: Columns, draft: Draft) -> list[Remedy]:
    if problem.field in CONVENTIONS:
        return [
            Remedy(words, partial(draft.change_reading, **{problem.field: answer}))
            for answer, words in CONVENTIONS[problem.field].items()
        ]
    if problem.field == "columns" and problem.column and problem.column not in columns:
        forget = partial(draft.change_columns, {problem.column: ColumnChoice()})
        return [Remedy("Forget its corrections", forget)]
    if problem.field == "leave_out_faulty" and problem.severity == "error":
        return [Remedy("Leave out rows with errors", partial(draft.change, leave_out_faulty=True))]
    if codes := _codes([problem], columns):
        return [
            Remedy("Not known", partial(_mark, draft, codes, "missing")),
            Remedy("A real value", partial(_mark, draft, codes, "genuine")),
        ]
    if strays := _strays([problem], columns):
        return [Remedy("Treat as not known", partial(_mark, draft, strays, "missing"))]
    return []


def remedies_for_all(
    problems: Sequence[Problem], columns: Columns, draft: Draft
) -> list[tuple[str, list[Remedy]]]:
    """Offers to settle the same kind of problem in every column that has it."""
    offers = []
    if len(codes := _codes(problems, columns)) > 1:
        words = f'{count(len(codes), "column")} may use {_named(codes)} for "not known".'
        unknown = Remedy("Not known in all", partial(_mark, draft, codes, "missing"))
        real = Remedy("Real in all", partial(_mark, draft, codes, "genuine"))
        offers.append((words, [unknown, real]))
    if len(strays := _strays(problems, columns)) > 1:
        words = f"{count(len(strays), 'column')} have cells that do not fit: {_named(strays)}."
        unknown = Remedy("Treat all as not known", partial(_mark, draft, strays, "missing"))
        offers.append((words, [unknown]))
    return offers


def leaving_out_helps(problem: Problem, columns: Columns) -> bool:
    """A suspected code is a question about a value, which leaving rows out does not answer."""
    if problem.severity != "error":
        return False
    about_cells = problem.field in ("missing", "columns") and bool(problem.rows)
    return problem.field == "leave_out_faulty" or (about_cells and not _codes([problem], columns))


def _codes(problems: Sequence[Problem], columns: Columns) -> Cells:
    """Each suspected code has a problem of its own, which opens with the code."""
    found: Cells = {}
    for problem in problems:
        if problem.field == "missing" and problem.column in columns:
            code = problem.message.partition(" ")[0]
            if code in columns[problem.column].suspected_codes:
                found.setdefault(problem.column, []).append(code)
    return found


def _strays(problems: Sequence[Problem], columns: Columns) -> Cells:
    return {
        problem.column: list(columns[problem.column].strays)
        for problem in problems
        if problem.field == "missing"
        and problem.column in columns
        and columns[problem.column].strays
        and not _codes([problem], columns)
    }


def _named(cells: Cells) -> str:
    distinct = dict.fromkeys(cell for some in cells.values() for cell in some)
    return listed(quoted(distinct), CELLS_NAMED)


def _mark(draft: Draft, cells: Cells, meaning: Literal["missing", "genuine"]) -> None:
    choices = {}
    for name, some in cells.items():
        choice = draft.column_choice(name)
        marked = tuple(dict.fromkeys((*getattr(choice, meaning), *some)))
        choices[name] = (
            replace(choice, missing=marked)
            if meaning == "missing"
            else replace(choice, genuine=marked)
        )
    draft.change_columns(choices)
