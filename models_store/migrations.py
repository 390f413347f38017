"""The store's tables. A released migration is never edited: add another."""

from sqlite_utils import Database, Migrations

MIGRATIONS = Migrations("prognoscope")


@MIGRATIONS()
def create_models(database: Database) -> None:
    # AUTOINCREMENT: an id is never reused, so whatever remembers one cannot meet another model.
    database.execute(
        """CREATE TABLE models (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL,
            folded_name TEXT NOT NULL,
            version INTEGER NOT NULL,
            study TEXT NOT NULL,
            question TEXT NOT NULL,
            patients INTEGER NOT NULL,
            events INTEGER NOT NULL,
            headline TEXT NOT NULL,
            status TEXT NOT NULL,
            example INTEGER NOT NULL,
            created TEXT NOT NULL,
            UNIQUE (folded_name, version)
        )"""
    )
    # Large values live apart from the list, which then opens without reading past them.
    database.execute(
        """CREATE TABLE parts (
            id INTEGER PRIMARY KEY,
            model INTEGER NOT NULL REFERENCES models (id) ON DELETE CASCADE,
            kind TEXT NOT NULL,
            checksum TEXT NOT NULL,
            json TEXT NOT NULL,
            arrays BLOB NOT NULL
        )"""
    )
    database.execute("CREATE INDEX parts_by_model ON parts (model, kind)")
