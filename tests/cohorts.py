"""Simulated files, and models trained on them, for tests to share."""

import json
from dataclasses import replace

import numpy as np
from click.testing import CliRunner

from benchmarks.simulated import simulate
from cli.commands import commands
from core.pipeline import train_from_file
from core.setup import FollowUp, Setup, Source

OUTCOME = FollowUp(time="Follow-up (days)", status="Status", event=("Dead",))
SETUP = Setup("risk", "Ward", id="Patient ID", outcome=OUTCOME, horizons=("730",), effort="quick")
OUTCOME_OPTIONS = ("--time", "Follow-up (days)", "--status", "Status", "--event", "Dead")


def ward(patients=300, seed=0, **options):
    """Numbers, a yes-or-no finding, a category of three levels, and some gaps."""
    table = simulate(patients, 5, seed=seed, **options).table()
    random = np.random.default_rng(seed)
    table["Age (years)"] = (62 + 11 * table.pop("Marker 1")).round().clip(18, 99)
    table["Stage"] = np.take(["I", "II", "III"], np.digitize(table.pop("Marker 3"), [-0.4, 0.6]))
    for column in ("Marker 2", "Stage"):
        table[column] = table[column].mask(random.random(patients) < 0.08)
    return table


def saved(table, folder, name="cohort.csv"):
    table.to_csv(folder / name, index=False)
    return str(folder / name)


def trained(table, folder, threads=None, **changes):
    return train_from_file(Source(saved(table, folder)), replace(SETUP, **changes), threads)


def answers(model, row):
    """A row of a table as it would be typed into the form."""
    return {name: str(row[name]).replace("nan", "unknown") for name in model.schema.names}


def run(*arguments, store):
    return CliRunner().invoke(commands, [*map(str, arguments), "--store", str(store)])


def run_json(*arguments, store):
    result = run(*arguments, "--json", store=store)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def refused(*arguments, store):
    result = run(*arguments, store=store)
    assert result.exit_code == 2, result.output
    assert "unexpected fault" not in result.stderr, result.stderr
    return result.stderr


def block_titled(sections, title):
    return next(block for each in sections for block in each.blocks if block.title == title)
