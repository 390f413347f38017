"""Who the model was trained on."""

from core.blocks import Section, Table
from core.cohort import PatientFlow
from core.report.evidence import Evidence


def cohort(evidence: Evidence) -> Section:
    return Section("Cohort", (flow_table(evidence.model.flow),))


def flow_table(flow: PatientFlow) -> Table:
    steps = {
        "Rows in the file": flow.rows,
        **{f"Excluded: {reason}": count for reason, count in flow.excluded.items()},
        "Patients included": flow.patients,
        "With the event": flow.events,
        "Without it when last seen": flow.patients - flow.events,
    }
    return Table(
        "Patient flow",
        f"{flow.patients:,} of the file's {flow.rows:,} rows were included.",
        ("Step", "Patients"),
        tuple((step, f"{count:,}") for step, count in steps.items()),
    )
