"""How a stored model is named and flagged, the same way on every page."""

from datetime import datetime

from PySide6.QtCore import QDate, QLocale
from PySide6.QtWidgets import QLabel

from gui.widgets.controls import label
from models_store.listing import Listing

NOT_FOR_CLINICAL_USE = "Example: not for clinical use"
SUPERSEDED = "A newer version exists"


def trained_on(listing: Listing) -> str:
    """With the month in letters, which no country reads the wrong way round."""
    day = datetime.fromisoformat(listing.created).astimezone()
    return QLocale.c().toString(QDate(day.year, day.month, day.day), "d MMM yyyy")


def flag(text: str) -> QLabel:
    return label(text, "flag", wrap=False)
