"""A document broken into A4 pages."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QRectF

from core.blocks import Bars, Beeswarm, Block, Chart, Facts, Section, Table, Text
from core.report.document import Document
from gui.charts.bars import BarsFigure
from gui.charts.beeswarm import BeeswarmFigure
from gui.charts.grid import Grid
from gui.charts.kinds import figure_of
from gui.charts.lettering import BODY, LEAD, ROW, ROW_BOLD, SMALL, TITLE, Face, width_of, wrap
from gui.charts.prose import Piece, caption, facts_pieces, paragraph, spaced, stacked, text_pieces
from gui.charts.sheet import Shape, Sheet, rectangle
from gui.theme import LIGHT

RESOLUTION = 108  # pixels an inch, which prints the screen's body text at about 9.5 points
PAGE_WIDTH, PAGE_HEIGHT = 893, 1263
SIDE, TOP, FOOT = 72, 68, 104
WIDTH, HEIGHT = PAGE_WIDTH - 2 * SIDE, PAGE_HEIGHT - TOP - FOOT
BLOCK_GAP, SECTION_GAP = 22, 40
ROOM_FOR_A_SECTION = 0.25  # of a page
FACTS_ZOOMS = (1.12, 1.06, 1.0, 0.95, 0.9, 0.85, 0.8, 0.75)
CHART_GIVE = 0.12  # a slightly smaller chart looks better than a third of a page left blank
SHORT_TABLE = 12  # rows, not split between pages


@dataclass
class Page:
    placed: list[tuple[Sheet, float, float]] = field(default_factory=list)  # with top and zoom
    used: float = 0

    def put(self, sheet: Sheet, gap: float = 0, zoom: float = 1) -> None:
        """What cannot be split and is too tall for the rest of the page is reduced to fit."""
        top = self.used + (gap * zoom if self.placed else 0)
        zoom = min(zoom, (HEIGHT - top) / max(sheet.height, 1))
        self.placed.append((sheet, top, zoom))
        self.used = top + sheet.height * zoom


def paginate(document: Document) -> list[Page]:
    facts_page = _facts_page(document) if document.opens_with_facts else None
    if facts_page is None:
        pages = [Page()]
        _flow(pages, _opening(document, WIDTH))
    else:
        pages = [facts_page]
    for index, section in enumerate(document.sections[1:]):
        after_facts = index == 0 and document.opens_with_facts
        if after_facts or HEIGHT - pages[-1].used < HEIGHT * ROOM_FOR_A_SECTION:
            pages.append(Page())
        _flow(pages, _section(section, WIDTH))
    return [page for page in pages if page.placed]


def footer(text: str, page: int, pages: int) -> Sheet:
    sheet = Sheet(WIDTH, FOOT, LIGHT)
    number = f"Page {page} of {pages}"
    sheet.rule((0, 20), (WIDTH, 20), LIGHT.line)
    lines = wrap(text, WIDTH - width_of(number, SMALL) - 32, SMALL, 3)
    sheet.write(lines, 0, 28, SMALL, LIGHT.muted)
    sheet.write(number, WIDTH, 28, SMALL, LIGHT.muted, "end")
    return sheet


def _facts_page(document: Document) -> Page | None:
    """In the largest type that keeps the first section to one page, if any legible size does."""
    for zoom in FACTS_ZOOMS:
        pieces = _opening(document, WIDTH / zoom)
        if _height(pieces) * zoom <= HEIGHT:
            page = Page()
            for piece in pieces:
                page.put(piece.sheet, piece.gap, zoom)
            return page
    return None


def _opening(document: Document, width: float) -> list[Piece]:
    band = Sheet(width, 12, LIGHT)
    band.add(Shape(rectangle(QRectF(0, 0, width, 4)), fill=LIGHT.accent))
    title = paragraph(document.title, width, TITLE)
    subtitle = paragraph(document.subtitle, width, BODY, LIGHT.muted)
    head = Piece(stacked([band, title, subtitle], width, gap=4), keeps_next=True)
    first = [piece for section in document.sections[:1] for piece in _section(section, width)]
    return [head, *spaced(first, BLOCK_GAP)]


def _section(section: Section, width: float) -> list[Piece]:
    pieces = [p for block in section.blocks for p in spaced(_pieces(block, width), BLOCK_GAP)]
    if not section.title:
        return spaced(pieces, SECTION_GAP)
    heading = paragraph(section.title, width, LEAD, LIGHT.accent)
    heading.height += 6
    heading.rule((0, heading.height - 1), (width, heading.height - 1), LIGHT.line)
    return [Piece(heading, SECTION_GAP, keeps_next=bool(pieces)), *spaced(pieces, 14)]


def _pieces(block: Block, width: float) -> list[Piece]:
    match block:
        case Text():
            return text_pieces(block, width)
        case Facts():
            return facts_pieces(block, width)
        case Table():
            return [p for part in _narrowed(block, width) for p in _table_pieces(part, width)]
        case _:
            return [p for part in _shortened(block, width) for p in _chart_pieces(part, width)]


def _chart_pieces(chart: Chart, width: float) -> list[Piece]:
    drawing = figure_of(chart, width).sheet(LIGHT)
    return [
        Piece(caption(chart.title, chart.reading, width), BLOCK_GAP, keeps_next=True),
        Piece(drawing, gap=6, give=drawing.height * CHART_GIVE),
    ]


def _shortened(chart: Chart, width: float) -> list[Chart]:
    """A chart with more rows than a page holds, in parts that share one axis."""
    figure = figure_of(chart, width)
    parts = math.ceil(figure.height / (HEIGHT * 0.82))
    if parts == 1 or not isinstance(figure, BarsFigure | BeeswarmFigure):
        return [chart]
    whole, scale = figure.chart, figure.rows.scale
    whole = replace(whole, axis=replace(whole.axis, low=scale.low, high=scale.high))
    size = math.ceil(len(figure.rows.areas) / parts)
    shorter: list[Chart] = []
    for first in range(0, len(figure.rows.areas), size):
        part = replace(whole, title=_continued(whole.title), reading="") if first else whole
        match part:
            case Bars():
                shorter.append(replace(part, bars=part.bars[first : first + size]))
            case Beeswarm():
                shorter.append(replace(part, swarms=part.swarms[first : first + size]))
    return shorter


def _narrowed(table: Table, width: float) -> Iterator[Table]:
    """A table too wide for the page, in parts that each repeat its first column."""
    least = Grid(table).least
    groups = [list(range(len(least)))[:1]]
    for column in range(1, len(least)):
        if len(groups[-1]) > 1 and sum(least[i] for i in (*groups[-1], column)) > width:
            groups.append([0])
        groups[-1].append(column)
    for index, group in enumerate(groups):
        columns, *rows = (tuple(row[i] for i in group) for row in (table.columns, *table.rows))
        title, reading = (_continued(table.title), "") if index else (table.title, table.reading)
        yield Table(title, reading, columns, tuple(rows))


def _table_pieces(table: Table, width: float) -> list[Piece]:
    grid = Grid(table)
    widths = grid.widths(width)
    headings = _table_row(grid, table.columns, widths, ROW_BOLD)
    reminder = paragraph(_continued(table.title), width, ROW, LIGHT.muted)
    continued = stacked([reminder, headings], width, gap=0)
    last = len(table.rows) - 1
    held = set(range(last) if last < SHORT_TABLE else (0, 1, last - 1))
    return [
        Piece(caption(table.title, table.reading, width), BLOCK_GAP, keeps_next=True),
        Piece(headings, keeps_next=bool(table.rows)),
        *(
            Piece(_table_row(grid, row, widths, ROW), 0, index in held, continued)
            for index, row in enumerate(table.rows)
        ),
    ]


def _table_row(grid: Grid, cells: Sequence[str], widths: list[int], face: Face) -> Sheet:
    sheet = Sheet(sum(widths), grid.row_height(cells, widths, face), LIGHT)
    for column, text in enumerate(cells):
        area = QRectF(sum(widths[:column]), 0, widths[column], sheet.height)
        grid.draw_cell(sheet, text, column, area, face)
    return sheet


def _continued(title: str) -> str:
    return title and f"{title} (continued)"


def _height(pieces: Sequence[Piece]) -> float:
    return sum(piece.gap + piece.sheet.height for piece in pieces)


def _flow(pages: list[Page], pieces: list[Piece]) -> None:
    for group in _inseparable(pieces):
        if pages[-1].placed and pages[-1].used + _height(group) - group[-1].give > HEIGHT:
            pages.append(Page())
        if not pages[-1].placed and group[0].continued is not None:
            pages[-1].put(group[0].continued)
        for piece in group:
            pages[-1].put(piece.sheet, piece.gap)


def _inseparable(pieces: list[Piece]) -> list[list[Piece]]:
    """Runs that stay on one page. Rows of a table part company if together they overfill it."""
    groups: list[list[Piece]] = []
    for piece in pieces:
        before = groups[-1] if groups and groups[-1][-1].keeps_next else None
        if before is None or (before[-1].continued and _height([*before, piece]) > HEIGHT * 0.6):
            groups.append([piece])
        else:
            before.append(piece)
    return groups
