"""The log-rank test of equal survival in two or more groups."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.chi_squared import ChiSquared, score_test
from core.estimators.kaplan_meier import at_risk, event_spans


@dataclass(frozen=True)
class LogRank:
    """Events per group, in ascending order of the groups' labels.

    `test` is None when no event happened while two groups were at risk.
    """

    observed: Integers
    expected: Floats
    test: ChiSquared | None


def logrank(outcome: TimeToEvent, groups: Integers | Flags | Floats) -> LogRank:
    """`groups` has a label per patient. Ties get the hypergeometric variance."""
    times, is_case, _, stop = event_spans(outcome)
    labels, group = np.unique(groups, return_inverse=True)
    exposed = np.array([at_risk(outcome[group == index], times) for index in range(len(labels))])
    events, everyone = np.bincount(stop[is_case] - 1, minlength=len(times)), exposed.sum(axis=0)
    share = exposed / everyone
    spread = events * (everyone - events) / np.maximum(everyone - 1, 1)
    variance = np.diag(share @ spread) - (share * spread) @ share.T
    observed, expected = np.bincount(group[is_case], minlength=len(labels)), share @ events
    return LogRank(observed, expected, score_test(observed - expected, variance))
