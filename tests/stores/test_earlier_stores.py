import json
import lzma
from pathlib import Path

import pytest

from models_store.store import Store
from tests.cohorts import run_json


@pytest.mark.parametrize("kept", sorted(Path(__file__).parent.glob("*.json")), ids=lambda p: p.stem)
def test_every_model_opens_and_gives_the_same_numbers(kept, tmp_path):
    store = tmp_path / "models.sqlite"
    store.write_bytes(lzma.decompress(kept.with_suffix(".sqlite.xz").read_bytes()))
    for name, expected in json.loads(kept.read_text()).items():
        found = run_json("assess", name, *expected.pop("answers"), store=store)
        assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-6)
        assert Store(store).page(Store(store).find(name).id)[0].title == "Overview"
