"""One writer at a time."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from repo_notes.errors import NotesError

_PATIENCE_SECONDS = 120


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """SQLite's file lock: the one in the standard library that works on every platform.

    The system releases it when the holder dies, so there is never a stale lock to clear.
    """
    with ExitStack() as stack:
        try:
            lock = stack.enter_context(closing(sqlite3.connect(path, timeout=_PATIENCE_SECONDS)))
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            raise NotesError(
                f"Cannot lock {path}: {error}.\n"
                "Check that its folder is writable and that no other save is stuck, then try again."
            ) from None
        yield
