"""Where no window can open, Qt aborts. Say why in plain words instead."""

import os
import sys
from typing import NoReturn

WITHOUT_A_WINDOW = 'The command line works without one: see "prognoscope --help".'
NO_DISPLAY = "there is no display here, or it cannot be reached"
REFUSED = 2


def require_display() -> None:
    """Create the application, or end the process with the reason."""
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        _refuse(f"a library that it needs is missing ({error})")

    said: list[str] = []

    def listen(kind: QtMsgType, _context: object, message: str) -> None:
        said.append(message)
        if kind == QtMsgType.QtFatalMsg:
            unreachable = any("connect to display" in line for line in said)
            _refuse(NO_DISPLAY if unreachable else f"Qt could not start ({said[0].strip()})")

    qInstallMessageHandler(listen)
    QApplication(sys.argv[:1])
    qInstallMessageHandler(None)


def _refuse(reason: str) -> NoReturn:
    print(f"Prognoscope cannot open its window: {reason}.", WITHOUT_A_WINDOW, file=sys.stderr)
    sys.stderr.flush()
    os._exit(REFUSED)  # an exception could not pass through Qt, which is about to abort
