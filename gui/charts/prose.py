"""Text and facts on paper."""

from core.blocks import Text
from gui.widgets.notice import HEADINGS


def heading_of(block: Text) -> str:
    """A warning with no title of its own still says what it is in words, not only in colour."""
    return block.title or {"caution": HEADINGS["caution"], "error": "Warning"}.get(block.tone, "")
