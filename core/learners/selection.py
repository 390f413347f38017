"""Choosing variables by how often three learners' best trials find them important."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.cohort import Cohort
from core.estimators.incidence import cause_specific
from core.explain.routes import plan_routes
from core.explain.shap_values import member_shap
from core.learners import cox, forest, network
from core.learners.learner import Work
from core.learners.tuning import NotFitted, Rows, Search, Trial, search_by_folds, tuning_rows
from core.prepare.blueprint import learn_blueprint
from core.progress import Meter
from core.validate.signal import chance_of_no_signal

LEARNERS = ("Elastic net", "Forest", "Network")
TOP, OFTEN, VOTES = 10, 0.6, 2
SIGNAL = 0.02  # the p value below which the candidates hold any signal
FOLDS, TREES = 5, 100
FEWEST_SHUFFLED = 20  # columns; with fewer, the best of them is too easy to beat
ROWS_TO_SEARCH = 1_500
PATIENTS_TO_EXPLAIN, BACKGROUND = 96, 16


@dataclass(frozen=True)
class Selection:
    frequency: Floats  # learners x variables: the share of kept trials that found it important
    importance: Floats  # by variable: its mean share of a trial's importance
    p_value: float  # of there being no signal at all
    trials: tuple[int, ...]  # by learner
    kept_trials: int
    failed_trials: int

    @property
    def chosen(self) -> list[int]:
        """Best first."""
        votes = (self.frequency > OFTEN).sum(axis=0)
        return [k for k in self.ranked if votes[k] >= VOTES and self.p_value <= SIGNAL]

    @property
    def ranked(self) -> list[int]:
        middle = np.median(self.frequency, axis=0)
        return np.lexsort((-self.importance, -middle)).tolist()


def select(cohort: Cohort, work: Work) -> Selection:
    blueprint, _ = learn_blueprint(cohort.schema, cohort.values, gaps_from_others=False)
    trials = _trials(work.budget.trials)
    budget = replace(
        work.budget, trials=trials, trees=TREES, inner_repeats=1, rows_to_tune=ROWS_TO_SEARCH
    )
    everyone = Rows(
        blueprint.design(cohort.values),
        blueprint.variable,
        cause_specific(cohort.outcome),
        np.array(work.horizons[:1]),
        budget,
        work.seed,
    )
    rows = tuning_rows(everyone) or everyone
    kept = int(np.clip(trials // 3, 5, 100))
    meters = work.meter.split(1, 4, 2, 1, 1, 1)
    searches, found = _searches(rows, trials, meters[:3]), []
    for search, meter in zip(searches, meters[3:], strict=True):
        best = np.resize(np.argsort(search.losses)[: min(kept, len(search.trials))], kept)
        seeds = np.random.default_rng(work.seed).integers(2**32, size=kept).tolist()
        each = []
        for index, seed in zip(best, seeds, strict=True):
            some = replace(rows, times=everyone.times, seed=seed)
            each.append(_importance(search.trials[index], some, len(cohort.schema.variables)))
            meter.advance(1 / kept)
        found.append(each)
    hits, shares = np.moveaxis(np.array(found), 2, 0)
    return Selection(
        frequency=hits.mean(axis=1),
        importance=shares.mean(axis=(0, 1)),
        p_value=chance_of_no_signal(rows.design, rows.outcome, work.seed),
        trials=tuple(len(search.trials) for search in searches),
        kept_trials=kept,
        failed_trials=sum(search.failed for search in searches),
    )


def _trials(of_effort: int) -> int:
    """Selection needs more trials than tuning does: tens at standard effort."""
    return max(30, of_effort) if of_effort else 6


def _searches(rows: Rows, trials: int, meters: list[Meter]) -> list[Search]:
    """Every trial is run: none is skipped for being on a worsening path."""
    paths = cox.elastic_net_paths(rows.design.shape[1], trials, min(40, trials // 2))
    forests = forest.random_settings(rows.design.shape[1], trials, rows.seed, largest_leaf=25)
    networks = network.penalty_path(max(trials // 10, min(trials // 2, 10)))
    return [
        search_by_folds(paths, rows, FOLDS, trials, meters[0], cox.path_fitter),
        search_by_folds([forests], rows, FOLDS, trials, meters[1]),
        search_by_folds([networks], rows, FOLDS, trials, meters[2]),
    ]


def _importance(trial: Trial, rows: Rows, variables: int) -> Floats:
    """Refit beside shuffled copies of the predictors.

    Returns, by variable, whether it is in the top ten and ahead of every copy, and its share of
    the mean absolute SHAP values.
    """
    random = np.random.default_rng(rows.seed)
    used, own = np.unique(rows.variable, return_inverse=True)
    copies = -(-FEWEST_SHUFFLED // len(used))
    design = np.hstack([rows.design, *(random.permutation(rows.design) for _ in range(copies))])
    owner = np.concatenate([own + len(used) * copy for copy in range(copies + 1)])
    found = np.zeros((2, variables))
    try:
        model = trial.fit(replace(rows, design=design, variable=owner))
    except NotFitted:
        return found
    some = random.permutation(design)[:PATIENTS_TO_EXPLAIN]
    background = some[:BACKGROUND]
    routes = plan_routes(len(used) * (copies + 1), len(background), rows.seed, steps=1)
    size = np.abs(member_shap(model, rows.times[0], some, background, owner, routes)).mean(axis=0)
    real, shuffled = size[: len(used)], size[len(used) :]
    found[0, used] = (real > shuffled.max() + 1e-9) & (real >= np.sort(real)[-TOP:][0])
    found[1, used] = real / (real.sum() + 1e-12)
    return found
