"""A sheet as SVG, with text kept as text.

Qt's own generator names one font and pins the left end of every label, so that on a computer
without that font the labels turn to a serif and drift from their ticks.
"""

from html import escape

from PySide6.QtGui import QPainterPath

from gui.charts.lettering import baseline, printable
from gui.charts.sheet import Dots, Label, Shape, Sheet
from gui.theme import FAMILIES

FONT_STACK = ", ".join([*(f"'{family}'" for family in FAMILIES), "sans-serif"])
COMMANDS = {
    QPainterPath.ElementType.MoveToElement: "M",
    QPainterPath.ElementType.LineToElement: "L",
    QPainterPath.ElementType.CurveToElement: "C",
    QPainterPath.ElementType.CurveToDataElement: " ",
}


def escaped(text: str) -> str:
    return escape(printable(text))


def as_svg(sheet: Sheet, title: str, description: str, *, inline: bool = False) -> str:
    namespace = "" if inline else ' xmlns="http://www.w3.org/2000/svg"'
    width, height = f"{sheet.width:g}", f"{sheet.height:g}"
    return "\n".join(
        [
            f'<svg{namespace} role="img" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="{FONT_STACK}" stroke-linejoin="round">',
            f"<title>{escaped(title)}</title><desc>{escaped(description)}</desc>",
            *map(_element, sheet.marks),
            "</svg>",
        ]
    )


def _element(mark: Shape | Dots | Label) -> str:
    match mark:
        case Label():
            weight = ' font-weight="600"' if mark.face.bold else ""
            return (
                f'<text x="{mark.x:.1f}" y="{mark.top + baseline(mark.face):g}" '
                f'font-size="{mark.face.size}"{weight} fill="{mark.colour}" '
                f'text-anchor="{mark.anchor}">{escaped(mark.text)}</text>'
            )
        case Dots():
            radius = f"{mark.diameter / 2:g}"
            discs = "".join(
                f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}"/>' for x, y in mark.centres
            )
            return f'<g fill="{mark.colour}" fill-opacity="{mark.opacity:g}">{discs}</g>'
        case Shape():
            look = f'fill="{mark.fill or "none"}"'
            if mark.opacity < 1:
                look += f' fill-opacity="{mark.opacity:g}"'
            if mark.stroke:
                look += f' stroke="{mark.stroke}" stroke-width="{mark.weight:g}"'
            if mark.dash:
                look += f' stroke-dasharray="{" ".join(map(str, mark.dash))}"'
            return f'<path d="{_outline(mark.path)}" {look}/>'


def _outline(path: QPainterPath) -> str:
    elements = map(path.elementAt, range(path.elementCount()))
    return "".join(f"{COMMANDS[e.type]}{round(e.x, 2):g} {round(e.y, 2):g}" for e in elements)
