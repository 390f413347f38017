"""What a learner hands back: a patient's values in, risks out."""

from dataclasses import dataclass, replace

from core.arrays import Floats
from core.estimators.ensemble import Ensemble
from core.prepare.blueprint import Blueprint
from core.states import Standing


@dataclass(frozen=True)
class RiskModel:
    """Validation, the form and the batch all come through here, so they cannot disagree."""

    blueprint: Blueprint
    ensemble: Ensemble

    def risk(self, values: Floats, times: Floats) -> Floats:
        """Patients x ascending times. Gaps are estimated."""
        return self.ensemble.risk(self.blueprint.design(values), times)

    def asked(self, standing: Standing, target: tuple[int, ...] | None = None) -> "RiskModel":
        return replace(self, ensemble=self.ensemble.asked(standing, target))
