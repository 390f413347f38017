"""Stacked state probabilities and diagrams of states."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from cli.text import as_text
from core.blocks import IconArray, StateChart
from core.report.tabulate import as_table
from gui.theme import LIGHT
from tests.gui import blocks
from tests.gui.test_charts import assert_tidy, box_of, drawn, labels, shapes

pytestmark = pytest.mark.usefixtures("qapp")
EVERY_MOVE = tuple(combinations(range(8), 2))
DIAGRAMS = [
    ((0, 1),),
    ((0, 2),),
    tuple((k, k + 1) for k in range(7)),
    tuple((0, k) for k in range(1, 8)),
    EVERY_MOVE,
    *(
        tuple(EVERY_MOVE[k] for k in np.random.default_rng(count).permutation(28)[:count])
        for count in (5, 9, 14)
    ),
]


@pytest.mark.parametrize("width", [346, 680, 1066])
@pytest.mark.parametrize("moves", DIAGRAMS)
def test_arrows_join_their_boxes_and_pass_through_none(moves, width):
    chart = blocks.state_chart(moves)
    figure, sheet = drawn(chart, width)
    assert_tidy(sheet)
    areas = {spot.heading: spot.area for spot in figure.spots()}
    boxes = [areas[name] for name, _ in chart.boxes]
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
    for (source, end), line in zip(moves, shapes(sheet, weight=1.3), strict=True):
        points = [line.path.pointAtPercent(share) for share in np.linspace(0, 1, 60)]
        assert boxes[source].adjusted(-1, -1, 1, 1).contains(points[0])
        assert boxes[end].adjusted(-8, -8, 8, 8).contains(points[-1])
        assert not any(box.adjusted(1, 1, -1, -1).contains(p) for box in boxes for p in points)


def test_a_short_chain_runs_across_the_page_and_a_long_one_down_it():
    _, short = drawn(blocks.state_chart(((0, 1), (1, 2))), 680)
    _, long = drawn(blocks.state_chart(DIAGRAMS[2]), 680)
    assert box_of(short, "Died").top() == box_of(short, "Transplanted").top()
    assert box_of(long, "Died").center().x() == box_of(long, "Transplanted").center().x()


def test_bands_fill_their_shares_in_the_icon_arrays_colours():
    chart = blocks.stack()
    figure, sheet = drawn(chart)
    first, *later = chart.shares
    _, icons = drawn(IconArray("", "", (*((name, 1) for name in later), (first, 97))))
    inks = list(dict.fromkeys(shape.fill for shape in shapes(icons) if shape.fill))
    bands = [shape for shape in shapes(sheet, stroke="") if shape.fill]
    assert [band.fill for band in bands] == [LIGHT.field_line, *inks[::-1]]
    shares = np.array([share[70] for share in chart.shares.values()])
    for band, middle in zip(bands, shares.cumsum() - shares / 2, strict=True):
        assert band.path.contains(QPointF(figure.x.pixel(7), figure.y.pixel(middle)))


@pytest.mark.parametrize("compact", [False, True])
def test_every_band_is_named_in_order_however_thin(compact):
    names = tuple(f"State {k}" for k in range(8))
    chart = blocks.stack(names)
    for holder in (names[0], names[-1]):
        shares = {name: np.full(len(chart.times), float(name == holder)) for name in names}
        _, sheet = drawn(replace(chart, shares=shares), 346, compact)
        assert_tidy(sheet)
        assert (np.diff([box_of(sheet, name).top() for name in names]) < 0).all()


def test_a_stack_is_read_at_its_mark_and_as_a_table():
    chart = blocks.stack(("Well", "Died"))
    spot = next(spot for spot in drawn(chart)[0].spots() if spot.heading.endswith(" 5.00"))
    assert spot.lines == ("Died: 23.8%", "Well: 76.2%")
    assert as_table(chart).columns == ("Years from now", "Well", "Died")
    assert as_table(chart).rows[50] == ("5.00", "76.2%", "23.8%")


def test_a_diagram_lists_its_moves_as_text():
    chart = blocks.state_chart()
    assert ("Transplanted", "Died", "584") in as_table(chart).rows
    assert "1,169" in as_text([chart])


def test_empty_charts_are_still_tidy():
    stack = blocks.stack()
    for chart in (
        StateChart("", "", (), ()),
        StateChart("", "", (("Alone", ""),), ()),
        replace(stack, shares={}),
        replace(stack, times=np.zeros(0), shares={"Well": np.zeros(0)}),
        replace(stack, times=np.zeros(1), shares={"Well": np.ones(1)}),
    ):
        figure, sheet = drawn(chart, 346)
        assert_tidy(sheet)
        assert "nan" not in str([labels(sheet), figure.spots(), as_table(chart)])
