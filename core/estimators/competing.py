"""The risk of the competing event, from a model of the event."""

from core.estimators.ensemble import Ensemble
from core.estimators.multistate import COMPETING, Multistate
from core.estimators.recalibrated import Recalibrated
from core.states import Standing


def competing_side(ensemble: Ensemble) -> Ensemble | None:
    """A model whose risk is the competing event's cumulative incidence, if there is one."""
    first = ensemble.members[0]
    if isinstance(first, Recalibrated) and first.competing:
        return Ensemble((first.competing,))
    if isinstance(first, Multistate) and first.diagram == COMPETING:
        return ensemble.asked(Standing(), (2,))
    return None
