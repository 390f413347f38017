"""SPSS, Stata and SAS files, with their labels and declared missing values."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from core.problems import Problem, refusal
from core.reading import limits
from core.reading.body import finished
from core.reading.cells import Cells, FileColumn, Sheet, cell_text, tidy
from core.reading.levels import level_key
from core.setup import Source

PROGRAMS = {".sav": "SPSS", ".por": "SPSS", ".dta": "Stata", ".sas7bdat": "SAS", ".xpt": "SAS"}
_XPORT_RECORD = 80


def read_labelled(source: Source, suffix: str) -> Sheet:
    import pyreadstat  # only these formats pay for its import

    readers: dict[str, Callable[..., Any]] = {
        ".sav": pyreadstat.read_sav,
        ".por": pyreadstat.read_por,
        ".dta": pyreadstat.read_dta,
        ".sas7bdat": pyreadstat.read_sas7bdat,
        ".xpt": pyreadstat.read_xport,
    }
    catalogue = _catalogue(source) if PROGRAMS[suffix] == "SAS" else None
    try:
        if suffix == ".xpt" and Path(source.path).stat().st_size % _XPORT_RECORD:
            raise ValueError  # it states no number of rows, so nothing else would show the cut
        _, about = readers[suffix](source.path, metadataonly=True)
        limits.check_shape(about.number_rows or 0, about.number_columns)
        frame, about = readers[suffix](source.path)
        formats = pyreadstat.read_sas7bcat(catalogue)[1].value_labels if catalogue else {}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError):
        what = "The file or its catalogue" if catalogue else "The file"
        message = f"{what} is damaged or cut short, or was not written by {PROGRAMS[suffix]}."
        raise refusal(message, "Export it again.") from None
    columns = tuple(_column(name, frame.pop(name), about, formats) for name in list(frame))
    problems: tuple[Problem, ...] = ()
    if catalogue and any(column.value_labels for column in columns):
        source = replace(source, dictionary=catalogue)
        problems = (
            Problem("note", "Codes were labelled from a SAS catalogue.", field="dictionary"),
        )
    # These programs number the first patient 1: the names are not a row.
    return finished(Sheet(source, 1 + np.arange(len(frame)), columns, problems))


def _catalogue(source: Source) -> str | None:
    if source.dictionary is not None:
        return source.dictionary or None
    path = Path(source.path)
    usual = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    beside = list(path.parent.glob("*.sas7bcat"))
    found = [file for file in usual if file.is_file()] + (beside if len(beside) == 1 else [])
    return str(found[0]) if found else None


def _column(name: str, series: Any, about: Any, formats: dict[str, dict[Any, str]]) -> FileColumn:
    labels = about.variable_value_labels.get(name) or formats.get(
        about.variable_to_label.get(name), {}
    )
    values = series.to_numpy() if series.dtype.kind in "fiu" else series.to_numpy(object)
    return FileColumn(
        tidy(name),
        Cells.of(values),
        tidy(about.column_names_to_labels.get(name) or ""),
        {level_key(cell_text(code)): tidy(label) for code, label in labels.items() if tidy(label)},
    )
