"""States as boxes and moves as labelled arrows: across the page if they fit, or else down it."""

from functools import cached_property
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath

from core.arrays import Floats
from core.blocks import StateChart
from gui.charts.end_labels import spread
from gui.charts.figure import Figure, Spot
from gui.charts.lettering import ROW_BOLD, SMALL, Face, width_of, wrap
from gui.charts.ranking import rank_states
from gui.charts.sheet import Shape, Sheet, polyline, rectangle

PADDING, HEAD, BETWEEN, LANE = 8, 8, 12, 6
NARROWEST_BOX, SHORTEST_BEND, LONGEST_BEND = 96, 16, 56
ROOMS_ACROSS, ROOMS_DOWN = (170, 130, 100, 80), (220, 160, 120, 90, 70, 50, 36, 24, 14)


class StateChartFigure(Figure):
    """Sizes and centres have a row for each place: along the arrows, then across them."""

    def __init__(self, chart: StateChart, width: float, compact: bool) -> None:
        self.chart, self.width, self.height = chart, width, 0
        if not chart.boxes:
            return
        self._ranking = rank_states(len(chart.boxes), chart.arrows)
        self._label_at = [route[len(route) // 2] for route in self._ranking.routes]
        choices = [(False, room) for room in ROOMS_ACROSS] + [(True, room) for room in ROOMS_DOWN]
        bends = len(self._ranking.ranks) - 1
        for self._down, room in choices:
            self._measure(room)
            length = self._depths.sum() + bends * max(SHORTEST_BEND, self._breadth / 7)
            if (self._breadth if self._down else length) <= width - 2:
                break
        longest = min(max(self._breadth / (9 if compact else 7), 22), LONGEST_BEND)
        spare = (width - 2 - self._depths.sum()) / max(bends, 1)
        self._bend = longest // 1 if self._down else min(spare, LONGEST_BEND) // 1
        self._length = float(self._depths.sum() + bends * self._bend)
        self.height = (self._length if self._down else self._breadth) + 2

    def draw(self, sheet: Sheet) -> None:
        c, chart = sheet.colours, self.chart
        if not chart.boxes:
            return
        for route in self._ranking.routes:
            self._draw_arrow(sheet, route)
        for place, lines in zip(self._label_at, self._labels, strict=True):
            area = self._area(place)
            if any(lines):
                sheet.add(Shape(rectangle(area, 4), c.card))
                sheet.write(lines, area.center().x(), area.top(), anchor="middle")
        for place, (name, note) in enumerate(self._words):
            area, final = self._area(place), all(a.source != place for a in chart.arrows)
            look = (c.page, c.muted) if final else (c.accent_tint, c.accent)
            sheet.add(Shape(rectangle(area, 2 if final else 8), *look, weight=1.2))
            x, top = area.center().x(), area.center().y() - _tallness(name, note) / 2
            sheet.write(name, x, top, ROW_BOLD, anchor="middle")
            sheet.write(note, x, top + ROW_BOLD.line * len(name), SMALL, c.muted, "middle")

    def spots(self) -> list[Spot]:
        boxes, spots = self.chart.boxes, []
        for place, (name, note) in enumerate(boxes):
            spots.append(Spot(self._area(place), name, (note,) if note else ()))
            spots += [
                Spot(self._area(at), f"{name} to {boxes[arrow.end][0]}", (arrow.text,))
                for arrow, at in zip(self.chart.arrows, self._label_at, strict=True)
                if arrow.source == place and arrow.text
            ]
        return spots

    def _measure(self, room: float) -> None:
        """`room` is the widest that a box's words may be."""
        chart, ranks = self.chart, self._ranking.ranks
        self._words = [
            (wrap(name, room, ROW_BOLD, 3), wrap(note, room, SMALL, 3) if note else [])
            for name, note in chart.boxes
        ]
        self._labels = [wrap(arrow.text, room * 0.6 + 8, SMALL, 3) for arrow in chart.arrows]
        wide = max(max(_widest(n, ROW_BOLD), _widest(note, SMALL)) for n, note in self._words)
        tall = max(_tallness(*words) for words in self._words)
        sizes = np.zeros((sum(map(len, ranks)), 2))
        wide = max(wide + 2 * PADDING, min(room, NARROWEST_BOX))
        sizes[: len(chart.boxes)] = np.ceil(wide), tall + 2 * PADDING
        for place, lines in zip(self._label_at, self._labels, strict=True):
            if any(lines):
                sizes[place] = np.ceil(_widest(lines, SMALL)) + 6, SMALL.line * len(lines)
        self._sizes = sizes[:, ::-1] if self._down else sizes
        gaps = np.where(self._sizes[:, 1] > 0, BETWEEN, LANE) * min(room / 70, 1)
        self._breadths = self._sizes[:, 1] + gaps * (1 if self._down else 1.5)
        self._depths = np.array([self._sizes[rank, 0].max() for rank in ranks])
        self._breadth = float(max(self._breadths[rank].sum() for rank in ranks))

    @cached_property
    def _spans(self) -> Floats:
        """Where each place's rank begins and ends."""
        spans, start = np.empty((len(self._sizes), 2)), 0.0
        for rank, depth in zip(self._ranking.ranks, self._depths, strict=True):
            spans[rank] = start, start + depth
            start += depth + self._bend
        return spans

    @cached_property
    def _across(self) -> Floats:
        return self._ranking.centres(self._breadths)

    def _point(self, along: float, across: float) -> QPointF:
        left = (self.width - (self._breadth if self._down else self._length)) // 2
        return (
            QPointF(left + across, along + 1) if self._down else QPointF(left + along, across + 1)
        )

    def _area(self, place: int) -> QRectF:
        centre = np.array([self._spans[place].mean(), self._across[place]])
        half = self._sizes[place] / 2
        return QRectF(self._point(*(centre - half)), self._point(*(centre + half)))

    def _port(self, box: int, neighbour: int) -> float:
        """Where an arrow meets a box: in line with it, as far as the others there allow."""
        links = self._ranking.links
        leaving = (box, neighbour) in links
        side = [b if leaving else a for a, b in links if (a if leaving else b) == box]
        side.sort(key=lambda place: self._across[place])
        reach = self._sizes[box, 1] / 2 - 3
        apart = np.full(len(side), min(2 * reach / len(side), 2 * HEAD))
        ports = spread(self._across[side] - self._across[box], apart, -reach, reach)
        return float(self._across[box] + ports[side.index(neighbour)])

    def _draw_arrow(self, sheet: Sheet, route: list[int]) -> None:
        source, *between, end = route
        levels = [
            self._port(source, between[0]),
            *self._across[between],
            self._port(end, route[-2]),
        ]
        ends = self._spans[[source, end]].mean(axis=1) + self._sizes[source, 0] * np.array(
            [0.5, -0.5]
        )
        path, tip = QPainterPath(self._point(ends[0], levels[0])), ends[1]
        for (before, after), (old, new) in zip(pairwise(route), pairwise(levels), strict=True):
            start, stop = self._spans[before, 1], min(self._spans[after, 0], tip - HEAD)
            middle = (start + stop) / 2
            path.lineTo(self._point(start, old))
            path.cubicTo(self._point(middle, old), self._point(middle, new), self._point(stop, new))
        path.lineTo(self._point(tip - HEAD + 1, levels[-1]))
        corners = ((0, 0), (-HEAD, HEAD / 2.2), (-HEAD, -HEAD / 2.2))
        points = (self._point(tip + back, levels[-1] + aside) for back, aside in corners)
        head = polyline(((point.x(), point.y()) for point in points), closed=True)
        ink = sheet.colours.muted
        sheet.add(Shape(path, stroke=ink, weight=1.3), Shape(head, ink))


def _widest(lines: list[str], face: Face) -> float:
    return max((width_of(line, face) for line in lines), default=0)


def _tallness(name: list[str], note: list[str]) -> int:
    return ROW_BOLD.line * len(name) + SMALL.line * len(note)
