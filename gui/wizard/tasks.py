"""What the wizard asks of its worker process.

The window's process imports this module only to name its functions, so whatever is heavy is
imported inside them.
"""

from array import array
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from core.problems import Problem
from core.review import Review, TableSummary
from core.setup import Design, Reading, Setup, Source
from core.study import Question
from models_store.listing import Listing

if TYPE_CHECKING:
    from core.reading.table import Table

MANY_ROWS = 1_000
Cells = tuple[list[int], list[list[str]]]  # row numbers, and the text of those rows


@dataclass(frozen=True)
class TableKey:
    """All that a new child needs to open the same table."""

    source: Source
    reading: Reading
    opening: int  # counts the times a file was chosen, because it may have changed on disk


_open: list[tuple[TableKey, "Table"]] = []  # at most one


def list_questions() -> tuple[Question, ...]:
    from core.studies.catalogue import questions

    return questions()


def list_suffixes() -> tuple[str, ...]:
    from core.reading.files import SUFFIXES

    return SUFFIXES


def summarise(key: TableKey) -> TableSummary:
    summary = _table(key).summary()
    return replace(summary, problems=_packed(summary.problems))


def cells(key: TableKey, rows: range, columns: range) -> Cells:
    numbers, text = _table(key).window(rows, columns)
    return list(numbers), [list(line) for line in text]


def check(key: TableKey, setup: Setup) -> Review:
    from core.reading.review import review

    found = review(_table(key), setup)
    problems = found.problems
    if setup.design != Design() and not found.errors:
        from core.pipeline import design_problems

        problems += design_problems(_table(key), found.setup)
    return replace(found, problems=_packed(problems))


def check_against(store: Path, model: Listing, key: TableKey, setup: Setup) -> Review:
    from core.external import review_against
    from models_store.store import Store

    found = review_against(Store(store).training(model.id), _table(key), setup)
    return replace(found, problems=_packed(found.problems))


def close_table() -> None:
    _open.clear()


def _packed(problems: tuple[Problem, ...]) -> tuple[Problem, ...]:
    """Unpickling millions of row numbers one by one would hold up the window. Arrays are bytes."""
    return tuple(
        replace(problem, rows=cast("tuple[int, ...]", array("q", problem.rows)))
        if len(problem.rows) > MANY_ROWS
        else problem
        for problem in problems
    )


def _table(key: TableKey) -> "Table":
    from core.reading.table import read_table

    if _open and (_open[0][0].source, _open[0][0].opening) != (key.source, key.opening):
        close_table()  # first, so that two large files are never in memory together
    if not _open:
        _open.append((key, read_table(key.source, key.reading)))
    elif _open[0][0] != key:
        _open[0] = (key, _open[0][1].reread(key.reading))
    return _open[0][1]
