"""Measuring, wrapping and shortening plain text."""

import re
from bisect import bisect_right
from functools import cache, lru_cache
from typing import NamedTuple

from PySide6.QtGui import QFont, QFontMetricsF

from gui import theme

ELLIPSIS = "…"
UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Face(NamedTuple):
    size: int
    bold: bool = False

    @property
    def line(self) -> int:
        return round(self.size * 1.36)


SMALL, SMALL_BOLD = Face(theme.SMALL), Face(theme.SMALL, bold=True)
ROW, ROW_BOLD = Face(theme.BODY - 1), Face(theme.BODY - 1, bold=True)
BODY, BODY_BOLD = Face(theme.BODY), Face(theme.BODY, bold=True)
HEADING = Face(theme.HEADING, bold=True)
LEAD = Face(theme.LEAD, bold=True)
TITLE = Face(theme.TITLE, bold=True)


@cache
def font_of(face: Face) -> QFont:
    font = theme.font(face.size, bold=face.bold)
    # Unhinted text has the same width on every screen and on paper.
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # Substituted glyphs have no character behind them, so they cannot be copied out of a PDF.
    for feature in ("calt", "liga"):
        font.setFeature(QFont.Tag(feature), 0)
    return font


@cache
def metrics_of(face: Face) -> QFontMetricsF:
    return QFontMetricsF(font_of(face))


def baseline(face: Face) -> int:
    """From the top of a line, such that capitals and figures are centred in it."""
    return round((face.line + metrics_of(face).capHeight()) / 2)


def printable(text: str) -> str:
    return UNPRINTABLE.sub(" ", text)


@lru_cache(maxsize=20_000)
def width_of(text: str, face: Face) -> float:
    return max(map(metrics_of(face).horizontalAdvance, printable(text).split("\n")))


def elide(text: str, width: float, face: Face) -> str:
    text = text.replace("\n", " ")
    if width_of(text, face) <= width:
        return text
    return text[: _fitting(text, width - width_of(ELLIPSIS, face), face)].rstrip() + ELLIPSIS


def wrap(text: str, width: float, face: Face, most: int | None = None) -> list[str]:
    """Lines no wider than `width`. Past `most` lines, the last one ends in an ellipsis."""
    lines = [line for part in text.split("\n") for line in _wrap_paragraph(part, width, face)]
    if most is not None and len(lines) > most:
        lines[most - 1 :] = [elide(lines[most - 1] + ELLIPSIS, width, face)]
    return lines


def _wrap_paragraph(text: str, width: float, face: Face) -> list[str]:
    if width_of(text, face) <= width:
        return [text]
    lines, line, used = [], "", 0.0
    space = width_of(" ", face)
    for word in filter(None, text.split(" ")):
        needed = width_of(word, face)
        if line and used + space + needed <= width:
            line, used = f"{line} {word}", used + space + needed
            continue
        if line:
            lines.append(line)
        while len(word) > 1 and width_of(word, face) > width:
            cut = _break_in(word, width, face)
            lines.append(word[:cut])
            word = word[cut:]
        line, used = word, width_of(word, face)
    return [*lines, line]


def _break_in(word: str, width: float, face: Face) -> int:
    """Where to cut a word too long for a line: after a joining mark if there is a late one."""
    most = max(_fitting(word, width, face), 1)
    joint = max(word.rfind(mark, 0, most) for mark in "_-/") + 1
    return joint if joint > most / 2 else most


def _fitting(text: str, width: float, face: Face) -> int:
    lengths = range(1, len(text) + 1)
    return bisect_right(lengths, width, key=lambda length: width_of(text[:length], face))
