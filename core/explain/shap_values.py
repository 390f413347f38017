"""SHAP values of the risk on the screen: one for each clinical variable."""

from functools import partial

import numpy as np

from core.arrays import Floats, Integers
from core.estimators.compiled import on_threads, shares
from core.estimators.ensemble import Member
from core.estimators.fitted_forest import Forest
from core.estimators.hazard_model import HazardModel
from core.estimators.recalibrated import prognostic_index
from core.explain.hazard_shap import hazard_shap
from core.explain.routes import STEPS, Routes, black_box_shap, plan_routes
from core.explain.tree_shap import tree_shap
from core.risk_model import RiskModel

SEED = 0  # the same patient always gets the same explanation
PATIENTS_AT_ONCE = 512
COSTLIER = 8  # a model with no short cut is walked along this many times fewer steps


def shap_values(
    model: RiskModel,
    values: Floats,
    background: Floats,
    horizon: float,
    threads: int = 1,
    steps: int = STEPS,
) -> Floats:
    """Patients x variables. A row adds up to that patient's risk less the background's mean.

    SHAP is linear, so the ensemble's values are the mean of its members'.
    """
    used, variable = _numbered(model)
    design, others = model.blueprint.design(values), model.blueprint.design(background)
    routes = plan_routes(len(used), len(background), SEED, steps)
    shap = np.zeros(values.shape)

    def explain(rows: slice) -> None:
        members = model.ensemble.members
        each = [
            member_shap(one, horizon, design[rows], others, variable, routes) for one in members
        ]
        shap[rows, used] = np.mean(each, axis=0)

    on_threads(explain, shares(len(values), max(threads, len(values) // PATIENTS_AT_ONCE)), threads)
    return shap


def log_hazard_shap(model: RiskModel, values: Floats, background: Floats, horizon: float) -> Floats:
    """As `shap_values`, of the log cumulative hazard, from one order and its reverse a row."""
    used, variable = _numbered(model)
    design, others = model.blueprint.design(values), model.blueprint.design(background)
    routes, shap = plan_routes(len(used), len(background), SEED, steps=1), np.zeros(values.shape)
    output = partial(prognostic_index, model.ensemble, horizon=horizon)
    shap[:, used] = black_box_shap(output, design, others, variable, routes)
    return shap


def member_shap(
    member: Member,
    horizon: float,
    design: Floats,
    background: Floats,
    variable: Integers,
    routes: Routes,
) -> Floats:
    """Patients x variables. Column k of the design belongs to `variable[k]`."""
    if isinstance(member, Forest):
        leaf_risk = member.leaf_risk(horizon)
        return tree_shap(member.trees, leaf_risk, design, background, variable, routes.variables)
    if isinstance(member, HazardModel) and not member.periodic:
        return hazard_shap(member, horizon, design, background, variable, routes)
    fewer = plan_routes(routes.variables, len(background), SEED, len(routes.direction) // COSTLIER)
    output = partial(member.risk, times=np.array([horizon]))
    return black_box_shap(output, design, background, variable, fewer)


def _numbered(model: RiskModel) -> tuple[Integers, Integers]:
    """The variables in use, and each column's place among them.

    They follow the blueprint's order, so that a file's order of columns changes nothing.
    """
    shown = model.blueprint.variable
    is_first = np.diff(shown, prepend=-1) != 0
    return shown[is_first], is_first.cumsum() - 1
