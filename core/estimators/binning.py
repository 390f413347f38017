"""Columns as bytes, so that a forest's working data stays in the processor's cache."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Integers
from core.estimators.compiled import kernel, on_threads, shares

BINS = 256


class Binned(NamedTuple):
    """Each distinct value has a bin of its own, unless a column has more than 256 of them."""

    bins: Integers  # columns x rows
    lowest: Floats  # columns x BINS: the smallest value in each bin
    highest: Floats


def bin_columns(design: Floats, rows: Integers, threads: int = 1) -> Binned:
    """Bin the given rows of `design`, in the given order."""
    width = design.shape[1]
    bins = np.empty((width, len(rows)), np.uint8)
    lowest, highest = np.full((2, width, BINS), np.inf)

    def bin_share(share: slice) -> None:
        columns = np.ascontiguousarray(design[rows, share].T, dtype=np.float64)
        _bin(columns, np.argsort(columns), bins[share], lowest[share], highest[share])

    parts = 1 + bins.size // 1_000_000
    on_threads(bin_share, shares(width, parts), min(threads, parts))
    return Binned(bins, lowest, highest)


@kernel
def _bin(columns: Floats, order: Integers, bins: Integers, lowest: Floats, highest: Floats) -> None:
    count = columns.shape[1]
    for column in range(len(columns)):
        distinct = 1
        for rank in range(1, count):
            before, row = order[column, rank - 1], order[column, rank]
            distinct += columns[column, row] > columns[column, before]
        current = -1
        for rank in range(count):
            value = columns[column, order[column, rank]]
            is_due = distinct <= BINS or rank * BINS >= (current + 1) * count
            if current < 0 or (is_due and value > highest[column, current]):
                current += 1
                lowest[column, current] = value
            highest[column, current] = value
            bins[column, order[column, rank]] = current
