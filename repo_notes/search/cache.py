"""The index's SQLite file. It is replaced whole and never changed, so nobody locks or waits."""

from __future__ import annotations

import os
import sqlite3
import zlib
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path

from repo_notes.store.own_files import cache_dir, private_dir

# A finished file gets this modification time, so one that anything else wrote to is not trusted.
_FINISHED_MTIME = 2_000_000_000

# The source code that decides what the index stores, from the top of the package.
_INDEXING_FILES = (
    "store/reader.py",
    "search/claim_lists.py",
    "search/terms.py",
    "search/tables.py",
)
_INDEXING_FOLDERS = ("notes", "notes/secrets")


def cache_file(folder: Path, archived: bool) -> Path:
    """The SQLite file that caches the search index of the notes folder `folder`.

    With `archived`, it is the separate file for that folder's archived notes. It may not exist yet.
    """
    # Two folders with the same checksum would only slow each other down. Neither would get the
    # other's notes, because a note's fingerprint holds its inode.
    checksum = zlib.crc32(os.fsencode(os.path.realpath(folder)))
    suffix = "-archive" if archived else ""
    return cache_dir() / "index" / f"{checksum:08x}{suffix}.sqlite"


def open_cache(file: Path) -> sqlite3.Connection | None:
    """Open a cached search index, read-only.

    None if the file is missing or damaged, or was written by another version of the indexing code.
    """
    with suppress(OSError, sqlite3.Error):
        if file.stat().st_mtime != _FINISHED_MTIME:
            return None
        db = sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro&immutable=1", uri=True)
        with suppress(sqlite3.Error):
            if db.execute("PRAGMA user_version").fetchone() == (_code_version(),):
                return db
        db.close()
    return None


def write_cache(db: sqlite3.Connection, file: Path) -> None:
    """Replace the cached search index at `file` with a copy of `db`.

    A failure is ignored, since it only makes the next command slower.
    """
    staged = file.with_suffix(f".{os.getpid()}.tmp")
    with suppress(OSError, sqlite3.Error):
        private_dir(file.parent.parent)
        private_dir(file.parent)
        # These were left by a kill, or by a parallel command whose copy is no better than this one.
        for leftover in file.parent.glob(f"{file.stem}.*.tmp"):
            leftover.unlink(missing_ok=True)
        try:
            staged.touch(mode=0o600)
            db.execute(f"PRAGMA user_version = {_code_version()}")
            with closing(sqlite3.connect(staged)) as copy:
                copy.execute("PRAGMA journal_mode = OFF")
                db.backup(copy)
            os.utime(staged, (_FINISHED_MTIME, _FINISHED_MTIME))
            staged.replace(file)
        finally:
            staged.unlink(missing_ok=True)


@lru_cache(maxsize=1)
def _code_version() -> int:
    """A checksum of the code that parses, masks and indexes notes.

    A cache with another checksum is built anew, so that no upgrade keeps old rows.
    """
    package = os.path.dirname(os.path.dirname(__file__))
    sources = list(_INDEXING_FILES)
    for folder in _INDEXING_FOLDERS:
        names = sorted(os.listdir(f"{package}/{folder}"))
        sources += [f"{folder}/{name}" for name in names if name.endswith(".py")]
    checksum = 0
    for source in sources:
        with open(f"{package}/{source}", "rb", buffering=0) as file:
            checksum = zlib.crc32(file.read(), checksum)
    return checksum >> 1  # SQLite keeps it as a signed 32-bit number
