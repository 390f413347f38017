"""A paragraph for the methods section of a paper."""

from core.model import TrainedModel
from core.report.wording import competing_phrase, duration, event_phrase, listed, within
from core.validate.budget import budget_for


def methods_paragraph(model: TrainedModel) -> str:
    setup, flow, validation = model.setup, model.flow, model.validation
    budget = budget_for(setup.effort, flow.patients)
    horizons = listed([duration(horizon, setup) for horizon in model.horizons])
    entry = ", allowing for delayed entry" if setup.outcome.entry else ""
    competing = (
        f" Patients who {competing_phrase(setup)} first had a competing event: risks "
        "are cumulative "
        "incidences, such patients count as non-cases in every measure (Wolbers's form of C), "
        "observed risks are Aalen-Johansen estimates, and calibration used Fine-Gray regression."
        if setup.outcome.competing
        else ""
    )
    return (
        f"We modelled the risk that a patient {event_phrase(setup)} "
        f"{within(horizons, setup)}{entry}, in "
        f"{flow.patients:,} patients with {flow.events:,} events, from "
        f"{len(setup.predictors or ()):,} candidate predictors.{competing} {model.method} "
        "Performance was "
        "estimated by "
        f"{validation.description}; every step that learns from patients was repeated within each "
        "training set. We report Harrell's and Uno's C, the cumulative/dynamic AUC, "
        "the Brier score "
        "and the index of prediction accuracy, weighted for censoring by the "
        "Kaplan-Meier estimate, "
        "with the observed/expected ratio, the calibration slope, a smoothed calibration curve and "
        f"net benefit. Intervals are 95% percentile intervals from {budget.replicates:,} bootstrap "
        "resamples of the held-out predictions, so they leave out the variation of refitting. "
        "Individual risks were explained by interventional SHAP values against a synthetic "
        f"background. Analyses used Prognoscope {model.software['Prognoscope']} with seed "
        f"{setup.seed}."
    )
