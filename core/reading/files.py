"""Opening a file of any supported kind. Its content decides the kind, where it can."""

from dataclasses import replace
from pathlib import Path

from core.problems import Refusal, refusal
from core.reading import limits
from core.reading.cells import Sheet
from core.reading.delimited import read_delimited
from core.reading.labelled import PROGRAMS, read_labelled
from core.reading.redcap import with_dictionary
from core.reading.workbook import read_workbook
from core.setup import Source

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".zsav", *PROGRAMS)

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_LABELLED = {b"$FL2": ".sav", b"$FL3": ".sav", b"<stata_dta>": ".dta", b"HEADER RECORD**": ".xpt"}
_NOT_TABLES = {
    (b"%pdf",): "a PDF document",
    (b"\x89png", b"\xff\xd8\xff", b"gif8"): "a picture",
    (b"<!doctype", b"<html", b"<?xml", b"<table", b"<meta"): "a web page or XML",
    (b"{\\rtf",): "a text document",
    (b"\x1f\x8b", b"7z\xbc\xaf", b"rar!"): "a compressed archive",
    (b"sqlite format",): "a database",
}


def read_sheet(source: Source) -> Sheet:
    """Raises a refusal that names the file, if it holds no table."""
    try:
        return _read(source)
    except Refusal as refused:
        name = Path(source.path).name
        named = (replace(one, message=f"{name}: {one.message}") for one in refused.problems)
        raise Refusal(*named) from None


def _read(source: Source) -> Sheet:
    path = Path(source.path)
    start = _content(path, 64)
    if not start:
        raise refusal("The file is empty.", "Export it again.")
    for signatures, what in _NOT_TABLES.items():
        if start.removeprefix(b"\xef\xbb\xbf").lstrip().lower().startswith(signatures):
            raise refusal(f"This is {what}, not a table.", "Export the table as CSV or Excel.")
    if start[8:17] == b"ENCRYPTED":
        raise refusal("The file is protected by a password.", "Save a copy without one.")
    signed = (suffix for signature, suffix in _LABELLED.items() if start.startswith(signature))
    suffix = next(signed, path.suffix.lower())
    if start.startswith(_WORKBOOKS):
        return with_dictionary(read_workbook(source, _content(path)), _read)
    if suffix in PROGRAMS:
        return read_labelled(source, suffix)
    return with_dictionary(read_delimited(replace(source, sheet=None), _content(path)), _read)


def _content(path: Path, size: int = -1) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise refusal("This is not a file.", "Choose the file that holds the patients.")
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(size)
    except FileNotFoundError:
        raise refusal("There is no such file.", "Check its name and folder.") from None
    except PermissionError:
        message = "The file is locked by another program, or you may not read it."
        raise refusal(message, "Close it there, or use a copy.") from None
    except OSError as error:
        raise refusal(f"The file cannot be read: {error.strerror}.", "Use a copy.") from None
