"""How will the disease move between stages?"""

from core.report import cohort_tab, explanation_tab, performance_tab
from core.studies import members
from core.studies.definition import Study
from core.studies.progression_example import EXAMPLE
from core.study import Question, Setting

SETTINGS = (
    Setting(
        "clock",
        "Clock",
        "What the chance of leaving a state depends on, besides the predictors.",
        "reset",
        {
            "reset": "Time in that state",
            "forward": "Time since the start (Markov)",
            "entry": "Time in that state, and when it was entered",
        },
        advanced=False,
    ),
    *members.SETTINGS,
)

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
    lambda choices: members.ensemble_learner(choices.settings),
    analyses=(performance_tab.overview, performance_tab.performance, cohort_tab.cohort),
    findings=(explanation_tab.individuals,),
)
