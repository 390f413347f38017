"""The one way that kernels are compiled and spread over threads."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
Task = TypeVar("Task")
Result = TypeVar("Result")


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Kernels release the interpreter lock.

    Write plain loops: NumPy calls inside a kernel take several times as long to compile.
    """
    return cast(Function, numba.njit(nogil=True, cache=True, error_model="numpy")(function))


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be regrouped into vector code, the same way on every run."""
    return cast(Function, numba.njit(nogil=True, cache=True, fastmath={"reassoc"})(function))


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def on_threads(work: Callable[[Task], Result], tasks: Iterable[Task], threads: int) -> list[Result]:
    """The result of each task, in the tasks' order."""
    if threads <= 1:
        return [work(task) for task in tasks]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, tasks))


def shares(count: int, parts: int) -> list[slice]:
    """`range(count)` cut into at most `parts` runs of about equal length."""
    parts = max(1, min(parts, count))
    edges = [count * part // parts for part in range(parts + 1)]
    return [slice(start, stop) for start, stop in pairwise(edges)]
