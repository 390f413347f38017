"""The model beside its rivals, on the same folds and the same resamples."""

from core.blocks import Table, Text
from core.prediction import Estimate
from core.report.evidence import Evidence
from core.report.measures import beats_chance
from core.report.wording import duration, with_interval
from core.validate.performance import difference

DECIMALS = 3


def comparison_table(evidence: Evidence) -> Table:
    horizon, performance = evidence.model.horizons[0], evidence.performance
    own, rows = performance[evidence.model.learner], []
    for title, each in performance.items():
        estimates = [each.of("harrell_c"), each.of("ipa", horizon)]
        gains = [] if each is own else _gains(evidence, title)
        cells = [with_interval(estimate, DECIMALS) for estimate in (*estimates, *gains)]
        name = f"{title} (this model)" if each is own else title
        rows.append((name, *cells, *[""] * (4 - len(cells))))
    rows += [
        (title, f"Not fitted: {why}", "", "", "")
        for title, why in evidence.judged.not_fitted.items()
    ]
    return Table(
        "Learners compared",
        "All were judged on the same patients and resamples; a gain whose interval includes zero "
        "may be chance.",
        (
            "Learner",
            "Harrell's C",
            f"IPA at {duration(horizon, evidence.model.setup)}",
            "This model's gain in C",
            "This model's gain in IPA",
        ),
        tuple(rows),
    )


def against(evidence: Evidence, rival: str, words: str) -> Text:
    """Whether the model beats a simpler rival, which `words` name."""
    title = f"Against {words}"
    if why := evidence.judged.not_fitted.get(rival):
        return Text(f"That could not be fitted: {why}.", "plain", title)
    gains = _gains(evidence, rival)
    figures = "gain in C {}, in IPA {}".format(*(with_interval(each, DECIMALS) for each in gains))
    wins, losses = (any((e.low or 0) > 0 for e in gains), any((e.high or 0) < 0 for e in gains))
    if wins and not losses and beats_chance(evidence.model.validation):
        ranks, errs = ((each.low or 0) > 0 for each in gains)
        only = "" if ranks and errs else f", though clearly so only by {'C' if ranks else 'IPA'}"
        return Text(f"This model is better{only}: {figures}.", "good", title)
    verdict = "worse" if losses and not wins else "no better, within chance"
    return Text(f"This model is {verdict}: {figures}. The simpler one may serve.", "caution", title)


def _gains(evidence: Evidence, rival: str) -> list[Estimate]:
    gains = difference(evidence.performance[evidence.model.learner], evidence.performance[rival])
    wanted = (("harrell_c", None), ("ipa", evidence.model.horizons[0]))
    return [gain for gain in gains if (gain.measure, gain.horizon) in wanted]
