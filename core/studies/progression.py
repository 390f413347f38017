"""How will the disease move between stages?"""

from dataclasses import replace
from typing import cast

from core.estimators.multistate import Clock
from core.learners.imputed import IMPUTED_TREES
from core.learners.progression import FOREST, LASSO, ProgressionLearner
from core.report import cohort_tab, explanation_tab, performance_tab, state_tabs, transition_tabs
from core.studies import members
from core.studies.definition import Choices, Study
from core.studies.progression_example import EXAMPLE
from core.study import Question, Setting

LEARNERS = {"imputed-trees": IMPUTED_TREES, "forest": FOREST, "lasso": LASSO}
SETTINGS = (
    Setting(
        "clock",
        "Clock",
        "What the chance of leaving a state depends on, besides the predictors.",
        "entry",
        {
            "entry": "Time in that state, and when it was entered",
            "reset": "Time in that state alone",
            "forward": "Time since the start alone (Markov)",
        },
        advanced=False,
    ),
    replace(
        members.LEARNER,
        help="All three are compared, whichever makes the model.",
        choices={"ensemble": "Ensemble of three"} | {k: each.title for k, each in LEARNERS.items()},
    ),
    *(each for each in members.SETTINGS if each.name == "gaps"),
)


def _learner(choices: Choices) -> ProgressionLearner:
    settings, compared = choices.settings, tuple(LEARNERS.values())
    chosen = compared if settings["learner"] == "ensemble" else (LEARNERS[settings["learner"]],)
    clock = cast(Clock, settings["clock"])
    return ProgressionLearner(compared, chosen, clock, settings["gaps"] == "estimate")


STUDY = Study(
    Question(
        study="progression",
        title="How will the disease move between stages?",
        description="A patient's chance of being in each state over time, such as well, "
        "relapsed or dead, from wherever they are now.",
        needs="One row a patient, with a time or date and a status for each state.",
        settings=SETTINGS,
        example=EXAMPLE,
        takes_states=True,
    ),
    _learner,
    analyses=(
        state_tabs.overview,
        state_tabs.states,
        transition_tabs.by_transition,
        performance_tab.overview,
        performance_tab.performance,
        explanation_tab.importance,
        cohort_tab.cohort,
    ),
    findings=(explanation_tab.individuals,),
    complete=state_tabs.with_state_shares,
)
