"""Opening the SQLite file, and saying plainly why it cannot be used."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from core.problems import Refusal, refusal
from models_store.migrations import MIGRATIONS

APPLICATION_ID = int.from_bytes(b"Prgs", "big")
WAIT_FOR_LOCK = 30  # seconds

_TROUBLES = {
    sqlite3.SQLITE_NOTADB: ("is not a Prognoscope store", "Choose another file."),
    sqlite3.SQLITE_CORRUPT: ("is damaged", "Restore it from a backup."),
    sqlite3.SQLITE_READONLY: ("is read-only", "Ask for permission to write to it and its folder."),
    sqlite3.SQLITE_FULL: ("is on a full disk", "Free some space and try again."),
    sqlite3.SQLITE_BUSY: ("is held by another program", "Close that program and try again."),
}
_UNUSABLE = ("cannot be opened", "Check its path, its permissions and the disk.")


@contextmanager
def connected(path: Path) -> Iterator[Database]:
    """The store, made or brought up to date if need be."""
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=WAIT_FOR_LOCK)) as connection:
            database = Database(connection, execute_plugins=False)
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA secure_delete = ON")
            _bring_up_to_date(database, path)
            yield database
    except (sqlite3.Error, OSError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise trouble(path, *_TROUBLES.get(code, _UNUSABLE)) from error


@contextmanager
def writing(database: Database) -> Iterator[None]:
    """All or nothing. The lock is taken first, so what is read inside cannot go stale."""
    database.conn.execute("BEGIN IMMEDIATE")
    with database.conn:
        yield


def trouble(path: Path, fact: str, remedy: str) -> Refusal:
    return refusal(f'The model store "{path}" {fact}.', remedy)


def _bring_up_to_date(database: Database, path: Path) -> None:
    owner, tables = database.execute(
        "SELECT application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
    ).fetchone()
    if tables and owner != APPLICATION_ID:
        raise trouble(path, *_TROUBLES[sqlite3.SQLITE_NOTADB])
    known = {migration.name for migration in MIGRATIONS.pending(Database(memory=True))}
    applied = {migration.name for migration in MIGRATIONS.applied(database)}
    if applied - known:
        raise trouble(path, "was written by a newer Prognoscope", "Update Prognoscope to open it.")
    if known - applied:
        with writing(database):
            database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            MIGRATIONS.apply(database)
