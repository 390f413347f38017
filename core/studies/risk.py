"""How likely is the event, and when?"""

from core.learners.ensemble import ELASTIC_NET, NETWORK, PLAIN_COX, EnsembleLearner, forest_method
from core.report import cohort_tab, cox_tab, explanation_tab, performance_tab
from core.setup import FollowUp, Setup
from core.studies.definition import Study
from core.study import Example, Question, Setting

SETTINGS = (
    Setting(
        "learner",
        "Learner",
        "The ensemble averages the elastic net, the forest and the network.",
        "ensemble",
        {
            "ensemble": "Ensemble of three",
            "elastic-net": "Elastic-net Cox regression",
            "forest": "Survival forest",
            "network": "Survival network",
            "cox": "Plain Cox regression",
        },
    ),
    Setting(
        "gaps",
        "Missing values",
        "How a gap is filled, in training and for each new patient.",
        "estimate",
        {"estimate": "Estimate from the other values", "typical": "Median or commonest answer"},
    ),
    Setting(
        "split_rule",
        "Forest split rule",
        "The statistic that a tree's splits maximise.",
        "log-rank",
        {"log-rank": "Log-rank", "log-rank-score": "Log-rank score"},
    ),
    Setting(
        "sampling",
        "Forest sampling",
        "Which patients each tree is grown on.",
        "without-replacement",
        {
            "without-replacement": "63% without replacement",
            "with-replacement": "With replacement",
            "none": "Everyone",
        },
    ),
    Setting("leaf_size", "Patients a leaf", "The fewest in a tree's leaf.", limits=(5, 10_000)),
    Setting("leaf_events", "Events a leaf", "The fewest in a tree's leaf.", limits=(0, 10_000)),
    Setting("variables", "Variables a split", "How many a tree tries.", limits=(1, 10_000)),
    Setting("cuts", "Cuts a variable", "How many a tree tries.", limits=(1, 256)),
)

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


def _learner(settings: dict[str, str]) -> EnsembleLearner:
    sizes = ("leaf_size", "leaf_events", "variables", "cuts")
    forest = forest_method(
        {name: settings[name] for name in ("split_rule", "sampling")}
        | {name: int(settings[name]) for name in sizes if settings[name]}
    )
    members = {
        "ensemble": (ELASTIC_NET, forest, NETWORK),
        "elastic-net": (ELASTIC_NET,),
        "forest": (forest,),
        "network": (NETWORK,),
        "cox": (PLAIN_COX,),
    }
    return EnsembleLearner(members[settings["learner"]], settings["gaps"] == "estimate")


STUDY = Study(
    Question(
        study="risk",
        title="How likely is the event, and when?",
        description="A patient's risk of death, relapse or another event over time, from what is "
        "known at one moment.",
        needs="One row a patient, with how long they were followed and whether the event happened.",
        settings=SETTINGS,
        example=EXAMPLE,
    ),
    _learner,
    analyses=(
        performance_tab.overview,
        performance_tab.performance,
        explanation_tab.importance,
        cox_tab.plain_cox,
        cohort_tab.cohort,
    ),
    findings=(explanation_tab.individuals,),
)
