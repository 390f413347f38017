"""Writing a file whole or not at all."""

import contextlib
import os
import secrets
from pathlib import Path

from core.problems import Refusal, refusal


def save(path: Path, content: bytes) -> None:
    """A failure leaves any earlier file of that name as it was."""
    target = Path(os.path.realpath(path))
    unfinished = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        # Renaming would go straight over a device or a read-only file.
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise _not_saved(path, "that name belongs to a folder or a read-only file")
        unfinished.write_bytes(content)
        unfinished.replace(target)
    except FileNotFoundError as error:
        raise _not_saved(path, "its folder does not exist") from error
    except PermissionError as error:
        raise _not_saved(path, "it is open in another program, or its folder is locked") from error
    except OSError as error:
        raise _not_saved(path, (error.strerror or "the disk refused it").lower()) from error
    finally:
        with contextlib.suppress(OSError):
            unfinished.unlink()


def _not_saved(path: Path, reason: str) -> Refusal:
    return refusal(f'"{path}" could not be saved: {reason}.', "Choose another name or folder.")
