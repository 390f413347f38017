"""Trained models in one SQLite file. Nothing is overwritten: a name used again adds a version."""

import hashlib
from dataclasses import asdict, fields, replace
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from core.blocks import Section
from core.model import Examination, ExternalValidation, TrainedModel, Training
from core.problems import refusal
from core.report.document import Document, ReportKind
from core.report.model_page import headline, model_page, question
from core.report.model_report import model_report
from core.report.wording import listed, quoted
from core.setup import Setup, Source
from models_store.codec import decode, encode
from models_store.connection import connected, trouble, writing
from models_store.listing import Listing

LONGEST_NAME = 200


class Store:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        with connected(self.path):
            pass

    def check_can_save(self, name: str) -> None:
        """Refuse now what `save` would refuse after a long training."""
        _tidy(name)
        with connected(self.path) as database, writing(database):
            database.execute("PRAGMA user_version = 0")  # a write, of what is already there

    def save(self, training: Training, source: Source) -> Listing:
        with connected(self.path) as database, writing(database):
            return _add_model(database, training, source)

    def save_examination(
        self, number: int, examination: Examination, source: Source
    ) -> Listing | None:
        """Add a validation to a model's history, together with any recalibrated model."""
        with connected(self.path) as database, writing(database):
            _add_part(database, number, "validation", examination.validation)
            status = examination.validation.validation.status
            database.execute("UPDATE models SET status = ? WHERE id = ?", [status, number])
            training = examination.recalibrated
            return _add_model(database, training, source) if training else None

    def listings(self) -> tuple[Listing, ...]:
        """Newest first."""
        columns = ", ".join(field.name for field in fields(Listing))
        with connected(self.path) as database:
            rows = database.query(f"SELECT {columns} FROM models ORDER BY id DESC")
            return tuple(replace(Listing(**row), example=bool(row["example"])) for row in rows)

    def find(self, name: str, version: int | None = None) -> Listing:
        """By name in any letter case; the newest version unless one is given."""
        listings, wanted = self.listings(), " ".join(name.split()).casefold()
        versions = [listing for listing in listings if listing.name.casefold() == wanted]
        if not versions:
            names = list(dict.fromkeys(listing.name for listing in listings))
            near = quoted(get_close_matches(name, names) or names)
            remedy = f"It has {listed(near)}." if near else "Train one first."
            raise trouble(self.path, f'has no model called "{name}"', remedy)
        for listing in versions:
            if version in (None, listing.version):
                return listing
        numbers = listed([str(listing.version) for listing in reversed(versions)])
        raise refusal(f'"{name}" has no version {version}.', f"It has {numbers}.", field="version")

    def load(self, number: int) -> TrainedModel:
        """An edited score's figures are apparent only until it is validated on other patients."""
        model = self._part(number, "model")
        if model.score and model.score.apparent and (later := self.validations(number)):
            return replace(model, score=later[-1].score)
        return model

    def setup(self, number: int) -> tuple[Setup, Source]:
        return self._part(number, "origin")

    def page(self, number: int) -> tuple[Section, ...]:
        return model_page(*self._everything(number))

    def report(self, listing: Listing, kind: ReportKind) -> Document:
        return model_report(*self._everything(listing.id), listing.identity, kind)

    def training(self, number: int) -> Training:
        return Training(
            self.load(number), *(self._part(number, kind) for kind in ("findings", "registers"))
        )

    def validations(self, number: int) -> tuple[ExternalValidation, ...]:
        return self._parts(number, "validation")

    def _everything(
        self, number: int
    ) -> tuple[TrainedModel, tuple[Section, ...], tuple[ExternalValidation, ...]]:
        return self.load(number), self._part(number, "findings"), self.validations(number)

    def _part(self, number: int, kind: str) -> Any:
        if not (parts := self._parts(number, kind)):
            raise trouble(self.path, "no longer has this model", "Choose another.")
        return parts[0]

    def _parts(self, number: int, kind: str) -> tuple[Any, ...]:
        query = "SELECT checksum, json, arrays FROM parts WHERE model = ? AND kind = ? ORDER BY id"
        with connected(self.path) as database:
            rows = database.execute(query, [number, kind]).fetchall()
        # SQLite does not notice a changed byte, and a changed byte can be a wrong risk.
        if any(checksum != _checksum(text, arrays) for checksum, text, arrays in rows):
            raise trouble(self.path, "holds a damaged copy of this model", "Train it again.")
        return tuple(decode(text, arrays) for _, text, arrays in rows)


def _add_model(database: Database, training: Training, source: Source) -> Listing:
    model, name = training.model, _tidy(training.model.setup.name)
    latest = "SELECT max(version) FROM models WHERE folded_name = ?"
    version = (database.execute(latest, [name.casefold()]).fetchone()[0] or 0) + 1
    listing = _listing(model, name, version)
    row = asdict(listing) | {"id": None, "folded_name": name.casefold()}
    number = database.table("models").insert(row).last_rowid or 0
    origin = (model.setup, _resolved(source))
    for kind, part in {
        "model": model,
        "findings": training.findings,
        "registers": training.registers,
        "origin": origin,
    }.items():
        _add_part(database, number, kind, part)
    return replace(listing, id=number)


def _resolved(source: Source) -> Source:
    """With paths that still hold from another working folder."""
    path, dictionary = (
        each and str(Path(each).resolve()) for each in (source.path, source.dictionary)
    )
    return replace(
        source,
        path=path or "",
        dictionary=dictionary,
        visits=source.visits and _resolved(source.visits),
    )


def _add_part(database: Database, model: int, kind: str, content: object) -> None:
    text, arrays = encode(content)
    part = {"model": model, "kind": kind, "checksum": _checksum(text, arrays)}
    database.table("parts").insert(part | {"json": text, "arrays": arrays})


def _checksum(text: str, arrays: bytes) -> str:
    digest = hashlib.sha256(text.encode())
    digest.update(arrays)
    return digest.hexdigest()


def _tidy(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise refusal(f"A model needs a name of 1 to {LONGEST_NAME} characters.", field="name")
    return name


def _listing(model: TrainedModel, name: str, version: int) -> Listing:
    return Listing(
        id=0,
        name=name,
        version=version,
        study=model.setup.study,
        question=question(model),
        patients=model.flow.patients,
        events=model.flow.events,
        headline=headline(model),
        status=model.validation.status,
        example=model.setup.example,
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
    )
