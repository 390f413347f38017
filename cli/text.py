"""Blocks as plain text."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from tabulate import tabulate

from core.blocks import Bars, Beeswarm, Block, Curves, Facts, IconArray, Stack, Table, Text
from core.report.tabulate import as_table

WIDTH = 100
WIDEST_CELL = 60
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_MARKS = {"caution": "Caution: ", "error": "To fix: "}


def as_text(blocks: Sequence[Block]) -> str:
    return printable("\n\n".join(filter(None, map(_block, blocks))))


def printable(text: str) -> str:
    """A cell of a user's file must not be able to drive the terminal."""
    return _CONTROLS.sub(" ", text)


def _block(block: Block) -> str:
    match block:
        case Text():
            heading = f"{block.title}: " if block.title else _MARKS.get(block.tone, "")
            return textwrap.fill(heading + block.text, WIDTH, break_on_hyphens=False)
        case Facts():
            return f"{block.title}\n{_columns((), block.facts, 72)}"
        case IconArray():
            return ""
        case Curves() | Beeswarm() | Stack():  # their figures run to hundreds of rows
            return textwrap.fill(f"{block.title}. {block.reading}", WIDTH)
    table: Table = as_table(block)
    if isinstance(block, Bars) and all(bar.text for bar in block.bars):
        rows = tuple((bar.label, bar.text) for bar in block.bars)
        table = replace(table, columns=("", block.axis.title), rows=rows)
    heading = textwrap.fill(
        f"{table.title}{'' if table.title.endswith('?') else '.'} {table.reading}", WIDTH
    )
    return f"{heading}\n{_columns(table.columns, table.rows, WIDEST_CELL)}"


def _columns(headings: Sequence[str], rows: Sequence[Sequence[str]], widest: int) -> str:
    cells = [[textwrap.fill(cell, widest) for cell in row] for row in rows]
    layout = "simple" if headings else "plain"
    return textwrap.indent(
        tabulate(cells, headings, layout, disable_numparse=True, preserve_whitespace=True), "  "
    )
