"""States on the command line."""

import pandas as pd
import pytest

from core.studies.progression_example import EXAMPLE
from models_store.store import Store
from resources import EXAMPLES
from tests.cohorts import refused, run_json, saved

FILE = EXAMPLES / EXAMPLE.file
RECURRENCE = ("--state", "Recurrence", "Years to recurrence", "Recurrence", "yes")
DEATH = ("--state", "Death", "Years to death", "Died", "yes")
QUICK = ("--effort", "quick", "--folds", "2", "--horizon", "3")


def moves(answer):
    return [(move["from"], move["to"], move["patients"]) for move in answer["moves"]]


def test_inspect_counts_the_moves(tmp_path):
    options = (FILE, *RECURRENCE, *DEATH, "--first-state", "Well")
    answer = run_json("inspect", *options, "--structure", "competing", store=tmp_path / "store")
    assert moves(answer) == [("Well", "Recurrence", 468), ("Well", "Death", 38)]
    arrows = ("--arrow", "Well", "Recurrence", "--arrow", "Recurrence", "Death")
    answer = run_json("inspect", *options, *arrows, store=tmp_path / "store")
    assert answer["flow"]["excluded"] == {"An impossible history": 38}
    both = (*arrows, "--structure", "competing")
    assert "(--structure)" in refused("inspect", *options, *both, store=tmp_path / "store")


def test_inspect_takes_visits(tmp_path):
    outcome = ("--time", "Follow-up (months)", "--status", "Status", "--event", "Dead")
    outcome += ("--censored", "Alive", "--censored", "Transplant")
    visits = ("--id", "Patient", "--visit-time", "Visit month", "--landmark", "24")
    file = EXAMPLES / "liver_visits.csv"
    answer = run_json("inspect", file, *outcome, *visits, store=tmp_path / "store")
    assert (
        answer["flow"]["patients"]
        == (pd.read_csv(file).groupby("Patient")["Follow-up (months)"].max() > 24).sum()
    )


def test_train_names_the_missing_option(tmp_path):
    words = refused("train", "progression", FILE, "--name", "Colon", store=tmp_path / "store")
    assert "No state is given" in words and "(--state)" in words


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("states")
    file, store = saved(pd.read_csv(FILE)[:500], folder), folder / "store"
    run_json(
        "train", "progression", file, "--name", "Colon", *RECURRENCE, *DEATH, *QUICK, store=store
    )
    return store


def test_a_set_up_is_reused_with_another_structure(store):
    options = ("--name", "First", "--like", "Colon", "--structure", "competing")
    assert run_json("train", "progression", FILE, *options, store=store)["events"] == 506
    setup = Store(store).setup(Store(store).find("First").id)[0]
    assert setup.progression.arrows == (("Start", "Recurrence"), ("Start", "Death"))
    assert setup.event_phrase == 'reached "Recurrence" or "Death"'


def test_validation_takes_other_columns_and_another_unit(store, tmp_path):
    table = pd.read_csv(FILE)[500:]
    wanted = run_json("validate", "Colon", saved(table, tmp_path), store=store)
    for name in ("recurrence", "death"):
        table[f"Months to {name}"] = table.pop(f"Years to {name}") * 12
    states = [word.replace("Years", "Months") for word in (*DEATH, *RECURRENCE)]
    options = (*states, "--time-unit", "months")
    found = run_json("validate", "Colon", saved(table, tmp_path), *options, store=store)
    values = [[each["value"] for each in answer["performance"]] for answer in (found, wanted)]
    assert values[0] == pytest.approx(values[1])
