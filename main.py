"""Start the window or the command line."""

import multiprocessing
import sys
from pathlib import Path


def main() -> None:
    # Every child process imports this file, so neither face is imported until it is needed.
    multiprocessing.freeze_support()
    match sys.argv[1:]:
        case []:
            _open_window(None)
        case ["--store", store]:
            _open_window(Path(store))
        case [option] if option.startswith("--store="):
            _open_window(Path(option.removeprefix("--store=")))
        case _:
            from cli.commands import commands

            commands(prog_name="prognoscope")


def _open_window(store: Path | None) -> None:
    from gui.display import require_display

    require_display()
    from gui.application import run

    sys.exit(run(store))


if __name__ == "__main__":
    main()
