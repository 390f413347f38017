"""From a cell's spelling to its value."""

import datetime

import pytest

from core.reading.levels import natural_order
from core.reading.units import split_title
from core.setup import Reading
from tests.reading.samples import choosing, one_column, only, saying, shown, summaries

MEASURED = [f"{40 + row * 1.5}" for row in range(20)]


def errors(table, name="Value"):
    return [problem for problem in table.find(name).problems if problem.severity == "error"]


@pytest.mark.parametrize(
    ("written", "read_as"),
    [
        ("1,5|12,25|3", "1.5|12.25|3"),
        ("1.234,5|2.000|950", "1234.5|2000|950"),
        ("1,234.5|2,000|1,00,000", "1234.5|2000|100000"),
        ("1 234,5|1'200|−3", "1234.5|1200|-3"),
        ("0,123|1,234", "0.123|1.234"),
        ("1.5e3|2E-2|.5|+4", "1500|0.02|0.5|4"),
        ("45%|12.5 %|7", "45|12.5|7"),
        ("1.5|NA|n/a|.|[Not Available]|unknown|#DIV/0!", "1.5||||||"),
        ("<0.5|0.7|1.2|> 90|3.4|5.5", "0.5|0.7|1.2|90|3.4|5.5"),
        ("１．５|2.5", "1.5|2.5"),
    ],
)
def test_numbers(read, written, read_as):
    table = read(one_column(*written.split("|")))
    assert summaries(table)["Value"].kind == "number"
    assert shown(table, "Value") == read_as.split("|")
    assert not table.find("Value").faults


@pytest.mark.parametrize(
    ("written", "point", "comma"), [("1.234", "1.234", "1234"), ("1,234", "1234", "1.234")]
)
def test_an_ambiguous_number_is_asked_about(read, written, point, comma):
    table = read(one_column(written, 950))
    problem = only(errors(table))
    assert (problem.field, problem.rows) == ("decimal_mark", (2,))
    assert "1.234 or 1234" in problem.message
    for mark, expected in (("point", point), ("comma", comma)):
        settled = table.reread(Reading(decimal_mark=mark))
        assert shown(settled, "Value") == [expected, "950"]
        assert not errors(settled)


def test_other_columns_settle_the_decimal_mark_and_that_is_said(read):
    table = read("Days;Weight\n1.234;70,5\n950;81,2\n")
    assert shown(table, "Days") == ["1234", "950"]
    assert saying("read as 1234", table.summary().problems)


def test_three_decimals_between_commas_are_decimals_unless_they_look_like_thousands(read):
    assert shown(read("ID,Gravity\nP1,1.020\nP2,1.005\n"), "Gravity") == ["1.02", "1.005"]
    assert errors(read("ID,Value\nP1,1.020\nP2,950\n"))


def test_a_stray_word_is_shown_with_its_row_and_can_be_settled(read):
    table = read(one_column(*MEASURED, "None"))
    column = summaries(table)["Value"]
    assert (column.kind, column.strays, column.missing) == ("number", {"None": 1}, 0)
    assert only(saying('"None" is not a number', table.summary().problems)).rows == (22,)
    assert shown(table.reread(Reading(missing=("none",))), "Value")[-1] == ""
    assert shown(table.reread(choosing("Value", merges={"None": "0"})), "Value")[-1] == "0"


@pytest.mark.parametrize(
    ("name", "written", "stray"),
    [
        ("Creatinine (mg/dL)", ["1.1 mg/dl", "0.9", "88 µmol/L"], "88 µmol/L"),
        ("Weight", ["70 kg", "81 kg", "150 lb"], "150 lb"),
        ("Fraction", ["45%", "50%", "0.55"], "0.55"),
    ],
)
def test_a_value_in_another_unit_is_never_taken_at_face_value(read, name, written, stray):
    assert summaries(read(one_column(*written, name=name)))[name].strays == {stray: 1}


@pytest.mark.parametrize(
    ("title", "label", "unit"),
    [
        ("Age (years)", "Age", "years"),
        ("Platelets [10^9/L]", "Platelets", "10^9/L"),
        ("eGFR (mL/min/1.73 m2)", "eGFR", "mL/min/1.73 m2"),
        ("Heart rate (per minute)", "Heart rate", "per minute"),
        ("Receptor (fmol/L, capped at 1360)", "Receptor (capped at 1360)", "fmol/L"),
        ("Nodes (capped at 19)", "Nodes (capped at 19)", ""),
        ("Lactate (day 1)", "Lactate (day 1)", ""),
        ("Sex (M/F)", "Sex (M/F)", ""),
        ("Smoker (Y/N)", "Smoker (Y/N)", ""),
    ],
)
def test_label_and_unit(title, label, unit):
    assert split_title(title) == (label, unit)


@pytest.mark.parametrize(
    ("written", "suspected"),
    [
        ([*MEASURED, -9, -9], {"-9": 2}),
        ([*MEASURED, 999], {"999": 1}),
        ([0, 1] * 8 + [9, 9], {"9": 2}),
        ([*range(500, 1500, 20), *[999] * 6], {"999": 6}),
        ([*range(500, 1500, 20), 999], {}),
        ([*range(40, 97, 3), 99], {}),
        (list(range(-12, 6)), {}),
    ],
)
def test_suspected_codes(read, written, suspected):
    table = read(one_column(*written))
    assert summaries(table)["Value"].suspected_codes == suspected
    assert len(errors(table)) == len(suspected)
    as_missing = table.reread(Reading(missing=tuple(suspected)))
    as_real = table.reread(choosing("Value", genuine=tuple(suspected)))
    assert not errors(as_missing) + errors(as_real)
    assert summaries(as_missing)["Value"].missing == sum(suspected.values())
    assert summaries(as_real)["Value"].missing == 0


def test_a_slipped_decimal_point_is_cautioned(read):
    table = read(one_column(*MEASURED, 5250))
    assert only(saying("very far", table.summary().problems)).rows == (22,)


@pytest.mark.parametrize(
    "written",
    [
        *("2024-03-25", "2024/3/25", "25/03/2024", "03/25/2024", "25.3.2024", "25-03-24"),
        *("25 March 2024", "Mar 25th, 2024", "25MAR2024", "25-Mar-24", "25. März 2024"),
        *("2024-03-25T14:30:00Z", "3/25/2024 2:30 PM", "Monday, 25 March 2024", "2024年3月25日"),
        *("45376", "20240325"),
    ],
)
def test_dates(read, written):
    table = read(one_column(written, written, name="Admission date"))
    column = summaries(table)["Admission date"]
    assert (column.kind, column.lowest, column.strays) == ("date", "2024-03-25", {})


def test_day_and_month_are_never_guessed(read):
    table = read(one_column("01/02/2024", "03/04/2024"))
    assert only(errors(table)).field == "date_order"
    assert shown(table.reread(Reading("day-first")), "Value") == ["2024-02-01", "2024-04-03"]
    assert shown(table.reread(Reading("month-first")), "Value") == ["2024-01-02", "2024-03-04"]


def test_one_clear_date_settles_the_order_and_a_contrary_choice_is_an_error(read):
    table = read("In,Out\n01/02/2024,13/02/2024\n03/04/2024,05/06/2024\n")
    assert shown(table, "In") == ["2024-02-01", "2024-04-03"]
    assert only(errors(table.reread(Reading("month-first")), "Out")).rows == (2,)


def test_both_orders_in_one_column_settle_nothing(read):
    assert only(errors(read(one_column("13/02/2024", "02/13/2024", "01/02/2024")))).rows == (4,)


def test_dates_that_excel_half_converted_are_refused(read):
    swapped = [[datetime.date(2020, month, 3), month] for month in range(1, 8)]
    table = read({"Sheet": [["Value", "N"], *swapped, ["25/03/2020", 8]]})
    assert "swapped day and month" in only(errors(table)).message


@pytest.mark.parametrize(
    ("written", "levels"),
    [
        ("Yes|YES|yes.| Yes |No|NA", {"No": 1, "Yes": 4}),
        ("None|Negative|Unknown|None", {"Negative": 1, "None": 2, "Unknown": 1}),
        ("+|-|-|+", {"-": 2, "+": 2}),
        ("Left|-|Right|Left", {"Left": 2, "Right": 1}),
        ("1|2|3a|3b|1|2|3a|3b", {"1": 2, "2": 2, "3a": 2, "3b": 2}),
        ("<50|>=50|<50|>=50", {"<50": 2, ">=50": 2}),
    ],
)
def test_levels(read, written, levels):
    found = summaries(read(one_column(*written.split("|"))))["Value"].levels
    assert list(found.items()) == list(levels.items())


@pytest.mark.parametrize(
    "levels",
    [
        "Grade 2|Grade 10|Other",
        "20 mm or less|21 to 50 mm|Over 50 mm",
        "Under 20|20 to 40|Over 40",
        "Stage I|Stage IIa|Stage III|Stage IV",
        "None|Mild|Moderate|Severe",
    ],
)
def test_natural_order(levels):
    assert natural_order(levels.split("|")[::-1]) == levels.split("|")


def test_lookalike_levels_are_cautioned_and_can_be_merged_and_ordered(read):
    table = read(one_column(*["Positive", "Positve", "Negative"] * 2))
    assert saying('"Positve" and "Positive"', table.summary().problems)
    choice = choosing("Value", merges={"positve": "Positive"}, levels=("Positive", "Negative"))
    assert list(summaries(table.reread(choice))["Value"].levels.items()) == [
        ("Positive", 4),
        ("Negative", 2),
    ]


@pytest.mark.parametrize(
    ("name", "written", "kind"),
    [
        ("Value", [f"{n:05}" for n in range(7, 400, 9)], "identifier"),
        ("Value", [f"{123456789012345678 + n}" for n in range(30)], "identifier"),
        ("Value", [f"a{n}@example.org" for n in range(30)], "identifier"),
        ("Value", [f"Seen on the ward by team {n}" for n in range(30)], "text"),
        ("MRN", [f"{n * n}" for n in range(30)], "identifier"),
        ("Surname", ["Ito", "Diaz", "Khan"], "identifier"),
        ("Drug name", ["Aspirin", "Placebo"] * 15, "category"),
        ("Ward ID", ["1", "2", "7"] * 10, "category"),
    ],
)
def test_kinds_keep_their_spelling(read, name, written, kind):
    table = read(one_column(*written, name=name))
    assert summaries(table)[name].kind == kind
    assert shown(table, name) == written


def test_the_oldest_ages_are_read_as_their_limit(read):
    table = read(one_column(*range(60, 80), "90+"))
    assert shown(table, "Value")[-1] == "90"
    assert only(saying("limit", table.summary().problems)).rows == (22,)


@pytest.mark.parametrize(
    ("odd", "words"), [(["1.62", "1.8"], "another scale"), (["0", "0"], "not measured")]
)
def test_values_that_stand_apart_get_a_caution(read, odd, words):
    assert only(saying(words, read(one_column(*odd, *MEASURED)).summary().problems)).rows == (2, 3)
    assert not read(one_column(*range(40))).summary().problems


def test_dates_that_begin_with_a_short_year_are_not_read_backwards(read):
    days = [datetime.date(2019, 1, 1) + datetime.timedelta(17 * step) for step in range(60)]
    for spelling, refused in (("%y-%m-%d", True), ("%d-%m-%y", False)):
        table = read(one_column(*(day.strftime(spelling) for day in days)))
        assert bool(errors(table)) == refused


def test_ids_with_a_point_keep_their_last_zero(read):
    assert shown(read("ID,Age\n1.1,50\n1.2,61\n1.10,72\n"), "ID") == ["1.1", "1.2", "1.10"]
