"""What makes a study: a question, a learner and analyses. No mathematics and no files."""

from collections.abc import Callable
from dataclasses import dataclass

from core.learners.learner import Learner
from core.model import TrainedModel
from core.problems import refusal
from core.report.evidence import Analysis, Evidence
from core.schema import Schema
from core.setup import Setup
from core.study import Question


@dataclass(frozen=True)
class Choices:
    """Every setting of a study by name, checked, with its default where none was given."""

    settings: dict[str, str]
    by_column: dict[str, dict[str, str]]  # setting -> variable -> value


@dataclass(frozen=True)
class Study:
    question: Question
    learner: Callable[[Choices], Learner]
    analyses: tuple[Analysis, ...]  # stored with the model
    findings: tuple[Analysis, ...]  # about individuals, so stored apart from it
    # Adds to the model what is known only once it has been judged.
    complete: Callable[[Evidence], TrainedModel] = lambda evidence: evidence.model

    def learner_for(self, setup: Setup, schema: Schema | None = None) -> Learner:
        """Given the predictors, the columns that settings name are checked against them."""
        known = {setting.name: setting for setting in self.question.settings}
        for name in (setup.settings | setup.column_settings).keys() - known.keys():
            raise refusal(f'"{name}" is not a setting of this study.', field="settings")
        if (setup.visits is None) == self.question.takes_visits:
            raise refusal(
                "Only a study of repeated measurements takes a landmark, and it needs one.",
                field="landmark",
            )
        if (setup.progression is None) == self.question.takes_states:
            message = "Only a study of progression takes states, and it needs them."
            raise refusal(message, field="states")
        choices = Choices({}, {})
        for name, setting in known.items():
            if setting.per_column:
                choices.by_column[name] = {
                    schema.names[schema.index(column, name)] if schema else column: setting.checked(
                        value
                    )
                    for column, value in setup.column_settings.get(name, {}).items()
                }
            else:
                choices.settings[name] = setting.checked(
                    setup.settings.get(name) or setting.default
                )
        return self.learner(choices)
