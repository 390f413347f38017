"""Random tables, written as hospitals write them, read back equal."""

import csv
import datetime
import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.reading.cells import Cells
from core.reading.table import read_table
from core.setup import Reading, Source
from tests.reading.samples import cells

ANSWERS = ["None", "Negative", "a, b", "c;d", 'said "no"', "5'11\"", "=1+1", "<b>", "Zürich"]
KINDS = [
    st.integers(-5_000_000, 5_000_000),
    st.integers(-(10**9), 10**9).map(lambda hundredths: hundredths / 100),
    st.integers(1000, 9999).map(lambda thousandths: thousandths / 1000),
    st.dates(datetime.date(1920, 1, 1), datetime.date(2025, 1, 1)),
    st.sampled_from(ANSWERS),
]
with_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@st.composite
def tables(draw):
    count = draw(st.integers(1, 12))
    columns = {"Patient ID": [f"{row:04}" for row in range(count)]}
    for at, kind in enumerate(draw(st.lists(st.sampled_from(KINDS), min_size=2, max_size=5))):
        columns[f"Finding {at}"] = draw(st.lists(kind | st.none(), min_size=count, max_size=count))
    return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]


def understood(rows):
    def text(cell):
        return "" if cell is None else f"{cell:.15g}" if isinstance(cell, float) else str(cell)

    return [list(map(text, row)) for row in rows]


def written(cell, comma, grouped, dates, gap):
    if isinstance(cell, int | float):
        text = f"{cell:,}" if grouped else str(cell)
        return text.translate(str.maketrans(".,", ",.")) if comma else text
    return cell.strftime(dates) if isinstance(cell, datetime.date) else cell or gap


@settings(with_files, max_examples=150)
@given(
    table=tables(),
    separator=st.sampled_from(",;\t|"),
    comma=st.booleans(),
    grouped=st.booleans(),
    dates=st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y"]),
    gap=st.sampled_from(["", "NA", ".", "[Not Available]"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    framed=st.booleans(),
)
def test_text(
    read, table, separator, comma, grouped, dates, gap, encoding, ending, quoting, framed
):
    names, rows = table
    lines = [names, *([written(cell, comma, grouped, dates, gap) for cell in row] for row in rows)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows([["Ward export"], [], *lines, [], ["Checked by hand"]] if framed else lines)
    order = "month-first" if dates.startswith("%m") else "day-first"
    table = read(text.getvalue().encode(encoding), Reading(order, "comma" if comma else "point"))
    assert cells(table) == understood(rows)
    assert not table.sheet.faults


@with_files
@given(table=tables(), above=st.integers(0, 3), left=st.integers(0, 2))
def test_workbook(read, table, above, left):
    names, rows = table
    rows = [[None if cell == "=1+1" else cell for cell in row] for row in rows]
    table = read({"Data": [[]] * above + [[None] * left + row for row in (names, *rows)]})
    numbers = list(range(above + 2, above + 2 + len(rows)))
    assert table.window(range(99), range(99)) == (numbers, understood(rows))


@with_files
@given(table=tables(), suffix=st.sampled_from(["sav", "dta"]))
def test_spss_and_stata(tmp_path, table, suffix):
    names, rows = table
    frame = pd.DataFrame(rows, columns=[name.replace(" ", "_") for name in names])
    path = tmp_path / f"cohort.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(frame, path)
    assert cells(read_table(Source(str(path)), Reading())) == understood(rows)


@pytest.mark.parametrize("variety", [40, 4000])
def test_numbers_that_differ_only_in_their_last_bits_are_coded_in_order(variety):
    random = np.random.default_rng(0)
    values = random.choice([-1.0, 0.0, 1.0], 5000) * (1 + random.integers(0, variety, 5000) / 2**52)
    values[::7] = np.nan
    coded = Cells.of(values)
    np.testing.assert_array_equal(coded.numbers, np.unique(values[np.isfinite(values)]))
    np.testing.assert_array_equal(np.append(np.nan, coded.numbers)[coded.codes], values)
