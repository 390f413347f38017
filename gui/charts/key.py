"""The key to a chart, and the marker shapes that tell series apart without colour."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath

from gui.charts.lettering import SMALL, Face, width_of, wrap
from gui.charts.sheet import Sheet, polyline

CORNERS = (
    ((-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)),
    ((0, -1.25), (1.2, 0.9), (-1.2, 0.9)),
    ((0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)),
    ((0, 1.25), (1.2, -0.9), (-1.2, -0.9)),
)
CIRCLE, SQUARE, DIAMOND = 0, 1, 3
BETWEEN_ENTRIES, BETWEEN_ROWS, BEFORE_NAME = 16, 4, 6


@dataclass(frozen=True)
class Entry:
    name: str
    swatch: Callable[[Sheet, float, float], None]  # given its left end and its middle height
    swatch_width: float


class Key:
    """Entries run along a row and wrap to the next."""

    def __init__(self, entries: Sequence[Entry], width: float, face: Face = SMALL) -> None:
        self._face = face
        self._placed: list[tuple[Entry, list[str], float, float]] = []
        self.width = self.height = 0.0
        x = y = 0.0
        for entry in entries:
            indent = entry.swatch_width + BEFORE_NAME
            lines = wrap(entry.name, width - indent, face, 3)
            needed = indent + max(width_of(line, face) for line in lines)
            if x and x + needed > width:
                x, y = 0, self.height + BETWEEN_ROWS
            self._placed.append((entry, lines, x, y))
            self.width = max(self.width, x + needed)
            self.height = max(self.height, y + face.line * len(lines))
            x += needed + BETWEEN_ENTRIES

    def draw(self, sheet: Sheet, left: float, top: float) -> None:
        for entry, lines, x, y in self._placed:
            entry.swatch(sheet, left + x, top + y + self._face.line / 2)
            sheet.write(lines, left + x + entry.swatch_width + BEFORE_NAME, top + y, self._face)


def marker(kind: int, x: float, y: float, radius: float = 4) -> QPainterPath:
    kind %= len(CORNERS) + 1
    if kind == CIRCLE:
        path = QPainterPath()
        path.addEllipse(QPointF(x, y), radius, radius)
        return path
    return polyline(
        ((x + dx * radius, y + dy * radius) for dx, dy in CORNERS[kind - 1]), closed=True
    )
