"""Finding the table in a file."""

import datetime
import pickle

import openpyxl
import pytest

from core.problems import Refusal
from core.reading import delimited, workbook
from core.reading.review import review
from core.reading.table import read_table
from core.setup import Reading, Source
from tests.reading.samples import cells, choosing, patients, saying, setup_with, shown, summaries

HEADER = "ID,Age,Sex,Weight\n"
BODY = "P1,61,Male,70.5\nP2,47,Female,58\nP3,55,Male,81.2\nP4,39,Female,64\n"
ROWS = [line.split(",") for line in BODY.split()]


@pytest.mark.parametrize(
    ("text", "row_numbers"),
    [
        (HEADER + BODY, [2, 3, 4, 5]),
        ("Stroke registry, 2024\n\n" + HEADER + BODY, [4, 5, 6, 7]),
        ("Registry,,,\nExported,2024-05-01,,\n,,,\n" + HEADER + BODY, [5, 6, 7, 8]),
        ("sep=,\n" + HEADER + BODY, [2, 3, 4, 5]),
        (HEADER + "\n" + BODY.replace("P3", ",,,\nP3"), [3, 4, 6, 7]),
        (HEADER + BODY.replace("P3", HEADER + "P3"), [2, 3, 5, 6]),
        (HEADER + BODY + "Mean,50.5,,68.4\n", [2, 3, 4, 5]),
        (HEADER + BODY + "\nCollected by the ward\nChecked\n", [2, 3, 4, 5]),
        (HEADER + BODY + "Source: ward book 2\n", [2, 3, 4, 5]),
        ((HEADER + BODY).replace("\n", ",\n"), [2, 3, 4, 5]),
        ((HEADER + BODY).replace(",", " , "), [2, 3, 4, 5]),
        ((HEADER + BODY).replace(",", "   "), [2, 3, 4, 5]),
        ((HEADER + BODY).replace("Male", '"Male\n"'), [2, 3, 4, 5]),
    ],
)
def test_the_same_patients_under_their_spreadsheet_row_numbers(read, text, row_numbers):
    table = read(text)
    assert list(summaries(table)) == ["ID", "Age", "Sex", "Weight"]
    assert table.window(range(9), range(9)) == (row_numbers, ROWS)
    assert not table.sheet.faults
    assert cells(read_table(table.source, Reading())) == ROWS


@pytest.mark.parametrize("last", ["P5,,,", ",,Other,", "5,,,"])
def test_a_last_patient_with_little_known_is_not_a_note(read, last):
    assert len(read(HEADER + BODY + last)) == 5


def test_total_is_an_answer_where_it_is_one(read):
    text = "Gastrectomy,Age\n" + "Total,61\nPartial,50\nSubtotal,44\n" * 4
    assert len(read(text)) == 12


def test_rows_that_are_not_read_are_named(read):
    problems = read("Title\n" + HEADER + BODY + "Total,202,,\n").summary().problems
    assert [problem.rows for problem in problems] == [(1,), (7,)]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",Visit 1,,Visit 2,\nID,BP,HR,BP,HR", "ID|Visit 1 BP|Visit 1 HR|Visit 2 BP|Visit 2 HR"),
        ("ID,Visit 1,,Visit 2,\n,BP,HR,BP,HR", "ID|Visit 1 BP|Visit 1 HR|Visit 2 BP|Visit 2 HR"),
        ("ID,BP,HR,Age,BMI\n,mmHg,bpm,(years),", "ID|BP (mmHg)|HR (bpm)|Age (years)|BMI"),
        (" ID ,BP,bp,,N", "ID|BP [1]|bp [2]|Column D|N"),
        ("ID,1,2,2019,<b>", "ID|1|2|2019|<b>"),
    ],
)
def test_column_names(read, header, names):
    table = read(header + "\nP1,120,60,125,62\nP2,131,71,140,75\nP3,118,80,110,77\n")
    assert "|".join(summaries(table)) == names
    assert len(table) == 3
    assert list(summaries(read_table(table.source, Reading()))) == names.split("|")


def test_a_file_without_names_is_refused_unless_the_row_is_chosen(read):
    with pytest.raises(Refusal, match="Row 1 holds values") as refused:
        read(BODY)
    assert refused.value.problems[0].field == "header_row"
    assert len(read(BODY, header_row=1)) == 3


def test_cbioportal_comments_give_labels(read):
    text = "#Patient\tSurvival (Months)\n#a\tb\n#STRING\tNUMBER\n#1\t1\nPATIENT_ID\tOS_MONTHS\n"
    column = summaries(read(text + "A-1\t4.5\nA-2\t[Not Available]\n"))["OS_MONTHS"]
    assert (column.label, column.unit, column.missing) == ("Survival", "Months", 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    text = "ID;Créatinine (µmol/L)\r\nP1;88,5\r\nP2;102\r\n"
    assert summaries(read(text.encode(encoding)))["Créatinine (µmol/L)"].lowest == 88.5


@pytest.mark.parametrize("row", ["P9,3,Dead,61,Male,1,5", "P9,3,Dead,Male,1.5"])
def test_a_row_whose_cells_may_be_shifted_is_an_error(read, row):
    text = patients().to_csv(index=False) + row
    (error, *_) = review(read(text), setup_with()).errors
    assert error.rows == (62,)
    assert "shifted" in error.message


def test_a_writer_that_leaves_off_empty_last_cells_is_no_fault(read):
    table = read(HEADER + BODY + "P5,60,Male\nP6,61,Male\nP7,62,Male\n")
    assert not table.sheet.faults
    assert summaries(table)["Weight"].missing == 3


@pytest.mark.parametrize("closed_later", [True, False])
def test_an_open_quotation_mark_cannot_swallow_patients(read, closed_later):
    body = BODY.replace("P1,61,Male", 'P1,61,"Male')
    with pytest.raises(Refusal, match="quotation mark"):
        read(HEADER + (body.replace("55,Male", '55,Male"') if closed_later else body))


def test_what_turns_up_only_in_a_later_chunk(read, monkeypatch):
    monkeypatch.setattr(delimited, "_CELLS_A_CHUNK", 1)
    monkeypatch.setattr(delimited, "_HEAD_CELLS", 1)
    lines = [f"{1000 + row},{row % 50}.5,{row % 7}" for row in range(4500)]
    lines[2000], lines[4200] = "0123,haemolysed,3", "7,<0.5,TRUE"
    table = read("ID,Level,Count\n" + "\n".join(lines))
    assert table.window(range(2000, 2002), range(3))[1] == [
        ["0123", "haemolysed", "3"],
        ["3001", "1.5", "6"],
    ]
    assert saying("haemolysed", table.summary().problems)[0].rows == (2002,)
    assert summaries(table)["Count"].strays == {"TRUE": 1}
    assert shown(table, "Level")[4200] == "0.5"


def test_a_cell_of_several_lines_may_straddle_two_blocks(read, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 7)
    table = read(HEADER + BODY.replace("Female", '"Female,\n\npregnant"') + "P5,60,Male,70,1\n")
    assert shown(table, "Sex")[1] == "Female, pregnant"
    assert [fault.positions.tolist() for fault in table.sheet.faults] == [[4]]


def test_a_large_file_of_whole_numbers_proves_no_decimal_mark(read, monkeypatch):
    monkeypatch.setattr(delimited, "_HEAD_CELLS", 1)
    table = read("ID;Count\n" + "".join(f"P{n};{n}\n" for n in range(200)) + "P200;1.234\n")
    assert saying("could mean", table.summary().problems)[0].rows == (202,)


def test_the_sheet_with_the_patients_is_found_and_can_be_changed(read):
    codebook = [["Variable", "Meaning"]] + [[f"v{n}", "words about it"] for n in range(30)]
    data = [[], [None, "ID", "Seen", "Smokes"], [None, 7, datetime.date(2020, 3, 4), True]]
    table = read({"About": codebook, "Data": data})
    assert (table.source.sheet, table.summary().sheets) == ("Data", ("About", "Data"))
    assert table.window(range(5), range(5)) == ([3], [["7", "2020-03-04", "TRUE"]])
    assert len(read({"About": codebook, "Data": data}, sheet=" about")) == 30
    with pytest.raises(Refusal, match='Did you mean "Data"'):
        read({"Data": data}, sheet="Dta")


def test_a_cell_merged_down_belongs_to_each_patient(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "_CELLS_A_CHUNK", 1)
    book = openpyxl.Workbook()
    for row in [["Arm", "Age"], ["A", 50], [None, 51], ["B", 52], [None, 53]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "merged.xlsx")
    table = read_table(Source(str(tmp_path / "merged.xlsx")), Reading())
    assert shown(table, "Arm") == ["A", "A", "B", ""]


def test_rereading_redoes_only_the_changed_column_and_pickling_keeps_it(read):
    table = read(HEADER + BODY)
    again = table.reread(choosing("age", missing=("61",)))
    assert [a is b for a, b in zip(table.columns, again.columns, strict=True)] == [1, 0, 1, 1]
    assert shown(table, "Age")[0] == "61"
    assert shown(pickle.loads(pickle.dumps(again)), "Age") == ["", "47", "55", "39"]


WARD = "1,M,50,12.1\n2,F,61,13.4\n3,F,72,11\n4,M,45,14.2\n5,M,66,12.9\n"


@pytest.mark.parametrize(
    "text",
    [
        "{names}{ward},,58.8,12.7\n",
        "{names}{ward}\n,,294,63.6\n",
        "{names}{ward},Mean,58.8,12.7\n,SD,11.1,1.2\n",
        "{names}{ward}Mean (SD),,58.8,12.7\nMinimum,,45,11\n",
        "{names}{ward}\nSex,n\nM,3\nF,2\n",
        "{names}{ward}\nKey:\n1,Male\n2,Female\n",
        "{names}--,---,---,--\n{ward}",
        "{names},,-,-\n{ward}",
        "Report:,Stroke audit,Run on:,01/02/2024\n\n{names}{ward}",
    ],
)
def test_what_staff_put_around_a_table_is_not_a_patient(read, text):
    table = read(text.format(names="ID,Sex,Age,Hb\n", ward=WARD))
    assert cells(table) == [row.split(",") for row in WARD.split()]
    assert table.sheet.problems


@pytest.mark.parametrize("last", [",,70,12.7\n", ",F,58.8,12.7\n", "\n6,F\n"])
def test_a_last_patient_of_whom_little_is_known_is_kept(read, last):
    assert len(read(f"ID,Sex,Age,Hb\n{WARD}{last}")) == 6


def test_rows_run_together_in_one_cell_are_refused(read):
    with pytest.raises(Refusal, match="run together"):
        read('"ID,Age,Sex"\n"1,50,M"\n"2,60,F"\n')
