"""Which few findings make a bedside score?"""

from core.entry import read_numbers
from core.learners.triage import TriageLearner
from core.report import cohort_tab, cox_tab, explanation_tab, performance_tab, triage_tabs
from core.setup import FollowUp, Setup
from core.studies import members
from core.studies.definition import Choices, Study
from core.study import Example, Question, Setting

SETTINGS = (
    Setting(
        "most_variables",
        "Most findings",
        "The score asks for no more than this many.",
        "10",
        limits=(1, 15),
        advanced=False,
    ),
    Setting(
        "groups",
        "Risk groups",
        "How many groups the totals fall into.",
        "2",
        {"2": "Two", "3": "Three"},
        advanced=False,
    ),
    Setting(
        "force",
        "In the score",
        "Force a variable in or out.",
        choices={"in": "Always", "out": "Never"},
        per_column=True,
    ),
    Setting("limits", "Reference limits", 'Bin edges to prefer, such as "35 50".', per_column=True),
    *members.SETTINGS,
)

EXAMPLE = Example(
    file="heart_attack.csv",
    credit="500 patients of the Worcester Heart Attack Study (Hosmer, Lemeshow and May, 2008), as "
    "shipped with scikit-survival.",
    setup=Setup(
        study="triage",
        name="Example: heart attack score",
        id="Patient",
        outcome=FollowUp(
            time="Follow-up (days)",
            status="Status",
            event=("Dead",),
            censored=("Alive",),
            time_unit="days",
        ),
        moment="on admission",
        population="Adults admitted with a heart attack",
        horizons=("365",),
        effort="quick",
        example=True,
    ),
    patient={
        "Age (years)": "78",
        "Sex": "Female",
        "Heart rate (per minute)": "96",
        "Systolic pressure (mmHg)": "135",
        "Diastolic pressure (mmHg)": "70",
        "BMI (kg/m2)": "24",
        "Earlier cardiovascular disease": "Yes",
        "Earlier heart attack": "No",
        "Atrial fibrillation": "No",
        "Cardiogenic shock": "No",
        "Heart failure": "Yes",
        "Complete heart block": "No",
        "Q waves": "No",
    },
)


def _learner(choices: Choices) -> TriageLearner:
    settings, limits = choices.settings, choices.by_column["limits"]
    return TriageLearner(
        members.ensemble_learner(settings),
        most_variables=int(settings["most_variables"]),
        groups=int(settings["groups"]),
        forced={name: side == "in" for name, side in choices.by_column["force"].items()},
        limits={
            name: read_numbers(text, column=name, field="limits") for name, text in limits.items()
        },
    )


STUDY = Study(
    Question(
        study="triage",
        title="Which few findings make a bedside score?",
        description="Picks the reliable findings out of many, and turns them into points and risk "
        "groups that work with a pen. Made for rare diseases.",
        needs="One row a patient, with follow-up, the event and the candidate findings.",
        settings=SETTINGS,
        example=EXAMPLE,
    ),
    _learner,
    analyses=(
        triage_tabs.selection,
        performance_tab.overview,
        performance_tab.performance,
        explanation_tab.importance,
        cox_tab.plain_cox,
        cohort_tab.cohort,
    ),
    findings=(triage_tabs.bins, explanation_tab.individuals, triage_tabs.clusters),
    complete=triage_tabs.with_score,
)
