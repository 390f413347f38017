"""Ward lists and validation cohorts, read in a stored model's terms."""

from dataclasses import replace

import numpy as np
import pytest

from core.problems import Refusal
from core.reading.cohorts import build_cohort, match_cohort, match_patients
from core.setup import ColumnChoice, Reading, RowFilter
from tests.reading.samples import TIME, only, patients, saying, setup_with

FRAME = patients().assign(
    Smokes=["Yes", "no", "Unknown", "", "Y"] * 12,
    Receptor=["+", "-", "-"] * 20,
    Stage=["1", "2", "3a", "3b"] * 15,
    Copper=[-9, *range(100, 395, 5)],
)
READING = Reading(missing=("-9",), columns={"Smokes": ColumnChoice(merges={"Y": "Yes"})})


@pytest.fixture
def trained(read):
    cohort, reviewed = build_cohort(read(FRAME), setup_with(reading=READING))
    assert len(cohort.schema.variables) == 7
    return cohort, reviewed.setup


def test_one_row_in_any_column_order_reads_as_it_did_in_training(read, trained):
    cohort, setup = trained
    ward = FRAME.drop(columns=[TIME, "Status"]).iloc[:, ::-1].rename(columns=str.upper)
    for row in range(6):
        listed = match_patients(read(ward[row : row + 1]), cohort.schema, setup)
        np.testing.assert_array_equal(listed.values, cohort.values[row : row + 1])
        assert (listed.ids, listed.refused) == ([f"P00{row}"], {})


def test_a_bad_cell_refuses_its_patient_only(read, trained):
    cohort, setup = trained
    ward = FRAME[:7].astype(object)
    bad = [("Sex", "Other"), ("Age (years)", 700), ("Copper", "high"), ("Copper", 999)]
    bad += [("Copper", "120 mg"), ("Sex", "unknown"), ("Age (years)", None)]
    for row, (column, cell) in enumerate(bad):
        ward.loc[row, column] = cell
    listed = match_patients(read(ward), cohort.schema, setup)
    assert list(listed.refused) == [0, 1, 2, 3, 4]
    assert 'known answers are "Female", "Male"' in listed.refused[0]
    assert "700 years is not plausible" in listed.refused[1]
    assert '"high" is not a number' in listed.refused[2]
    assert np.isnan(listed.values[[5, 6], [1, 0]]).all()


def test_a_shifted_row_is_not_scored(read, trained):
    cohort, setup = trained
    text = FRAME[:3].to_csv(index=False).replace("P001,", "P001,,")
    assert list(match_patients(read(text), cohort.schema, setup).refused) == [1]


def test_missing_and_doubled_columns_are_refused_by_name(read, trained):
    cohort, setup = trained
    with pytest.raises(Refusal, match=r'"Age \(years\)".*Did you mean "Age \(months\)"'):
        match_patients(
            read(FRAME.rename(columns={"Age (years)": "Age (months)"})), cohort.schema, setup
        )
    with pytest.raises(Refusal, match=r'"Sex".*"Sex \[1\]"'):
        match_patients(read(FRAME.rename(columns={"Status": "Sex"})), cohort.schema, setup)


def test_an_ambiguous_number_in_a_ward_list_is_asked_about(read, trained):
    cohort, setup = trained
    text = FRAME[1:2].assign(**{"Creatinine (mg/dL)": "1,250"}).to_csv(index=False, sep=";")
    with pytest.raises(Refusal) as refused:
        match_patients(read(text), cohort.schema, setup)
    assert only(refused.value.problems).field == "decimal_mark"


def test_ids_keep_their_zeros_and_rows_stand_in_for_them(read, trained):
    cohort, setup = trained
    listed = match_patients(
        read(FRAME[:2].assign(**{"Patient ID": ["007", "7"]})), cohort.schema, setup
    )
    assert listed.ids == ["007", "7"]
    listed = match_patients(read(FRAME[:2].drop(columns="Patient ID")), cohort.schema, setup)
    assert (listed.id_title, listed.ids) == ("Row", ["2", "3"])


def test_filters_drop_rows_from_a_cohort_but_only_caution_a_ward_list(read, trained):
    cohort, setup = trained
    setup = replace(setup, include=(RowFilter("Receptor", ("-",)),))
    listed = match_patients(read(FRAME), cohort.schema, setup)
    assert len(listed.ids) == 60
    assert len(only(saying("may not apply", listed.problems)).rows) == 20
    assert len(match_cohort(read(FRAME), cohort.schema, setup)[0]) == 40


def test_a_validation_cohort_counts_those_who_cannot_be_scored(read, trained):
    cohort, setup = trained
    other = FRAME.copy()
    other.loc[4, "Sex"] = "Intersex"
    matched, flow, problems = match_cohort(read(other), cohort.schema, setup)
    np.testing.assert_array_equal(matched.values, np.delete(cohort.values, 4, axis=0))
    assert (flow.rows, flow.patients) == (60, 59)
    assert not saying("Intersex", problems)
    with pytest.raises(Refusal, match="not seen in training"):
        match_cohort(read(FRAME.replace({"Male": "M", "Female": "F"})), cohort.schema, setup)


def test_a_status_that_training_did_not_have_must_be_named(read, trained):
    cohort, setup = trained
    other = FRAME.copy()
    other.loc[4, "Status"] = "Transplant"
    with pytest.raises(Refusal, match="Transplant"):
        match_cohort(read(other), cohort.schema, setup)
    setup = replace(setup, outcome=replace(setup.outcome, censored=("Alive", "Transplant", "Lost")))
    assert len(match_cohort(read(other), cohort.schema, setup)[0]) == 60


def test_follow_up_named_in_another_unit_is_refused(read, trained):
    cohort, setup = trained
    with pytest.raises(Refusal, match="is in years, but the time unit is days"):
        match_cohort(read(FRAME.rename(columns={TIME: "Follow-up (years)"})), cohort.schema, setup)


def test_follow_up_in_another_unit_under_the_same_name_is_refused(read):
    frame = patients().rename(columns={TIME: "time"})
    cohort, reviewed = build_cohort(read(frame), setup_with({"time": "time", "time_unit": "days"}))
    months = frame.assign(time=frame["time"] / 30.4)
    with pytest.raises(Refusal, match="may be in another unit"):
        match_cohort(read(months), cohort.schema, reviewed.setup)
    confirmed = read(months.rename(columns={"time": "time (days)"}))
    assert saying("another unit", match_cohort(confirmed, cohort.schema, reviewed.setup)[2])
