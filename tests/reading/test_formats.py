"""Each format, and the files that hold no table."""

import datetime
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from core.problems import Refusal
from core.reading import limits
from core.reading.table import read_table
from core.setup import Reading, Source
from tests.reading.samples import cells, patients, shown, summaries

DICTIONARY = (
    "field_name,form_name,section_header,field_type,field_label,choices,field_note,a,b,c,identifier\n"
    "record_id,intake,,text,Record,,,,,,\n"
    'sex,intake,,radio,<b>Sex</b>,"0, Female | 1, Male | 9, Missing",,,,,\n'
    'pain,intake,,checkbox,Pain,"1, Chest, left | 2, Arm",,,,,\n'
    "weight,intake,,text,Weight,,kg,number_comma_decimal,,,\n"
    "town,intake,,text,Town,,,,,,y\n"
)
EXPORT = 'record_id,sex,pain___1,weight,town\n1,0,1,"3,250",Ely\n2,1,0,4,Rye\n3,9,0,5,Deal\n'


def opened(path, **source):
    return read_table(Source(str(path), **source), Reading())


def labelled_frame():
    days = [datetime.date(2020, 1, day) for day in (2, 3, 4)]
    return pd.DataFrame({"sex": [2, 1, 2], "weight": [70.5, -9, np.nan], "seen": days})


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_variable_labels_and_declared_missing_values(tmp_path, suffix):
    frame, path = labelled_frame(), tmp_path / f"cohort.{suffix}"
    labels = {
        "column_labels": {"weight": "Body weight (kg)"},
        "variable_value_labels": {"sex": {1: "Male", 2: "Female"}},
    }
    if suffix == "sav":
        pyreadstat.write_sav(frame, path, missing_ranges={"weight": [-9]}, **labels)
    else:
        frame["weight"] = [70.5, "a", np.nan]
        pyreadstat.write_dta(frame, path, missing_user_values={"weight": ["a"]}, **labels)
    table = opened(path)
    assert table.window(range(2), range(3)) == (
        [1, 2],
        [["Female", "70.5", "2020-01-02"], ["Male", "", "2020-01-03"]],
    )
    weight = summaries(table)["weight"]
    assert (weight.label, weight.unit, weight.missing) == ("Body weight", "kg", 2)
    assert table.find("sex").level_of("2") == table.find("sex").level_of("female") == 1


def test_sas_transport(tmp_path):
    pyreadstat.write_xport(labelled_frame(), tmp_path / "cohort.xpt")
    assert cells(opened(tmp_path / "cohort.xpt"))[0] == ["2", "70.5", "2020-01-02"]


def test_opendocument(tmp_path):
    name = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rows = (name.format("Sex") + name.format("Age"), name.format("Male") + number.format(61))
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "cohort.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{body}</table:table>')
    assert cells(opened(tmp_path / "cohort.ods")) == [["Male", "61"]]


def test_a_redcap_dictionary_is_found_beside_the_export(read, tmp_path):
    (tmp_path / "Trial_DataDictionary.csv").write_text(DICTIONARY)
    table = read(EXPORT, name="Trial_DATA.csv")
    assert cells(table)[0][1:4] == ["Female", "Yes", "3.25"]
    columns = summaries(table)
    assert [columns[name].label for name in ("sex", "pain___1")] == ["Sex", "Pain: Chest, left"]
    assert (columns["sex"].missing, columns["weight"].unit) == (1, "kg")
    assert columns["town"].kind == "identifier"
    assert shown(read(EXPORT, dictionary=""), "sex") == ["0", "1", "9"]


def test_a_dictionary_of_another_project_is_not_applied(read, tmp_path):
    (tmp_path / "dictionary.csv").write_text(DICTIONARY)
    assert shown(read("code,sex,age\nA,0,61\nB,1,50\n"), "sex") == ["0", "1"]
    with pytest.raises(Refusal, match="not a REDCap data dictionary for this file"):
        read(patients(), dictionary=str(tmp_path / "dictionary.csv"))


def test_content_counts_for_more_than_the_name(read):
    assert cells(read("Sex\tAge\nMale\t61\n", name="export.xls")) == [["Male", "61"]]
    assert cells(read({"S": [["Sex", "Age"], ["Male", 61]]}, name="a.csv")) == [["Male", "61"]]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"\n,,\n", "no table"),
        ("a.csv", b"ID,Age\n", "no patients"),
        ("a.csv", b"%PDF-1.7 ...", "PDF"),
        ("a.csv", bytes(range(256)), "not a table"),
        ("a.csv", b'{"age": 61, "sex": 1}', "not a table"),
        ("a.csv", b"ID,Age\n" + b"P1,61\n" * 200 + b"P2,6\x001\n", "Row 202 holds a null"),
        ("a.xls", b"<html><table>", "web page"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.sav", b"ID,Age\n1,2\n", "not written by SPSS"),
    ],
)
def test_files_without_a_table_are_refused_by_name(read, name, content, words):
    with pytest.raises(Refusal, match=f"{name}: .*{words}"):
        read(content, name=name)


@pytest.mark.parametrize("suffix", ["sav", "dta", "xpt"])
def test_a_file_cut_short_is_refused(tmp_path, suffix):
    path = tmp_path / f"cohort.{suffix}"
    write = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta}.get(suffix)
    (write or pyreadstat.write_xport)(pd.DataFrame({"age": np.linspace(20, 80, 500)}), path)
    path.write_bytes(path.read_bytes()[:-1001])
    with pytest.raises(Refusal, match="cut short"):
        opened(path)


def test_absent_folder_and_locked(tmp_path, monkeypatch):
    with pytest.raises(Refusal, match="no such file"):
        opened(tmp_path / "absent.csv")
    with pytest.raises(Refusal, match="not a file"):
        opened(tmp_path)

    def locked(*_):
        raise PermissionError

    (tmp_path / "open.csv").write_text("a\n1\n")
    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(Refusal, match="locked"):
        opened(tmp_path / "open.csv")


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(Refusal, match="limit"):
        read(patients())


def test_workbooks_that_would_exhaust_the_memory(read, tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "Age", 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(Refusal, match="cells, the limit"):
        opened(tmp_path / "far.xlsx")
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", 100)
    with pytest.raises(Refusal, match="unpacks to"):
        read({"S": [["Age"], [61]]})


def test_reading_leaves_the_slow_imports_alone():
    code = "import sys, core.reading.cohorts; print({'numba', 'scipy.stats'} & set(sys.modules))"
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b"set()"
