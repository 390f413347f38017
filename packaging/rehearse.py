"""Train and assess the example in a temporary store, so that numba compiles its kernels now."""

import tempfile
from pathlib import Path

from gui import tasks

if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        store = Path(folder) / "models.sqlite"
        source, example = tasks.example()
        listing = tasks.train(store, source, example.setup, progress=lambda _share, _stage: None)
        tasks.result(store, listing, example.patient, None)
