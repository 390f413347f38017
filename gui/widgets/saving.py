"""Asking where to save."""

import re
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget


def ask_where_to_save(parent: QWidget, title: str, formats: dict[str, str]) -> Path | None:
    """`formats` has the words for each suffix. The path has one of them."""
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    name = " ".join(re.findall(r"[\w-]+", title))[:80] or "Prognoscope"
    filters = {f"{words} (*{suffix})": suffix for suffix, words in formats.items()}
    start = str(Path(folder, name + next(iter(formats))))
    chosen, picked = QFileDialog.getSaveFileName(parent, "Save", start, ";;".join(filters))
    if not chosen:
        return None
    suffix = filters.get(picked, next(iter(formats)))
    return Path(chosen if chosen.lower().endswith(tuple(formats)) else chosen + suffix)
