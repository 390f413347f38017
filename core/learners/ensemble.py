"""Prepare a cohort, tune each member, and average the members' risks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from core.arrays import Flags
from core.cohort import Cohort, TimeToEvent
from core.estimators.ensemble import Ensemble, Member
from core.estimators.grid import time_grid
from core.estimators.svm import Kernel
from core.learners.competing import CompetingHazard, for_own_hazard, tune_competing
from core.learners.cox import ElasticNet, search_elastic_net, search_plain_cox
from core.learners.forest import search_forest
from core.learners.learner import Fit, Rival, Work
from core.learners.network import search_network
from core.learners.svm import search_svm
from core.learners.tuning import NotFitted, Rows, Search, untuned
from core.prepare.blueprint import learn_blueprint
from core.problems import refusal
from core.progress import Meter
from core.risk_model import RiskModel


@dataclass(frozen=True)
class Method:
    title: str
    described: str  # for a paper
    search: Callable[[Rows, Meter], Search]
    cost: float  # relative, for the progress bar


PLAIN_COX = Method(
    "Plain Cox regression", "Cox regression with Efron's rule for ties", search_plain_cox, 0.02
)
ELASTIC_NET = Method(
    "Elastic-net Cox regression",
    "elastic-net Cox regression, with skewed predictors on a log scale and penalised bends",
    search_elastic_net,
    0.15,
)
NETWORK = Method(
    "Survival network",
    "a neural network with one hidden layer, trained on Cox's partial likelihood",
    search_network,
    0.35,
)
NO_EFFECT = Method(
    "No predictor", "one risk for everyone", lambda *_: untuned(ElasticNet(1e9, 1)), 1
)
INCIDENCE = (
    "Each learner modelled the event's cause-specific hazard. Its cumulative incidence came from "
    "that and from a model of the competing event's hazard ({})."
)


def svm_method(kernel: Kernel) -> Method:
    name = "RBF" if kernel == "rbf" else kernel
    described = (
        f"a hybrid survival SVM with the {name} kernel, whose score was calibrated by Cox "
        "regression on inner folds"
    )
    return Method(f"SVM, {name} kernel", described, partial(search_svm, kernel=kernel), 0.5)


def forest_method(fixed: dict[str, Any]) -> Method:
    return Method(
        "Survival forest", "a random survival forest", partial(search_forest, fixed=fixed), 0.5
    )


@dataclass(frozen=True)
class EnsembleLearner:
    members: tuple[Method, ...]
    gaps_from_others: bool = True
    beside_plain_cox: bool = True

    @property
    def title(self) -> str:
        return "Ensemble" if self.members[1:] else self.members[0].title

    def fit(self, cohort: Cohort, work: Work) -> Fit:
        blueprint, left_out = learn_blueprint(cohort.schema, cohort.values, self.gaps_from_others)
        design, times = blueprint.design(cohort.values), time_grid(cohort.outcome, work.horizons)
        outcome, terms = cohort.outcome, (times, work.budget, work.seed, work.threads)
        rows = Rows(design, blueprint.variable, for_own_hazard(outcome), *terms)
        methods = (*self.members, PLAIN_COX) if self.beside_plain_cox else self.members
        searches, fitted = _fit_each(tuple(dict.fromkeys(methods)), rows, work)
        titles, competing = [member.title for member in self.members], None
        settings = {name: searches[name].best.describe() for name in titles}
        if outcome.competing is not None:
            competing = tune_competing(rows, outcome, work.horizons, NO_EFFECT not in self.members)
            fitted |= _as_incidence(fitted, competing, rows, outcome)
            settings["Competing event"] = competing.describe()
        members = tuple(_required(title, fitted[title]) for title in titles)

        def refit(patients: Flags, work: Work) -> Ensemble:
            some = replace(rows[patients], budget=work.budget, seed=work.seed, threads=work.threads)
            own = tuple(searches[title].best.fit(some) for title in titles)
            return Ensemble(competing.paired(own, some, outcome[patients]) if competing else own)

        rivals: dict[str, Rival | str] = {
            name: each if isinstance(each, str) else RiskModel(blueprint, Ensemble((each,)))
            for name, each in fitted.items()
            if name != self.title
        }
        method = self._described(tuned=any(len(s.trials) > 1 for s in searches.values()))
        return Fit(
            title=self.title,
            method=f"{method} {INCIDENCE.format(competing.describe())}" if competing else method,
            model=RiskModel(blueprint, Ensemble(members)),
            rivals=rivals,
            settings=settings,
            left_out=left_out,
            failed_trials=sum(search.failed for search in searches.values()),
            refit=refit,
            loss=float(np.fmin.reduce(searches[titles[0]].losses)),
        )

    def _described(self, tuned: bool) -> str:
        gaps = (
            "its expected value given the patient's other predictors, under a factor model of "
            "their normal scores"
            if self.gaps_from_others
            else "the median or the commonest level"
        )
        members = "; ".join(member.described for member in self.members)
        model = f"the mean of the risks from: {members}" if self.members[1:] else members
        settings = (
            "Settings were tuned on the index of prediction accuracy, by inner cross-validation "
            "or out of bag."
            if tuned
            else "No setting was tuned."
        )
        return f"Each missing value was replaced by {gaps}. The model is {model}. {settings}"


def _fit_each(
    methods: tuple[Method, ...], rows: Rows, work: Work
) -> tuple[dict[str, Search], dict[str, Member | str]]:
    searches, fitted = {}, dict[str, Member | str]()
    meters = work.meter.split(*(method.cost for method in methods))
    for method, meter in zip(methods, meters, strict=True):
        tuning, _ = meter.split(
            min(len(rows.design), rows.budget.rows_to_tune), len(rows.design) / 2
        )
        searches[method.title] = search = method.search(rows, tuning)
        try:
            fitted[method.title] = search.best.fit(rows)
        except NotFitted as reason:
            fitted[method.title] = str(reason)
        meter.advance()
    return searches, fitted


def _as_incidence(
    fitted: dict[str, Member | str], competing: CompetingHazard, rows: Rows, outcome: TimeToEvent
) -> dict[str, Member | str]:
    usable = {title: each for title, each in fitted.items() if not isinstance(each, str)}
    return dict(zip(usable, competing.paired(tuple(usable.values()), rows, outcome), strict=True))


def _required(title: str, member: Member | str) -> Member:
    if isinstance(member, str):
        message = f"{title} cannot be fitted: {member}."
        raise refusal(message, "Use fewer predictors or another learner.", field="learner")
    return member
