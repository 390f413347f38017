"""The running application: one themed window on one store."""

import gc
import signal
import sys
from pathlib import Path
from typing import cast

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from core import __version__
from gui.widgets.icons import APPLICATION
from gui.window import Window
from models_store.location import default_store_path


def open_window(store: Path) -> Window:
    application = cast(QApplication, QApplication.instance())
    application.setApplicationName("Prognoscope")
    application.setApplicationVersion(__version__)
    application.setWindowIcon(QIcon(str(APPLICATION)))
    window = Window(store)
    window.show()
    gc.freeze()  # or each full collection would walk all of Qt's wrappers, and stall the window
    return window


def run(store: Path | None) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler waits for Qt to return
    window = open_window(store or default_store_path())
    sys.excepthook = lambda _kind, error, _traceback: window.report_fault(error)
    return QApplication.exec()
