"""The admin key's file in the data folder."""

import os
import tempfile
from pathlib import Path

from duebell.server.options import StartupError
from duebell.service.access.authentication import new_token


def saved_admin_key(path: Path) -> str | None:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace").strip() or None
    except FileNotFoundError:
        return None
    except OSError as error:
        raise StartupError(f"Cannot read {path}: {error.strerror}.") from None


def save_new_admin_key(path: Path) -> str:
    """On disk, and readable by its owner alone, before the database hears of it."""
    token = new_token()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
            print(token, file=file, flush=True)
            os.fsync(file.fileno())
        Path(file.name).replace(path)
    except OSError as error:
        raise StartupError(
            f"Cannot save the admin key in {path}: {error.strerror}. "
            "Choose another --data-dir, or set DUEBELL_ADMIN_KEY."
        ) from None
    return token
