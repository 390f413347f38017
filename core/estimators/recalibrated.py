"""A model's ranking, with a slope and a baseline hazard from another cohort."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from core.arrays import Floats
from core.estimators.hazard_model import HazardModel

SMALLEST_RISK = 1e-6


class Ranker(Protocol):
    def risk(self, design: Floats, times: Floats) -> Floats: ...


@dataclass(frozen=True)
class Recalibrated:
    """`local` is a Cox model on one column: the original's log cumulative hazard at `horizon`.

    With a competing event it is a Fine-Gray model, and `competing` is the same for that event.
    """

    original: Ranker
    horizon: float
    local: HazardModel
    competing: "Recalibrated | None" = None

    def risk(self, design: Floats, times: Floats) -> Floats:
        return self.local.risk(prognostic_index(self.original, design, self.horizon), times)


def prognostic_index(model: Ranker, design: Floats, horizon: float) -> Floats:
    risk = model.risk(design, np.array([horizon])).clip(SMALLEST_RISK, 1 - SMALLEST_RISK)
    return np.log(-np.log1p(-risk))
