"""Results on public cohorts, at standard effort: `python -m benchmarks.cohorts FOLDER`.

The files are not part of the project; docs/benchmarks.md says where they come from.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

from core.blocks import Table, Text
from core.pipeline import train_from_file
from core.report.model_page import model_page
from core.setup import FollowUp, Progression, Setup, Source, State, Visits

SHOWN = ("Learners compared", "Against", "Does it matter")


def two_states(first: str, last: str, times: tuple[str, str], horizon: str) -> Setup:
    states = (
        State(name, at, name, ("Yes",)) for name, at in zip((first, last), times, strict=True)
    )
    return Setup("progression", progression=Progression(tuple(states)), horizons=(horizon,))


def markers(unit: str, landmark: str, horizon: str, competing: tuple[str, ...] = ()) -> Setup:
    outcome = FollowUp(
        f"Follow-up ({unit}s)", status="Status", event=("Dead",), censored=("Alive",)
    )
    visits = Visits(landmark, f"Visit {unit}")
    outcome = replace(outcome, competing=competing)
    return Setup("biomarkers", outcome=outcome, visits=visits, horizons=(horizon,))


SETUPS = {
    "multistate_colon": two_states(
        "Recurrence", "Died", ("Days to recurrence", "Days to death"), "1825"
    ),
    "multistate_hiv_amsterdam": replace(
        two_states("AIDS", "Died", ("Years to AIDS", "Years to death"), "10"),
        outcome=FollowUp(entry="Years to cohort entry"),
        exclude=("Years to SI switch", "SI switch"),
    ),
    "multistate_mgus": two_states(
        "Progression", "Died", ("Months to progression", "Months to death"), "120"
    ),
    "multistate_transplant_ebmt3": two_states(
        "Platelet recovery",
        "Relapse or death",
        ("Days to platelet recovery", "Days to relapse or death"),
        "730",
    ),
    "pbcseq_visits": markers("day", "730", "1825", ("Transplant",)),
    "hiv_ddi_ddc_visits": markers("month", "6", "6"),
}

if __name__ == "__main__":
    for name, setup in SETUPS.items():
        started = time.perf_counter()
        model = train_from_file(Source(str(Path(sys.argv[1], f"{name}.csv"))), setup).model
        print(f"{name}: {model.trained_on}, {time.perf_counter() - started:.0f} s", flush=True)
        for block in (each for section in model_page(model) for each in section.blocks):
            if isinstance(block, Table | Text) and block.title.startswith(SHOWN):
                rows = block.rows if isinstance(block, Table) else [(block.text,)]
                print(f"  {block.title}", *(" | ".join(row) for row in rows), sep="\n    ")
