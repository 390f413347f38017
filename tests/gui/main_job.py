"""Run as a script: start the application as a user does, try the example, and print a report.

It needs nothing but the installed application, so it also proves an installation.
"""

import json
import sys

HEAVY = ("pandas", "numba", "scipy", "sqlite3", "sqlite_utils", "models_store.store", "cli")


def visit(window):
    """Each yield is a condition to wait for."""
    from gui.side_bar import Place

    result = window.patient.result
    window.welcome.example.click()
    yield lambda: (result.blocks and not result.drawing) or window.welcome.problems.problems
    report = {
        "sentence": result.blocks[0].text,
        "flagged": window.patient.chooser.example.isVisible(),
    }

    window.patient.chooser.details_wanted.emit()
    tabs = window.models.model.tabs
    yield tabs.count
    for index in range(tabs.count()):
        tabs.setCurrentIndex(index)
        yield lambda: tabs.currentWidget().drawn

    window.models.model.retrain.click()
    yield lambda: window.place is Place.NEW_MODEL and not window.wizard.checker.activity
    report |= {"heavy": [name for name in HEAVY if name in sys.modules]}
    print(json.dumps(report | {"from": sys.modules["main"].__file__}))
    window.close()


def drive():
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from gui.window import Window

    (window,) = [each for each in QApplication.topLevelWidgets() if isinstance(each, Window)]
    steps = visit(window)

    def advance(condition):
        try:
            if condition():
                condition = next(steps)
        except StopIteration:
            return
        except Exception:
            sys.__excepthook__(*sys.exc_info())
            QApplication.exit(1)
            return
        QTimer.singleShot(20, lambda: advance(condition))

    advance(window.isVisible)


if __name__ == "__main__":
    from PySide6.QtWidgets import QApplication

    import main

    event_loop = QApplication.exec
    QApplication.exec = lambda: drive() or event_loop()
    main.main()
