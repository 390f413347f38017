"""Whether two cohorts' patients mingle or keep apart."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.estimators.ranks import mid_ranks

MOST_OF_EACH = 150
CLUSTERS = 4
FEWEST_VARIABLES = 3


@dataclass(frozen=True)
class Clusters:
    """Some patients of each cohort, in the order of the tree's leaves."""

    is_new: Flags
    cluster: Integers  # from 0, left to right
    scores: Floats  # patients x variables, in standard deviations
    branches: tuple[Floats, Floats]  # x and height, four points a join; leaf k is at x = k


def cluster_patients(old: Floats, new: Floats, seed: int) -> Clusters | None:
    """Ward's clustering on 1 - Spearman correlation between patients' standardised values."""
    from scipy.cluster import hierarchy  # slow to import, and rarely needed

    random = np.random.default_rng(seed)
    old, new = (random.permutation(each)[:MOST_OF_EACH] for each in (old, new))
    values = np.vstack([old, new])
    if values.shape[1] < FEWEST_VARIABLES or len(values) < 2 * CLUSTERS:
        return None
    scores = (values - values.mean(axis=0)) / values.std(axis=0).clip(min=1e-12)
    profiles = mid_ranks(scores.T).T - 0.5
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True).clip(min=1e-12)
    distance = (1 - profiles @ profiles.T).clip(min=0)
    joins = hierarchy.linkage(distance[np.triu_indices(len(values), 1)], "ward")
    tree = hierarchy.dendrogram(joins, no_plot=True)
    order, cluster = tree["leaves"], hierarchy.fcluster(joins, CLUSTERS, "maxclust")
    numbered = np.cumsum(np.diff(cluster[order], prepend=cluster[order[0]]) != 0)
    branches = ((np.array(tree["icoord"]) - 5) / 10, np.array(tree["dcoord"]))
    return Clusters(np.array(order) >= len(old), numbered, scores[order], branches)
