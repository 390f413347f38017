"""A chart or table saved as a file: light colours and one size, whatever the screen shows."""

import math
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


def export(block: Chart | Table, path: Path) -> None:
    """By the suffix of `path`. Raises a Refusal if it cannot be done."""
    suffix = path.suffix.lower()
    if suffix == ".csv":
        table = as_table(block)
        write_csv(path, table.columns, table.rows)
    elif isinstance(block, Table) or suffix not in (".png", ".svg"):
        endings = ".csv" if isinstance(block, Table) else ".png, .svg or .csv"
        raise refusal(f'"{path.name}" is not a kind of file for this.', f"End it in {endings}.")
    elif suffix == ".svg":
        save(path, as_svg(_framed(block), block.title, block.reading).encode())
    else:
        save(path, _as_png(_framed(block)))


def _framed(chart: Chart) -> Sheet:
    parts = [caption(chart.title, chart.reading, WIDTH), figure_of(chart, WIDTH).sheet(LIGHT)]
    content = stacked(parts, WIDTH, gap=6)
    sheet = Sheet(WIDTH + 2 * PAGE_MARGIN, content.height + 2 * PAGE_MARGIN, LIGHT)
    sheet.add(Shape(rectangle(QRectF(0, 0, sheet.width, sheet.height)), fill=LIGHT.card))
    sheet.place(content, PAGE_MARGIN, PAGE_MARGIN)
    return sheet


def _as_png(sheet: Sheet) -> bytes:
    size = (math.ceil(side * MAGNIFICATION) for side in (sheet.width, sheet.height))
    image = QImage(next(size), next(size), QImage.Format.Format_RGB32)
    image.fill(LIGHT.card)
    with QPainter(image) as painter:
        painter.scale(MAGNIFICATION, MAGNIFICATION)
        sheet.paint(painter)
    image.setDotsPerMeterX(round(DOTS_AN_INCH / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())
