"""`prognoscope report`"""

from pathlib import Path

import click

from cli.models import version_option
from cli.output import Answer, answering, spare
from core.blocks import Text
from core.report.document import ReportKind
from models_store.store import Store


@click.command()
@click.argument("name")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="A .pdf or .html file.",
)
@click.option("--facts", "kind", flag_value="facts", help="Only the one-page facts sheet.")
@click.option("--card", "kind", flag_value="card", help="Only the one-page score card.")
@version_option
@answering
def report(
    name: str, out: Path, kind: ReportKind | None, version: int | None, store_path: Path
) -> Answer:
    """Write a model's full report."""
    from gui.printing import write_document  # the window's own charts; the rest needs no Qt

    spare(out, store_path)
    store = Store(store_path)
    listing = store.find(name, version)
    write_document(store.report(listing, kind or "full"), out)
    answer = {"name": listing.name, "version": listing.version, "out": str(out)}
    return Answer(answer, [Text(f'Wrote "{out}".')])
