"""A chart or table saved as a file: light colours and one size, whatever the screen shows."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QImage, QImageWriter, QPainter

from core.blocks import Chart, Table
from core.problems import refusal
from core.report.saving import save
from core.report.tabulate import as_table, write_csv
from gui.charts.kinds import figure_of
from gui.charts.prose import caption, stacked
from gui.charts.sheet import Shape, Sheet, rectangle
from gui.charts.svg import as_svg
from gui.theme import LIGHT, PAGE_MARGIN

WIDTH = 680
DOTS_AN_INCH = 300
MAGNIFICATION = DOTS_AN_INCH / 96


def prepare_export(block: Chart | Table, path: Path) -> Callable[[], None]:
    """Draws the block, and returns the slow part, which may run on any thread.

    That writes the kind of file that the suffix of `path` names, or raises a Refusal.
    """
    suffix = path.suffix.lower()
    if isinstance(block, Table) or suffix == ".csv":
        return partial(_save_table, block, path)
    sheet = _framed(block)
    if suffix == ".svg":
        return partial(save, path, as_svg(sheet, block.title, block.reading).encode())
    return partial(_save_picture, _picture(sheet), path)


def _save_table(block: Chart | Table, path: Path) -> None:
    table = as_table(block)
    write_csv(path, table.columns, table.rows)


def _save_picture(image: QImage, path: Path) -> None:
    buffer = QBuffer()
    if not QImageWriter(buffer, b"png").write(image):
        raise refusal("The chart is too large for a picture.", "Export it as SVG instead.")
    save(path, bytes(buffer.data().data()))


def _framed(chart: Chart) -> Sheet:
    parts = [caption(chart.title, chart.reading, WIDTH), figure_of(chart, WIDTH).sheet(LIGHT)]
    content = stacked(parts, WIDTH, gap=6)
    sheet = Sheet(WIDTH + 2 * PAGE_MARGIN, content.height + 2 * PAGE_MARGIN, LIGHT)
    sheet.add(Shape(rectangle(QRectF(0, 0, sheet.width, sheet.height)), fill=LIGHT.card))
    sheet.place(content, PAGE_MARGIN, PAGE_MARGIN)
    return sheet


def _picture(sheet: Sheet) -> QImage:
    size = (math.ceil(side * MAGNIFICATION) for side in (sheet.width, sheet.height))
    image = QImage(next(size), next(size), QImage.Format.Format_RGB32)
    image.fill(LIGHT.card)
    with QPainter(image) as painter:
        painter.scale(MAGNIFICATION, MAGNIFICATION)
        sheet.paint(painter)
    image.setDotsPerMeterX(round(DOTS_AN_INCH / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image
