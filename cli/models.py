"""`prognoscope models`"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from cli.output import Answer, answering, problems_json
from core.blocks import Block, Table, Text
from core.model import ExternalValidation, TrainedModel
from models_store.listing import Listing
from models_store.store import Store

version_option = click.option(
    "--version", type=click.IntRange(1), help="By default, the newest version."
)


@click.group()
def models() -> None:
    """Look after the stored models."""


@models.command("list")
@answering
def list_models(store_path: Path) -> Answer:
    """List the stored models, newest first."""
    listings = Store(store_path).listings()
    rows = tuple(
        (
            m.name,
            str(m.version),
            m.question,
            f"{m.patients:,}",
            m.headline,
            m.status,
            m.created[:10],
        )
        for m in listings
    )
    columns = ("Name", "Version", "Predicts", "Patients", "Performance", "Status", "Date")
    table = Table("Models", f"{len(rows):,} in the store.", columns, rows)
    return Answer([asdict(each) for each in listings], [table if rows else Text("No models yet.")])


@models.command()
@click.argument("name")
@version_option
@answering
def show(name: str, version: int | None, store_path: Path) -> Answer:
    """Show a model's facts, performance and analyses."""
    store = Store(store_path)
    listing = store.find(name, version)
    blocks: list[Block] = [Text(listing.identity)]
    for section in store.page(listing.id):
        blocks += [Text(f"== {section.title} =="), *section.blocks]
    history = [validation_json(each) for each in store.validations(listing.id)]
    return Answer(model_json(listing, store.load(listing.id)) | {"validations": history}, blocks)


def model_json(listing: Listing, model: TrainedModel) -> dict[str, Any]:
    return {
        "name": listing.name,
        "version": listing.version,
        "study": listing.study,
        "patients": model.flow.patients,
        "events": model.flow.events,
        "excluded": model.flow.excluded,
        "predictors": model.schema.names,
        "left_out": model.left_out,
        "horizons": model.horizons,
        "time_unit": model.setup.outcome.time_unit,
        "learner": model.learner,
        "settings": model.settings,
        "seed": model.setup.seed,
        "validation": model.validation.description,
        "performance": [asdict(estimate) for estimate in model.validation.performance],
        "problems": problems_json(model.problems),
    }


def validation_json(external: ExternalValidation) -> dict[str, Any]:
    return {
        "file": external.file,
        "date": external.date,
        "patients": external.validation.patients,
        "events": external.validation.events,
        "excluded": external.flow.excluded,
        "validation": external.validation.description,
        "performance": [asdict(estimate) for estimate in external.validation.performance],
        "problems": problems_json(external.problems),
    }
