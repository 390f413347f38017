import json
import sqlite3
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from core.problems import Refusal
from core.setup import Source
from models_store import store as store_module
from models_store.codec import decode, encode
from models_store.store import Store
from tests.cohorts import trained, ward

SOURCE = Source("cohort.csv")


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    return trained(ward(120), tmp_path_factory.mktemp("ward"))


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "folder" / "models.sqlite")


def named(training, name):
    model = training.model
    return replace(training, model=replace(model, setup=replace(model.setup, name=name)))


def tamper(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def test_a_model_comes_back_whole(store, training):
    number = store.save(training, SOURCE).id
    assert encode(Store(store.path).load(number)) == encode(training.model)
    setup, source = store.setup(number)
    assert setup == training.model.setup and source.path.endswith("cohort.csv")


def test_a_name_used_again_adds_a_version(store, training):
    first, second = (store.save(named(training, name), SOURCE) for name in ("Ward", " ward "))
    assert (first.version, second.version) == (1, 2)
    assert (store.find("WARD"), store.find("Ward", 1)) == (second, first)
    with pytest.raises(Refusal, match="It has 1 and 2"):
        store.find("Ward", 3)


def test_a_name_stays_text(store, training):
    name = "x'); DROP TABLE models; -- <b>é"
    store.save(named(training, name), SOURCE)
    assert store.find(name).name == name


def test_a_save_that_fails_part_way_leaves_nothing(store, training, monkeypatch):
    kept, add_part = store.save(training, SOURCE), store_module._add_part

    def failing(database, model, kind, content):
        if kind == "origin":
            raise sqlite3.OperationalError
        add_part(database, model, kind, content)

    monkeypatch.setattr(store_module, "_add_part", failing)
    with pytest.raises(Refusal):
        store.save(training, SOURCE)
    assert store.listings() == (kept,)
    with closing(sqlite3.connect(store.path)) as connection:
        assert connection.execute("SELECT DISTINCT model FROM parts").fetchall() == [(kept.id,)]


def test_several_writers_at_once_each_get_a_version(tmp_path, training):
    def save(_):
        return Store(tmp_path / "new.sqlite").save(training, SOURCE).version

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(save, range(8))) == list(range(1, 9))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such mode bits")
def test_only_its_owner_can_read_the_store(store):
    assert stat.S_IMODE(store.path.stat().st_mode) == 0o600


@pytest.mark.parametrize("kind", ["text", "database", "newer"])
def test_a_file_that_is_not_ours_to_change_is_refused_untouched(kind, tmp_path):
    path = tmp_path / "other"
    if kind == "text":
        path.write_text("Patient,Age\n1,61\n" * 100)
    elif kind == "database":
        tamper(path, "CREATE TABLE patients (name)")
    else:
        Store(path)
        tamper(path, "INSERT INTO _sqlite_migrations VALUES (9, 'prognoscope', 'later', '')")
    before = path.read_bytes()
    with pytest.raises(Refusal, match="newer" if kind == "newer" else "not a Prognoscope store"):
        Store(path)
    assert path.read_bytes() == before


def test_a_changed_byte_is_noticed(store, training):
    number = store.save(training, SOURCE).id
    content = bytearray(store.path.read_bytes())
    place = content.index(training.model.predictor.ensemble.members[0].baseline.tobytes()[80:96])
    content[place] ^= 1
    store.path.write_bytes(content)
    with pytest.raises(Refusal, match="damaged"):
        store.load(number)


def test_the_format_names_no_module_and_builds_only_known_types(training):
    text, _ = encode(training.model)
    assert "core." not in text
    with pytest.raises(KeyError):
        decode(json.dumps({"format": 1, "value": {"type": "os.system", "fields": {}}}))
    with pytest.raises(Refusal, match="newer"):
        decode(json.dumps({"format": 99, "value": None}))
