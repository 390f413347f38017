"""The example cohort of the progression study."""

from core.setup import ColumnChoice, FollowUp, Progression, Reading, Setup, State
from core.states import NOW, STATE
from core.study import Example

EXAMPLE = Example(
    file="colon_cancer.csv",
    credit="929 patients in a trial of chemotherapy after surgery for colon cancer (Moertel and "
    "others, 1990), from R's survival package.",
    setup=Setup(
        study="progression",
        name="Example: colon cancer",
        reading=Reading(
            columns={
                "Depth of invasion": ColumnChoice(
                    levels=("Submucosa", "Muscle", "Serosa", "Nearby organs")
                ),
                "Differentiation": ColumnChoice(levels=("Well", "Moderate", "Poor")),
            }
        ),
        id="Patient",
        outcome=FollowUp(time_unit="years"),
        progression=Progression(
            states=(
                State("Recurrence", "Years to recurrence", "Recurrence", ("Yes",)),
                State("Death", "Years to death", "Died", ("Yes",)),
            ),
            first="Disease-free",
        ),
        moment="after surgery",
        population="Adults whose colon cancer has been removed by surgery",
        event_phrase="died",
        horizons=("5", "3", "1"),
        effort="quick",
        example=True,
    ),
    patient={
        STATE: "Disease-free",
        NOW: "0",
        "Age (years)": "62",
        "Sex": "Female",
        "Treatment after surgery": "Levamisole and fluorouracil",
        "Positive nodes": "5",
        "Depth of invasion": "Serosa",
        "Differentiation": "Moderate",
        "Bowel obstruction": "No",
    },
)
