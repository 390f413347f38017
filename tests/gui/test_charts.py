"""What is drawn, and where."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QRectF

from core.blocks import Axis, Bar, Bars, Beeswarm, Curves, IconArray, Series, Step, Swarm
from gui import theme
from gui.charts import lettering
from gui.charts.kinds import figure_of
from gui.charts.scale import fit_scale
from gui.charts.sheet import Dots, Label, Shape
from gui.theme import LIGHT
from tests.gui import blocks

pytestmark = pytest.mark.usefixtures("qapp")
NAN = float("nan")


def drawn(chart, width=600, compact=False):
    figure = figure_of(chart, width, compact=compact)
    return figure, figure.sheet(LIGHT)


def labels(sheet):
    return [mark for mark in sheet.marks if isinstance(mark, Label)]


def box_of(sheet, text):
    return next(label.box for label in labels(sheet) if label.text == text)


def shapes(sheet, **look):
    found = (mark for mark in sheet.marks if isinstance(mark, Shape))
    return [shape for shape in found if all(getattr(shape, k) == v for k, v in look.items())]


def corners(shape):
    elements = map(shape.path.elementAt, range(shape.path.elementCount()))
    return np.array([(element.x, element.y) for element in elements])


def one_series(x, y, *limits, style="line", across=None, up=None):
    series = Series("Risk", *(np.array(values, float) for values in (x, y, *limits)), style=style)
    return Curves("Title", "", across or Axis("Days"), up or Axis("Value"), (series,))


def assert_tidy(sheet):
    bounds = QRectF(-0.6, -0.6, sheet.width + 1.2, sheet.height + 1.2)
    boxes = [(label.text, label.box.adjusted(0, 1, 0, -1)) for label in labels(sheet)]
    assert [text for text, box in boxes if not bounds.contains(box)] == []
    assert [(a, b) for (a, one), (b, two) in combinations(boxes, 2) if one.intersects(two)] == []
    for shape in shapes(sheet):
        if not shape.path.isEmpty():
            assert bounds.contains(shape.path.boundingRect().adjusted(0, 0, 0.01, 0.01))


@pytest.fixture(params=[theme.FAMILIES, ["DejaVu Sans"]], ids=["usual font", "widest font"])
def each_font(request, monkeypatch):
    caches = (lettering.font_of, lettering.metrics_of, lettering.width_of)
    monkeypatch.setattr(theme, "FAMILIES", request.param)
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("width", [346, 480, 700, 1066])
def test_words_never_overlap_or_leave_the_chart(each_font, width, compact):
    long_titles = replace(
        blocks.risk_curve(),
        x=Axis(blocks.LONG),
        y=Axis(blocks.LONG),
        marks=((0, "Start"), (5.8, blocks.LONG), (5.9, "Horizon"), (6, "End")),
    )
    named = (*blocks.charts_named(blocks.LONG), *blocks.charts_named(blocks.UNBROKEN))
    for chart in (*blocks.charts(), *named, long_titles):
        assert_tidy(drawn(chart, width, compact)[1])


@pytest.mark.parametrize(
    "chart",
    [
        Curves("Title", "", Axis("Days"), Axis("Value"), ()),
        one_series([], []),
        one_series([0, 1], [NAN, NAN]),
        one_series([3], [0.5]),
        one_series([0, 1], [0, 0], up=Axis("Risk", percent=True, low=0)),
        one_series([0, 1, 2], [0, 1, np.inf], up=Axis("Ratio", log=True)),
        one_series([0, 1e12], [1e-9, 3e-9]),
        Bars("Title", "", Axis("Value"), ()),
        Bars("Title", "", Axis("Ratio", log=True), (Bar("a", None), Bar("b", NAN)), 1),
        Bars("Title", "", Axis("Ratio", log=True), (Bar("a", 1e-9, 0, np.inf),), 1),
        Beeswarm("Title", "", Axis("Value"), (Swarm("a", np.zeros(0), np.zeros(0), ("", "")),)),
        Beeswarm("Title", "", Axis("Value"), (Swarm("a", np.zeros(9), np.full(9, NAN), ("", "")),)),
        replace(blocks.waterfall(), steps=()),
        replace(blocks.waterfall(), start=0, steps=(Step("a", "", 0),)),
        IconArray("Title", "", (("died", 0), ("lived", 100))),
    ],
)
def test_empty_and_extreme_values_still_make_a_tidy_chart(chart):
    figure, sheet = drawn(chart, 346)
    assert_tidy(sheet)
    words = [*(label.text for label in labels(sheet)), *map(str, figure.spots())]
    assert not re.search(r"\b(nan|inf|None)\b", " ".join(words))


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e6), st.integers(120, 1000), st.booleans())
def test_ticks_are_round_distinct_and_cover_the_values(low, span, length, upright):
    scale = fit_scale(Axis(""), [[low, low + span]], 0, length, upright=upright)
    assert scale.holds(low) and scale.holds(low + span)
    assert len(set(scale.tick_labels())) == len(scale.ticks) >= 1
    assert {f"{step:.2e}"[:4] for step in np.diff(scale.ticks)} <= {"1.00", "2.00", "5.00"}


@pytest.mark.parametrize(
    ("axis", "values", "expected"),
    [
        (Axis("", True, 0, 1), [0.3], ["0%", "20%", "40%", "60%", "80%", "100%"]),
        (Axis(""), [-0.1, 0.2], ["−0.10", "−0.05", "0.00", "0.05", "0.10", "0.15", "0.20"]),
        (Axis("", log=True), [0.1, 10], ["0.1", "0.2", "0.5", "1", "2", "5", "10"]),
    ],
)
def test_tick_labels(axis, values, expected):
    assert fit_scale(axis, [values], 0, 320).tick_labels() == expected


def test_numbers_at_risk_stand_under_their_times():
    chart = blocks.kaplan_meier()
    figure, sheet = drawn(chart)
    for name, counts in chart.at_risk.counts.items():
        level = max(label.top for label in labels(sheet) if label.text == name)
        row = [label for label in labels(sheet) if label.top == level][1:]
        assert [int(label.text) for label in row] == list(counts)
        expected = [box_of(sheet, str(time)).center().x() for time in chart.at_risk.times]
        assert [label.box.center().x() for label in row] == pytest.approx(expected)
        assert level > figure.y.start


def test_steps_hold_their_value_until_the_next_time():
    figure, sheet = drawn(one_series([0, 4, 10], [1, 0.5, 0.5], style="steps"))
    (line,) = shapes(sheet, stroke=LIGHT.series[0])
    x, y = figure.x.pixel, figure.y.pixel
    expected = [(x(0), y(1)), (x(4), y(1)), (x(4), y(0.5)), (x(10), y(0.5))]
    assert corners(line)[:4] == pytest.approx(np.array(expected))


def test_a_long_curve_is_thinned_but_keeps_a_visible_step():
    x = np.linspace(0, 1, 20_001)
    y = x / 2 + (x >= 0.5) * 0.02
    figure, sheet = drawn(one_series(x, y, style="steps"))
    points = corners(*shapes(sheet, stroke=LIGHT.series[0]))
    assert len(points) < 500
    for level in (0.25, 0.27):
        assert np.hypot(*(points - (figure.x.pixel(0.5), figure.y.pixel(level))).T).min() < 0.1


def test_a_missing_value_breaks_the_line_and_its_band():
    y = np.array([1, 2, NAN, 2, 1])
    figure, sheet = drawn(one_series(range(5), y, y - 0.5, y + 0.5))
    for look in ("stroke", "fill"):
        first, second = map(corners, shapes(sheet, **{look: LIGHT.series[0]}))
        assert first[:, 0].max() == pytest.approx(figure.x.pixel(1))
        assert second[:, 0].min() == pytest.approx(figure.x.pixel(3))


def test_a_line_that_leaves_the_plot_stops_where_it_crosses_the_edge():
    figure, sheet = drawn(one_series([0, 2, 4], [1, -1, 1], up=Axis("Benefit", low=0)))
    down, up = map(corners, shapes(sheet, stroke=LIGHT.series[0]))
    assert down[-1] == pytest.approx([figure.x.pixel(1), figure.y.start], abs=0.1)
    assert up[0] == pytest.approx([figure.x.pixel(3), figure.y.start], abs=0.1)


def test_lines_are_named_at_their_ends_or_else_dashed_differently():
    chart = blocks.kaplan_meier()
    figure, sheet = drawn(chart, 700)
    for series in chart.series:
        name = box_of(sheet, series.name)
        assert name.left() > figure.x.end
        assert name.center().y() == pytest.approx(figure.y.pixel(series.y[-1]), abs=8)
    _, sheet = drawn(blocks.kaplan_meier((blocks.LONG, "B", "C", "D")), 700)
    assert len({shape.dash for shape in shapes(sheet, weight=2)}) == 4


def test_calibration_is_square_and_its_error_bars_span_the_limits():
    chart = blocks.calibration()
    figure, sheet = drawn(chart, 900)
    assert figure.x.end - figure.x.start == pytest.approx(figure.y.start - figure.y.end, abs=1)
    bar, groups = shapes(sheet, stroke=LIGHT.series[0])[0], chart.series[0]
    assert corners(bar)[:2, 1] == pytest.approx(figure.y.pixels([groups.low[0], groups.high[0]]))


def test_a_crowd_of_points_is_thinned_but_keeps_its_outlier():
    x, y = np.random.default_rng(0).normal(size=(2, 20_000))
    x[7], y[7] = 9, 9
    figure, sheet = drawn(one_series(x, y, style="points"))
    (dots,) = (mark for mark in sheet.marks if isinstance(mark, Dots))
    assert len(dots.centres) < 2000
    assert [figure.x.pixel(9), figure.y.pixel(9)] in dots.centres


def test_bars_grow_from_zero_in_proportion():
    bars = (Bar("a", 4), Bar("b", 1), Bar("c", -2))
    figure, sheet = drawn(Bars("Title", "", Axis("Value"), bars))
    a, b, c = (shape.path.boundingRect() for shape in shapes(sheet, fill=LIGHT.series[0]))
    assert [a.left(), b.left(), c.right()] == pytest.approx([figure.rows.scale.pixel(0)] * 3)
    assert [a.width(), c.width()] == pytest.approx([4 * b.width(), 2 * b.width()])


def test_a_forest_plot_is_symmetric_in_ratios_and_says_what_is_not_estimable():
    bars = (Bar("half", 0.5), Bar("double", 2, 1e-9, 1e9), Bar("unknown", None))
    figure, sheet = drawn(Bars("Title", "", Axis("Ratio", log=True), bars, reference=1))
    half, double = (s.path.boundingRect().center().x() for s in shapes(sheet, fill=LIGHT.series[0]))
    assert (half + double) / 2 == pytest.approx(box_of(sheet, "1").center().x())
    assert figure.rows.scale.high < 10
    assert box_of(sheet, "Not estimable").top() == box_of(sheet, "unknown").top()


def test_a_swarm_is_thickest_where_patients_crowd_and_shaded_by_value():
    x = np.append(np.zeros(80), 1)
    chart = Beeswarm("Title", "", Axis("Effect"), (Swarm("Age", x, x, ("21", "80")),))
    figure, sheet = drawn(chart)
    dots = [(*at, m.colour) for m in sheet.marks if isinstance(m, Dots) for at in m.centres]
    *crowd, outlier = sorted(dots)
    heights, area = [y for _, y, _ in crowd], figure.rows.areas[0]
    assert area.top() < min(heights) < max(heights) - 20 < max(heights) < area.bottom()
    assert outlier[1:] == (figure.rows.middle(0), LIGHT.error)
    assert len(crowd) == 80 and LIGHT.error not in {colour for *_, colour in crowd}


def test_each_arrow_runs_from_the_last_total_to_the_next():
    chart = blocks.waterfall()
    figure, sheet = drawn(chart, 900)
    arrows = [shape for shape in shapes(sheet) if shape.fill in (LIGHT.raises, LIGHT.lowers)][2:]
    total = chart.start
    for step, arrow in zip(chart.steps, arrows, strict=True):
        tail, tip = corners(arrow)[[0, 2], 0]
        assert tail == pytest.approx(figure.rows.scale.pixel(total))
        total += step.change
        assert tip == pytest.approx(figure.rows.scale.pixel(total), abs=4)
        assert (tip - tail) * np.sign(step.change) >= 3.99
        assert arrow.fill == (LIGHT.raises if step.change > 0 else LIGHT.lowers)
    rows = {
        "This patient": "45.3%",
        "38 mm": "+4.6",
        "Unknown": "−0.03",
        "Average patient": "31.0%",
    }
    for left, right in rows.items():
        assert box_of(sheet, left).top() == box_of(sheet, right).top()


@pytest.mark.parametrize(("compact", "arrangement"), [(False, (10, 10)), (True, (20, 5))])
def test_a_hundred_people_are_filled_or_outlined(compact, arrangement):
    _, sheet = drawn(blocks.icon_array(), 600, compact)
    filled, outlined = shapes(sheet, fill=LIGHT.raises)[:-1], shapes(sheet, fill="")[:-1]
    assert (len(filled), len(outlined)) == (23, 77)
    places = np.array([corners(person)[0] for person in filled + outlined]).round()
    assert len(np.unique(places, axis=0)) == 100
    assert tuple(len(set(side)) for side in places.T) == arrangement
