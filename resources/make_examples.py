"""Write the example cohorts: `python -m resources.make_examples`. Needs scikit-survival."""

import pandas as pd
from sksurv.datasets import load_gbsg2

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


if __name__ == "__main__":
    breast_cancer().to_csv(EXAMPLES / "breast_cancer.csv", index=False, lineterminator="\n")
