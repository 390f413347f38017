"""The diagram of a cohort's states, with the patients along each arrow."""

import numpy as np

from core.arrays import Integers
from core.blocks import Arrow, StateChart
from core.reading.names import counted
from core.states import Histories


def moves(histories: Histories) -> Integers:
    """States x states: the patients who went straight from one to the other."""
    size = len(histories.diagram.states)
    counts = np.zeros((size, size), dtype=int)
    for state in range(size - 1):
        following = histories.next_after(state)[np.isfinite(histories.reached[:, state])]
        counts[state] = np.bincount(following[following >= 0], minlength=size)
    return counts


def state_chart(histories: Histories) -> StateChart:
    diagram, counts = histories.diagram, moves(histories)
    ever = np.isfinite(histories.reached).sum(axis=0)
    boxes = tuple(
        (name, counted(int(patients), "patient"))
        for name, patients in zip(diagram.states, ever, strict=True)
    )
    return StateChart(
        "States and the moves between them",
        "Each box counts the patients who were ever in that state, and each arrow those who made "
        "that move.",
        boxes,
        tuple(Arrow(source, end, f"{counts[source, end]:,}") for source, end in diagram.arrows),
    )
