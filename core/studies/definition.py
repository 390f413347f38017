"""What makes a study: a question, a learner and analyses. No mathematics and no files."""

from collections.abc import Callable
from dataclasses import dataclass

from core.learners.learner import Learner
from core.problems import refusal
from core.report.evidence import Analysis
from core.setup import Setup
from core.study import Question, Setting


@dataclass(frozen=True)
class Study:
    question: Question
    learner: Callable[[dict[str, str]], Learner]  # given every setting, defaults included
    analyses: tuple[Analysis, ...]  # stored with the model
    findings: tuple[Analysis, ...]  # about individuals, so stored apart from it

    def learner_for(self, setup: Setup) -> Learner:
        known = {setting.name: setting for setting in self.question.settings}
        for name in setup.settings.keys() - known.keys():
            raise refusal(f'"{name}" is not a setting of this study.', field="settings")
        chosen = {name: setup.settings.get(name) or each.default for name, each in known.items()}
        for name, value in chosen.items():
            _check(known[name], value)
        return self.learner(chosen)


def _check(setting: Setting, value: str) -> None:
    if not value or value in setting.choices:
        return
    low, high = setting.limits
    if setting.choices:
        remedy = f"Choose one of: {', '.join(setting.choices)}."
    elif not (value.isdecimal() and low <= int(value) <= high):
        remedy = f"Give a whole number from {low:,} to {high:,}."
    else:
        return
    raise refusal(f'{setting.label} cannot be "{value}".', remedy, field=setting.name)
