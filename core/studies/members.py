"""The settings of the survival ensemble, for the studies that are built on it."""

from typing import cast

from core.estimators.svm import Kernel
from core.learners.ensemble import (
    ELASTIC_NET,
    NETWORK,
    PLAIN_COX,
    EnsembleLearner,
    Method,
    forest_method,
    svm_method,
)
from core.learners.imputed import IMPUTED_TREES
from core.study import Setting

LEARNER = Setting(
    "learner",
    "Learner",
    "The ensemble averages the elastic net, the forest and the network.",
    "ensemble",
    {
        "ensemble": "Ensemble of three",
        "elastic-net": "Elastic-net Cox regression",
        "forest": "Survival forest",
        "imputed-trees": "Imputed trees",
        "network": "Survival network",
        "svm": "Survival SVM",
        "cox": "Plain Cox regression",
    },
)
SETTINGS = (
    LEARNER,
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
    Setting(
        "kernel",
        "SVM kernel",
        "The additive kernel fits a curve for each variable.",
        "additive",
        {"additive": "Additive", "linear": "Linear", "rbf": "RBF"},
    ),
    Setting("leaf_size", "Patients a leaf", "The fewest in a tree's leaf.", limits=(5, 10_000)),
    Setting("leaf_events", "Events a leaf", "The fewest in a tree's leaf.", limits=(0, 10_000)),
    Setting("variables", "Variables a split", "How many a tree tries.", limits=(1, 10_000)),
    Setting("cuts", "Cuts a variable", "How many a tree tries.", limits=(1, 256)),
)


def forest(settings: dict[str, str]) -> Method:
    sizes = ("leaf_size", "leaf_events", "variables", "cuts")
    return forest_method(
        {name: settings[name] for name in ("split_rule", "sampling")}
        | {name: int(settings[name]) for name in sizes if settings[name]}
    )


def ensemble_learner(settings: dict[str, str]) -> EnsembleLearner:
    members = {
        "ensemble": (ELASTIC_NET, forest(settings), NETWORK),
        "elastic-net": (ELASTIC_NET,),
        "forest": (forest(settings),),
        "imputed-trees": (IMPUTED_TREES,),
        "network": (NETWORK,),
        "svm": (svm_method(cast(Kernel, settings["kernel"])),),
        "cox": (PLAIN_COX,),
    }
    return EnsembleLearner(members[settings["learner"]], settings["gaps"] == "estimate")
