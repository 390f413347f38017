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
    held_out: Cohort
    judged: Judged  # whose cohort has every candidate; the three above have the model's variables
    performance: dict[str, Performance]  # as `judged.predictions`
    explained: Explained
    work: Work

    @property
    def scored(self) -> Scored:
        repeats = self.judged.predictions[self.model.learner]
        return Scored(self.model.setup, self.judged.held_out, repeats, self.work)

    @property
    def ranked_candidates(self) -> tuple[int, ...]:
        """The variables of `scored`: the model's by importance, then those that it passed over."""
        everyone = range(len(self.judged.held_out.schema.variables))
        kept = self.judged.final.kept or everyone
        return tuple(dict.fromkeys((*(kept[k] for k in self.model.ranked), *everyone)))


Analysis = Callable[[Evidence], Section]
