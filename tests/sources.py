"""Where tests get their data."""

import json
from pathlib import Path

import pandas as pd
import pytest

from core.cohort import TimeToEvent

REFERENCE = Path(__file__).parent / "reference"
SHARED = Path(__file__).parents[2] / "shared"


def r_result(file, case):
    return json.loads((REFERENCE / f"{file}.json").read_text())["cases"][case]["result"]


def r_input(file):
    """A reference table and its outcome."""
    table = pd.read_csv(REFERENCE / f"{file}.csv")
    return table, TimeToEvent(table["time"].to_numpy(float), table["event"].to_numpy(bool))


def shared(relative):
    """A real cohort or export kept beside the checkout. The test skips without it."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"{relative} is not beside the checkout")
    return path
