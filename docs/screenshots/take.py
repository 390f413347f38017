"""Take the README's screenshots from the real window and the example cohort.

xvfb-run python -m docs.screenshots.take
"""

import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from benchmarks.window import pause, wait_for_result, wait_until
from gui.application import open_window
from gui.window import Window

HERE = Path(__file__).parent
SIZE = (1366, 768)


def save(window: Window, name: str) -> None:
    pause(0.5)
    window.grab().save(str(HERE / f"{name}.png"))


def take(store: Path) -> None:
    window = open_window(store)
    window.resize(*SIZE)
    window.welcome.example.click()
    wait_for_result(window)
    save(window, "patient")

    window.patient.chooser.details_wanted.emit()
    tabs = window.models.model.tabs
    wait_until(tabs.count)
    titles = [tabs.tabText(index) for index in range(tabs.count())]
    for index, name in ((0, "model"), (titles.index("Explanation"), "explanation")):
        tabs.setCurrentIndex(index)
        wait_until(lambda: tabs.currentWidget().drawn)
        save(window, name)
    window.close()


if __name__ == "__main__":
    application = QApplication([])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        take(Path(folder) / "models.sqlite")
