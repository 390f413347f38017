"""What the window asks of its child processes.

The window imports this module only to name these functions, so each imports what it needs itself.
"""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from core.blocks import Block, Section
from core.points import PointsScore, ScoreEdits
from core.prediction import Form
from core.report.document import ReportKind
from core.schema import Schema, Variable, show_number
from core.setup import Setup, Source
from core.study import Example
from models_store.listing import Listing
from resources import EXAMPLES

if TYPE_CHECKING:
    from core.model import TrainedModel
    from models_store.store import Store

MODELS_KEPT = 4
NICENESS = 10


def listings(store: Path) -> tuple[Listing, ...]:
    return _open(store).listings()


def page(store: Path, listing: Listing) -> tuple[Section, ...]:
    return _open(store).page(listing.id)


def setup(store: Path, listing: Listing) -> tuple[Setup, Source]:
    return _open(store).setup(listing.id)


def form(store: Path, listing: Listing) -> Form:
    from core import assess, assess_states

    model = _model(store, listing)
    return (assess_states if model.setup.progression else assess).form(model)


def result(
    store: Path, listing: Listing, entries: dict[str, str], horizon: float | None
) -> tuple[Block, ...]:
    from core import assess, assess_states
    from core.report.patient import patient_result
    from core.report.patient_states import course_result

    model = _model(store, listing)
    if model.setup.progression:
        return course_result(assess_states.assess(model, entries, horizon))
    return patient_result(model, assess.assess(model, entries, horizon))


def warm_up(store: Path, listing: Listing) -> None:
    """Assess nobody in particular while the user types, so that their result comes at once."""
    asked = form(store, listing)
    entries = {variable.name: _any_entry(variable) for variable in asked.schema.variables}
    for marker in asked.visits.markers if asked.visits else ():
        entries[marker.name] = f"{_any_entry(marker)}@-1; {_any_entry(marker)}@0"
    result(store, listing, entries, None)


def give_way() -> None:
    """Let the window and its assessments go first. Windows does so by itself."""
    if hasattr(os, "nice"):
        os.nice(NICENESS)


def train(
    store: Path, source: Source, setup: Setup, progress: Callable[[float, str], None]
) -> Listing:
    from core.pipeline import train_from_file

    opened = _open(store)
    opened.check_can_save(setup.name)  # first, so that nobody waits for a model that cannot be kept
    training = train_from_file(source, setup, progress=progress)
    progress(1.0, "Saving the model")
    return opened.save(training, source)


def validate(
    store: Path,
    source: Source,
    setup: Setup,
    listing: Listing,
    recalibrate_as: str | None,
    progress: Callable[[float, str], None],
) -> Listing:
    """The recalibrated model if there is one, and else the validated one."""
    from core.external import validate_on_file

    opened = _open(store)
    opened.check_can_save(recalibrate_as or listing.name)
    training, trained_from = opened.training(listing.id), opened.setup(listing.id)[1]
    found = validate_on_file(
        training, trained_from, source, setup, recalibrate_as, progress=progress
    )
    return opened.save_examination(listing.id, found, source) or opened.find(
        listing.name, listing.version
    )


def report(store: Path, listing: Listing, kind: ReportKind, path: Path) -> Path:
    from gui.printing import write_document

    opened = _open(store)
    write_document(opened.report(opened.find(listing.name, listing.version), kind), path)
    return path


def score(store: Path, listing: Listing) -> tuple[Schema, PointsScore] | None:
    model = _model(store, listing)
    return (model.schema, model.score) if model.score else None


def suggestion(store: Path, listing: Listing) -> tuple[str, Setup, Source] | None:
    """A retraining that the model's analyses recommend, in words and as a job."""
    if (offer := _model(store, listing).suggestion) is None:
        return None
    stored, source = setup(store, listing)
    return offer.words, replace(stored, settings=stored.settings | offer.settings), source


def edit_score(store: Path, listing: Listing, edits: ScoreEdits, file: str | None) -> Listing:
    from core import rescoring

    opened = _open(store)
    source = opened.setup(listing.id)[1]
    source = replace(source, path=file or source.path)
    return opened.save(rescoring.edit_score(opened.training(listing.id), source, edits), source)


def example() -> tuple[Source, Example]:
    from core.studies.catalogue import questions

    chosen = questions()[0].example
    return Source(str(EXAMPLES / chosen.file)), chosen


def _open(store: Path) -> "Store":
    from models_store.store import Store

    return Store(store)


def _model(store: Path, listing: Listing) -> "TrainedModel":
    return _loaded(store, listing, listing.status)


# By listing, not by id: a store restored from a backup may give an id to another model. By status
# too, because a validation replaces an edited score's figures.
@lru_cache(MODELS_KEPT)
def _loaded(store: Path, listing: Listing, status: str) -> "TrainedModel":
    return _open(store).load(listing.id)


def _any_entry(variable: Variable) -> str:
    if variable.levels:
        return variable.levels[0]
    return show_number(sum(variable.seen or ()) / 2)
