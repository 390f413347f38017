"""One patient's markers, drawn over the cohort's."""

import numpy as np

from core.blocks import Axis, Curves, Series
from core.model import TrainedModel
from core.prediction import Assessment
from core.report.wording import landmark_of

MOST_DRAWN = 4


def marker_charts(model: TrainedModel, assessment: Assessment) -> tuple[Curves, ...]:
    """For the markers that move this patient's risk most."""
    weight = {marker.variable.name: 0.0 for marker in model.schema.markers}
    for variable in model.schema.variables:
        if variable.marker:
            weight[variable.marker] += abs(assessment.contributions[variable.name])
    drawn = [
        each
        for each in model.schema.markers
        if each.bands and assessment.visits[each.variable.name]
    ]
    charts, setup = [], model.setup
    for marker in sorted(drawn, key=lambda each: -weight[each.variable.name])[:MOST_DRAWN]:
        time, low, middle, high = np.transpose(marker.bands)
        own_time, own = np.transpose(sorted(assessment.visits[marker.variable.name]))
        landmark = landmark_of(setup) or 0.0
        charts.append(
            Curves(
                marker.variable.label,
                "This patient's visits, over the median and the middle 80% of the training cohort.",
                Axis(f"Time ({setup.outcome.time_unit})", high=landmark * 1.05 or None),
                Axis(marker.variable.title),
                (
                    Series("This patient", own_time, own, style="points"),
                    Series("Cohort", time, middle, low, high, reference=True),
                ),
                ((landmark, "Landmark"),),
            )
        )
    return tuple(charts)
