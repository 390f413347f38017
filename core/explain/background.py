"""The "average patient" of an explanation: synthetic rows that stand in for the cohort."""

import numpy as np
from scipy.special import ndtri

from core.arrays import Floats, Integers
from core.estimators.ranks import mid_ranks
from core.explain.tree_shap import MOST_BACKGROUND
from core.risk_model import RiskModel
from core.schema import Schema

CANDIDATES = 16
ROWS_TO_LEARN = 2_000
CLOSE_ENOUGH = 0.003
SHARES = (np.arange(MOST_BACKGROUND) + 0.5) / MOST_BACKGROUND


def synthetic_background(
    model: RiskModel, schema: Schema, values: Floats, times: Floats, mean_risk: Floats, seed: int
) -> Floats:
    """Rows with the cohort's spread and correlations, and its `mean_risk` at `times`.

    Each column holds evenly spaced quantiles, in an order drawn at random with the cohort's rank
    correlations. No row is made from any one patient.
    """
    random = np.random.default_rng(seed)
    cohort = model.blueprint.fill(values[random.permutation(len(values))[:ROWS_TO_LEARN]])
    # A variable that the model leaves out keeps its gaps, and any valid value will do for it.
    cohort = np.nan_to_num(cohort)
    levelled = np.array([bool(variable.levels) for variable in schema.variables])
    quantiles = np.quantile(cohort, SHARES, axis=0)
    quantiles[:, levelled] = np.quantile(cohort[:, levelled], SHARES, axis=0, method="nearest")
    scores = ndtri(mid_ranks(cohort))
    scores -= scores.mean(axis=0)
    mixtures = random.normal(size=(CANDIDATES, MOST_BACKGROUND, len(cohort))) @ scores
    places = mixtures.argsort(axis=1, kind="stable").argsort(axis=1)
    pool = np.take_along_axis(quantiles, places.reshape(-1, cohort.shape[1]), axis=0)
    return pool[_matching(model.risk(pool, times) - mean_risk)]


def _matching(errors: Floats) -> Integers:
    """The candidate nearest in mean risk, with others' rows swapped in until it is close."""
    candidates = np.arange(len(errors)).reshape(CANDIDATES, -1)
    chosen = candidates[np.abs(errors[candidates].mean(axis=1)).max(axis=1).argmin()].copy()
    for place in np.tile(np.arange(MOST_BACKGROUND), 2):
        total = errors[chosen].sum(axis=0)
        if np.abs(total).max() <= CLOSE_ENOUGH * MOST_BACKGROUND:
            break
        chosen[place] = np.square(total - errors[chosen[place]] + errors).sum(axis=1).argmin()
    return chosen
