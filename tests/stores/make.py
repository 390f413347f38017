"""Write a store of small models, from simulated cohorts, and what each says of one patient.

python -m tests.stores.make format-2

Run it once for each new format. Never remake an earlier one: users have stores like it.
"""

import json
import lzma
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.simulated import simulate_candidates, simulate_visits
from core.pipeline import train_from_file
from core.setup import Source, Visits
from models_store.store import Store
from tests import states
from tests.cohorts import OUTCOME, SETUP, run_json, saved, ward

HERE = Path(__file__).parent


def cohorts():
    competing = ward(90)
    competing.loc[::6, "Status"] = "Transplant"
    outcome = replace(OUTCOME, censored=("Alive",), competing=("Transplant",))
    small = replace(SETUP, horizons=("300",), settings={"learner": "elastic-net"})
    return {
        "risk": (ward(60), SETUP),
        "competing": (competing, replace(small, outcome=outcome)),
        "triage": (
            simulate_candidates(90, 0, 1.5).table().iloc[:, :9],
            replace(small, study="triage"),
        ),
        "biomarkers": (
            simulate_visits(80),
            replace(
                small,
                study="biomarkers",
                visits=Visits("365", "Visit day"),
                settings={"learner": "svm"},
            ),
        ),
        "progression": (
            states.IllnessDeath(False).table(70),
            replace(states.SETUP, horizons=("2",)),
        ),
    }


def patient(schema):
    repeated = {marker.variable.name for marker in schema.markers}
    for each in schema.asked.variables:
        value = each.levels[0] if each.levels else round(sum(each.seen) / 2)
        yield f"{each.name}={value}" + (f"@0; {value + 1}@300" if each.name in repeated else "")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path, expected = Path(folder, "models.sqlite"), {}
        for name, (table, setup) in cohorts().items():
            setup = replace(setup, name=name, population="Simulated patients")
            training = train_from_file(Source(saved(table, Path(folder))), setup)
            Store(path).save(training, Source("simulated.csv"))
            answers = list(patient(training.model.schema))
            found = run_json("assess", name, *answers, store=path)
            expected[name] = {"answers": answers} | {k: found[k] for k in ("risk", "low", "high")}
        (HERE / f"{sys.argv[1]}.sqlite.xz").write_bytes(lzma.compress(path.read_bytes()))
        (HERE / f"{sys.argv[1]}.json").write_text(json.dumps(expected, indent=1) + "\n")
