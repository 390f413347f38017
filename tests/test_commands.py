import os
import subprocess
import sys
from pathlib import Path

import click
import pandas as pd
import pytest

from cli.commands import commands
from tests.cohorts import OUTCOME_OPTIONS, refused, run, run_json, saved, ward
from tests.sources import shared

ROOT = Path(__file__).parents[1]
PATIENT = ["Age (years)=61", "Stage=II", "Marker 2=0,4", "Finding 4=no", "Marker 5=unknown"]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    options = ("--name", "Ward", "--effort", "quick", "--horizon", "730", "--horizon", "365.0")
    file = saved(ward(), folder)
    run_json("train", "risk", file, *OUTCOME_OPTIONS, *options, store=folder / "store")
    return folder / "store"


def test_inspect(tmp_path):
    table = ward()
    answer = run_json("inspect", saved(table, tmp_path), store=tmp_path / "store")
    columns = {column["name"]: column for column in answer["columns"]}
    assert answer["rows"] == 300 and columns["Patient ID"]["kind"] == "identifier"
    assert columns["Stage"]["levels"] == table["Stage"].value_counts().to_dict()
    assert columns["Stage"]["missing"] == table["Stage"].isna().sum()
    assert columns["Age (years)"]["max"] == table["Age (years)"].max()


def test_models_list_and_show(store):
    assert [(m["name"], m["patients"]) for m in run_json("models", "list", store=store)] == [
        ("Ward", 300)
    ]
    shown = run_json("models", "show", "ward", store=store)
    assert shown["events"] == 150 and "Patient ID" not in shown["predictors"]
    assert "Patient ID" in shown["left_out"]
    measures = {(each["measure"], each["horizon"]) for each in shown["performance"]}
    assert {("harrell_c", None), ("ipa", 730), ("ipa", 365)} <= measures
    assert "Harrell's C" in run("models", "show", "Ward", store=store).stdout
    assert 'It has "Ward"' in refused("models", "show", "Wart", store=store)


def test_assess(store):
    answer = run_json("assess", "Ward", *PATIENT, store=store)
    assert answer["horizon"] == 730 and answer["low"] < answer["risk"] < answer["high"]
    assert answer["baseline"] + sum(answer["contributions"].values()) == pytest.approx(
        answer["risk"]
    )
    assert len(answer["cautions"]) == 1 and "Marker 5" in answer["cautions"][0]
    assert (
        run_json("assess", "Ward", *PATIENT, "--horizon", 100, store=store)["risk"] < answer["risk"]
    )
    sentence = f"About {round(100 * answer['risk'])} in 100 similar patients died within 730 days."
    assert sentence in run("assess", "Ward", *PATIENT, store=store).stdout


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (["Age (years)=700", *PATIENT[1:]], "700 years is not plausible"),
        ([*PATIENT[:1], "Stage=IV", *PATIENT[2:]], '"I", "II", "III"'),
        (PATIENT[1:], 'No answer was given for "Age (years)"'),
        (["Age=61", *PATIENT[1:]], 'It has "Age (years)"'),
        ([*PATIENT, "age (years)=62"], "answered twice"),
        ([*PATIENT, "61"], 'has no "="'),
        ([*PATIENT, "--horizon", "9999"], "longest supported"),
        (
            [each.split("=")[0] + "=unknown" for each in PATIENT[:4]] + ["Marker 5=1"],
            "Age would help",
        ),
    ],
)
def test_assess_refuses(store, answers, message):
    assert message in refused("assess", "Ward", *answers, store=store)


def test_a_value_outside_the_training_range_is_cautioned(store):
    answer = run_json("assess", "Ward", "Age (years)=104", *PATIENT[1:], store=store)
    assert "outside the range in training" in answer["cautions"][0]


def test_predict_keeps_every_row_in_order_and_says_why_one_has_no_risk(store, tmp_path):
    patients = ward(30, seed=4).dropna().drop(columns=["Status", "Follow-up (days)"])[:5]
    patients["Patient ID"] = ["007", "=1+1", "C", "D", "E"]
    patients.loc[patients.index[2], "Stage"] = "IV"
    patients.loc[patients.index[3], "Age (years)"] = 700
    patients.loc[patients.index[4], "Marker 2"] = None
    out, file = tmp_path / "risks.csv", saved(patients[patients.columns[::-1]], tmp_path)
    assert run_json("predict", "Ward", file, "--out", out, store=store)["scored"] == 3
    risks = pd.read_csv(out, dtype={"Patient ID": str})
    assert list(risks) == ["Patient ID", "risk_730", "risk_365.0", "note"]
    assert list(risks["Patient ID"]) == ["007", "'=1+1", "C", "D", "E"]
    assert list(risks["risk_730"].isna()) == [False, False, True, True, False]
    assert (risks["risk_730"] > risks["risk_365.0"]).sum() == 3
    assert "IV" in risks["note"][2] and "700" in risks["note"][3] and "Marker 2" in risks["note"][4]


def test_predict_never_writes_over_its_input_or_the_store(store, tmp_path):
    file = saved(ward(10), tmp_path)
    for target in (Path(file), store):
        before = target.read_bytes()
        assert "destroy" in refused("predict", "Ward", file, "--out", target, store=store)
        assert target.read_bytes() == before


@pytest.mark.parametrize(
    ("change", "options", "messages"),
    [
        ({}, OUTCOME_OPTIONS[:4], ["--event"]),
        ({"Status": "Transplant"}, OUTCOME_OPTIONS, ["Transplant"]),
        ({}, (*OUTCOME_OPTIONS, "--competing", "Dead"), ["--competing"]),
        ({"Follow-up (days)": -4}, OUTCOME_OPTIONS, ['Row 17, "Follow-up (days)"', "-4"]),
        ({}, (*OUTCOME_OPTIONS, "--horizon", "9999"), ["--horizon"]),
        ({}, (*OUTCOME_OPTIONS, "--predictor", "Stagee"), ['"Stage"']),
    ],
)
def test_train_refuses_and_stores_nothing(change, options, messages, tmp_path):
    table, store = ward(), tmp_path / "store"
    for column, value in change.items():
        table.loc[15, column] = value
    error = refused("train", "risk", saved(table, tmp_path), "--name", "x", *options, store=store)
    assert all(message in error for message in messages), error
    assert run_json("models", "list", store=store) == []


def test_the_main_job_on_a_real_trial(tmp_path):
    outcome = ("--time", "Days to AIDS or death", "--status", "AIDS or death", "--event", "Yes")
    file, store = shared("cohorts/actg320.csv"), tmp_path / "store"
    answer = run_json("train", "risk", file, "--name", "AIDS", *outcome, store=store)
    assert (answer["patients"], answer["events"]) == (1151, 96)
    assert {"Died", "Days to death", "Patient ID"} <= set(answer["left_out"])
    assert 0.72 < answer["performance"][0]["value"] < 0.8


def test_the_command_line_needs_no_display_and_shows_no_traceback(store):
    environment = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and "QT_" not in k}
    command = [sys.executable, ROOT / "main.py", "inspect", "absent.csv", "--store", store]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 2 and "absent.csv" in result.stderr
    assert "Traceback" not in result.stderr


def every_command(group, context):
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield from (
            every_command(command, context) if isinstance(command, click.Group) else [command]
        )


def test_every_command_and_option_is_documented():
    manual = (ROOT / "docs" / "command-line.md").read_text()
    for command in every_command(commands, click.Context(commands)):
        options = [name for parameter in command.params for name in parameter.opts if "--" in name]
        assert {"--store", "--json"} <= set(options)
        assert [name for name in (command.name, *options) if name not in manual] == []
