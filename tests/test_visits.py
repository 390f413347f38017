"""Every layout of visits gives the same cohort, and nothing leaks past the landmark."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulated import simulate_visits
from core.prepare.summaries import summarise
from core.problems import Refusal
from core.reading.cohorts import build_cohort, match_patients
from core.reading.review import review
from core.reading.table import read_table
from core.setup import FollowUp, Setup, Source, Visits
from tests.cohorts import OUTCOME, saved

SETUP = Setup(
    "biomarkers",
    id="Patient ID",
    outcome=OUTCOME,
    visits=Visits("365", "Visit day"),
    horizons=("300",),
)
MARKERS = ["Marker 1", "Marker 2", "Marker 3"]
LONG = simulate_visits(60)
PATIENTS = LONG.drop(columns=["Visit day", *MARKERS]).drop_duplicates()
VISITS = LONG[["Patient ID", "Visit day", *MARKERS]]


def opened(folder, table, visits=None):
    second = None if visits is None else Source(saved(visits, folder, "visits.csv"))
    return read_table(Source(saved(table, folder), visits=second), SETUP.reading)


def with_visits(**choices):
    return replace(SETUP, visits=replace(SETUP.visits, **choices))


def as_frame(cohort):
    frame = pd.DataFrame(cohort.values, cohort.ids, cohort.schema.names).sort_index(axis=1)
    return frame.assign(time=cohort.outcome.time, event=cohort.outcome.event).sort_index()


def built(folder, table, visits=None, setup=SETUP):
    return as_frame(build_cohort(opened(folder, table, visits), setup)[0])


def said(folder, table, visits=None, setup=SETUP):
    return " | ".join(
        f"{p.severity}: {p}" for p in review(opened(folder, table, visits), setup).problems
    )


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return built(tmp_path_factory.mktemp("long"), LONG)


def test_summaries_worked_by_hand():
    patient, time = np.array([0, 0, 0, 0, 1, 3, 3]), np.array([6.0, 0, 2, 2, 5, 1, 1])
    found = summarise(patient, time, np.array([13.0, 1, 3, 5, 7, 2, 4]), 4)
    # Patient 0 has 1, 4 and 13 at times 0, 2 and 6. Patient 3 has two values at one time.
    nan = np.nan
    expected = {"first": [1, 7, nan, 3], "mean": [6, 7, nan, 3], "last": [13, 7, nan, 3]}
    expected |= {"change": [12, nan, nan, nan], "slope": [57 / 28, nan, nan, nan]}
    for name, values in expected.items():
        assert found[name] == pytest.approx(values, nan_ok=True)


@given(st.integers(0, 1000))
def test_summaries_match_pandas_in_any_order(seed):
    random = np.random.default_rng(seed)
    visits = pd.DataFrame(
        {
            "who": random.integers(0, 8, 40),
            "time": random.permutation(40) * 1.0,
            "x": random.normal(size=40),
        }
    )
    found = summarise(*(visits[name].to_numpy() for name in visits), 8)
    for who, own in visits.sort_values("time").groupby("who"):
        assert (found["mean"][who], found["last"][who]) == pytest.approx(
            (own["x"].mean(), own["x"].iloc[-1])
        )
        if len(own) > 1:
            assert found["slope"][who] == pytest.approx(np.polyfit(own["time"], own["x"], 1)[0])


def test_only_patients_still_at_risk_remain_and_time_counts_from_the_landmark(expected):
    remaining = (
        PATIENTS[PATIENTS["Follow-up (days)"] > 365]
        .set_index("Patient ID")
        .rename(index=str)
        .sort_index()
    )
    assert len(expected) == len(remaining) < 60
    assert list(expected["time"]) == list(remaining["Follow-up (days)"] - 365)
    early = LONG[LONG["Visit day"] <= 365].groupby(LONG["Patient ID"].astype(str))["Marker 1"]
    assert expected["Marker 1, change"].to_dict() == pytest.approx(
        (early.last() - early.first())[expected.index].to_dict()
    )


def laboratory_export(table, kept):
    return table.melt(kept, MARKERS, "Test", "Result").sample(frac=1, random_state=0)


def wide(name):
    columns = VISITS.pivot(index="Patient ID", columns="Visit day")
    columns.columns = [name(marker, day) for marker, day in columns.columns]
    return PATIENTS.join(columns, on="Patient ID")


def dated(table, days, name):
    dates = pd.Timestamp("2015-01-20") + pd.to_timedelta(table["Patient ID"] * 3 + days, "D")
    return table.assign(**{name: dates.dt.strftime("%d/%m/%Y")})


EXPORT = with_visits(test_name="Test", test_value="Result")
NUMBERED = {f"visit {k + 1}": str(90 * k) for k in range(11)}
LAYOUTS = {
    "unsorted": (LONG.sample(frac=1, random_state=1), None, SETUP),
    "outcome on one row": (
        LONG.assign(Status=LONG["Status"].mask(LONG["Visit day"] > 0)),
        None,
        SETUP,
    ),
    "repeated rows": (pd.concat([LONG, LONG[::3]]), None, SETUP),
    "second file": (PATIENTS, VISITS[::-1], SETUP),
    "export as a second file": (
        PATIENTS,
        laboratory_export(VISITS, ["Patient ID", "Visit day"]),
        EXPORT,
    ),
    "export alone": (laboratory_export(LONG, [*PATIENTS, "Visit day"]), None, EXPORT),
    "wide by day": (
        wide(lambda marker, day: f"{marker} day {day}"),
        None,
        with_visits(visit_time=None),
    ),
    "wide by number": (
        wide(lambda m, day: f"{m} visit {day // 90 + 1}"),
        None,
        with_visits(visit_time=None, visit_at=NUMBERED),
    ),
    "in weeks": (
        LONG.assign(**{"Visit day": LONG["Visit day"] / 7}).rename(columns={"Visit day": "Week"}),
        None,
        with_visits(visit_time="Week"),
    ),
    "by date": (
        dated(PATIENTS, 0, "Enrolled"),
        dated(VISITS, VISITS["Visit day"], "Visit day").rename(columns={"Visit day": "Seen"}),
        with_visits(visit_time="Seen", origin="Enrolled"),
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_cohort_and_the_same_list(layout, expected, tmp_path):
    table, visits, setup = LAYOUTS[layout]
    pd.testing.assert_frame_equal(built(tmp_path, table, visits, setup), expected, atol=1e-9)
    schema = build_cohort(opened(tmp_path, table, visits), setup)[0].schema
    listed = match_patients(
        opened(tmp_path, table.drop(columns=["Status", "Follow-up (days)"]), visits), schema, setup
    )
    found = pd.DataFrame(listed.values, listed.ids, schema.names).loc[expected.index]
    assert len(listed.ids) == 60 and not listed.refused
    pd.testing.assert_frame_equal(
        found.sort_index(axis=1), expected.drop(columns=["time", "event"]), atol=1e-9
    )


def test_wide_columns_can_carry_their_own_times(expected, tmp_path):
    table = wide(lambda marker, day: f"{marker}_v{day // 90}")
    table = table.assign(**{f"Visit day_v{k}": 90 * k for k in range(11)})
    pd.testing.assert_frame_equal(built(tmp_path, table), expected, atol=1e-9)


def test_follow_up_and_visits_by_date(expected, tmp_path):
    table = dated(
        dated(dated(LONG, 0, "Start"), LONG["Follow-up (days)"], "End"), LONG["Visit day"], "Seen"
    )
    outcome = FollowUp(start_date="Start", end_date="End", status="Status", event=("Dead",))
    setup = replace(with_visits(visit_time="Seen"), outcome=outcome)
    found = built(tmp_path, table.drop(columns=["Follow-up (days)", "Visit day"]), None, setup)
    pd.testing.assert_frame_equal(found, expected, atol=1e-9)


def test_nothing_measured_after_the_landmark_reaches_the_cohort(expected, tmp_path):
    table, late = LONG.copy(), LONG["Visit day"] > 365
    table.loc[late, [*MARKERS, "Baseline 1"]] = -5.0
    table["Biopsy"] = np.where(late, table["Follow-up (days)"] % 7, np.nan)
    pd.testing.assert_frame_equal(built(tmp_path, table), expected)


def test_one_visit_gives_a_missing_change_and_none_leaves_the_patient_out(expected, tmp_path):
    one, none = (int(each) for each in expected.index[:2])
    table = LONG[~(LONG["Patient ID"].eq(one) & LONG["Visit day"].between(1, 365))]
    table = table[~(table["Patient ID"].eq(none) & (table["Visit day"] <= 365))]
    table = pd.concat([table, LONG[LONG["Patient ID"] == none][:1].assign(**{"Visit day": 366})])
    found = built(tmp_path, table)
    assert np.isnan(
        found.loc[str(one), ["Marker 1, change", "Marker 1, slope"]].astype(float)
    ).all()
    assert str(none) not in found.index and "No visit by the landmark" in said(tmp_path, table)


def changed(row, **cells):
    table = LONG.astype(object)
    for name, value in cells.items():
        table.loc[row, name.replace("_", " ")] = value
    return table


FIRST = int(LONG.index[LONG["Follow-up (days)"] > 365][0])


@pytest.mark.parametrize(
    ("table", "visits", "setup", "words"),
    [
        (
            changed(FIRST + 1, Visit_day=0),
            None,
            SETUP,
            f'caution: Rows {FIRST + 2} and {FIRST + 3}, "Marker 1": A patient has two values',
        ),
        (
            changed(FIRST + 1, Visit_day=None),
            None,
            SETUP,
            f'error: Row {FIRST + 3}, "Visit day": This visit has no time',
        ),
        (
            changed(FIRST + 1, Visit_day=99_000),
            None,
            SETUP,
            f"caution: Row {FIRST + 3}: This visit is after",
        ),
        (changed(FIRST, Marker_1="high"), None, SETUP, f'error: Row {FIRST + 2}, "Marker 1"'),
        (
            changed(FIRST + 1, Status="Dead" if LONG["Status"][FIRST] == "Alive" else "Alive"),
            None,
            SETUP,
            f'error: Row {FIRST + 2}, "Status": This differs',
        ),
        (
            changed(FIRST + 1, Patient_ID=None),
            None,
            SETUP,
            f'error: Row {FIRST + 3}, "Patient ID": This visit has no ID',
        ),
        (PATIENTS[1:], VISITS, SETUP, "not in the patient file, so the visit is ignored"),
        (
            PATIENTS,
            VISITS.assign(**{"Patient ID": VISITS["Patient ID"] + 500}),
            SETUP,
            "No ID in the visits file",
        ),
        (PATIENTS, dated(VISITS, VISITS["Visit day"], "Visit day"), SETUP, "The visits have dates"),
        (LAYOUTS["wide by number"][0], None, with_visits(visit_time=None), "do not say when"),
        (LONG, None, with_visits(landmark=""), "No landmark is chosen"),
        (LONG, None, with_visits(landmark="0"), "No variable changes"),
    ],
)
def test_odd_visits_are_handled_by_a_rule_or_refused_with_their_rows(
    table, visits, setup, words, tmp_path
):
    assert words in said(tmp_path, table, visits, setup)


def test_a_test_in_two_units_is_never_mixed(tmp_path):
    export = laboratory_export(VISITS, ["Patient ID", "Visit day"]).assign(Unit="mg/dL")
    export.loc[export["Test"].eq("Marker 1") & (export["Patient ID"] % 2 == 0), "Unit"] = "umol/L"
    columns = set(built(tmp_path, PATIENTS, export, EXPORT))
    assert {"Marker 1 (mg/dL), mean", "Marker 1 (umol/L), mean"} <= columns


def test_the_user_can_say_that_a_column_is_baseline(tmp_path):
    columns = set(built(tmp_path, LONG, None, with_visits(baseline=("marker 3",))))
    assert "Marker 3" in columns and "Marker 3, mean" not in columns
    with pytest.raises(Refusal, match="no such column"):
        built(tmp_path, LONG, None, with_visits(repeated=("Marker 9",)))


def test_ids_written_with_a_decimal_point_find_their_patients(tmp_path, expected):
    found = built(tmp_path, PATIENTS, VISITS.astype({"Patient ID": float}))
    pd.testing.assert_frame_equal(found, expected)
