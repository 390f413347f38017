"""Which columns become predictors."""

import numpy as np
import pandas as pd
import pytest

from core.entry import range_caution, read_entry
from core.problems import Refusal
from core.reading.cohorts import build_cohort
from core.reading.review import review
from tests.reading.samples import TIME, choosing, only, patients, saying, setup_with

HONEST = ("Age (years)", "Sex", "Creatinine (mg/dL)")
FRAME = patients(200)
DEAD, DAYS = (FRAME["Status"] == "Dead").to_numpy(), FRAME[TIME].to_numpy(int)
NOISE = np.random.default_rng(5).random(200)


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("X", 1, "same value"),
        ("X", None, "empty"),
        ("X", FRAME["Age (years)"], 'repeats "Age (years)"'),
        (
            "X",
            np.where(DEAD, np.where(NOISE < 0.5, "Heart", "Lung"), ""),
            "only for patients who had",
        ),
        ("X", np.where(DEAD & (NOISE < 0.5), np.nan, NOISE), "missing only for patients who had"),
        ("X", np.where(DEAD, "Ward 9", np.where(NOISE < 0.5, "Home", "Care")), "almost perfectly"),
        ("X", DEAD + NOISE / 2, "almost perfectly"),
        ("X", (DAYS / 365.25).round(2), "with the follow-up time"),
        ("X", np.where(NOISE < 0.5, DAYS, DAYS // 3), "time of another outcome"),
        ("Died in hospital", NOISE < 0.3, "name suggests an outcome"),
        ("Went to", np.where(NOISE < 0.1, "Died", "Home"), "answers is death"),
        ("Year of birth", 1940 + (NOISE * 40).astype(int), "birth date"),
        ("Phone", (NOISE * 1e6).astype(int), "identifies"),
        ("X", np.arange(1, 201), "identifies"),
        *((name, (NOISE * 1e6).astype(int), "identifies") for name in ("Hosp No", "URN", "CHI")),
        ("Admitted", 43000 + (NOISE * 900).astype(int), "a date"),
        ("X", ["Rang his wife Mary, who will fetch him", *["Home", "Ward"] * 99, ""], "free text"),
        ("Comments", [f"Seen by team {n % 9}" for n in range(200)], "free text"),
        ("X", np.datetime64("2020-01-01") + DAYS, "a date"),
        ("X", [f"Ward {n % 70}" for n in range(200)], "70 different answers"),
    ],
)
def test_columns_that_start_switched_off(read, name, values, words):
    cohort, reviewed = build_cohort(read(FRAME.assign(**{name: values})), setup_with())
    assert cohort.schema.names == HONEST
    assert words in reviewed.left_out[name]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Troponin", DEAD + 2 * NOISE),
        ("Shock", DEAD & (NOISE < 0.15)),
        ("Lactate", np.where(np.where(DEAD, 0.2, 0.6) > NOISE, np.nan, NOISE)),
        ("Family history of sudden death", NOISE < 0.3),
        ("Mortality risk score", NOISE),
        ("Birth weight (kg)", 3 + NOISE),
        ("Smoking status", NOISE < 0.3),
        ("Platelet number", 1000 * (NOISE * 90_000).astype(int)),
        ("Graft", np.where(NOISE < 0.3, "Living donor", "Deceased donor")),
        *((name, NOISE) for name in ("Dead space", "Age at last birthday", "Street drugs (years)")),
        *((name, NOISE) for name in ("Outcome scale at admission", "Time to treatment")),
        *((name, NOISE) for name in ("N", "time", "index", "1", 'a "b"', "=A1", "<b>")),
    ],
)
def test_columns_that_stay_on(read, name, values):
    cohort, _ = build_cohort(read(FRAME.assign(**{name: values})), setup_with())
    assert cohort.schema.names == (*HONEST, name)


@pytest.mark.parametrize("earlier", [True, False])
def test_another_outcome_is_known_by_its_values_whatever_its_names(read, earlier):
    happened = NOISE < 0.4 if earlier else DEAD & (NOISE < 0.4)
    other = np.where(happened, DAYS // 2, DAYS) if earlier else DAYS + 50 * (DEAD & ~happened)
    cohort, _ = build_cohort(read(FRAME.assign(A=happened, B=other)), setup_with())
    assert cohort.schema.names == HONEST


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("Autopsy", DEAD & (NOISE < 0.3), "Everyone with one of its answers"),
        ("Length of stay", NOISE, "only at discharge"),
        ("Days to study entry", NOISE, "entry time"),
        ("Lactate", np.where(NOISE < 0.7, np.nan, NOISE), "More than half"),
    ],
)
def test_columns_that_stay_on_with_a_caution(read, name, values, words):
    cohort, reviewed = build_cohort(read(FRAME.assign(**{name: values})), setup_with())
    assert name in cohort.schema.names
    assert only(saying(words, reviewed.problems)).column == name


def test_a_small_cohort_keeps_thousands_of_genes(read):
    frame = patients(24)
    random = np.random.default_rng(1)
    genes = pd.DataFrame(random.normal(size=(24, 5000)).round(2)).add_prefix("G")
    genes["G0"] += 2.5 * (frame["Status"] == "Dead")
    reviewed = review(read(pd.concat([frame, genes], axis=1)), setup_with())
    assert list(reviewed.left_out) == ["Patient ID"]


def test_choosing_against_the_advice(read):
    table = read(FRAME.assign(Leak=DEAD, Flat=1))
    cohort, reviewed = build_cohort(table, setup_with(predictors=("leak", "Flat", "Sex")))
    assert cohort.schema.names == ("Sex", "Leak")
    assert only(saying("almost perfectly", reviewed.problems)).severity == "caution"
    assert saying('"Flat"', reviewed.problems)
    for wrong in ("Patient ID", "Status", "Sexx"):
        errors = review(table, setup_with(predictors=("Sex", wrong))).errors
        assert (only(errors).field, only(errors).column) == ("predictors", wrong)
    assert only(review(table, setup_with(predictors=())).errors).field == "predictors"


def test_a_correction_for_an_absent_column_is_an_error(read):
    setup = setup_with(reading=choosing("Age", missing=("-9",)))
    assert only(review(read(FRAME), setup).errors).field == "columns"


def test_variables_block_the_impossible_and_only_caution_the_extreme(read):
    cohort, _ = build_cohort(read(FRAME.assign(Code=1 + (NOISE < 0.5))), setup_with())
    age, sex, creatinine, code = cohort.schema.variables
    assert (age.label, age.unit, age.seen, age.whole) == ("Age", "years", (30, 89), True)
    assert (sex.levels, creatinine.whole) == (("Female", "Male"), False)
    assert range_caution(creatinine, read_entry(creatinine, "12"))
    for variable, typed in ((age, "700"), (creatinine, "-1"), (creatinine, "88"), (code, "0")):
        with pytest.raises(Refusal, match="not plausible"):
            read_entry(variable, typed)


def test_the_users_range_label_and_type_are_kept(read):
    reading = choosing("Age (years)", label="Age at entry", unit="y", lowest=18, highest=100)
    age = build_cohort(read(FRAME), setup_with(reading=reading))[0].schema.variables[0]
    assert (age.title, age.possible) == ("Age at entry (y)", (18, 100))
    table = read(FRAME.assign(Stage=[10, 2] * 100))
    cohort, _ = build_cohort(table, setup_with(reading=choosing("Stage", kind="category")))
    assert cohort.schema.variables[-1].levels == ("2", "10")


def test_adding_a_million_only_shifts_a_column(read):
    shifted = FRAME.assign(**{name: FRAME[name] + 1_000_000 for name in HONEST[::2]})
    before, after = (build_cohort(read(frame), setup_with())[0] for frame in (FRAME, shifted))
    assert after.values - [1e6, 0, 1e6] == pytest.approx(before.values, abs=1e-6)
    assert read_entry(after.schema.variables[0], "1000095") == 1_000_095


def test_ids_rounded_by_a_spreadsheet_never_cost_a_patient(read):
    table = read(FRAME.assign(**{"Patient ID": [f"1.{n // 2:05}E+11" for n in range(200)]}))
    assert "rounded" in only(review(table, setup_with(leave_out_faulty=True)).errors).message
