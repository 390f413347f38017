"""`prognoscope report`"""

from pathlib import Path

import click

from cli.models import version_option
from cli.output import Answer, answering, spare
from core.blocks import Text
from models_store.store import Store


@click.command()
@click.argument("name")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="A .pdf or .html file.",
)
@click.option("--facts", is_flag=True, help="Only the one-page facts sheet.")
@version_option
@answering
def report(name: str, out: Path, facts: bool, version: int | None, store_path: Path) -> Answer:
    """Write a model's full report."""
    from gui.printing import write_document  # the window's own charts; the rest needs no Qt

    spare(out, store_path)
    store = Store(store_path)
    listing = store.find(name, version)
    write_document(store.report(listing, facts), out)
    answer = {"name": listing.name, "version": listing.version, "out": str(out)}
    return Answer(answer, [Text(f'Wrote "{out}".')])
