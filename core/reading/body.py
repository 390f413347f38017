"""The rows of patients: what remains without blank rows, totals, repeated headers and notes."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from core.arrays import Flags, Integers
from core.problems import Problem, Severity, refusal
from core.reading.cells import Cells, FileColumn, Sheet
from core.reading.header import Header, is_figure
from core.reading.limits import check_shape
from core.reading.names import name_key
from core.setup import Source

_MOST_NOTES = 50
_COLUMNS_JUDGED = 300
_WORDS_JUDGED = 5_000
_LONGEST_LABEL = 80
_TOTAL = re.compile(
    r"((grand|sub) ?)?totals?( .*)?|sum|summe|gesamt|sd|std|min|max|count"
    r"|(mean|average|median|minimum|maximum|mittelwert|st(andard|d)?\.? ?dev(iation)?)( .*)?"
)
_REMARK = re.compile(
    r"#\D|\*|\(?[0-9]+ rows|n ?=|(notes?|source|exported|generated|printed|end of)\b"
)


def sheet_below(header: Header, source: Source, columns: list[FileColumn]) -> Sheet:
    """`columns` hold every row under the header, and are not yet named."""
    names = header.names + [""] * (len(columns) - len(header.names))
    labels = header.labels + [""] * (len(columns) - len(header.labels))
    columns = [
        replace(column, name=name or f"Column {_letters(at)}", label=label, named=bool(name))
        for at, (column, name, label) in enumerate(zip(columns, names, labels, strict=False))
    ]
    row_numbers = header.last_row + 1 + np.arange(len(columns[0].cells))
    kept, problems = _patient_rows(columns, row_numbers)
    if not kept.all():
        columns = [replace(column, cells=column.cells[kept]) for column in columns]
    columns = [column for column in columns if column.named or column.cells.entries > 1]
    source = replace(source, header_row=header.row)
    return finished(Sheet(source, row_numbers[kept], tuple(columns), (*header.problems, *problems)))


def finished(sheet: Sheet) -> Sheet:
    """With at least one row, and with names and labels that tell the columns apart."""
    if not len(sheet.row_numbers):
        raise refusal("The table has column names but no patients.", "Check the export.")
    check_shape(len(sheet.row_numbers), len(sheet.columns))
    if len(sheet.columns) == 1 and re.search(r"([,;|]).+\1", sheet.columns[0].name):
        message = "Each row is one cell, with all of its values run together."
        raise refusal(message, "Split them with a spreadsheet's Text to Columns, and save again.")
    columns, problems = _told_apart(sheet.columns)
    uses = Counter(name_key(column.label) for column in columns if column.label)
    columns = [
        replace(column, label="")
        if len(column.label) > _LONGEST_LABEL or (column.label and uses[name_key(column.label)] > 1)
        else column
        for column in columns
    ]
    return replace(sheet, columns=tuple(columns), problems=(*sheet.problems, *problems))


def _told_apart(columns: tuple[FileColumn, ...]) -> tuple[list[FileColumn], list[Problem]]:
    """No column keeps a shared name, so a model can never pick up the wrong one of two."""
    uses = Counter(name_key(column.name) for column in columns)
    seen: Counter[str] = Counter()
    renamed, problems = [], []
    for column in columns:
        key = name_key(column.name)
        seen[key] += 1
        if uses[key] > 1 and seen[key] == 1:
            message = (
                f"{uses[key]} columns have this name, so they are numbered [1], [2] and so on."
            )
            problems.append(Problem("caution", message, "Give each its own name.", column.name))
        renamed.append(
            replace(column, name=f"{column.name} [{seen[key]}]") if uses[key] > 1 else column
        )
    return renamed, problems


def _patient_rows(columns: list[FileColumn], row_numbers: Integers) -> tuple[Flags, list[Problem]]:
    filled = np.zeros(len(row_numbers), dtype=np.int32)
    for column in columns:
        filled += column.cells.codes != 0
    kept = filled > 0
    judged = [column for column in columns[:_COLUMNS_JUDGED] if column.named]
    steps: list[tuple[Severity, str, Integers]] = []
    if kept.any():
        steps = [
            ("note", "The column names are repeated here", _repeated_headers(judged)),
            ("caution", "This looks like a total or a comment", _totals(judged, filled)),
            ("caution", "This looks like a total or an average", _summaries(judged, filled)),
            ("caution", "This looks like a note under the table", _notes(columns, filled)),
            ("caution", "This looks like a key or a second table", _key_below(judged, filled)),
            ("note", "This is a ruled line", _ruled_line(judged, filled)),
        ]
    problems = []
    for severity, finding, positions in steps:
        if rows := tuple(row_numbers[positions[kept[positions]]].tolist()):
            problems.append(
                Problem(severity, f"{finding}, and was not read as a patient.", rows=rows)
            )
        kept[positions] = False
    return kept, problems


def _repeated_headers(columns: list[FileColumn]) -> Integers:
    named = [column for column in columns if column.name in column.cells.words]
    if 2 * len(named) <= len(columns):
        return np.zeros(0, dtype=int)
    repeats = [column.cells.codes == column.cells.words.index(column.name) for column in named]
    return np.flatnonzero(np.all(repeats, axis=0))


def _totals(columns: list[FileColumn], filled: Integers) -> Integers:
    """Rows labelled "Total", unless that is an answer there, as it is for a gastrectomy."""
    cells = columns[0].cells
    if len(cells.numbers) < len(cells.words) - 1 and 2 * cells.entries <= len(cells):
        return np.zeros(0, dtype=int)
    totals, comments = np.zeros((2, cells.entries), dtype=bool)
    for entry in range(len(cells.words))[-_WORDS_JUDGED:]:  # of many IDs, the last to appear
        totals[entry] = bool(_TOTAL.fullmatch(cells.words[entry].casefold().rstrip(":")))
        comments[entry] = cells.words[entry].startswith("# ")
    if cells.entries - totals.sum() < 4:  # a short ward list, whose first column could be anything
        totals[:] = False
    return np.flatnonzero(totals[cells.codes] | (comments[cells.codes] & (filled <= 2)))


def _summaries(columns: list[FileColumn], filled: Integers) -> Integers:
    """The last rows, if they lack the first cell and are labelled further right or add up."""
    if not columns:
        return np.zeros(0, dtype=int)
    first, rows = columns[0].cells, np.flatnonzero(filled)
    below = rows[first.codes[rows] == 0]
    if not 0 < len(below) <= _MOST_NOTES or (first.codes[below[0] :] != 0).any():
        return below[:0]
    above = rows[rows < below[0]]
    found = []
    for position in below.tolist():
        cells = [column.cells for column in columns if column.cells.codes[position]]
        lone = bool(cells) and cells[0].counts[cells[0].codes[position]] == 1
        labelled = lone and _TOTAL.fullmatch(cells[0].text_at(position).casefold().rstrip(":"))
        if labelled or (len(cells) > 1 and all(_adds_up(c, above, position) for c in cells)):
            found.append(position)
    return np.array(found, dtype=int)


def _adds_up(cells: Cells, above: Integers, position: int) -> bool:
    """Whether a cell is the sum of the numbers above it, or their mean to its own decimals."""
    values = np.concatenate([np.full(len(cells.words), np.nan), cells.numbers])
    known, value = values[cells.codes[above]], values[cells.codes[position]]
    known = known[np.isfinite(known)]
    rounding = 0.51 / 10 ** min(6, len(cells.text_at(position).partition(".")[2]))
    return len(known) > 2 and min(abs(value - known.sum()), abs(value - known.mean())) < rounding


def _key_below(columns: list[FileColumn], filled: Integers) -> Integers:
    """A narrow block under the last empty row, with a heading of its own."""
    rows = np.flatnonzero(filled)[-_MOST_NOTES:]
    breaks = np.flatnonzero(np.diff(rows) > 1)
    if not len(breaks):
        return rows[:0]
    block = rows[breaks[-1] + 1 :]
    top = [column.cells for column in columns if column.cells.codes[block[0]]]
    heading = all(
        cells.counts[cells.codes[block[0]]] == 1 and not _is_value(cells.text_at(block[0]))
        for cells in top
    )
    narrow = 2 * filled[block].max() <= np.median(filled[rows[: breaks[-1] + 1]])
    return block if heading and narrow else rows[:0]


def _ruled_line(columns: list[FileColumn], filled: Integers) -> Integers:
    """Database tools underline the names with dashes, and a row of units may hold only dashes."""
    texts = [column.cells.text_at(0) for column in columns]
    # A first patient could have "-" for a test's result, but not for a name or number.
    ruled = texts and texts[0] != "-" and re.fullmatch("[-=]{2,}", "".join(texts))
    return np.flatnonzero(filled[:1]) if ruled else np.zeros(0, dtype=int)


def _notes(columns: list[FileColumn], filled: Integers) -> Integers:
    """The last rows, as far up as they hold remarks instead of values.

    Stray words alone could be a patient of whom little is known. They count as notes in a block
    that stands apart, or that has a sure remark in it.
    """
    judged = [column.cells for column in columns[:_COLUMNS_JUDGED]]
    width = sum(column.named for column in columns)
    notes: list[int] = []
    block, sure = [], False
    for position in np.flatnonzero(filled)[:0:-1][:_MOST_NOTES].tolist():
        cells = [column for column in judged if column.codes[position]]
        texts = [column.text_at(position) for column in cells]
        if len(texts) > 1 and _TOTAL.fullmatch(texts[0].casefold()):
            continue
        recurs = any(column.counts[column.codes[position]] > 1 for column in cells)
        announced = bool(texts and _REMARK.match(texts[0].casefold()))
        if recurs or filled[position] > max(1, width / 2):
            break
        if not announced and (width <= 2 or any(map(_is_value, texts))):
            break
        block.append(position)
        sure |= announced or any(text.count(" ") >= 3 for text in texts)
        if not filled[position - 1]:
            notes, block, sure = notes + block, [], False
    return np.array(sorted(notes + block if sure else notes), dtype=int)


def _is_value(text: str) -> bool:
    """A number, a date, or a code such as a patient's ID."""
    return is_figure(text) or (" " not in text and bool(re.search("[0-9]", text)))


def _letters(index: int) -> str:
    """A column's heading in a spreadsheet."""
    before, last = divmod(index, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)
