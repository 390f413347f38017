"""The mean of several models' risks."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from core.arrays import Floats
from core.estimators.fitted_forest import Forest
from core.estimators.hazard_model import HazardModel
from core.estimators.multistate import Multistate
from core.estimators.recalibrated import Recalibrated
from core.states import Standing

Member = Forest | HazardModel | Recalibrated | Multistate


@dataclass(frozen=True)
class Ensemble:
    """A learner that is chosen alone is an ensemble of one."""

    members: tuple[Member, ...]

    def risk(self, design: Floats, times: Floats) -> Floats:
        """Rows x ascending times."""
        return np.mean([member.risk(design, times) for member in self.members], axis=0)

    @property
    def multistate(self) -> tuple[Multistate, ...]:
        """The members of a model of states or of competing events."""
        return cast(tuple[Multistate, ...], self.members)

    def asked(self, standing: Standing, target: tuple[int, ...] | None = None) -> "Ensemble":
        """For multistate members: the risk of reaching other states, or from elsewhere."""
        members = self.multistate
        return Ensemble(
            tuple(replace(one, standing=standing, target=target or one.target) for one in members)
        )
