"""Write the example cohorts: `python -m resources.make_examples`.

It needs scikit-survival, and R with its survival package (r-cran-survival on Debian).
"""

import io
import subprocess

import pandas as pd
from sksurv.datasets import load_gbsg2, load_whas500

from resources import EXAMPLES


def breast_cancer() -> pd.DataFrame:
    patients, outcome = load_gbsg2()
    return pd.DataFrame(
        {
            "Patient": range(1, len(patients) + 1),
            "Follow-up (years)": (outcome["time"] / 365.25).round(3),
            "Recurrence or death": ["Yes" if event else "No" for event in outcome["cens"]],
            "Age (years)": patients["age"].astype(int),
            "Menopause": patients["menostat"].map({"Pre": "No", "Post": "Yes"}),
            "Tumour size (mm)": patients["tsize"].astype(int),
            "Tumour grade": patients["tgrade"],
            "Positive nodes": patients["pnodes"].astype(int),
            "Progesterone receptor (fmol/mg)": patients["progrec"].astype(int),
            "Oestrogen receptor (fmol/mg)": patients["estrec"].astype(int),
            "Hormone therapy": patients["horTh"].map({"no": "No", "yes": "Yes"}),
        }
    )


def heart_attack() -> pd.DataFrame:
    patients, outcome = load_whas500()
    findings = {
        "cvd": "Earlier cardiovascular disease",
        "miord": "Earlier heart attack",
        "afb": "Atrial fibrillation",
        "sho": "Cardiogenic shock",
        "chf": "Heart failure",
        "av3": "Complete heart block",
        "mitype": "Q waves",
    }
    return pd.DataFrame(
        {
            "Patient": range(1, len(patients) + 1),
            "Follow-up (days)": outcome["lenfol"].astype(int),
            "Status": ["Dead" if event else "Alive" for event in outcome["fstat"]],
            "Age (years)": patients["age"].astype(int),
            "Sex": patients["gender"].map({"0": "Male", "1": "Female"}),
            "Heart rate (per minute)": patients["hr"].astype(int),
            "Systolic pressure (mmHg)": patients["sysbp"].astype(int),
            "Diastolic pressure (mmHg)": patients["diasbp"].astype(int),
            "BMI (kg/m2)": patients["bmi"].round(1),
            **{
                name: patients[code].map({"0": "No", "1": "Yes"}) for code, name in findings.items()
            },
        }
    )


def from_r(name: str) -> pd.DataFrame:
    export = ["Rscript", "-e", f"write.csv(survival::{name})"]
    return pd.read_csv(io.BytesIO(subprocess.run(export, capture_output=True, check=True).stdout))


def liver_visits() -> pd.DataFrame:
    visits = from_r("pbcseq")
    return pd.DataFrame(
        {
            "Patient": visits["id"],
            "Follow-up (months)": (visits["futime"] * 12 / 365.25).round(1),
            "Status": visits["status"].map({0: "Alive", 1: "Transplant", 2: "Dead"}),
            "Age (years)": visits["age"].astype(int),
            "Sex": visits["sex"].map({"f": "Female", "m": "Male"}),
            "Visit month": (visits["day"] * 12 / 365.25).round(1),
            "Bilirubin (mg/dL)": visits["bili"],
            "Albumin (g/dL)": visits["albumin"],
            "Prothrombin time (s)": visits["protime"],
            "Platelets (10^9/L)": visits["platelet"].astype("Int64"),
        }
    )


def colon_cancer() -> pd.DataFrame:
    rows = from_r("colon").set_index("id")
    recurrence, death = (rows[rows["etype"] == kind] for kind in (1, 2))
    answers = {0: "No", 1: "Yes"}
    treatments = {
        "Obs": "Observation",
        "Lev": "Levamisole",
        "Lev+5FU": "Levamisole and fluorouracil",
    }
    depths = {1: "Submucosa", 2: "Muscle", 3: "Serosa", 4: "Nearby organs"}
    return pd.DataFrame(
        {
            "Patient": death.index,
            "Years to recurrence": (recurrence["time"] / 365.25).round(3),
            "Recurrence": recurrence["status"].map(answers),
            "Years to death": (death["time"] / 365.25).round(3),
            "Died": death["status"].map(answers),
            "Age (years)": death["age"],
            "Sex": death["sex"].map({0: "Female", 1: "Male"}),
            "Treatment after surgery": death["rx"].map(treatments),
            "Positive nodes": death["nodes"].astype("Int64"),
            "Depth of invasion": death["extent"].map(depths),
            "Differentiation": death["differ"].map({1: "Well", 2: "Moderate", 3: "Poor"}),
            "Bowel obstruction": death["obstruct"].map(answers),
        }
    )


if __name__ == "__main__":
    for cohort in (breast_cancer, heart_attack, liver_visits, colon_cancer):
        cohort().to_csv(EXAMPLES / f"{cohort.__name__}.csv", index=False, lineterminator="\n")
