"""Two cohorts' case mix, by clustering their patients."""

import numpy as np

from core.arrays import Floats
from core.blocks import Axis, Block, Curves, Series, Table, Text
from core.report.wording import listed, p_value
from core.schema import Schema, Variable
from core.validate.case_mix import Summary, contrast
from core.validate.clusters import FEWEST_VARIABLES, cluster_patients

TITLE = "Patients clustered by their findings"
MARKED = 0.5  # standard deviations


def cluster_blocks(
    schema: Schema, training: Floats, other: Floats, name: str, seed: int
) -> tuple[Block, ...]:
    """Both cohorts' values, gaps filled."""
    if (found := cluster_patients(training, other, seed)) is None:
        return (Text(f"Clustering needs {FEWEST_VARIABLES} variables or more.", "muted", TITLE),)
    sides, size = (~found.is_new, found.is_new), found.cluster.max() + 1
    counts = [np.bincount(found.cluster[side], minlength=size) for side in sides]
    p = contrast(*(Summary(int(each.sum()), 0, tuple(each.tolist())) for each in counts)).p_value
    verdict = "fall into different clusters" if p is not None and p < 0.05 else "mingle"
    x, height = (np.c_[each, np.full(len(each), np.nan)].ravel() for each in found.branches)
    leaves = [
        Series(
            title,
            np.flatnonzero(side) * 1.0,
            np.full(side.sum(), -0.03 * row * np.nanmax(height)),
            style="points",
        )
        for row, (title, side) in enumerate(zip(("Training", name), sides, strict=True), 1)
    ]
    tree = Curves(
        TITLE,
        f"The two cohorts {verdict} (Ward's method on 1 − Spearman correlation; chi-squared "
        f"{p_value(p, 'p')} across {size} clusters).",
        Axis("Patients, like beside like"),
        Axis("Distance"),
        (*leaves, Series("Joins", x, height)),
    )
    rows = tuple(
        (
            str(k + 1),
            *(f"{each[k]:,}" for each in counts),
            _marks(schema, found.scores[found.cluster == k].mean(axis=0)),
        )
        for k in range(size)
    )
    reading = "The tree's main branches from left to right, in up to 150 patients of each cohort."
    return tree, Table("Clusters", reading, ("Cluster", "Training", name, "Marked by"), rows)


def _marks(schema: Schema, means: Floats) -> str:
    marked = [k for k in np.argsort(-np.abs(means)) if abs(means[k]) >= MARKED]
    return (
        listed([_mark(schema.variables[k], means[k] > 0) for k in marked], 4)
        or "Nothing in particular"
    )


def _mark(variable: Variable, is_high: bool) -> str:
    if variable.levels:
        return f"{variable.label} towards {variable.levels[-1 if is_high else 0]}"
    return f"{'high' if is_high else 'low'} {variable.label}"
