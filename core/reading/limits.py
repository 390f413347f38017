"""How large a file may be. Each limit is checked before the memory for it is taken."""

from core.problems import refusal

MOST_BYTES = 2_000_000_000
MOST_UNPACKED_BYTES = 2_000_000_000
MOST_ROWS = 5_000_000
MOST_COLUMNS = 60_000
MOST_CELLS = 200_000_000
MOST_LEVELS = 1_000

_SMALLER = "Export only the patients and columns that you need."


def check_bytes(size: int) -> None:
    if size > MOST_BYTES:
        message = f"The file holds {_megabytes(size)}, and the limit is {_megabytes(MOST_BYTES)}."
        raise refusal(message, _SMALLER)


def check_unpacked(size: int) -> None:
    if size > MOST_UNPACKED_BYTES:
        limit = _megabytes(MOST_UNPACKED_BYTES)
        message = f"The workbook unpacks to {_megabytes(size)}, and the limit is {limit}."
        raise refusal(message, "Save the sheet that holds the patients as CSV.")


def check_shape(rows: int, columns: int) -> None:
    sizes = {
        "rows": (rows, MOST_ROWS),
        "columns": (columns, MOST_COLUMNS),
        "cells": (rows * columns, MOST_CELLS),
    }
    for what, (count, limit) in sizes.items():
        if count > limit:
            raise refusal(f"The table has more than {limit:,} {what}, the limit.", _SMALLER)


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"
