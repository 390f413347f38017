"""A document saved as a PDF or as a web page. It needs no display."""

import sys
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter
from PySide6.QtWidgets import QApplication

from core import __version__
from core.problems import refusal
from core.report.document import Document
from core.report.saving import save
from gui.charts.pages import HEIGHT, RESOLUTION, SIDE, TOP, footer, paginate
from gui.charts.web_page import as_html


def write_document(document: Document, path: Path) -> None:
    """By the suffix of `path`, whole or not at all. Raises a Refusal if it cannot be done."""
    suffix = path.suffix.lower()
    if suffix not in (".pdf", ".html", ".htm"):
        message = f'A report cannot be saved as "{path.name}".'
        raise refusal(message, "End the name in .pdf or .html.")
    _start_qt()
    save(path, _as_pdf(document) if suffix == ".pdf" else as_html(document).encode())


def _start_qt() -> None:
    """Qt measures text only once there is an application."""
    if QApplication.instance() is None:
        # Windows needs no display, and offscreen there it would find none of the system's fonts.
        platform = "windows" if sys.platform == "win32" else "offscreen"
        QApplication(["prognoscope", "-platform", platform])


def _as_pdf(document: Document) -> bytes:
    pages = paginate(document)
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(document.title)
    writer.setCreator(f"Prognoscope {__version__}")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(RESOLUTION)
    with QPainter(writer) as painter:
        for number, page in enumerate(pages, start=1):
            if number > 1:
                writer.newPage()
            foot = footer(document.footer, number, len(pages))
            for sheet, top, zoom in (*page.placed, (foot, HEIGHT, 1)):
                painter.resetTransform()
                painter.translate(SIDE, TOP + top)
                painter.scale(zoom, zoom)
                sheet.paint(painter)
    return bytes(buffer.data().data())
