"""Charts as tables, and tables as files for a spreadsheet."""

import csv

import numpy as np
import pytest

from core.blocks import AtRisk, Axis, Beeswarm, Curves, Series, Swarm
from core.report.tabulate import as_table, write_csv
from tests.gui import blocks


def test_a_curve_is_listed_with_its_numbers_at_risk_and_without_its_gaps():
    steps = Series(
        "All", np.array([0.0, 4, 9, 12]), np.array([1, 0.75, 0.5, np.nan]), style="steps"
    )
    at_risk = AtRisk((0, 5), {"All": (8, 6)})
    table = as_table(Curves("T", "R", Axis("Days"), Axis("Alive", True), (steps,), (), at_risk))
    assert table.columns == ("Series", "Days", "Alive", "Number at risk")
    assert table.rows == (
        ("All", "0", "100.0%", "8"),
        ("All", "4", "75.0%", ""),
        ("All", "5", "75.0%", "6"),
        ("All", "9", "50.0%", ""),
    )


def test_a_forest_plot_is_listed_with_its_limits():
    rows = as_table(blocks.hazard_ratios()).rows
    assert rows[3] == ("Hormone therapy", "0.71", "0.55", "0.91")
    assert rows[-1] == ("Male sex", "Not estimable", "", "")


def test_a_waterfall_is_listed_with_running_totals():
    rows = as_table(blocks.waterfall()).rows
    assert rows[0] == ("Average patient", "", "", "31.0%")
    assert rows[2] == ("Progesterone receptor", "310 fmol/mg", "−5.8", "39.4%")
    assert rows[-1] == ("This patient", "", "", "45.3%")


def test_a_beeswarm_is_summarised_rather_than_listed_by_patient():
    swarm = Swarm("Age", np.array([-3.0, -1, 0, 2, 6]), np.linspace(0, 1, 5), ("21", "80"))
    table = as_table(Beeswarm("T", "R", Axis("Effect"), (swarm,)))
    assert table.rows == (("Age", "−3", "0", "6", "−2", "4", "21 to 80"),)


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *((text, f"'{text}") for text in ("=cmd()", "@x", "+A1", "-2+3", " =1", "\t1", "＝1")),
        *((text, text) for text in ("-4.5", "-1e-3", "+2", "-3%", 'a,"b"\nc', "Größe 年齢")),
        ("−0.03", "-0.03"),
        (-2.5, "-2.5"),
        (None, ""),
        (float("nan"), ""),
    ],
)
def test_text_stays_text_and_numbers_stay_numbers(tmp_path, value, cell):
    path = tmp_path / "table.csv"
    write_csv(path, ("=Name", "Value"), [("a", value)])
    assert path.read_bytes().startswith(b"\xef\xbb\xbf'=Name,Value\r\n")
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1] == ["a", cell]
