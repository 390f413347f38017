import dataclasses
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.simulated import simulate
from core.blocks import Bars, Beeswarm, Curves, Table
from core.explain.hazard_ratios import hazard_ratios
from core.report.model_page import model_page
from core.report.tabulate import as_table
from core.schema import Schema, Variable
from core.setup import Design
from core.validate.case_mix import Summary, contrast
from tests.cohorts import block_titled, trained, ward
from tests.sources import r_input, r_result


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    training = trained(ward(), tmp_path_factory.mktemp("ward"), horizons=("730", "365"))
    return model_page(training.model, training.findings)


def texts(item):
    if isinstance(item, str):
        yield item
    elif dataclasses.is_dataclass(item):
        yield from texts(list(vars(item).values()))
    elif isinstance(item, tuple | list):
        yield from (text for each in item for text in texts(each))


@pytest.mark.parametrize(
    "title",
    [
        "Performance on unseen patients",
        "Learners compared",
        "What happened, by predicted risk",
        "Calibration at 365 days",
        "ROC curve",
        "AUC over time",
        "Brier score over time",
        "Decision curve at 730 days",
        "Performance by subgroup",
        "Which variables matter most",
        "Which way each variable pushes",
        "Risk by Age",
        "Hazard ratios from plain Cox regression",
        "Proportional hazards",
        "Characteristics",
        "Missing data",
        "Patient flow",
    ],
)
def test_every_chart_and_table_has_a_reading_and_figures(page, title):
    block = block_titled(page, title)
    assert isinstance(block, Bars | Beeswarm | Curves | Table)
    assert block.reading.endswith(".") and as_table(block).rows


def test_the_tables_give_the_cohorts_own_figures(page):
    table = ward()
    rows = {row[0].strip(): row[1:] for row in block_titled(page, "Characteristics").rows}
    assert rows["Age (years)"][0].startswith(f"{table['Age (years)'].median():.0f} (")
    dead = table[table["Status"] == "Dead"]
    assert rows["III"][1].startswith(f"{(dead['Stage'] == 'III').sum()} (")
    missing = {row[0]: row[1] for row in block_titled(page, "Missing data").rows}
    assert missing["Stage"] == str(table["Stage"].isna().sum())
    groups = block_titled(page, "What happened, by predicted risk")
    assert [counts[0] for counts in groups.at_risk.counts.values()] == [100, 100, 100]
    assert groups.series[0].y[80] < groups.series[1].y[80] < groups.series[2].y[80]


@pytest.mark.parametrize(("linear", "verdict"), [(True, "no better|worse"), (False, "is better")])
def test_the_page_says_whether_plain_cox_would_do(linear, verdict, tmp_path):
    model = trained(simulate(2500, 5, seed=1, linear=linear).table(), tmp_path).model
    assert re.search(verdict, block_titled(model_page(model), "Against plain Cox regression").text)


def test_what_cannot_be_estimated_says_why_and_is_never_nan(tmp_path):
    table = ward(200)
    table["Follow-up (days)"] += 100
    table.loc[0, ["Follow-up (days)", "Status"]] = [10, "Dead"]
    table["Seen"] = pd.date_range("2020-01-13", periods=200).strftime("%Y-%m-%d")
    training = trained(table, tmp_path, horizons=("730", "50"), design=Design("by-date", "Seen"))
    page = model_page(training.model, training.findings)
    rows = {row[0]: row for row in block_titled(page, "Performance on unseen patients").rows}
    assert rows["AUC"][2] == "Not estimable: no patient had the event by this horizon"
    assert not [text for text in texts(page) if re.search(r"\b(nan|None|inf)\b", text)]


def test_hazard_ratios_match_r():
    lung, outcome = r_input("lung")
    expected = r_result("cox_lung", "efron")
    schema = Schema(
        (
            Variable("age", "Age", "years"),
            Variable("sex", "Sex", levels=("M", "F")),
            Variable("ecog", "ECOG", whole=True),
        )
    )
    ratios, check = hazard_ratios(
        schema, np.c_[lung["age"], lung["sex"] - 1, lung["ecog"]], outcome
    )
    assert [each.contrast for each in ratios] == ["per 10 years", "F against M", "per 1"]
    steps, errors = np.array([10, 1, 1]), np.sqrt(np.diag(expected["vcov"]))
    upper = np.exp(steps * (expected["coef"] + stats.norm.ppf(0.975) * errors))
    assert [each.ratio[0] for each in ratios] == pytest.approx(np.exp(steps * expected["coef"]))
    assert [each.ratio[2] for each in ratios] == pytest.approx(upper)
    found = [test.statistic for test in (*check.groups, check.overall)]
    assert found == pytest.approx(expected["ph_test_chisq"])


def test_case_mix_tests_match_scipy():
    numbers = contrast(Summary(40, 0, (), 5.0, 2.0), Summary(25, 0, (), 6.0, 3.0))
    assert numbers.p_value == pytest.approx(
        stats.ttest_ind_from_stats(5, 2, 40, 6, 3, 25, False).pvalue
    )
    assert numbers.standardised == pytest.approx(1 / 6.5**0.5)
    counts = pd.DataFrame([[10, 20, 30], [25, 15, 10]])
    levels = contrast(*(Summary(row.sum(), 0, tuple(row)) for row in counts.to_numpy()))
    assert levels.p_value == pytest.approx(stats.chi2_contingency(counts).pvalue)
    flag = contrast(Summary(100, 0, (80, 20)), Summary(100, 0, (60, 40)))
    assert flag.standardised == pytest.approx(0.2 / 0.2**0.5)


def test_a_level_without_events_spoils_no_other_hazard_ratio():
    lung, outcome = r_input("lung")
    arm = lung["sex"].to_numpy() - 1.0
    regimen = np.where(
        np.arange(len(arm)) == np.flatnonzero(~outcome.event & (arm == 1))[0], 2, arm
    )
    schema = Schema(
        (Variable("a", "a", levels=("No", "Yes")), Variable("r", "r", levels=tuple("ABC")))
    )
    ratios, _ = hazard_ratios(schema, np.c_[arm, regimen], outcome)
    assert 0.5 < ratios[0].ratio[0] < 0.7
    assert [each.ratio for each in ratios[1:]] == [None, None]
