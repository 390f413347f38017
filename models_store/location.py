"""Where a user's own store is."""

from pathlib import Path

from platformdirs import user_data_path


def default_store_path() -> Path:
    return user_data_path("Prognoscope", appauthor=False) / "models.sqlite"
