"""Finding the patients in a new cohort on whom a model was trained."""

import hashlib
from dataclasses import dataclass

import numpy as np

from core.arrays import Flags, Floats, Integers
from core.cohort import Cohort

CHANCE_MARGIN = 3


@dataclass(frozen=True)
class Register:
    """Digests of a cohort's patients, kept apart from the model. No value or ID is in it.

    A patient is recognised by their predictors together with their ID, with their outcome, or
    alone. Between them these survive a later export's longer follow-up and new numbering.
    """

    digests: tuple[Integers, ...]  # sorted, for each of those three ways
    by_chance: tuple[float, ...]  # the share of strangers whom each way would match


def fingerprint(cohort: Cohort) -> str:
    """Tells whether two cohorts hold the same patients, in any order, and nothing about them."""
    return hashlib.sha256(np.sort(_ways(cohort)[1]).tobytes()).hexdigest()


def register(cohort: Cohort) -> Register:
    with_id, with_outcome, alone = _ways(cohort)
    counts = [np.unique(each, return_counts=True)[1] for each in (with_outcome, alone)]
    twins = [float(each[each > 1].sum() / len(cohort)) for each in counts]
    # Another hospital may use the same IDs, and then one stranger is compared with one patient.
    same_values = float(counts[1] @ (counts[1] - 1.0)) / len(cohort) ** 2
    return Register(tuple(map(np.unique, (with_id, with_outcome, alone))), (same_values, *twins))


def already_seen(known: Register, cohort: Cohort) -> Flags:
    """By the first way of matching that finds clearly more patients than chance would."""
    nobody = np.zeros(len(cohort), bool)
    for digests, chance, own in zip(known.digests, known.by_chance, _ways(cohort), strict=True):
        found = np.isin(own, digests) if len(own) else nobody
        # A cohort with no twins of its own may only have been lucky, hence the one.
        expected = (chance + 1 / len(digests) if len(digests) else 1) * len(cohort)
        if found.sum() > min(CHANCE_MARGIN * expected, (1 + chance) / 2 * len(cohort)):
            return found
    return nobody


def _ways(cohort: Cohort) -> tuple[Integers, Integers, Integers]:
    values = _as_bytes(cohort.values)
    outcome = _as_bytes(np.c_[cohort.outcome.time, cohort.outcome.event])
    ids = [] if cohort.ids is None else [each.casefold().encode() for each in cohort.ids]
    return (
        _digests([row + each for row, each in zip(values, ids, strict=False)]),
        _digests([row + each for row, each in zip(values, outcome, strict=True)]),
        _digests(values),
    )


def _as_bytes(rows: Floats) -> list[bytes]:
    """Seven digits, so that a file saved again in another format still matches."""
    cells = np.ascontiguousarray(np.nan_to_num(rows, nan=np.inf) + 0.0, np.float32)
    return [row.tobytes() for row in cells]


def _digests(rows: list[bytes]) -> Integers:
    return np.frombuffer(
        b"".join(hashlib.blake2b(row, digest_size=8).digest() for row in rows), "<u8"
    )
