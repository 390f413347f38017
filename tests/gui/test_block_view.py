"""Blocks on the screen, driven by pointer and keyboard."""

import csv
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QGuiApplication, QImage, QKeySequence
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QMenu, QPushButton

from core.blocks import Facts, Table, Text
from gui import theme
from gui.charts.canvas import Canvas
from gui.charts.table_view import TableView
from gui.widgets.block_view import BlockCard, BlockList, block_view
from gui.widgets.controls import column, scrolling
from gui.widgets.notice import ProblemList
from tests.gui import blocks

Key = Qt.Key


@pytest.fixture
def show(qtbot):
    windows = []

    def show(view, width=700):
        windows.append(scrolling(column(view, None)))
        qtbot.addWidget(windows[-1])
        theme.apply(windows[-1])
        windows[-1].resize(width, 700)
        with qtbot.waitActive(windows[-1]):
            windows[-1].show()
            windows[-1].activateWindow()
        QApplication.processEvents()
        return view

    return show


@pytest.fixture
def export(qtbot, monkeypatch):
    """Chooses an entry of a card's menu by keyboard, and answers the dialog with `path`."""

    def export(card, entry, path):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        qtbot.keyClick(card.findChildren(QPushButton)[-1], Key.Key_Space)
        menu = card.findChild(QMenu)
        for _ in range(entry):
            qtbot.keyClick(menu, Key.Key_Down)
        with qtbot.waitSignal(card.export_ended):
            qtbot.keyClick(menu, Key.Key_Return)

    return export


def colours_in(image):
    return {
        image.pixelColor(x, y).name()
        for x in range(0, image.width(), 5)
        for y in range(0, image.height(), 5)
    }


def test_pointing_at_a_time_reads_every_curve_there(qtbot, show):
    canvas = show(block_view(blocks.risk_curve())).findChild(Canvas)
    figure, before = canvas.figure(), canvas.grab().toImage()
    qtbot.mouseMove(canvas, QPoint(round(figure.x.pixel(5)), round(figure.y.pixel(0.2))))
    assert str(canvas.spot).splitlines() == [
        "Years since surgery: 5.00",
        "This patient: 47.6% (40.4% to 54.7%)",
        "Whole cohort: 29.5%",
    ]
    assert canvas.grab().toImage() != before
    qtbot.mouseMove(canvas, QPoint(1, canvas.height() - 1))
    assert canvas.spot is None


def test_pointing_at_a_point_reads_that_point(qtbot, show):
    canvas = show(block_view(blocks.calibration())).findChild(Canvas)
    figure = canvas.figure()
    qtbot.mouseMove(canvas, QPoint(round(figure.x.pixel(0.58)), round(figure.y.pixel(0.61))))
    assert canvas.spot.lines == ("Predicted risk: 58.0%", "Observed risk: 61.0% (54.0% to 68.0%)")


@pytest.mark.parametrize(
    ("chart", "second"),
    [
        (
            blocks.waterfall(blocks.LONG),
            f"{blocks.LONG}: 9\n+14.2 percentage points\nFrom 31.0% to 45.2%",
        ),
        (
            blocks.hazard_ratios(),
            "Tumour size, per 10 mm\nHazard ratio (95% interval): 1.08 (1.00 to 1.17)",
        ),
        (blocks.icon_array(), "were alive without recurrence\n77 in 100"),
    ],
)
def test_the_keyboard_reaches_the_buttons_and_then_the_values(qtbot, show, chart, second):
    card = show(block_view(chart))
    card.findChild(QPushButton).setFocus()
    names = []
    for _ in range(2):
        names.append(QApplication.focusWidget().accessibleName())
        qtbot.keyClick(QApplication.focusWidget(), Key.Key_Tab)
    assert names == [f"Table of {chart.title}", f"Export {chart.title}"]
    canvas = QApplication.focusWidget()
    assert (
        canvas.accessibleName() == chart.title and chart.reading in canvas.accessibleDescription()
    )
    qtbot.keyClick(canvas, Key.Key_Down)
    assert str(canvas.spot) == second


def test_the_toggle_swaps_the_chart_for_its_table(qtbot, show):
    card = show(block_view(blocks.icon_array()))
    qtbot.keyClick(card.findChild(QPushButton), Key.Key_Space)
    canvas, table = card.findChild(Canvas), card.findChild(TableView)
    assert table.isVisible() and not canvas.isVisible()
    assert table.model().index(0, 1).data() == "23"
    qtbot.keyClick(card.findChild(QPushButton), Key.Key_Space)
    assert canvas.isVisible() and not table.isVisible()


def test_a_chart_follows_the_colour_scheme_but_its_picture_is_always_light(
    show, export, monkeypatch, tmp_path
):
    card = show(block_view(blocks.waterfall()))
    assert theme.LIGHT.raises in colours_in(card.grab().toImage())
    monkeypatch.setattr(theme, "colours", lambda: theme.DARK)
    on_screen = colours_in(card.grab().toImage())
    assert theme.DARK.raises in on_screen and theme.LIGHT.raises not in on_screen
    export(card, 0, tmp_path / "why")
    picture = QImage(str(tmp_path / "why.png"))
    assert picture.width() > 2000 and picture.pixelColor(2, 2) == QColor("white")
    assert theme.LIGHT.raises in colours_in(picture.scaledToWidth(500))


def test_exports_keep_a_users_words_as_words(show, export, tmp_path):
    card = show(block_view(replace(blocks.waterfall(blocks.AWKWARD, "=1+1"), title="a\x07 < b")))
    export(card, 1, tmp_path / "why.svg")
    texts = [e.text for e in ElementTree.parse(tmp_path / "why.svg").iterfind(".//{*}text")]
    assert {blocks.AWKWARD, "a  < b", "+14.2", "Risk within 5 years"} <= set(texts)
    export(card, 2, tmp_path / "why.csv")
    rows = list(csv.reader((tmp_path / "why.csv").read_text("utf-8-sig").splitlines()))
    assert rows[2] == [blocks.AWKWARD, "'=1+1", "+14.2", "45.2%"]


def test_a_failed_export_says_why_until_one_succeeds(show, export, tmp_path):
    card = show(block_view(blocks.cohort_table()))
    problems = card.findChild(ProblemList)
    export(card, 0, tmp_path / "gone" / "cohort.csv")
    assert problems.isVisible() and "its folder does not exist" in str(problems.problems[0])
    export(card, 0, tmp_path / "cohort.csv")
    assert not problems.isVisible() and (tmp_path / "cohort.csv").exists()


@pytest.mark.parametrize(
    "block",
    [
        Text(blocks.AWKWARD, title=blocks.UNBROKEN),
        Text(blocks.AWKWARD, "caution", blocks.UNBROKEN),
        Facts(blocks.UNBROKEN, ((blocks.UNBROKEN, blocks.AWKWARD),)),
        replace(blocks.roc(), title=blocks.UNBROKEN, reading=blocks.AWKWARD),
    ],
)
def test_headings_are_plain_text_and_fit_a_narrow_window(show, block):
    view = show(block_view(block), 380)
    assert view.width() <= 380
    shown = {label.text(): label.textFormat() for label in view.findChildren(QLabel)}
    assert blocks.AWKWARD in shown and set(shown.values()) == {Qt.TextFormat.PlainText}


@pytest.mark.parametrize("width", [380, 1100])
def test_eighty_rows_show_whole_without_scrolling(show, width):
    table = blocks.cohort_table(blocks.LONG)
    view = show(block_view(replace(table, rows=(table.rows * 14)[:80])), width).findChild(TableView)
    assert view.verticalScrollBar().maximum() == 0
    assert view.rowViewportPosition(79) + view.rowHeight(79) == view.viewport().height()
    assert (view.rowHeight(0) > view.rowHeight(1)) == (width == 380)


def test_a_long_table_scrolls_and_wraps_the_rows_that_come_into_view(show):
    table = blocks.long_table(5000)
    table = replace(table, rows=(*table.rows, ("Last", blocks.LONG, "1%")))
    view = show(block_view(table), 420).findChild(TableView)
    assert view.height() < 600
    view.scrollToBottom()
    assert view.rowHeight(5000) > view.rowHeight(4999)


def test_selected_cells_are_copied_for_a_spreadsheet(qtbot, show):
    table = Table("Title", "", ("Name", "Change"), (("=A1", "−2"), ("Age", "3")))
    view = show(block_view(table)).findChild(TableView)
    view.selectAll()
    qtbot.keySequence(view, QKeySequence(QKeySequence.StandardKey.Copy))
    assert QGuiApplication.clipboard().text() == "'=A1\t-2\nAge\t3"


def test_a_list_builds_by_degrees_and_drops_what_it_no_longer_needs(qtbot, show):
    page = show(BlockList())
    page.show_blocks([blocks.importance()] * 30)
    assert len(page.findChildren(BlockCard)) < 5
    wanted = [blocks.waterfall(), blocks.icon_array(), blocks.cohort_table()]
    with qtbot.waitSignal(page.completed):
        page.show_blocks(wanted)
    qtbot.waitUntil(lambda: [card.block for card in page.findChildren(BlockCard)] == wanted)


def test_charts_sit_two_abreast_only_in_a_wide_window(qtbot, show):
    page = BlockList()
    page.show_blocks([blocks.calibration(), blocks.roc()])
    first, second = show(page, 1100).findChildren(BlockCard)
    qtbot.waitUntil(lambda: first.y() == second.y() and abs(first.width() - second.width()) < 2)
    page.window().resize(600, 700)
    qtbot.waitUntil(lambda: second.y() > first.geometry().bottom())
    canvas = second.findChild(Canvas)
    qtbot.waitUntil(lambda: canvas.height() >= canvas.figure().height)


def test_drawing_needs_none_of_the_slow_libraries():
    script = (
        "import sys, gui.widgets.block_view; print({'pandas', 'numba', 'scipy'} & set(sys.modules))"
    )
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root).strip() == b"set()"
