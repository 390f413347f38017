"""A drawing as a list of shapes and labels. The screen, PNG, SVG and PDF all show this one list."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from gui.charts.lettering import SMALL, Face, baseline, font_of, printable, width_of
from gui.theme import Colours

Anchor = Literal["start", "middle", "end"]
Point = Sequence[float]
SHARE_BEFORE = {"start": 0.0, "middle": 0.5, "end": 1.0}


@dataclass(frozen=True)
class Shape:
    path: QPainterPath
    fill: str = ""
    stroke: str = ""
    weight: float = 1
    dash: tuple[float, ...] = ()  # in pixels
    opacity: float = 1


@dataclass(frozen=True)
class Dots:
    """Many small discs of one colour, far cheaper to paint and to store than a shape each."""

    centres: Sequence[Point]
    colour: str
    diameter: float
    opacity: float = 1


@dataclass(frozen=True)
class Label:
    text: str
    x: float
    top: float
    face: Face
    colour: str
    anchor: Anchor

    @property
    def box(self) -> QRectF:
        width = width_of(self.text, self.face)
        return QRectF(self.x - width * SHARE_BEFORE[self.anchor], self.top, width, self.face.line)


@dataclass
class Sheet:
    width: float
    height: float
    colours: Colours
    marks: list[Shape | Dots | Label] = field(default_factory=list)

    def add(self, *marks: Shape | Dots) -> None:
        self.marks.extend(marks)

    def write(
        self,
        lines: str | Sequence[str],
        x: float,
        top: float,
        face: Face = SMALL,
        colour: str = "",
        anchor: Anchor = "start",
    ) -> None:
        colour = colour or self.colours.text
        for index, line in enumerate([lines] if isinstance(lines, str) else lines):
            if line:
                y = round(top) + index * face.line
                self.marks.append(Label(printable(line), x, y, face, colour, anchor))

    def rule(self, start: Point, end: Point, colour: str, dash: tuple[float, ...] = ()) -> None:
        """An upright or level hairline, centred on a row of pixels so that it stays sharp."""
        (x0, y0), (x1, y1) = start, end
        if x0 == x1:
            x0 = x1 = x0 // 1 + 0.5
        else:
            y0 = y1 = y0 // 1 + 0.5
        self.add(Shape(polyline([(x0, y0), (x1, y1)]), stroke=colour, dash=dash))

    def place(self, other: "Sheet", left: float, top: float) -> None:
        for mark in other.marks:
            match mark:
                case Shape():
                    self.add(replace(mark, path=mark.path.translated(left, top)))
                case Dots():
                    self.add(replace(mark, centres=[(x + left, y + top) for x, y in mark.centres]))
                case Label():
                    self.marks.append(replace(mark, x=mark.x + left, top=mark.top + top))

    def paint(self, painter: QPainter) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mark in self.marks:
            match mark:
                case Shape():
                    _paint_shape(painter, mark)
                case Dots():
                    _paint_dots(painter, mark)
                case Label():
                    painter.setPen(QColor(mark.colour))
                    painter.setFont(font_of(mark.face))
                    start = QPointF(mark.box.left(), mark.top + baseline(mark.face))
                    painter.drawText(start, mark.text)
        painter.restore()


def polyline(points: Iterable[Point], *, closed: bool = False) -> QPainterPath:
    path = QPainterPath()
    path.addPolygon(QPolygonF([QPointF(x, y) for x, y in points]))
    if closed:
        path.closeSubpath()
    return path


def rectangle(area: QRectF, radius: float = 0) -> QPainterPath:
    path = QPainterPath()
    path.addRoundedRect(area, radius, radius)
    return path


def _translucent(colour: str, opacity: float) -> QColor:
    ink = QColor(colour)
    ink.setAlphaF(opacity)
    return ink


def _paint_shape(painter: QPainter, shape: Shape) -> None:
    if shape.fill:
        painter.fillPath(shape.path, _translucent(shape.fill, shape.opacity))
    if shape.stroke:
        pen = QPen(QColor(shape.stroke), shape.weight)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        if shape.dash:
            pen.setDashPattern([length / shape.weight for length in shape.dash])
        painter.strokePath(shape.path, pen)


def _paint_dots(painter: QPainter, dots: Dots) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_translucent(dots.colour, dots.opacity))
    radius = dots.diameter / 2
    for x, y in dots.centres:
        painter.drawEllipse(QPointF(x, y), radius, radius)
