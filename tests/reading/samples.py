"""A small invented cohort, and short ways to look at what was read."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.setup import ColumnChoice, FollowUp, Reading, Setup

TIME = "Follow-up (days)"
OUTCOME = FollowUp(time=TIME, status="Status", event=("Dead",))


def patients(count=60, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "Patient ID": [f"P{number:03}" for number in range(count)],
            TIME: random.integers(1, 700, count),
            "Status": random.choice(["Alive", "Dead"], count),
            "Age (years)": random.integers(30, 90, count),
            "Sex": random.choice(["Male", "Female"], count),
            "Creatinine (mg/dL)": random.uniform(0.5, 2, count).round(2),
        }
    ).astype(object)


def setup_with(outcome=None, **choices):
    return Setup("risk", outcome=replace(OUTCOME, **(outcome or {})), **choices)


def choosing(name, **choice):
    return Reading(columns={name: ColumnChoice(**choice)})


def cells(table):
    return table.window(range(len(table)), range(len(table.columns)))[1]


def shown(table, name):
    at = table.columns.index(table.find(name))
    return [row[at] for row in cells(table)]


def summaries(table):
    return {column.name: column for column in table.summary().columns}


def one_column(*values, name="Value"):
    """As semicolon-separated text, so that commas need no quotes."""
    return f"ID;{name}\n" + "".join(f"P{row};{value}\n" for row, value in enumerate(values))


def only(problems):
    (problem,) = problems
    return problem


def saying(words, problems):
    return [problem for problem in problems if words in str(problem)]
