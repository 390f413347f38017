import numpy as np
import pandas as pd
import pytest

from core.estimators.cox import fit_cox
from core.estimators.kaplan_meier import step_values
from core.estimators.partial_likelihood import RiskSets
from core.validate.brier import BrierScorer
from core.validate.curves import decision_curve, over_time
from core.validate.performance import measure
from tests.sources import r_input, r_result, shared
from tests.statistics.cohorts import gbsg, one_horizon, outcome_of, point_values

HORIZONS = [365, 1095, 1825]
every_file = pytest.mark.parametrize("name", ["days", "untied", "tied"])


def close_to(expected):
    return pytest.approx(expected, abs=1e-7)


@every_file
@pytest.mark.parametrize("horizon", [1095, 1825])
def test_concordance(name, horizon):
    table, outcome = r_input(f"gbsg_{name}")
    ours = point_values(outcome, one_horizon(table["lp"], horizon), horizon, ["harrell_c", "uno_c"])
    for measure_name, case in (("harrell_c", "harrell"), ("uno_c", f"uno_{horizon}")):
        assert ours[measure_name] == close_to(r_result(f"concordance_{name}", case)["concordance"])


@every_file
def test_auc_brier_and_ipa(name):
    outcome, predictions = gbsg(name)
    performance = measure(outcome, [predictions], HORIZONS, 0, 0, 1)
    score = r_result(f"score_{name}", "horizons")
    expected = score["auc"]["AUC"], score["brier"]["Brier"][3:], score["brier"]["IPA"][3:]
    for measure_name, values in zip(["auc", "brier", "ipa"], expected, strict=True):
        assert [performance.of(measure_name, at).value for at in HORIZONS] == close_to(values)


@every_file
def test_the_scorer_for_tuning(name):
    outcome, predictions = gbsg(name)
    scorer, risk = BrierScorer(outcome, np.array(HORIZONS)), predictions.at(HORIZONS)
    null, model = np.reshape(r_result(f"score_{name}", "horizons")["brier"]["Brier"], (2, 3))
    assert scorer.losses(risk).mean() == close_to(model.mean())
    assert scorer.ipa(risk) == close_to(1 - model.mean() / null.mean())


def test_brier_over_time_and_its_integral():
    outcome, predictions = gbsg("days")
    expected, curves = r_result("score_days", "ibs"), over_time(outcome, [predictions], 0, 0, 1)
    assert [*curves.kaplan_meier_brier.value, *curves.brier.value] == close_to(expected["Brier"])
    integrals = measure(outcome, [predictions], predictions.times[1:], 0, 0, 1, ["ibs"]).estimates
    assert [integral.value for integral in integrals] == close_to(expected["IBS"][26:])


@pytest.mark.parametrize("horizon", HORIZONS)
def test_calibration(horizon):
    outcome, predictions = gbsg("days")
    ours = point_values(outcome, [predictions], horizon)
    expected = r_result("calibration", f"t{horizon}")
    stopped = expected["censored_at_horizon"]
    assert ours["observed_expected"] == close_to(expected["OE"])
    assert [ours[name] for name in ("calibration_slope", "ici", "e50", "e90")] == close_to(
        [stopped[name] for name in ("slope", "ICI", "E50", "E90")]
    )


@pytest.mark.parametrize("horizon", [1095, 1825])
def test_net_benefit(horizon):
    outcome, predictions = gbsg("days")
    expected = pd.DataFrame(r_result("net_benefit", f"t{horizon}")).dropna(subset="net_benefit")
    curve = decision_curve(outcome, [predictions], horizon, 0, 0, 1, np.arange(1, 17) / 20)
    for band, variable in ((curve.model, f"risk_{horizon}"), (curve.treat_all, "all")):
        rows = expected[expected["variable"] == variable]
        assert band.x.tolist() == close_to(rows["threshold"].tolist())
        assert band.value.tolist() == close_to(rows["net_benefit"].tolist())


def breast_cohort(name):
    table = pd.read_csv(shared(f"cohorts/breast_{name}.csv"))
    terms = [
        table["Tumour size"] == "21 to 50 mm",
        table["Tumour size"] == "Over 50 mm",
        table["Positive nodes (capped at 19)"],
        table["Nodes spline term"],
        table["Grade"] == "Grade 3",
    ]
    outcome = outcome_of(table["Follow-up (years)"], table["Recurrence or death"] == "Yes")
    return np.column_stack(terms).astype(float), outcome


def test_the_rotterdam_model_validates_on_gbsg_as_published():
    design, outcome = breast_cohort("rotterdam_development")
    coefficients = fit_cox(design, outcome).coefficients
    assert coefficients == pytest.approx([0.34184, 0.57355, 0.30397, -0.81117, 0.36171], abs=1e-5)
    baseline = step_values(*RiskSets(outcome).baseline(design @ coefficients), 5)

    design, outcome = breast_cohort("gbsg_validation")
    risk = -np.expm1(-baseline * np.exp(design @ coefficients))
    ours = point_values(outcome, one_horizon(risk, 5), 5)
    ours |= point_values(outcome, one_horizon(risk, 4.99), 4.99, ["auc", "brier"])
    benefit = decision_curve(outcome, one_horizon(risk, 5), 5, 0, 0, 1, np.array([0.23]))
    ours["net_benefit"] = benefit.model.value[0]
    expected = {
        "harrell_c": 0.6524,
        "uno_c": 0.6353,
        "auc": 0.6774,
        "brier": 0.2249,
        "observed_expected": 1.0176,
        "calibration_slope": 1.0562,
        "ici": 0.0301,
        "e50": 0.0262,
        "e90": 0.0746,
        "net_benefit": 0.3615,
    }
    assert {name: ours[name] for name in expected} == pytest.approx(expected, abs=0.0005)
