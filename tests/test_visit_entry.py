import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.entry import read_visits
from core.prediction import VisitsAsked
from core.problems import Refusal
from core.schema import Variable
from core.visit_entry import START, VisitTable

CD4 = Variable("CD4 (cells/mm3)", "CD4", "cells/mm3", seen=(10, 900), possible=(0, 3000))
STAGE = Variable("Stage", "Stage", levels=("Grade 1, early", "Late"))
ASKED = VisitsAsked((CD4, STAGE), 12, "months", "Visit month", "Patient")
EMPTY = VisitTable(ASKED, {})
CLEAN = {CD4.name: "350@0; 280@6", "Stage": "Late@6"}


def pasted(text, at=(0, 0)):
    return EMPTY.pasted(text, at)[0]


@pytest.mark.parametrize(
    "text",
    [
        "0\t350\t\n6\t280\tLate\n",
        "0\t350\tNA\r\n\r\n6\t280\tLate\r\n",
        "Visit month\tCD4 (cells/mm3)\tStage\n0\t350\t\n6\t280\tLate",
        "Ward 4\t\t\nSTAGE\tcd4\tTime\n\t350\t0\nLate\t280\t6",
        "Patient\tFollow-up (months)\tVisit "
        "month\tCD4\tStage\n7\t30\t0\t350\t\n7\t30\t6\t280\tLate",
        "\t0\t6\nCD4\t350\t280\nStage\t\tLate",
    ],
)
def test_a_paste_gives_the_same_visits_however_it_is_laid_out(text):
    table = pasted(text)
    assert not table.problems()
    assert table.entries() == CLEAN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0\t350\tLate\t4", "more columns"),
        ("Patient\tTime\tCD4\n1\t0\t350\n2\t0\t280", "more than one patient"),
        ("Day\tCD4\n0\t350\n180\t280", "in days"),
        ("Age\tCD4\n50\t350", "which column"),
        ("Time\tCD4\tcd4\n0\t1\t2", "two columns"),
        ("0\t1\n" * 501, "limit"),
    ],
)
def test_a_paste_that_could_be_misread_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        pasted(text)


def test_columns_that_the_model_does_not_take_are_named():
    assert "CD4 (%)" in EMPTY.pasted("Time\tCD4 (%)\tStage\n0\t30\tLate", (0, 0))[1]


def test_dates_count_from_the_start_and_are_never_guessed():
    table = pasted("Date\tCD4\n03/04/2020\t350\n03/10/2020\t280")
    assert "start of follow-up" in table.problems()[START].message
    started = VisitTable(ASKED, table.cells, "2020-04-03")
    assert "cannot be told apart" in started.problems()[0, 0].message
    proven = started.changed({(2, 0): "25/12/2020", (2, 1): "200"})
    times = [time for time, _ in read_visits(CD4, proven.entries()[CD4.name])]
    assert times == pytest.approx([0, 183 / 30.4375, 266 / 30.4375])


def test_each_fault_is_placed_in_its_cell_and_a_late_visit_is_left_out():
    table = pasted("0\t9000\n\t300\n13\t250\n6\t950")
    severities = {place: problem.severity for place, problem in table.problems().items()}
    assert severities == {(0, 1): "error", (1, 0): "error", (2, 0): "caution", (3, 1): "caution"}
    assert pasted("0\t300\n13\t250").entries()[CD4.name] == "300@0"


@given(
    st.dictionaries(st.integers(-3, 12), st.integers(0, 3000), min_size=1),
    st.dictionaries(st.integers(0, 12), st.sampled_from(STAGE.levels)),
)
def test_entries_survive_the_table_and_its_text(counts, stages):
    entries = {
        marker.name: "; ".join(f"{value}@{time}" for time, value in sorted(own.items()))
        for marker, own in ((CD4, counts), (STAGE, stages))
    }
    text = VisitTable.of_entries(ASKED, entries).text
    assert VisitTable.of_text(ASKED, text).entries() == entries
