"""Every measure of performance, with bootstrap intervals, from out-of-sample risks."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.cohort import TimeToEvent
from core.prediction import Estimate
from core.validate import brier, discrimination
from core.validate.bootstrap import percentile_interval, replicate
from core.validate.calibration import Calibration, observed_expected
from core.validate.censoring import Resamples, Timeline
from core.validate.obstacles import obstacle, why_undefined

CURVE_ERRORS = ("ici", "e50", "e90")
RANKING = ("harrell_c", "uno_c", "auc")
ACCURACY = ("brier", "ipa", "ibs")
ALL = (*RANKING, *ACCURACY, "observed_expected", "calibration_slope", *CURVE_ERRORS)

Key = tuple[str, int]  # a measure, and its horizon as a column of the timeline
Part = Callable[[Resamples], dict[Key, Floats]]  # measures that share their work


@dataclass(frozen=True)
class Predictions:
    """Out-of-sample risks, patients x times. The times ascend and include every horizon."""

    times: Floats
    risk: Floats

    def at(self, times: Floats | Sequence[float]) -> Floats:
        """Patients x times, for some of this object's own times."""
        if not np.isin(times, self.times).all():
            raise ValueError(f"There are no predictions at some of the times {times}.")
        return np.asarray(self.risk.take(np.searchsorted(self.times, times), axis=1), dtype=float)


@dataclass(frozen=True)
class Performance:
    estimates: tuple[Estimate, ...]
    replicates: Floats  # estimates x replicates; NaN where a resample gave no estimate
    resampling: tuple[int, int, int]  # patients, replicates and seed, which fix the resamples

    def of(self, measure: str, horizon: float | None = None) -> Estimate:
        return {(each.measure, each.horizon): each for each in self.estimates}[measure, horizon]


def measure(
    outcome: TimeToEvent,
    repeats: Sequence[Predictions],
    horizons: Sequence[float],
    replicates: int,
    seed: int,
    threads: int,
    measures: Collection[str] = ALL,
) -> Performance:
    """The mean of each measure over the repeats of a cross-validation, all on the same patients.

    Harrell's C comes first: it covers all follow-up and ranks by the risk at the first horizon.
    The others follow, horizon by horizon. A replicate resamples the patients once for all repeats.
    """
    if unknown := set(measures) - set(ALL):
        raise ValueError(f"Unknown measures: {sorted(unknown)}.")
    times = np.unique(horizons)
    if "ibs" in measures:
        times = np.union1d(times, repeats[0].times[repeats[0].times < times[-1]])
    timeline, risks = Timeline(outcome, times), [repeat.at(times) for repeat in repeats]
    columns = [int(column) for column in np.searchsorted(times, horizons)]
    keys = [("harrell_c", columns[0]), *((name, at) for at in columns for name in ALL[1:])]
    keys = [key for key in dict.fromkeys(keys) if key[0] in measures]

    cohort = timeline.whole_cohort()
    obstacles = {key: obstacle(*key, cohort, risks) for key in keys}
    parts = list(_parts(timeline, risks, {key for key in keys if not obstacles[key]}))

    def statistic(resamples: Resamples) -> Floats:
        found = {key: row for part in parts for key, row in part(resamples).items()}
        missing = np.full(resamples.counts.shape[1], np.nan)
        rows = [missing if obstacles[key] else found[key] for key in keys]
        return np.reshape(rows, (len(keys), len(missing)))

    values, resampled = replicate(statistic, timeline, replicates, seed, threads)
    estimates = []
    for (name, column), value, row in zip(keys, values, resampled, strict=True):
        horizon = None if name == "harrell_c" else float(times[column])
        why_not = obstacles[name, column] or why_undefined(name)
        if name in CURVE_ERRORS and np.isfinite(row).any():
            # Resampling adds to any absolute error, so the resamples are moved back to the value.
            row = (row - max(np.nanmedian(row) - value, 0)).clip(min=0)
        estimates.append(_estimate(name, horizon, value, row, why_not))
    return Performance(tuple(estimates), resampled, (len(outcome), replicates, seed))


def difference(a: Performance, b: Performance) -> tuple[Estimate, ...]:
    """a - b for the measures that both have, with intervals from the same resamples."""
    if a.resampling != b.resampling:
        raise ValueError("A paired difference needs the same patients, replicates and seed.")
    rows = {(each.measure, each.horizon): row for row, each in enumerate(b.estimates)}
    differences = []
    for first, resampled in zip(a.estimates, a.replicates, strict=True):
        if (row := rows.get((first.measure, first.horizon))) is None:
            continue
        second = b.estimates[row]
        gap = np.nan if first.value is None or second.value is None else first.value - second.value
        gaps, why_not = resampled - b.replicates[row], first.why_not or second.why_not
        differences.append(_estimate(first.measure, first.horizon, gap, gaps, why_not))
    return tuple(differences)


def _estimate(
    name: str, horizon: float | None, value: float, replicates: Floats, why_not: str
) -> Estimate:
    if not np.isfinite(value):
        return Estimate(name, horizon, None, why_not=why_not)
    low, high = percentile_interval(replicates) or (None, None)
    return Estimate(name, horizon, float(value), low, high)


def _parts(timeline: Timeline, risks: list[Floats], wanted: set[Key]) -> Iterator[Part]:
    columns = sorted({column for _, column in wanted})
    if any(name in ACCURACY for name, _ in wanted):
        yield _accuracy(timeline, risks, columns)
    for column in columns:
        names = {name for name, at in wanted if at == column}
        at_horizon = [risk[:, column].copy() for risk in risks]
        if names & {"harrell_c", "uno_c"}:
            yield _concordance(timeline, at_horizon, column)
        if "auc" in names:
            yield _auc(timeline, at_horizon, column)
        if "observed_expected" in names:
            yield _observed_expected(at_horizon, column)
        if names & {"calibration_slope", *CURVE_ERRORS}:
            yield _calibration(timeline, at_horizon, column, names)


def _accuracy(timeline: Timeline, risks: list[Floats], columns: list[int]) -> Part:
    score = brier.Brier(timeline, risks)

    def part(resamples: Resamples) -> dict[Key, Floats]:
        scores, found = score(resamples), {}
        gains = brier.ipa(scores, brier.kaplan_meier_brier(resamples))
        for column in columns:
            found["brier", column], found["ipa", column] = scores[column], gains[column]
            found["ibs", column] = brier.integrated_brier(scores, timeline.times, column)
        return found

    return part


def _concordance(timeline: Timeline, risks: list[Floats], column: int) -> Part:
    concordance = discrimination.Concordance(timeline, risks)

    def part(resamples: Resamples) -> dict[Key, Floats]:
        pairs = concordance.pairs(resamples)
        plain, weighted = (concordance.with_ruled_out(pairs, resamples, w) for w in (False, True))
        return {
            ("harrell_c", column): discrimination.harrell_c(*plain),
            ("uno_c", column): discrimination.uno_c(*weighted, resamples, column),
        }

    return part


def _auc(timeline: Timeline, risks: list[Floats], column: int) -> Part:
    auc = discrimination.Auc(timeline, risks, column)
    return lambda resamples: {("auc", column): auc(resamples)}


def _observed_expected(risks: list[Floats], column: int) -> Part:
    def part(resamples: Resamples) -> dict[Key, Floats]:
        ratios = [observed_expected(resamples, risk, column) for risk in risks]
        return {("observed_expected", column): np.mean(ratios, axis=0)}

    return part


def _calibration(timeline: Timeline, risks: list[Floats], column: int, names: set[str]) -> Part:
    fits = [Calibration(timeline, risk, column) for risk in risks]

    def part(resamples: Resamples) -> dict[Key, Floats]:
        found = {}
        if "calibration_slope" in names:
            found["calibration_slope"] = np.mean([fit.slope(resamples) for fit in fits], axis=0)
        if names.intersection(CURVE_ERRORS):
            errors = np.mean([fit.errors(resamples) for fit in fits], axis=0)
            found.update(zip(CURVE_ERRORS, errors, strict=True))
        return {(name, column): row for name, row in found.items()}

    return part
