"""Sample blocks of every kind, from a simulated cohort."""

import numpy as np

from core.blocks import (
    Arrow,
    AtRisk,
    Axis,
    Bar,
    Bars,
    Beeswarm,
    Curves,
    Facts,
    IconArray,
    Section,
    Series,
    Stack,
    StateChart,
    Step,
    Swarm,
    Table,
    Text,
    Waterfall,
)
from core.report.document import Document

AWKWARD = '<b>Tom & "Jerry\'s"</b>'
LONG = "Estimated glomerular filtration rate at the first outpatient visit after discharge"
UNBROKEN = "baseline_serum_creatinine_micromol_per_litre_measured_before_admission"
YEARS = Axis("Years since surgery", low=0)
RISK = Axis("Risk of recurrence or death", percent=True, low=0)
UNIT = np.array([0.0, 1.0])


def kaplan_meier(names=("Low", "Medium", "High", "Very high"), patients=170):
    random = np.random.default_rng(1)
    times, series, counts = (0, 1, 2, 3, 4, 5, 6), [], {}
    for name, rate in zip(names, (0.04, 0.1, 0.2, 0.42), strict=False):
        event = random.exponential(1 / rate, patients)
        followed = np.minimum(event, np.minimum(random.uniform(1, 10, patients), 6.5))
        order = np.argsort(followed)
        died, at_risk = (event == followed)[order], np.arange(patients, 0, -1)
        free = np.append(1, np.cumprod(1 - died / at_risk))
        error = free * np.sqrt(np.append(0, np.cumsum(died / (at_risk * (at_risk - 0.99)))))
        low, high = np.clip([free - 1.96 * error, free + 1.96 * error], 0, 1)
        series.append(Series(name, np.append(0, followed[order]), free, low, high, "steps"))
        counts[name] = tuple(int((followed >= time).sum()) for time in times)
    return Curves(
        "Survival by risk group",
        "Patients given a higher risk did worse, and the four groups stay apart throughout.",
        YEARS,
        Axis("Alive without recurrence", percent=True, low=0, high=1),
        tuple(series),
        ((5, "5-year horizon"),),
        AtRisk(times, counts),
    )


def calibration():
    predicted = np.array([0.12, 0.21, 0.3, 0.38, 0.47, 0.58, 0.71, 0.86])
    seen = predicted + np.array([0.02, -0.03, 0.03, 0.01, -0.04, 0.03, -0.02, -0.05])
    return Curves(
        "Calibration at 5 years",
        "Predicted and observed risks agree to within 5 in 100.",
        Axis("Predicted risk", True, 0, 1),
        Axis("Observed risk", True, 0, 1),
        (
            Series("Groups of patients", predicted, seen, seen - 0.07, seen + 0.07, "points"),
            Series("Perfect agreement", UNIT, UNIT, reference=True),
        ),
    )


def roc():
    false = np.linspace(0, 1, 201)
    return Curves(
        "ROC curve at 5 years",
        "The ensemble separates patients a little better than plain Cox regression.",
        Axis("1 − specificity", True, 0, 1),
        Axis("Sensitivity", True, 0, 1),
        (
            Series("Ensemble", false, 1 - (1 - false**0.6) ** 1.7),
            Series("Cox regression", false, 1 - (1 - false**0.7) ** 1.5),
            Series("Chance", UNIT, UNIT, reference=True),
        ),
    )


def decision_curve():
    threshold = np.linspace(0.01, 0.8, 80)
    return Curves(
        "Decision curve",
        "Using the model does more good than treating all or none at thresholds from 15% to 70%.",
        Axis("Risk threshold", True, 0, 0.8),
        Axis("Net benefit", low=-0.05),
        (
            Series("Model", threshold, 0.42 * (1 - threshold / 0.82) ** 1.35),
            Series(
                "Treat all", threshold, 0.42 - 0.58 * threshold / (1 - threshold), reference=True
            ),
            Series("Treat none", threshold, 0 * threshold, reference=True),
        ),
    )


def risk_curve():
    years = np.linspace(0, 6, 61)
    risk = 1 - np.exp(-((years / 7) ** 1.3))
    return Curves(
        "Risk over time",
        "This patient's risk is above the cohort's.",
        YEARS,
        RISK,
        (
            Series("This patient", years, risk, risk * 0.85, risk * 1.15),
            Series("Whole cohort", years, risk * 0.62, reference=True),
        ),
        ((5, "5 years"),),
    )


def dependence(patients=600):
    random = np.random.default_rng(2)
    age = random.normal(55, 11, patients).round()
    effect = ((age - 52) / 100) ** 2 - 0.012 + random.normal(0, 0.006, patients)
    return Curves(
        "How age changes the risk",
        "The youngest and the oldest patients are given higher risks.",
        Axis("Age (years)"),
        Axis("Change in risk", percent=True),
        (Series("Patients", age, effect, style="points"),),
    )


def hazard_ratios(first="Positive nodes, per 5"):
    rows = (
        (first, 1.32, 1.21, 1.44),
        ("Tumour size, per 10 mm", 1.08, 1.0, 1.17),
        ("Grade 3 against grade 1", 2.18, 1.29, 3.69),
        ("Hormone therapy", 0.71, 0.55, 0.91),
        ("Inflammatory type", 3.4, 0.02, 560.0),
    )
    return Bars(
        "Hazard ratios from plain Cox regression",
        "Grade and positive nodes go with the highest hazards.",
        Axis("Hazard ratio (95% interval)", log=True),
        (*(Bar(*row) for row in rows), Bar("Male sex", None)),
        reference=1,
    )


VARIABLES = ("Positive nodes", "Progesterone receptor", "Age", "Tumour size", "Grade", "Menopause")


def importance(first=VARIABLES[0]):
    sizes = (0.094, 0.061, 0.033, 0.021, 0.012, 0.0004)
    return Bars(
        "What the model relies on",
        "The number of positive nodes moves the risk most.",
        Axis("Average change in risk", percent=True),
        tuple(map(Bar, (first, *VARIABLES[1:]), sizes)),
    )


def beeswarm(first=VARIABLES[0], patients=600):
    random = np.random.default_rng(3)
    ends = (("1", "51"), ("0", "2,380"), ("21", "80"), ("3", "120"), ("1", "3"), ("No", "Yes"))
    swarms = []
    for name, end, size in zip(
        (first, *VARIABLES[1:]), ends, (0.4, -0.25, -0.12, 0.1, 0.05, 0.02), strict=True
    ):
        shade = random.beta(1.5, 2, patients)
        shade = shade.round() if end[0] == "No" else shade
        x = size * (shade**2 - 0.25) + random.normal(0, abs(size) / 18, patients)
        swarms.append(Swarm(name, x, shade, end))
    return Beeswarm(
        "How each variable moves the risk",
        "Each dot is a patient: many positive nodes raise the risk.",
        Axis("Change in risk", percent=True),
        tuple(swarms),
    )


def waterfall(first=VARIABLES[0], value="9"):
    return Waterfall(
        "Why this risk",
        "Positive nodes raise this patient's risk most.",
        Axis("Risk within 5 years", percent=True),
        0.31,
        (
            Step(first, value, 0.142),
            Step("Progesterone receptor", "310 fmol/mg", -0.058),
            Step("Tumour size", "38 mm", 0.046),
            Step("Age", "61 years", 0.021),
            Step("Hormone therapy", "Yes", -0.012),
            Step("Menopause", "Unknown", -0.0003),
            Step("3 other variables", "", 0.004),
        ),
    )


def icon_array(first="had a recurrence or died"):
    return IconArray(
        "Out of 100 similar patients",
        "About 23 in 100 had a recurrence or died within 5 years.",
        ((first, 23), ("were alive without recurrence", 77)),
    )


def stack(names=("Chronic phase", "Accelerated phase", "Blast crisis", "Died")):
    times = np.linspace(0, 10, 101)
    weights = np.array([(times / 4) ** k / (k + 1) ** 2 for k in range(len(names))])
    return Stack(
        "Where similar patients are over time",
        "At 5 years most are still in the first state.",
        Axis("Years from now"),
        Axis("Share of patients", percent=True),
        times,
        dict(zip(names, weights / weights.sum(axis=0), strict=True)),
        ((5, "5 years"),),
    )


def state_chart(moves=((0, 1), (0, 2), (1, 2)), first="Transplanted"):
    names = (first, "Platelet recovery", "Relapse", "Acute GvHD", "Chronic GvHD", "Second graft")
    names = (*(*names, "Remission")[: max(end for _, end in moves)], "Died")
    return StateChart(
        "States and moves",
        "Each arrow gives the patients who made that move.",
        tuple((name, f"{2204 // (k + 1):,} entered") for k, name in enumerate(names)),
        tuple(Arrow(a, b, f"{1169 // (a + b):,}") for a, b in moves),
    )


def cohort_table(first="Age, years"):
    return Table(
        "The cohort",
        "Patients with an event had more positive nodes and larger tumours.",
        ("Characteristic", "All patients (686)", "Event (299)", "No event (387)", "P"),
        (
            (first, "53 (46 to 61)", "54 (46 to 61)", "53 (46 to 61)", "0.62"),
            ("Tumour size, mm", "25 (20 to 35)", "27 (21 to 38)", "25 (19 to 32)", "<0.001"),
            ("Positive nodes", "3 (1 to 7)", "5 (2 to 9)", "2 (1 to 5)", "<0.001"),
            ("Grade", "", "", "", "0.002"),
            ("   1", "81 (12%)", "18 (6%)", "63 (16%)", ""),
            ("   2 or 3", "605 (88%)", "281 (94%)", "324 (84%)", ""),
        ),
    )


def long_table(rows):
    return Table(
        "Every patient",
        "One row for each.",
        ("Patient", "Site", "Risk"),
        tuple((f"P{row:05}", "North", f"{row % 97}%") for row in range(rows)),
    )


def facts():
    return Facts(
        "About this model",
        (
            ("What it predicts", "The chance of recurrence or death within 5 years of surgery."),
            ("For whom", "Women with node-positive primary breast cancer, aged 21 to 80."),
            ("When to use it", "After surgery, once the pathology report is known."),
            ("From what", ", ".join(VARIABLES) + " and hormone therapy."),
            ("Learned from", "686 patients, of whom 299 had an event."),
            ("Method", "An ensemble of a survival forest, Cox regression and a neural network."),
            ("How well", "Of two patients, it ranks the right one higher 69 times in 100."),
            ("Checked by", "Cross-validation only. It has not been tested at another hospital."),
            ("When not to use it", "To choose a treatment, or for patients unlike these. " * 3),
        ),
    )


def texts():
    return (
        Text("About 23 in 100 similar patients had a recurrence or died.", "lead"),
        Text("Missing values were filled in from the training rows alone. " * 4, title="Methods"),
        Text("This model has not been validated on another cohort.", "caution"),
        Text("Risks agree with what was observed.", "good", "Well calibrated"),
        Text("Explanations show association, not the effect of treating.", "muted"),
    )


def charts():
    return (
        kaplan_meier(),
        decision_curve(),
        calibration(),
        roc(),
        hazard_ratios(),
        importance(),
        beeswarm(),
        dependence(),
        risk_curve(),
        waterfall(),
        icon_array(),
        stack(),
        state_chart(),
    )


def charts_named(name):
    """One of each kind, with `name` wherever a user's text can go."""
    return (
        kaplan_meier((name, "Medium", "High")),
        hazard_ratios(name),
        importance(name),
        beeswarm(name, 60),
        waterfall(name, name),
        icon_array(name),
        stack((name, "Relapse", f"{name}!")),
        state_chart(first=name),
    )


def report(*more_sections):
    return Document(
        "Recurrence after breast surgery",
        "Version 3, trained on 686 patients",
        "Recurrence after breast surgery, version 3. Cross-validated only.",
        (
            Section("Model facts", (facts(), cohort_table(), *texts()[1:3])),
            Section("Performance", (kaplan_meier(), calibration(), hazard_ratios())),
            *more_sections,
        ),
    )
