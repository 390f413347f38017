"""The review of rows and their outcome."""

import numpy as np
import pandas as pd
import pytest

from core.problems import Refusal
from core.reading.cohorts import build_cohort
from core.reading.review import review
from core.reading.sample_size import patients_needed
from core.setup import Design, RowFilter, Setup
from tests.reading.samples import TIME, choosing, only, patients, saying, setup_with

DATED = {"time": None, "start_date": "In", "end_date": "Out"}


def dated():
    frame = patients()
    frame["In"] = pd.Timestamp("2020-01-15")
    frame["Out"] = frame["In"] + pd.to_timedelta(frame[TIME].astype(int), "D")
    return frame.drop(columns=TIME).astype({"In": str, "Out": str}), frame[TIME].tolist()


def test_an_empty_setup_says_what_is_missing_and_still_lists_candidates(read):
    reviewed = review(read(patients()), Setup("risk"))
    assert {error.field for error in reviewed.errors} == {"time", "status"}
    assert reviewed.setup.id == "Patient ID"
    assert len(reviewed.candidates) == 6
    assert reviewed.flow is None


def test_what_follows_from_the_file_is_filled_in(read):
    frame = patients(1000)
    typed = {"time": " follow-up (DAYS)", "event": ("dead ",)}
    reviewed = review(read(frame), setup_with(typed))
    outcome = reviewed.setup.outcome
    assert (outcome.time, outcome.time_unit) == (TIME, "days")
    assert (outcome.event, outcome.censored) == (("Dead",), ("Alive",))
    assert reviewed.setup.horizons == ("365",)
    assert reviewed.flow.events == (frame["Status"] == "Dead").sum()
    assert reviewed.longest_horizon == sorted(frame[TIME])[-10]
    curve = only(reviewed.kaplan_meier.series)
    assert len(curve.x) <= 200
    assert curve.y[0] == 1 > curve.y[100] > curve.y[-1]


@pytest.mark.parametrize(
    ("outcome", "field", "words"),
    [
        ({"event": ()}, "event", '"Alive" (28), "Dead" (32)'),
        ({"event": ("Daed",)}, "event", 'Did you mean "Dead"'),
        ({"time": "Follow-up"}, "time", f'Did you mean "{TIME}"'),
        ({"time_unit": "years"}, "time_unit", "is in days"),
        ({"censored": ("Dead",)}, "censored", "as the event and as censored"),
        ({"competing": ("Dead",)}, "competing", "competing event"),
        ({"time": "Sex"}, "time", "no numbers"),
        ({"end_date": "Sex"}, "time", "given twice"),
    ],
)
def test_wrong_choices(read, outcome, field, words):
    error = only(review(read(patients()), setup_with(outcome)).errors)
    assert error.field == field
    assert words in str(error)


@pytest.mark.parametrize(("event", "other"), [(1, 2), (0, 1), ("1:DECEASED", "0:LIVING")])
def test_the_named_value_is_the_event_whatever_the_coding(read, event, other):
    frame = patients()
    dead = frame["Status"] == "Dead"
    frame["Status"] = np.where(dead, event, other)
    cohort, _ = build_cohort(read(frame), setup_with({"event": (str(event),)}))
    assert cohort.outcome.event.tolist() == dead.tolist()


def test_a_third_status_must_be_named(read):
    frame = patients()
    frame.loc[:2, "Status"] = "Transplant"
    table = read(frame)
    for censored in ((), ("Alive",)):
        error = only(review(table, setup_with({"censored": censored})).errors)
        assert '"Transplant" (3)' in error.message
    cohort, _ = build_cohort(table, setup_with({"censored": ("Alive", "Transplant")}))
    assert not cohort.outcome.event[:3].any()


def test_a_status_left_blank_for_survivors_does_not_drop_them(read):
    table = read(patients().replace("Alive", ""))
    assert only(review(table, setup_with()).errors).field == "censored"
    assert len(build_cohort(table, setup_with({"censored": ("blank",)}))[0]) == 60


@pytest.mark.parametrize(("name", "field"), [("time", "time_unit"), ("Time (hours)", "time")])
def test_a_time_unit_is_not_assumed(read, name, field):
    table = read(patients().rename(columns={TIME: name}))
    assert only(review(table, setup_with({"time": name})).errors).field == field


@pytest.mark.parametrize(
    ("column", "cell", "reason"),
    [
        (TIME, -4, "A negative time"),
        (TIME, ">60", "An inexact time"),
        (TIME, "lost", f'Not a number in "{TIME}"'),
        ("Age (years)", 700, 'Impossible value in "Age (years)"'),
        ("Creatinine (mg/dL)", "clotted", 'Not a number in "Creatinine (mg/dL)"'),
    ],
)
def test_a_faulty_row_is_refused_or_left_out_and_counted(read, column, cell, reason):
    frame = patients()
    frame.loc[15, column] = cell
    with pytest.raises(Refusal) as refused:
        build_cohort(read(frame), setup_with())
    assert str(refused.value).startswith(f'Row 17, "{column}": "{cell}"')
    cohort, reviewed = build_cohort(read(frame), setup_with(leave_out_faulty=True))
    assert (len(cohort), reviewed.flow.excluded) == (59, {reason: 1})
    assert not saying(f'"{cell}"', reviewed.problems)


def test_a_fault_blocks_only_in_a_column_and_a_row_that_are_used(read):
    frame = patients()
    frame.loc[0, ["Age (years)", "Sex"]] = "old", "Male"
    table, women = read(frame), (RowFilter("sex", ("FEMALE",)),)
    assert review(table, setup_with()).errors
    assert not review(table, setup_with(exclude=("age (years)",))).errors
    assert not review(table, setup_with(include=women)).errors
    assert not review(table, setup_with(reading=choosing("Age (years)", missing=("old",)))).errors


def test_time_zero_is_kept_and_rows_without_an_outcome_are_named(read):
    frame = patients()
    frame.loc[0, TIME], frame.loc[1, TIME], frame.loc[2, "Status"] = 0, None, "NA"
    cohort, reviewed = build_cohort(read(frame), setup_with())
    assert cohort.outcome.time[0] == 0
    assert reviewed.flow.excluded == {"No outcome recorded": 2}
    assert only(saying("No outcome", reviewed.problems)).rows == (3, 4)


def test_too_little_outcome_is_refused_plainly(read):
    frame = patients()
    frame["Status"] = ["Dead"] + ["Alive"] * 59
    assert saying("Only one patient", review(read(frame), setup_with()).errors)
    without = setup_with(include=(RowFilter("Status", ("Alive",)),))
    assert saying("No patient had", review(read(frame), without).errors)
    assert saying(
        "same follow-up", review(read(patients().assign(**{TIME: 5})), setup_with()).errors
    )
    assert saying("Fewer than 10", review(read(patients(8)), setup_with()).errors)


def test_a_horizon_at_which_all_survivors_are_censored_is_the_last_supported(read):
    frame = patients()
    frame[TIME] = np.where(frame["Status"] == "Alive", 30, frame[TIME] % 25 + 1)
    table = read(frame)
    assert not review(table, setup_with(horizons=("30",))).errors
    error = only(review(table, setup_with(horizons=("31",))).errors)
    assert (error.field, error.remedy) == ("horizons", "The longest supported is 30 days.")


def test_the_longest_horizon_on_offer_is_accepted(read):
    table = read(patients().assign(**{TIME: np.arange(1, 61) / 7}))
    offered = only(review(table, setup_with(horizons=("99",))).errors).remedy.split()[-2]
    assert float(offered) == pytest.approx(51 / 7, abs=1e-4)
    assert not review(table, setup_with(horizons=(offered,))).errors


@pytest.mark.parametrize("horizons", [("soon",), ("0",), ("0.001",), ("90", "90.0")])
def test_horizons_that_make_no_sense(read, horizons):
    assert only(review(read(patients()), setup_with(horizons=horizons)).errors).field == "horizons"


def test_follow_up_from_dates(read):
    frame, days = dated()
    cohort, reviewed = build_cohort(read(frame), setup_with(DATED))
    assert (cohort.outcome.time.tolist(), reviewed.setup.outcome.time_unit) == (days, "days")
    cohort, _ = build_cohort(read(frame), setup_with(DATED | {"time_unit": "years"}))
    assert cohort.outcome.time * 365.25 == pytest.approx(days)
    frame.loc[3, "Out"], frame.loc[4, "Out"] = "2019-12-31", "9999-12-31"
    assert {error.rows for error in review(read(frame), setup_with(DATED)).errors} == {(5,), (6,)}


def test_without_a_status_an_end_date_is_the_event(read):
    frame, days = dated()
    dead = (frame.pop("Status") == "Dead").to_numpy()
    frame["Seen"], frame["Out"] = frame["Out"].where(~dead), frame["Out"].where(dead)
    table, no_status = read(frame), DATED | {"status": None, "event": ()}
    outcome = build_cohort(table, setup_with(no_status | {"last_contact": "Seen"}))[0].outcome
    assert (outcome.time.tolist(), outcome.event.tolist()) == (days, dead.tolist())
    outcome = build_cohort(table, setup_with(no_status | {"study_end": "2021-01-14"}))[0].outcome
    assert outcome.time.tolist() == np.where(dead, np.minimum(days, 365), 365).tolist()
    assert outcome.event.tolist() == (dead & (np.array(days) <= 365)).tolist()


def test_an_event_without_its_date_is_not_moved_to_the_end_of_the_study(read):
    frame, _ = dated()
    frame.loc[0, ["Status", "Out"]] = "Dead", None
    setup = setup_with(DATED | {"study_end": "2023-01-01"})
    assert only(review(read(frame), setup).errors).rows == (2,)


def test_delayed_entry(read):
    frame = patients().assign(Entry=0)
    frame.loc[:2, TIME], frame.loc[:3, "Entry"] = [0, 50, 50], [0, 20, 50, 800]
    table = read(frame)
    assert only(review(table, setup_with({"entry": "Entry"})).errors).rows == (5,)
    cohort, reviewed = build_cohort(table, setup_with({"entry": "Entry"}, leave_out_faulty=True))
    assert cohort.outcome.entry[:3].tolist() == [0, 20, 0]
    assert list(reviewed.flow.excluded.values()) == [1, 1]
    assert "Entry" not in cohort.schema.names


def test_a_patient_on_two_rows(read):
    frame = patients()
    frame.loc[9, "Patient ID"] = "P002"
    assert only(review(read(frame), setup_with()).errors).rows == (4, 11)
    cohort, _ = build_cohort(read(frame), setup_with(leave_out_faulty=True))
    assert cohort.outcome.time.tolist() == frame[TIME].drop(9).tolist()
    pasted = pd.concat([frame, frame[:1]]).drop(columns="Patient ID")
    assert only(saying("copies", review(read(pasted), setup_with()).problems)).rows == (2, 62)


def test_the_name_of_the_study_is_not_the_patients_id(read):
    frame = patients()
    frame.insert(0, "Study ID", "brca")
    assert review(read(frame), setup_with()).setup.id == "Patient ID"
    assert not review(read(frame.drop(columns="Patient ID")), setup_with()).errors


def test_filters_count_each_row_under_its_first_reason(read):
    frame = patients(200)
    include = (RowFilter("Sex", ("Male",)), RowFilter("Age (years)", lowest="40", highest="80"))
    flow = review(read(frame), setup_with(include=include)).flow
    men = frame[frame["Sex"] == "Male"]
    inside = men["Age (years)"].between(40, 80).sum()
    assert list(flow.excluded.values()) == [200 - len(men), len(men) - inside]
    assert (flow.rows, flow.patients) == (200, inside)
    for wrong in (RowFilter("Sex", ("Mael", "Female")), RowFilter("Age (years)", lowest="old")):
        assert only(review(read(frame), setup_with(include=(wrong,))).errors).field == "include"


@pytest.mark.parametrize(
    ("kind", "written", "split_by", "sites"),
    [
        ("by-site", ["York", "Ely"], [1, 0], ("Ely", "York")),
        ("by-date", ["1970-01-11", "1971-01-01"], [10, 365], ()),
        ("by-date", [1970, 1971], [0, 365], ()),
    ],
)
def test_the_split_column_is_no_predictor(read, kind, written, split_by, sites):
    table = read(patients().assign(Split=written * 30))
    cohort, _ = build_cohort(table, setup_with(design=Design(kind, "split")))
    assert (cohort.split_by[:2].tolist(), cohort.sites) == (split_by, sites)
    assert "Split" not in cohort.schema.names
    assert only(review(table, setup_with(design=Design(kind))).errors).field == "split_column"


def test_rileys_sample_size(read):
    # With a tenth having the event: R2max = 1 - exp(0.2 (ln 0.1 - 1)) = 0.48342, R2 = 0.072513,
    # and 10 / (-0.1 ln(1 - 0.072513 / 0.9)) = 1190.5. One parameter leaves 1.96^2 / 0.01 = 384.2.
    assert patients_needed(10, 0.1, 0.1) == 1191
    assert patients_needed(1, 0.1, 0.5) == 385
    reviewed = review(read(patients()), setup_with())
    assert reviewed.patients_needed > 60
    assert only(saying("Riley", reviewed.problems)).severity == "caution"
