"""How likely is the event, and when?"""

from core.report import cohort_tab, cox_tab, explanation_tab, performance_tab
from core.setup import FollowUp, Setup
from core.studies import members
from core.studies.definition import Study
from core.study import Example, Question

EXAMPLE = Example(
    file="breast_cancer.csv",
    credit="686 women in a trial of the German Breast Cancer Study Group (Schumacher and others, "
    "1994), as shipped with scikit-survival.",
    setup=Setup(
        study="risk",
        name="Example: breast cancer",
        id="Patient",
        outcome=FollowUp(
            time="Follow-up (years)",
            status="Recurrence or death",
            event=("Yes",),
            censored=("No",),
            time_unit="years",
        ),
        moment="after surgery",
        population="Women with node-positive breast cancer",
        event_phrase="had a recurrence or died",
        horizons=("3", "5"),
        effort="quick",
        example=True,
    ),
    patient={
        "Age (years)": "58",
        "Menopause": "Yes",
        "Tumour size (mm)": "32",
        "Tumour grade": "II",
        "Positive nodes": "7",
        "Progesterone receptor (fmol/mg)": "15",
        "Oestrogen receptor (fmol/mg)": "60",
        "Hormone therapy": "Yes",
    },
)


STUDY = Study(
    Question(
        study="risk",
        title="How likely is the event, and when?",
        description="A patient's risk of death, relapse or another event over time, from what is "
        "known at one moment.",
        needs="One row a patient, with how long they were followed and whether the event happened.",
        settings=members.SETTINGS,
        example=EXAMPLE,
    ),
    lambda choices: members.ensemble_learner(choices.settings),
    analyses=(
        performance_tab.overview,
        performance_tab.performance,
        explanation_tab.importance,
        cox_tab.plain_cox,
        cohort_tab.cohort,
    ),
    findings=(explanation_tab.individuals,),
)
