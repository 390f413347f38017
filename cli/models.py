"""`prognoscope models`"""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from cli.output import Answer, answering, problems_json
from core.blocks import Block, Table, Text
from core.model import ExternalValidation, TrainedModel
from core.points import PointsScore, ScoreEdits
from core.report.wording import landmark_of
from core.schema import Schema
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


@models.command("edit-score")
@click.argument("name")
@click.option("--edges", nargs=2, multiple=True, metavar="COL NUMBERS", help='Such as "1 2.5".')
@click.option("--points", nargs=2, multiple=True, metavar="COL NUMBERS", help="One for each bin.")
@click.option("--cut-offs", metavar="NUMBERS", default="", help="The highest total in each group.")
@click.option("--groups", type=click.IntRange(2, 3), help="Find cut-offs for this many groups.")
@click.option("--file", help="The training file, if it has moved.")
@version_option
@answering
def edit_points(
    name: str, file: str | None, version: int | None, store_path: Path, **given: Any
) -> Answer:
    """Store a new version with other edges, points or cut-offs."""
    from core.rescoring import edit_score  # it brings the reader, which `assess` never needs

    store = Store(store_path)
    number = store.find(name, version).id
    source = store.setup(number)[1]
    source = replace(source, path=file or source.path)
    edits = ScoreEdits(
        dict(given["edges"]), dict(given["points"]), given["cut_offs"], given["groups"]
    )
    edited = edit_score(store.training(number), source, edits)
    listing = store.save(edited, source)
    blocks = (Text(listing.identity), *edited.model.sections[0].blocks)
    return Answer(model_json(listing, edited.model), blocks)


def model_json(listing: Listing, model: TrainedModel) -> dict[str, Any]:
    return {
        "name": listing.name,
        "version": listing.version,
        "study": listing.study,
        "patients": model.flow.patients,
        "events": model.flow.events,
        "excluded": model.flow.excluded,
        "predictors": model.schema.asked.names,
        "variables": model.schema.names,
        "landmark": landmark_of(model.setup),
        "suggested": model.suggestion and model.suggestion.settings,
        "left_out": model.left_out,
        "horizons": model.horizons,
        "time_unit": model.setup.outcome.time_unit,
        "learner": model.learner,
        "settings": model.settings,
        "seed": model.setup.seed,
        "validation": model.validation.description,
        "performance": [asdict(estimate) for estimate in model.validation.performance],
        "problems": problems_json(model.problems),
    } | ({"score": _score_json(model.schema, model.score)} if model.score else {})


def _score_json(schema: Schema, score: PointsScore) -> dict[str, Any]:
    return {
        "points": {
            variable.name: {
                "edges": item.edges,
                "bins": item.bin_names(variable),
                "points": item.points,
            }
            for variable, item in zip(schema.variables, score.items, strict=True)
        },
        "cut_offs": score.cut_offs,
        "groups": score.groups,
        "apparent": score.apparent,
        "performance": [asdict(estimate) for estimate in score.performance],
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
        "score_performance": external.score
        and [asdict(each) for each in external.score.performance],
        "problems": problems_json(external.problems),
    }
