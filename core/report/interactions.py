"""A prediction against three variables at once. Only means of many patients are drawn."""

import numpy as np

from core.arrays import Flags, Floats
from core.blocks import Axis, Bar, Bars, Block, Curves, Series
from core.report.wording import listed, percent
from core.schema import Variable, show_number

FEWEST, POINTS = 20, 15
WINDOW = 0.12  # of the patients, as the smoother's standard deviation in ranks
Observed = tuple[Variable, Floats]


def interaction_chart(
    subject: str, quantity: str, variables: list[Observed], predicted: Floats
) -> list[Block]:
    """Along the first number among the variables, with a smooth for each half of the others."""
    along = next((each for each in variables if len(np.unique(each[1])) > POINTS), None)
    groups = {"": np.ones(len(predicted), bool)}
    for each in variables:
        if each is not along:
            groups = {
                f"{name}; {half}".lstrip("; "): among & own
                for name, among in groups.items()
                for half, own in _halves(*each, predicted).items()
            }
    groups = {name or "All": among for name, among in groups.items() if among.sum() >= FEWEST}
    if not groups or not variables:
        return []
    title = f"{subject}, by {listed([variable.label for variable, _ in variables])}"
    axis = Axis(quantity, percent=True)
    if along is None:
        means = {name: float(predicted[among].mean()) for name, among in groups.items()}
        bars = tuple(Bar(name, mean, text=percent(mean)) for name, mean in means.items())
        return [Bars(title, "The mean prediction in each group of patients.", axis, bars)]
    series = (Series(name, *_smooth(along[1][at], predicted[at])) for name, at in groups.items())
    reading = "Smoothed predictions; lines that are not parallel suggest an interaction."
    return [Curves(title, reading, Axis(along[0].title), axis, tuple(series))]


def _halves(variable: Variable, values: Floats, predicted: Floats) -> dict[str, Flags]:
    """A number is cut near its median, and a category's levels by their mean prediction."""
    present, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    means = np.bincount(place, predicted) / counts
    order = np.argsort(means, kind="stable") if variable.levels else np.arange(len(present))
    cut = int(np.abs(counts[order].cumsum()[:-1] - len(values) / 2).argmin()) + 1
    if variable.levels:
        return {
            f"{variable.label}: {' or '.join(map(variable.show, own))}": np.isin(values, own)
            for own in np.split(present[order], [cut])
        }
    edge = float(show_number(present[cut], 3))
    shown = variable.show(edge)
    return {
        f"{variable.label} < {shown}": values < edge,
        f"{variable.label} ≥ {shown}": values >= edge,
    }


def _smooth(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    order, centres = np.argsort(x, kind="stable"), np.linspace(0, 1, POINTS)[:, None]
    weights = np.exp(-0.5 * ((np.linspace(0, 1, len(x)) - centres) / WINDOW) ** 2)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights @ x[order], weights @ y[order]
