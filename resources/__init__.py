"""Files that ship with the application."""

from pathlib import Path

EXAMPLES = Path(__file__).parent / "examples"
ICONS = Path(__file__).parent / "icons"
