"""What a study's analyses have to work from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats
from core.blocks import Section
from core.cohort import Cohort
from core.explain.shap_values import shap_values
from core.learners.judging import Judged
from core.learners.learner import Work
from core.model import TrainedModel
from core.validate.performance import Performance

PATIENTS_TO_EXPLAIN = 250
VALUES_TO_EXPLAIN = 200_000
STEPS_FOR_SUMMARIES = 256  # a chart of many patients needs less precision than one patient does


@dataclass(frozen=True)
class Evidence:
    model: TrainedModel
    cohort: Cohort
    judged: Judged
    performance: dict[str, Performance]  # as `judged.predictions`
    work: Work

    @cached_property
    def explained(self) -> tuple[Floats, Floats]:
        """Some patients' values, gaps filled, and their SHAP values at the first horizon."""
        model, (patients, variables) = self.model, self.cohort.values.shape
        count = int(np.clip(VALUES_TO_EXPLAIN // variables, 40, PATIENTS_TO_EXPLAIN))
        rows = np.random.default_rng(self.work.seed).permutation(patients)[:count]
        values = model.predictor.blueprint.fill(self.cohort.values[rows])
        terms = (model.background, model.horizons[0], self.work.threads, STEPS_FOR_SUMMARIES)
        return values, shap_values(model.predictor, values, *terms)


Analysis = Callable[[Evidence], Section]
