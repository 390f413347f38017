"""Real exports and cohorts, against the readings published with them."""

import pytest

from core.reading.cohorts import build_cohort
from core.reading.review import review
from core.reading.table import read_table
from core.setup import FollowUp, Reading, Setup, Source
from tests.reading.samples import shown, summaries
from tests.sources import shared

METABRIC = "cbioportal/brca_metabric_data_clinical_patient.txt"
LIVER = "delimited/liver_panel_semicolon_decimal_comma.csv"
CALIPER = "delimited/caliper_reference_intervals_latin1.csv"


def opened(file):
    return read_table(Source(str(shared(file))), Reading())


@pytest.mark.parametrize(
    ("file", "rows", "columns", "name", "fact", "expected"),
    [
        ("redcap/longitudinal_raw.csv", 18, 125, "study_id", "distinct", 3),
        ("redcap/repeating_raw.csv", 17, 15, "conc", "unit", "ppm"),
        (
            "redcap/clinical_trial_raw.csv",
            500,
            13,
            "gender",
            "levels",
            {"Female": 260, "Male": 240},
        ),
        ("redcap/decimal_comma_raw.csv", 4, 6, "height", "lowest", 1.54),
        ("spss/electric.sav", 240, 13, "VITAL10", "levels", {"ALIVE": 179, "DEAD": 61}),
        ("spss/electric.sav", 240, 13, "DAYOFWK", "missing", 130),
        ("spss/pbc.sav", 418, 20, "CHOL", "suspected_codes", {"-9": 134}),
        ("spss/testdata.sav", 5, 16, "string_miss", "missing", 3),
        ("spss/sample_missing.sav", 7, 7, "mynum", "missing", 2),
        ("stata/indo_rct_pep.dta", 602, 25, "outcome", "levels", {"no": 523, "yes": 79}),
        ("stata/missing_test.dta", 1, 9, "var6", "missing", 1),
        ("sas/sample.sas7bdat", 5, 7, "mydate", "highest", "2018-05-06"),
        ("sas/sample.xpt", 5, 7, "MYDATE", "highest", "2018-05-06"),
        ("sas/hadley.sas7bdat", 8, 7, "workshop", "levels", {"R": 4, "SAS": 4}),
        ("excel/messy_aki.xlsx", 20, 15, "DAY2GFR`", "strays", {"19 but poor collection": 1}),
        ("excel/messy_bp.xlsx", 20, 13, "Visit 3 HR", "kind", "number"),
        ("excel/messy_uc.xlsx", 30, 37, "end_k", "suspected_codes", {"-99": 1}),
        ("excel/deaths.xls", 10, 6, "Date of death", "kind", "date"),
        (LIVER, 612, 11, "Category", "levels", {"patient": 156, "reference": 456}),
        ("delimited/stroke_semicolon.csv", 829, 9, "DIED", "missing", 338),
        (METABRIC, 2509, 21, "OS_STATUS", "levels", {"0:LIVING": 837, "1:DECEASED": 1144}),
    ],
)
def test_exports(file, rows, columns, name, fact, expected):
    table = opened(f"formats/{file}")
    assert (len(table), len(table.columns)) == (rows, columns)
    assert getattr(summaries(table)[name], fact) == expected


@pytest.mark.parametrize(
    ("file", "name", "row", "expected"),
    [
        (CALIPER, "LABUNIT", 0, "µmol/L"),
        (LIVER, "ALB_Test", 0, "39.9"),
        ("delimited/stroke_semicolon.csv", "DIED", 0, "1991-01-07"),
        ("excel/messy_aki.xlsx", "dob", 2, "1970-05-05"),
        ("excel/messy_uc.xlsx", "pat_id", 0, "001"),
        ("spss/sample_missing.sav", "mydate", 1, "1880-05-06"),
    ],
)
def test_cells(file, name, row, expected):
    assert shown(opened(f"formats/{file}"), name)[row] == expected


def test_stroke_follow_up_to_the_end_of_the_study():
    outcome = FollowUp(start_date="DSTR", end_date="DIED", study_end="1996-01-01")
    table = opened("formats/delimited/stroke_semicolon.csv")
    cohort, _ = build_cohort(table, Setup("risk", outcome=outcome))
    assert (len(cohort), cohort.outcome.events) == (829, 829 - 338 - 6)
    assert (cohort.outcome.time == 0).sum() == 25


def test_metabric_leaves_out_the_vital_status_and_those_without_an_outcome():
    outcome = FollowUp(time="OS_MONTHS", status="OS_STATUS", event=("1:DECEASED",))
    reviewed = review(opened(f"formats/{METABRIC}"), Setup("risk", outcome=outcome))
    assert list(reviewed.left_out) == ["PATIENT_ID", "VITAL_STATUS"]
    assert reviewed.flow.excluded == {"No outcome recorded": 528}
    assert reviewed.setup.outcome.time_unit == "months"


# In each, the outcomes are the pairs of time and status that follow the ID and the entry.
@pytest.mark.parametrize(
    ("file", "first", "outcomes", "also_off"),
    [
        ("actg320", 1, 2, []),
        ("flchain", 1, 1, ["Cause of death"]),
        ("pbc", 2, 1, []),
        ("whas500", 1, 1, []),
        ("nwtco", 1, 1, []),
        ("breast_gene_expression", 1, 1, []),
        ("breast_rotterdam_development", 1, 1, []),
        ("breast_gbsg_validation", 1, 1, []),
        ("multistate_colon", 1, 2, []),
        ("multistate_mgus", 1, 2, []),
        ("multistate_transplant_ebmt3", 1, 2, []),
        ("multistate_hiv_amsterdam", 2, 3, []),
    ],
)
def test_leaks_are_off_and_everything_else_is_on(file, first, outcomes, also_off):
    table = opened(f"cohorts/{file}.csv")
    names = list(summaries(table))[first : first + 2 * outcomes]
    for time, status in zip(names[::2], names[1::2], strict=True):
        levels = table.find(status).levels
        event = tuple(level for level in levels if level in ("Yes", "Dead"))
        censored = tuple(level for level in levels if level not in event)
        outcome = FollowUp(time=time, status=status, event=event, censored=censored)
        _, reviewed = build_cohort(table, Setup("risk", outcome=outcome))
        assert set(reviewed.left_out) == {"Patient ID", *names, *also_off} - {time, status}
