"""`prognoscope predict`"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from cli import options
from cli.models import version_option
from cli.output import Answer, answering, problems_json, progress_bar, spare
from core import assess, assess_states
from core.assess import Cell
from core.blocks import Text
from core.progress import Meter
from core.reading.cohorts import match_patients
from core.reading.table import read_table
from core.report.tabulate import write_csv
from models_store.store import Store


@options.with_options(options.ID, options.VISITS, options.SOURCE, options.READING)
@click.command()
@click.argument("name")
@click.argument("file")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="A CSV file."
)
@click.option("--explain", is_flag=True, help="Add SHAP columns for the first horizon.")
@version_option
@answering
def predict(
    name: str,
    file: str,
    out: Path,
    explain: bool,
    version: int | None,
    store_path: Path,
    **given: Any,
) -> Answer:
    """Give the risk of every patient in a file."""
    spare(out, file, given["visits"] or file, store_path)
    store = Store(store_path)
    listing = store.find(name, version)
    model = store.load(listing.id)
    setup = options.setup_from(model.setup, given)
    table = read_table(options.source_from(file, given), setup.reading)
    patients, scored = match_patients(table, model.schema, setup), 0

    def counted(rows: Iterator[list[Cell]]) -> Iterator[list[Cell]]:
        nonlocal scored
        for row in rows:
            scored += row[1] is not None
            yield row

    with progress_bar() as progress:
        meter = Meter(progress)
        meter.begin("Scoring")
        scoring = assess_states if model.setup.progression else assess
        columns, rows = scoring.score_list(model, patients, explain, meter)
        write_csv(out, columns, counted(rows))
    count = len(patients.ids)
    rest = ' The column "note" says why the others have none.' if scored < count else ""
    if model.setup.progression:
        rest += f' They are for a patient in "{model.setup.progression.first}" at time zero.'
    answer = {"name": listing.name, "version": listing.version, "out": str(out), "patients": count}
    return Answer(
        answer | {"scored": scored, "problems": problems_json(patients.problems)},
        (
            Text(listing.identity),
            Text(f'Wrote risks for {scored:,} of {count:,} patients to "{out}".{rest}'),
            *(Text(str(problem), "caution") for problem in patients.problems),
        ),
    )
