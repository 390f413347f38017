"""Reading and checking a file, beside `pandas.read_csv` alone: `python -m benchmarks.reading`.

Each measurement runs in a process of its own, so that its peak memory is its own. Times are
processor seconds without imports, the best of the repeats.
"""

import argparse
import csv
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.reading.review import review
from core.reading.table import read_table
from core.setup import FollowUp, Reading, Setup, Source

SETUP = Setup("risk", outcome=FollowUp(time="Follow-up (days)", status="Status", event=("Dead",)))


def outcome_columns(rows: int, random: np.random.Generator) -> dict[str, np.ndarray]:
    return {
        "Patient ID": np.array([f"P{number:07}" for number in range(rows)]),
        "Follow-up (days)": random.integers(1, 3650, rows),
        "Status": random.choice(["Alive", "Dead"], rows, p=[0.7, 0.3]),
    }


def registry(rows: int) -> pd.DataFrame:
    """30 columns: an ID, the outcome, a date, 7 categories, 5 counts and 14 measurements."""
    random = np.random.default_rng(1)
    columns = outcome_columns(rows, random)
    columns["Admitted"] = (np.datetime64("2010-01-01") + random.integers(0, 3650, rows)).astype(str)
    for at in range(7):
        columns[f"Finding {at}"] = random.choice(["Absent", "Mild", "Severe", ""], rows)
    for at in range(5):
        columns[f"Count {at}"] = random.poisson(5 * 3**at, rows)
    for at in range(14):
        values = random.lognormal(2, 0.5, rows).round((1, 2, 2, 6)[at % 4])
        columns[f"Marker {at} (mg/dL)"] = np.where(random.random(rows) < 0.05, np.nan, values)
    return pd.DataFrame(columns)


def genes(rows: int, count: int) -> pd.DataFrame:
    random = np.random.default_rng(2)
    expression = pd.DataFrame(random.normal(8, 2, (rows, count)).round(5)).add_prefix("Gene ")
    return pd.concat([pd.DataFrame(outcome_columns(rows, random)), expression], axis=1)


def measurements(rows: int, decimals: int) -> pd.DataFrame:
    """30 columns: an ID, the outcome, 3 categories and 24 random numbers, 8 of them with gaps."""
    random = np.random.default_rng(3)
    columns = outcome_columns(rows, random)
    for at in range(3):
        columns[f"Finding {at}"] = random.choice(["A", "B", "C", ""], rows)
    for at in range(24):
        gaps = random.random(rows) < (0 if at % 3 else 0.05)
        columns[f"Marker {at}"] = np.where(
            gaps, np.nan, random.normal(50, 10, rows).round(decimals)
        )
    return pd.DataFrame(columns)


def time_stamps(rows: int) -> pd.DataFrame:
    seconds = np.random.default_rng(4).integers(0, 300_000_000, rows)
    return registry(rows).assign(Admitted=np.datetime64("2010-01-01T00:00:00") + seconds)


class Case(NamedTuple):
    table: Callable[[int], pd.DataFrame]
    dialect: dict[str, str] | None = None  # pandas is told this; Prognoscope finds it out
    spelling: dict[str, object] | None = None


CASES = {
    "registry": Case(registry),
    "decimal commas": Case(registry, {"sep": ";", "decimal": ","}),
    "quoted": Case(registry, spelling={"quoting": csv.QUOTE_ALL}),
    "time stamps": Case(time_stamps),
    **{f"{n} decimals": Case(partial(measurements, decimals=n)) for n in (2, 3, 4, 6, 15)},
    "always 3 decimals": Case(partial(measurements, decimals=3), spelling={"float_format": "%.3f"}),
    "27 distinct decimals": Case(partial(genes, count=27)),
    "200 x 20,003": Case(lambda _: genes(200, 20_000)),
}


def write(path: Path, name: str, rows: int) -> None:
    table, dialect, spelling = CASES[name]
    table(rows).to_csv(path, index=False, **(dialect or {}), **(spelling or {}))


def measure(path: Path, dialect: dict[str, str], ours: bool) -> tuple[float, float, float]:
    """Seconds, peak megabytes, and the seconds of a second review."""
    start = time.process_time()
    if ours:
        table = read_table(Source(str(path)), Reading())
        table.summary()
        if errors := review(table, SETUP).errors:
            raise RuntimeError(errors[0])
    else:
        pd.read_csv(path, **dialect)
    first = time.process_time()
    if ours:
        review(table, SETUP)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return first - start, peak, time.process_time() - first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--case", action="append", choices=CASES, help="By default, all.")
    options = parser.parse_args()
    context = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
    ):
        path = Path(folder, "table.csv")
        for name in options.case or CASES:
            pool.submit(write, path, name, options.rows).result()
            dialect = CASES[name].dialect or {}
            runs = [
                [pool.submit(measure, path, dialect, ours).result() for ours in (False, True)]
                for _ in range(options.repeats)
            ]
            peer, own = np.min(runs, axis=0)
            print(
                f"{name}: {own[0]:.1f} s against {peer[0]:.1f} s ({own[0] / peer[0]:.1f}x),"
                f" {own[1]:.0f} MB against {peer[1]:.0f} MB ({own[1] / peer[1]:.1f}x),"
                f" next review {own[2]:.2f} s"
            )


if __name__ == "__main__":
    main()
