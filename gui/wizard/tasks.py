"""What the wizard asks of its worker process.

The window's process imports this module only to name its functions, so whatever is heavy is
imported inside them.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from core.review import Review, TableSummary
from core.setup import Reading, Setup, Source
from core.study import Question

if TYPE_CHECKING:
    from core.reading.table import Table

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


def summarise(key: TableKey) -> TableSummary:
    return _table(key).summary()


def cells(key: TableKey, rows: range, columns: range) -> Cells:
    numbers, text = _table(key).window(rows, columns)
    return list(numbers), [list(line) for line in text]


def check(key: TableKey, setup: Setup) -> Review:
    from core.reading.review import review

    return review(_table(key), setup)


def close_table() -> None:
    _open.clear()


def _table(key: TableKey) -> "Table":
    from core.reading.table import read_table

    if _open and (_open[0][0].source, _open[0][0].opening) != (key.source, key.opening):
        close_table()  # first, so that two large files are never in memory together
    if not _open:
        _open.append((key, read_table(key.source, key.reading)))
    elif _open[0][0] != key:
        _open[0] = (key, _open[0][1].reread(key.reading))
    return _open[0][1]
