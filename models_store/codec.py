"""Models as JSON plus plain arrays. Reading one runs no code and imports nothing that it names."""

import dataclasses
import io
import json
from typing import Any

import numpy as np

from core import blocks, setup
from core.cohort import PatientFlow
from core.estimators.basis import Basis
from core.estimators.ensemble import Ensemble
from core.estimators.fitted_forest import Forest
from core.estimators.hazard_model import HazardModel
from core.estimators.layers import Layer
from core.estimators.multistate import Multistate, Seen
from core.estimators.recalibrated import Recalibrated
from core.estimators.transitions import Unadjusted
from core.estimators.trees import Trees
from core.model import ExternalValidation, TrainedModel, Validation
from core.points import GroupRisk, Item, PointsScore
from core.prediction import Estimate, Suggestion
from core.prepare.blueprint import Blueprint
from core.prepare.gaps import GapModel
from core.problems import Problem, refusal
from core.risk_model import RiskModel
from core.schema import Marker, Schema, Variable
from core.states import Diagram, Standing
from core.validate.case_mix import Summary
from core.validate.overlap import Register

FORMAT = 1

# These names, and the fields of these types, are the stored format. A type may move or be renamed
# in the code, and may gain a field that has a default; any other change needs a new FORMAT.
TYPES: dict[str, type] = {
    "model": TrainedModel,
    "validation": Validation,
    "external validation": ExternalValidation,
    "summary": Summary,
    "points score": PointsScore,
    "item": Item,
    "group risk": GroupRisk,
    "recalibrated": Recalibrated,
    "estimate": Estimate,
    "problem": Problem,
    "flow": PatientFlow,
    "schema": Schema,
    "variable": Variable,
    "marker": Marker,
    "register": Register,
    "suggestion": Suggestion,
    "visits": setup.Visits,
    "progression": setup.Progression,
    "state": setup.State,
    "diagram": Diagram,
    "unadjusted": Unadjusted,
    "seen": Seen,
    "standing": Standing,
    "multistate": Multistate,
    "stack": blocks.Stack,
    "arrow": blocks.Arrow,
    "state chart": blocks.StateChart,
    "risk model": RiskModel,
    "blueprint": Blueprint,
    "gaps": GapModel,
    "ensemble": Ensemble,
    "hazard model": HazardModel,
    "basis": Basis,
    "layer": Layer,
    "forest": Forest,
    "trees": Trees,
    "setup": setup.Setup,
    "source": setup.Source,
    "reading": setup.Reading,
    "column choice": setup.ColumnChoice,
    "row filter": setup.RowFilter,
    "follow-up": setup.FollowUp,
    "design": setup.Design,
    "section": blocks.Section,
    "text": blocks.Text,
    "facts": blocks.Facts,
    "table": blocks.Table,
    "axis": blocks.Axis,
    "series": blocks.Series,
    "at risk": blocks.AtRisk,
    "curves": blocks.Curves,
    "bar": blocks.Bar,
    "bars": blocks.Bars,
    "swarm": blocks.Swarm,
    "beeswarm": blocks.Beeswarm,
}
_NAMES = {kind: name for name, kind in TYPES.items()}


def encode(value: Any) -> tuple[str, bytes]:
    """The JSON, and the arrays that it refers to by number: one `.npy` file after another."""
    arrays, count = io.BytesIO(), 0

    def plain(item: Any) -> Any:
        nonlocal count
        if isinstance(item, np.ndarray):
            np.lib.format.write_array(arrays, item, allow_pickle=False)
            count += 1
            return {"array": count - 1}
        if dataclasses.is_dataclass(item):
            fields = {f.name: plain(getattr(item, f.name)) for f in dataclasses.fields(item)}
            return {"type": _NAMES[type(item)], "fields": fields}
        if isinstance(item, dict):
            return {"pairs": [[plain(key), plain(each)] for key, each in item.items()]}
        if isinstance(item, tuple | list):
            return [plain(each) for each in item]
        return item.item() if isinstance(item, np.generic) else item

    text = json.dumps({"format": FORMAT, "value": plain(value)}, separators=(",", ":"))
    return text, arrays.getvalue()


def decode(text: str, data: bytes = b"") -> Any:
    stored, stream, arrays = json.loads(text), io.BytesIO(data), []
    if stored["format"] > FORMAT:
        raise refusal("This model was saved by a newer Prognoscope.", "Update Prognoscope.")
    while stream.tell() < len(data):
        arrays.append(np.lib.format.read_array(stream, allow_pickle=False))

    def built(item: Any) -> Any:
        if isinstance(item, list):
            return tuple(built(each) for each in item)
        if not isinstance(item, dict):
            return item
        if "array" in item:
            return arrays[item["array"]]
        if "pairs" in item:
            return dict(built(item["pairs"]))
        return TYPES[item["type"]](**{name: built(each) for name, each in item["fields"].items()})

    return built(stored["value"])
