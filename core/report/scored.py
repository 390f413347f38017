"""Unseen patients with their risks: what every chart of performance is drawn from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from core.arrays import Flags
from core.cohort import Cohort
from core.learners.learner import Work
from core.report.wording import duration
from core.setup import Setup
from core.validate.performance import Performance, Predictions, measure
from core.validate.within_sites import within_sites

REPLICATES_FOR_BANDS = 200
PATIENTS_FOR_BANDS = 2_000_000  # patients x replicates; in a larger cohort a band is a hairline


@dataclass(frozen=True)
class Scored:
    setup: Setup
    cohort: Cohort
    repeats: list[Predictions]
    work: Work

    @property
    def resampling(self) -> tuple[int, int, int]:
        """Replicates, seed and threads for a chart's bands."""
        replicates = max(100, min(REPLICATES_FOR_BANDS, PATIENTS_FOR_BANDS // len(self.cohort)))
        return replicates, self.work.seed, self.work.threads

    @property
    def is_large(self) -> bool:
        return len(self.cohort) * 100 > PATIENTS_FOR_BANDS

    def measure(
        self, measures: Collection[str], horizons: Sequence[float], replicates: int | None = None
    ) -> Performance:
        """With as many replicates as a chart's band, unless told."""
        count = self.resampling[0] if replicates is None else replicates
        cohort, terms = self.cohort, (horizons, count, self.work.seed, self.work.threads, measures)
        pooled = measure(cohort.outcome, self.repeats, *terms)
        if not cohort.sites or cohort.split_by is None or not cohort.outcome.events:
            return pooled

        def among(patients: Flags) -> Performance:
            return measure(cohort.outcome[patients], self.among(patients).repeats, *terms)

        return within_sites(pooled, cohort.split_by, cohort.outcome.event, among)

    def when(self, horizon: float) -> str:
        return duration(horizon, self.setup)

    def among(self, patients: Flags) -> "Scored":
        repeats = [Predictions(each.times, each.risk[patients]) for each in self.repeats]
        return Scored(self.setup, self.cohort[patients], repeats, self.work)
