"""Do repeated measurements predict the event?"""

from dataclasses import replace
from typing import get_args

from core.estimators.svm import Kernel
from core.learners.biomarkers import BiomarkerLearner, summary_sets
from core.learners.ensemble import svm_method
from core.report import biomarker_tabs, cohort_tab, cox_tab, explanation_tab, performance_tab
from core.setup import FollowUp, Setup, Visits
from core.studies import members
from core.studies.definition import Choices, Study
from core.study import Example, Question, Setting

COMPARED = ("mean", "change", "last", "slope")
LEARNER = replace(
    members.LEARNER,
    help="By default, the forest with each split rule and the SVM with each kernel are compared.",
    default="best",
    choices={"best": "The best of those compared", **members.LEARNER.choices},
)
SETTINGS = (
    Setting(
        "summary",
        "Summary of each marker",
        "How a marker's values up to the landmark become a predictor.",
        "best",
        {
            "best": "The best of the four",
            "mean": "Mean",
            "change": "Change, last minus first",
            "last": "Last value",
            "slope": "Slope",
            "all": "All four together",
        },
        advanced=False,
    ),
    Setting(
        "keep",
        "Variables to keep",
        "Only this many, the most important. By default all are kept.",
        limits=(1, 10_000),
        advanced=False,
    ),
    *(LEARNER if each is members.LEARNER else each for each in members.SETTINGS),
)

EXAMPLE = Example(
    file="liver_visits.csv",
    credit="312 patients of the Mayo Clinic trial in primary biliary cholangitis (Therneau and "
    "Grambsch, 2000), from R's survival package.",
    setup=Setup(
        study="biomarkers",
        name="Example: liver markers",
        id="Patient",
        outcome=FollowUp(
            time="Follow-up (months)",
            status="Status",
            event=("Dead", "Transplant"),
            censored=("Alive",),
            time_unit="months",
        ),
        visits=Visits(landmark="24", visit_time="Visit month"),
        moment="two years after diagnosis",
        population="Adults with primary biliary cholangitis",
        event_phrase="died or had a transplant",
        horizons=("36",),
        effort="quick",
        example=True,
    ),
    patient={
        "Age (years)": "54",
        "Sex": "Female",
        "Bilirubin (mg/dL)": "1.4@0; 1.9@6; 2.6@12; 3.4@23",
        "Albumin (g/dL)": "3.7@0; 3.5@6; 3.4@12; 3.1@23",
        "Prothrombin time (s)": "10.4@0; 10.6@6; 10.9@12; 11.4@23",
        "Platelets (10^9/L)": "260@0; 240@6; 225@12; 190@23",
    },
)


def _learner(choices: Choices) -> BiomarkerLearner:
    settings = choices.settings
    forests = {
        f"Forest, {rule.replace('-score', ' score')}": members.forest(
            settings | {"split_rule": rule}
        )
        for rule in ("log-rank", "log-rank-score")
    }
    svms = {method.title: method for method in map(svm_method, get_args(Kernel))}
    base = members.ensemble_learner(
        settings | {"learner": "forest" if settings["learner"] == "best" else settings["learner"]}
    )
    base = replace(base, beside_plain_cox=False)
    learners = {title: replace(base, members=(each,)) for title, each in (forests | svms).items()}
    if settings["learner"] != "best":
        learners = {LEARNER.choices[settings["learner"]]: base}
    summaries = summary_sets(COMPARED if settings["summary"] == "best" else (settings["summary"],))
    return BiomarkerLearner(
        learners, summaries, members.forest(settings), int(settings["keep"] or 0) or None
    )


STUDY = Study(
    Question(
        study="biomarkers",
        title="Do repeated measurements predict the event?",
        description="A patient's risk from how their markers have stood or moved over several "
        "visits, up to a time that you choose.",
        needs="Follow-up and the event, with a row or a column for each visit, or a second "
        "file of visits or laboratory results.",
        settings=SETTINGS,
        example=EXAMPLE,
        takes_visits=True,
    ),
    _learner,
    analyses=(
        biomarker_tabs.overview,
        biomarker_tabs.markers,
        performance_tab.overview,
        performance_tab.performance,
        explanation_tab.importance,
        cox_tab.plain_cox,
        cohort_tab.cohort,
    ),
    findings=(explanation_tab.individuals,),
    complete=biomarker_tabs.with_ablation,
)
