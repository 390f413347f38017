"""`prognoscope validate`"""

from pathlib import Path
from typing import Any

import click

from cli import options
from cli.models import model_json, validation_json, version_option
from cli.output import Answer, answering, progress_bar
from core.blocks import Block, Text
from core.external import validate_on_file
from core.report.measures import performance_table
from models_store.store import Store


@options.with_options(
    options.FOLLOW_UP,
    options.STATES,
    options.ID,
    options.VISITS,
    options.SOURCE,
    options.READING,
    options.ROWS,
)
@click.command()
@click.argument("name")
@click.argument("file")
@click.option("--recalibrate", metavar="NEW_NAME", help="Also store a model fitted to this cohort.")
@click.option("--threads", type=click.IntRange(1), help="By default, one for each core.")
@version_option
@answering
def validate(
    name: str,
    file: str,
    recalibrate: str | None,
    threads: int | None,
    version: int | None,
    store_path: Path,
    **given: Any,
) -> Answer:
    """Judge a stored model on another cohort. Options say where this file differs."""
    store = Store(store_path)
    listing = store.find(name, version)
    store.check_can_save(name if recalibrate is None else recalibrate)
    training, trained_from = store.training(listing.id), store.setup(listing.id)[1]
    model = training.model
    source, setup = options.source_from(file, given), options.setup_from(model.setup, given)
    with progress_bar() as progress:
        found = validate_on_file(
            training, trained_from, source, setup, recalibrate, threads, progress
        )
    new = store.save_examination(listing.id, found, source)
    answer = model_json(listing, model) | validation_json(found.validation)
    blocks: list[Block] = [
        Text(listing.identity),
        *found.validation.section.blocks,
        *found.validation.findings,
    ]
    if new and found.recalibrated:
        local = found.recalibrated.model
        answer["recalibrated"] = model_json(new, local)
        blocks += [
            Text(f"Stored: {new.identity}"),
            performance_table(local.validation, local.setup),
        ]
    return Answer(answer, blocks)
