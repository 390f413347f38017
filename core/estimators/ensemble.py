"""The mean of several models' risks."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.estimators.fitted_forest import Forest
from core.estimators.hazard_model import HazardModel
from core.estimators.recalibrated import Recalibrated

Member = Forest | HazardModel | Recalibrated


@dataclass(frozen=True)
class Ensemble:
    """A learner that is chosen alone is an ensemble of one."""

    members: tuple[Member, ...]

    def risk(self, design: Floats, times: Floats) -> Floats:
        """Rows x ascending times."""
        return np.mean([member.risk(design, times) for member in self.members], axis=0)
