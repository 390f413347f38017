"""A percentage is on one scale, whether typed, formatted in a workbook or kept as a fraction."""

import io

import openpyxl
import pytest

from core.reading.cohorts import build_cohort, match_patients
from tests.reading.samples import patients, setup_with, shown, summaries

PERCENTS = [row % 50 for row in range(60)]
FRACTIONS = [percent / 100 for percent in PERCENTS]


def workbook(frame, number_format):
    """The last column has the format, on the second sheet and under a title."""
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Patients & tests")
    for row in (["Audit"], [], list(frame), *frame.to_numpy().tolist()):
        sheet.append([None, *row])
    for row in sheet.iter_rows():
        row[-1].number_format = number_format
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    ("number_format", "expected", "unit"),
    [("0%", "7", "%"), ("0.0%", "7", "%"), ('0.00"%"', "0.07", ""), ("0.00", "0.07", "")],
)
def test_a_workbook_gives_the_percentage_that_it_shows(read, number_format, expected, unit):
    table = read(workbook(patients().assign(Stenosis=FRACTIONS), number_format))
    assert (shown(table, "Stenosis")[7], summaries(table)["Stenosis"].unit) == (expected, unit)


@pytest.mark.parametrize(
    ("name", "trained", "later", "expected"),
    [
        ("Stenosis", "formatted", "45%", 45),
        ("Stenosis", "formatted", "0.5%", 0.5),
        ("Stenosis", "formatted", "0.45", None),
        ("Stenosis", PERCENTS, "formatted", 45),
        ("Stenosis (%)", PERCENTS, "0.45", None),
        ("Stenosis (%)", FRACTIONS, "5%", None),
        ("Stenosis", FRACTIONS, "5%", None),
        ("Stenosis", [10 * fraction % 1 for fraction in FRACTIONS], "formatted", None),
        ("Stenosis", FRACTIONS, "0.45", 0.45),
    ],
)
def test_a_later_file_is_never_scored_a_hundred_times_off(read, name, trained, later, expected):
    def saved(frame, values, fractions):
        if values == "formatted":
            return read(workbook(frame.assign(**{name: fractions}), "0%"))
        return read(frame.assign(**{name: values}))

    cohort, reviewed = build_cohort(saved(patients(), trained, FRACTIONS), setup_with())
    assert cohort.schema.names[-1] == name
    listed = match_patients(saved(patients()[:1], later, 0.45), cohort.schema, reviewed.setup)
    assert (None if listed.refused else listed.values[0, -1]) == expected
