"""What a study's analyses have to work from."""

from collections.abc import Callable
from dataclasses import dataclass

from core.blocks import Section
from core.cohort import Cohort
from core.explain.importance import Explained
from core.learners.judging import Judged
from core.learners.learner import Work
from core.model import TrainedModel
from core.report.scored import Scored
from core.validate.performance import Performance


@dataclass(frozen=True)
class Evidence:
    model: TrainedModel
    cohort: Cohort
    seen: Cohort  # by the stored model: everyone but a sealed hold-out
    judged: Judged
    performance: dict[str, Performance]  # as `judged.predictions`
    explained: Explained
    work: Work

    @property
    def scored(self) -> Scored:
        repeats = self.judged.predictions[self.model.learner]
        return Scored(self.model.setup, self.judged.held_out, repeats, self.work)


Analysis = Callable[[Evidence], Section]
