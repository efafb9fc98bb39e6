"""One writer at a time."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from repo_notes.errors import NotesError

_TIMEOUT_SECONDS = 120


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Hold the lock on the file `path`, waiting first for any other process that has it.

    It is SQLite's file lock, the only one in the standard library that works on every platform.
    The system releases it when the holder dies, so there is never a stale lock to clear.
    """
    with ExitStack() as stack:
        try:
            connection = sqlite3.connect(path, timeout=_TIMEOUT_SECONDS)
            stack.callback(connection.close)
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            raise NotesError(
                f"Cannot lock {path}: {error}.",
                "Check that its folder is writable and that no other save is stuck, "
                "then try again.",
            ) from None
        yield
