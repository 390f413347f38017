"""Text and facts on paper, as pieces that a page break may fall between."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QRectF

from core.blocks import Facts, Text
from gui.charts.lettering import BODY, BODY_BOLD, HEADING, LEAD, ROW, Face, wrap
from gui.charts.sheet import Shape, Sheet, rectangle
from gui.theme import LIGHT
from gui.widgets.notice import HEADINGS

NOTICES = {
    "good": (LIGHT.good, LIGHT.good_tint),
    "caution": (LIGHT.caution, LIGHT.caution_tint),
    "error": (LIGHT.error, LIGHT.error_tint),
}
FACT_SHARE = 0.26  # of the width, for the headings
LEADING = 2


@dataclass(frozen=True)
class Piece:
    """Something that is printed whole on one page."""

    sheet: Sheet
    gap: float = 0  # above it, except at the top of a page
    keeps_next: bool = False
    continued: Sheet | None = None  # goes above it if it opens a page
    give: float = 0  # the height it may lose, by being reduced, to stay on a page


def heading_of(block: Text) -> str:
    """A warning with no title of its own still says what it is in words, not only in colour."""
    return block.title or {"caution": HEADINGS["caution"], "error": "Warning"}.get(block.tone, "")


def paragraph(text: str, width: float, face: Face, colour: str = LIGHT.text) -> Sheet:
    lines = wrap(text, width, face) if text else []
    sheet = Sheet(width, face.line * len(lines), LIGHT)
    sheet.write(lines, 0, 0, face, colour)
    return sheet


def caption(title: str, reading: str, width: float) -> Sheet:
    parts = [paragraph(title, width, HEADING), paragraph(reading, width, ROW, LIGHT.muted)]
    return stacked(parts, width, gap=4)


def stacked(parts: list[Sheet], width: float, gap: float) -> Sheet:
    """One under another, with `gap` after each that is not empty."""
    sheet = Sheet(width, 0, LIGHT)
    for part in parts:
        if part.height:
            sheet.place(part, 0, sheet.height)
            sheet.height += part.height + gap
    return sheet


def text_pieces(block: Text, width: float) -> list[Piece]:
    if block.tone in NOTICES:
        return [Piece(_notice(block, width))]
    face = LEAD if block.tone == "lead" else BODY
    colour = LIGHT.muted if block.tone == "muted" else LIGHT.text
    lines = wrap(block.text, width, face)
    # Neither the first line nor the last is left alone on a page.
    held = {0, len(lines) - 2} - {len(lines) - 1}
    return _titled(
        block.title,
        width,
        [
            Piece(paragraph(line or " ", width, face, colour), LEADING, index in held)
            for index, line in enumerate(lines)
        ],
    )


def facts_pieces(block: Facts, width: float) -> list[Piece]:
    pieces = []
    divide = round(width * FACT_SHARE)
    for name, answer in block.facts:
        left = paragraph(name, divide - 16, BODY, LIGHT.muted)
        right = paragraph(answer, width - divide, BODY)
        sheet = Sheet(width, max(left.height, right.height) + 17, LIGHT)
        sheet.place(left, 0, 8)
        sheet.place(right, divide, 8)
        sheet.rule((0, sheet.height - 1), (width, sheet.height - 1), LIGHT.line)
        pieces.append(Piece(sheet))
    return _titled(block.title, width, pieces)


def spaced(pieces: list[Piece], gap: float) -> list[Piece]:
    return [replace(first, gap=gap) for first in pieces[:1]] + pieces[1:]


def _titled(title: str, width: float, pieces: list[Piece]) -> list[Piece]:
    heading = Piece(caption(title, "", width), keeps_next=bool(pieces))
    return [heading, *pieces] if title else pieces


def _notice(block: Text, width: float) -> Sheet:
    colour, tint = NOTICES[block.tone]
    room = width - 30
    parts = [paragraph(heading_of(block), room, BODY_BOLD), paragraph(block.text, room, BODY)]
    words = stacked(parts, room, gap=2)
    sheet = Sheet(width, words.height + 18, LIGHT)
    sheet.add(
        Shape(rectangle(QRectF(0, 0, width, sheet.height)), fill=tint),
        Shape(rectangle(QRectF(0, 0, 4, sheet.height)), fill=colour),
    )
    sheet.place(words, 16, 10)
    return sheet
