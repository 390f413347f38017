"""Places for the boxes and arrows of an acyclic diagram, by Sugiyama's method.

Boxes take the even ranks. An arrow has a place of its own in every rank that it crosses, and its
label is one of those places, so nothing is ever drawn through a box or a label.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from core.arrays import Floats
from core.blocks import Arrow
from gui.charts.end_labels import spread

SWEEPS = 8


@dataclass(frozen=True)
class Ranking:
    """Places are numbered, the boxes first."""

    ranks: list[list[int]]  # the places of each rank, in order
    routes: list[list[int]]  # the places along each arrow, from box to box

    @property
    def links(self) -> list[tuple[int, int]]:
        return [link for route in self.routes for link in pairwise(route)]

    def centres(self, breadths: Floats) -> Floats:
        """Across the ranks, from zero: each place as near to its neighbours as there is room."""
        centres, links = np.zeros(len(breadths)), self.links
        near = [[a + b - p for a, b in links if p in (a, b)] or [p] for p in range(len(breadths))]
        for rank in [*self.ranks, *self.ranks[::-1]] * SWEEPS:
            at = centres.tolist()
            wanted = [sum(at[each] for each in near[own]) / len(near[own]) for own in rank]
            centres[rank] = spread(np.array(wanted), breadths[rank])
        half = max(breadths[rank].sum() for rank in self.ranks) / 2
        middle = ((centres - breadths / 2).min() + (centres + breadths / 2).max()) / 2
        for rank in self.ranks:
            centres[rank] = spread(centres[rank] - middle, breadths[rank], -half, half)
        return np.asarray(centres + half)


def rank_states(boxes: int, arrows: Sequence[Arrow]) -> Ranking:
    depth = [0] * boxes
    for arrow in sorted(arrows, key=lambda arrow: arrow.source):
        depth[arrow.end] = max(depth[arrow.end], depth[arrow.source] + 2)
    routes = []
    for arrow in arrows:
        crossed = range(depth[arrow.source] + 1, depth[arrow.end])
        routes.append([arrow.source, *range(len(depth), len(depth) + len(crossed)), arrow.end])
        depth += crossed
    ranks = [[p for p, own in enumerate(depth) if own == rank] for rank in range(max(depth) + 1)]
    tried = [Ranking(ranks, routes)]
    for sweep in range(SWEEPS):
        tried.append(_untangled(tried[-1], backwards=sweep % 2 == 0))
    return min(tried, key=_crossings)


def _untangled(ranking: Ranking, backwards: bool) -> Ranking:
    """Each rank sorted by the mean position of its neighbours in the rank before."""
    step = -1 if backwards else 1
    links, ranks = [link[::step] for link in ranking.links], []
    position: dict[int, float] = {}
    for rank in ranking.ranks[::step]:
        pull = {}
        for index, own in enumerate(rank):
            before = [position[a] for a, b in links if b == own] or [(index + 0.5) / len(rank)]
            pull[own] = sum(before) / len(before)
        ranks.append(sorted(rank, key=pull.__getitem__))
        position |= {own: (index + 0.5) / len(rank) for index, own in enumerate(ranks[-1])}
    return Ranking(ranks[::step], ranking.routes)


def _crossings(ranking: Ranking) -> int:
    at = {own: (r, i) for r, rank in enumerate(ranking.ranks) for i, own in enumerate(rank)}
    return sum(
        at[a][0] == at[c][0] and (at[a][1] - at[c][1]) * (at[b][1] - at[d][1]) < 0
        for (a, b), (c, d) in combinations(ranking.links, 2)
    )
