"""REDCap's data dictionary, which gives the codes of a raw export their labels."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from core.problems import Problem, Refusal, refusal
from core.reading.body import finished
from core.reading.cells import FileColumn, Sheet, tidy
from core.reading.levels import level_key
from core.reading.units import is_unit, split_title
from core.setup import Source

_FIRST_HEADINGS = ("Variable / Field Name", "field_name")
_NO_YES = {"0": "No", "1": "Yes"}
_FIXED_CHOICES = {"yesno": _NO_YES, "truefalse": {"0": "False", "1": "True"}}
_FORM_STATUS = {"0": "Incomplete", "1": "Unverified", "2": "Complete"}
_LEAST_COVERED = 0.8


@dataclass(frozen=True)
class _Field:
    form: str
    label: str
    choices: dict[str, str]
    comma_decimal: bool
    personal: bool


def with_dictionary(sheet: Sheet, read: Callable[[Source], Sheet]) -> Sheet:
    """Labelled by the dictionary that the user named, or by the one beside the file that fits."""
    named = sheet.source.dictionary
    if named == "":
        return sheet
    paths = [Path(named)] if named else _beside(Path(sheet.source.path))
    fitting = {}
    for path in paths:
        try:
            fields = _fields(read(Source(str(path), header_row=1, dictionary="")))
        except Refusal:
            fields = {}
        described = [_described(column, fields) for column in sheet.columns]
        covered = sum(new is not old for new, old in zip(described, sheet.columns, strict=True))
        if covered >= (1 if named else _LEAST_COVERED * len(described)):
            fitting[path] = described
    if named and not fitting:
        message = f'"{Path(named).name}" is not a REDCap data dictionary for this file.'
        raise refusal(message, "Download the dictionary of the same project.", field="dictionary")
    return _labelled(sheet, fitting) if fitting else sheet


def _labelled(sheet: Sheet, fitting: dict[Path, list[FileColumn]]) -> Sheet:
    export = Path(sheet.source.path).name
    likeness = {path: _shared_start(path.name, export) for path in fitting}
    best, *equal = (path for path in fitting if likeness[path] == max(likeness.values()))
    if equal:
        message = "Several data dictionaries beside the file fit it, so none was used."
        problem = Problem("caution", message, "Choose the right one.", field="dictionary")
        return replace(sheet, problems=(*sheet.problems, problem))
    note = Problem("note", "Codes were labelled from a REDCap data dictionary.", field="dictionary")
    source = replace(sheet.source, dictionary=str(best))
    columns = tuple(fitting[best])
    return finished(
        replace(sheet, source=source, columns=columns, problems=(*sheet.problems, note))
    )


def _shared_start(one: str, other: str) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def _beside(export: Path) -> list[Path]:
    found = export.parent.glob("*[Dd][Ii][Cc][Tt]*.csv")
    return sorted(path for path in found if path != export)


def _fields(dictionary: Sheet) -> dict[str, _Field]:
    """REDCap fixes the order of the dictionary's columns, but has two sets of headings."""
    if len(dictionary.columns) < 11 or dictionary.columns[0].name not in _FIRST_HEADINGS:
        return {}
    fields = {}
    for position in range(len(dictionary.row_numbers)):
        row = [column.cells.text_at(position) for column in dictionary.columns[:11]]
        name, form, _, kind, label, choices, note, validation, _, _, personal = row
        label = _plain(label)
        if is_unit(note) and not split_title(label)[1]:
            label = f"{label} ({note})"
        listing = _choices(choices) if kind in ("radio", "dropdown", "checkbox") else {}
        comma = validation.endswith("comma_decimal")
        fields[name] = _Field(form, label, _FIXED_CHOICES.get(kind, listing), comma, bool(personal))
    return fields


def _choices(listing: str) -> dict[str, str]:
    pairs = (choice.partition(",") for choice in listing.split("|"))
    return {level_key(code): _plain(label) for code, _, label in pairs if _plain(label)}


def _plain(label: str) -> str:
    """Without the markup of REDCap's text editor."""
    return tidy(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", " ", label)))


def _described(column: FileColumn, fields: dict[str, _Field]) -> FileColumn:
    name, _, ticked = column.name.partition("___")
    field = fields.get(name)
    if field is None:
        if name.endswith("_complete") and any(
            f"{f.form}_complete" == name for f in fields.values()
        ):
            return replace(column, value_labels=_FORM_STATUS)
        return replace(column) if fields and name.startswith("redcap_") else column
    if ticked:
        option = field.choices.get(level_key(ticked.replace("_", "-")), ticked)
        return replace(column, label=f"{field.label}: {option}", value_labels=_NO_YES)
    mark = "comma" if field.comma_decimal else column.mark
    return replace(
        column, label=field.label, value_labels=field.choices, mark=mark, personal=field.personal
    )
