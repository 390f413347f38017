"""The measures of performance, named and read in plain words."""

from core.blocks import Table
from core.model import Validation
from core.prediction import Estimate
from core.report.wording import duration, in_100, percent, with_interval
from core.setup import Setup

# name -> title, what is good, decimals
MEASURES = {
    "harrell_c": ("Harrell's C", "Ranking over all follow-up: 0.5 is chance, 1 is perfect", 3),
    "uno_c": ("Uno's C", "Ranking up to the horizon: 0.5 is chance, 1 is perfect", 3),
    "auc": ("AUC", "Telling who has the event by then: 0.5 is chance, 1 is perfect", 3),
    "brier": ("Brier score", "Mean squared error of the risks: lower is better", 3),
    "ipa": ("IPA", "Error saved over one risk for all: 0 is none, 1 is all", 3),
    "ibs": ("Integrated Brier score", "Mean Brier score up to the horizon: lower is better", 3),
    "observed_expected": ("Observed / expected", "1 is ideal; above 1, risks are too low", 2),
    "calibration_slope": ("Calibration slope", "1 is ideal; below 1, risks are too extreme", 2),
    "ici": ("Mean calibration error (ICI)", "Gap between predicted and observed risk", 3),
    "e50": ("Median calibration error (E50)", "Half of the patients have a smaller gap", 3),
    "e90": ("Large calibration error (E90)", "Nine in ten patients have a smaller gap", 3),
}


def shown(estimate: Estimate) -> str:
    return with_interval(estimate, MEASURES[estimate.measure][2])


def performance_table(validation: Validation, setup: Setup) -> Table:
    horizons = list(dict.fromkeys(e.horizon for e in validation.performance if e.horizon))
    cells = {(e.measure, e.horizon or horizons[0]): shown(e) for e in validation.performance}
    return Table(
        "Performance on unseen patients",
        f"From {validation.description}: {validation.patients:,} patients with "
        f"{validation.events:,} events, and 95% bootstrap intervals.",
        ("Measure", *(f"At {duration(horizon, setup)}" for horizon in horizons), "How to read it"),
        tuple(
            (title, *(cells.get((name, horizon), "") for horizon in horizons), meaning)
            for name, (title, meaning, _) in MEASURES.items()
        ),
    )


def ranking_in_words(validation: Validation) -> str:
    concordance = validation.estimate("harrell_c")
    if concordance.value is None:
        return f"{with_interval(concordance)}."
    words = (
        f"In {in_100(concordance.value)} of 100 pairs of patients, it gave the higher risk "
        "to the one who had the event first; chance gives 50. "
        f"Harrell's C is {with_interval(concordance)}."
    )
    return words if beats_chance(validation) else f"Not shown to be better than chance. {words}"


def beats_chance(validation: Validation) -> bool:
    return (validation.estimate("harrell_c").low or 0) > 0.5


def calibration_in_words(validation: Validation, horizon: float) -> str:
    ratio = validation.estimate("observed_expected", horizon)
    gain = validation.estimate("ipa", horizon)
    if ratio.value is None or gain.value is None:
        return f"{with_interval(ratio if ratio.value is None else gain)}."
    if ratio.low is not None and ratio.low > 1:
        overall = "Overall the risks were too low"
    elif ratio.high is not None and ratio.high < 1:
        overall = "Overall the risks were too high"
    else:
        overall = "Overall the risks agreed with what happened, within chance"
    error = (
        f"Their error was {percent(gain.value)} smaller than with one risk for everyone"
        if gain.value > 0
        else "They were no more accurate than one risk for everyone"
    )
    return f"{overall}: observed / expected is {with_interval(ratio)}. {error}."
