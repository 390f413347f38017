"""Set up whatever is missing, then start Prognoscope or its tests.

    python3 packaging/bootstrap.py run [arguments]     the window, or with arguments a command
    python3 packaging/bootstrap.py test [arguments]    the tests; arguments go to pytest

It needs Python 3.11 or later and nothing else.
"""

from __future__ import annotations  # an older Python must get as far as being told so

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

OLDEST_PYTHON = (3, 11)
ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# What Qt loads from the system, and the Debian package that has it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
FONTS = Path("/usr/share/fonts")
FONT_FILES = ("Inter*", "NotoSans-*", "LiberationSans-*")  # any one of the theme's families


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Prognoscope needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if not arguments or arguments[0] not in ("run", "test"):
        say(__doc__)
        return 2
    if sys.platform == "linux":
        install_system_packages(missing_system_packages())
    make_environment()
    if arguments[0] == "test":
        install("test", ".[dev]")
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    install("run", ".")
    compile_kernels()
    return subprocess.call([PYTHON, ROOT / "main.py", *arguments[1:]])


def missing_system_packages() -> list[str]:
    missing = [package for library, package in QT_LIBRARIES.items() if not loads(library)]
    if not any(any(FONTS.rglob(pattern)) for pattern in FONT_FILES):
        missing.append("fonts-inter")
    if importlib.util.find_spec("ensurepip") is None:
        missing.append(f"python{sys.version_info.major}.{sys.version_info.minor}-venv")
    return missing


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(packages: list[str]) -> None:
    """A failure is not the end: the command line works without the window's libraries."""
    if not packages:
        return
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        say(f"The window needs your system's equivalents of these Debian packages: {names}")
        return
    say(f"Installing system packages: {names}")
    as_root = ["sudo"] if os.geteuid() != 0 else []
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    succeeds([*apt, "update"])  # one broken source fails this, yet the others may be enough
    if not succeeds([*apt, "install", "-y", "--no-install-recommends", *packages]):
        say(f"That failed. Ask an administrator to run:\n\n    sudo apt-get install {names}\n")


def make_environment() -> None:
    if PYTHON.exists() and PYTHON.with_stem("pip").exists():
        return
    say(f"Making a Python environment in {VENV}")
    if not succeeds([sys.executable, "-m", "venv", "--clear", VENV]):
        sys.exit("The environment could not be made. The lines above say why.")


def install(purpose: str, target: str) -> None:
    pins = ROOT / "constraints.txt"
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    command += ["--constraint", pins.name, "--editable", target]
    doing = "Installing Python packages. This happens once, and takes a minute or two."
    if not once(f"installed-for-{purpose}", [ROOT / "pyproject.toml", pins], doing, command):
        sys.exit("The packages could not be installed. Check the connection and try again.")


def compile_kernels() -> None:
    doing = "Compiling the calculations for this computer. This happens once."
    command = [PYTHON, ROOT / "packaging" / "rehearse.py"]
    inputs = [ROOT / "constraints.txt", *sorted((ROOT / "core").rglob("*.py"))]
    if not once("compiled", inputs, doing, command):
        say("That failed, so the first training will be slower.")


def once(step: str, inputs: Iterable[Path], doing: str, command: Iterable[str | Path]) -> bool:
    """Run the command, unless it has already succeeded in this place with these inputs."""
    digest = hashlib.sha256(os.fsencode(ROOT))
    for path in inputs:
        digest.update(path.read_bytes())
    stamp = VENV / f"{step}.stamp"
    if stamp.exists() and stamp.read_text() == digest.hexdigest():
        return True
    say(doing)
    if not succeeds(command):
        return False
    stamp.write_text(digest.hexdigest())
    return True


def succeeds(command: Iterable[str | Path]) -> bool:
    """Standard output is kept for the application, whose JSON a script may be reading."""
    try:
        return subprocess.call(list(command), cwd=ROOT, stdout=sys.stderr) == 0
    except FileNotFoundError:
        return False


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
