"""What every kind of chart provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from PySide6.QtCore import QRectF

from gui.charts.sheet import Sheet
from gui.theme import Colours


@dataclass(frozen=True)
class Spot:
    """A part of a chart and what pointing at it says. An area with no width is a crosshair."""

    area: QRectF
    heading: str
    lines: tuple[str, ...]
    further_areas: tuple[QRectF, ...] = ()

    @property
    def areas(self) -> tuple[QRectF, ...]:
        return (self.area, *self.further_areas)

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.heading, *self.lines)))


class Figure(ABC):
    """A chart laid out for one width.

    Making one only measures it, because a layout asks for the height at many widths that are
    never shown.
    """

    width: float
    height: float

    @abstractmethod
    def draw(self, sheet: Sheet) -> None: ...

    @abstractmethod
    def spots(self) -> list[Spot]:
        """In the order that the arrow keys visit them."""

    def sheet(self, colours: Colours) -> Sheet:
        sheet = Sheet(self.width, self.height, colours)
        self.draw(sheet)
        return sheet


def with_interval(value: str, low: str, high: str) -> str:
    return f"{value} ({low} to {high})" if low and high else value
