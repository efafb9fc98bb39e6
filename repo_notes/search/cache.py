"""A SQLite file that is replaced whole and never changed, so that nobody locks or waits."""

from __future__ import annotations

import os
import sqlite3
import zlib
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path

from repo_notes.store.own_files import cache_dir, private_dir

# A finished file gets this modification time, so one that anything else wrote to is not trusted.
_SEAL = 2_000_000_000


def cache_file(folder: Path, archived: bool) -> Path:
    """Two folders that got the same name would only slow each other down: stamps hold inodes."""
    key = zlib.crc32(os.fsencode(os.path.realpath(folder)))
    return cache_dir() / "index" / f"{key:08x}{'-archive' if archived else ''}.sqlite"


def open_cache(file: Path) -> sqlite3.Connection | None:
    """The cache for reading, unless it is missing, damaged or from other code."""
    with suppress(OSError, sqlite3.Error):
        if file.stat().st_mtime == _SEAL:
            db = sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro&immutable=1", uri=True)
            with suppress(sqlite3.Error):
                if db.execute("PRAGMA user_version").fetchone() == (_code_version(),):
                    return db
            db.close()
    return None


def publish(db: sqlite3.Connection, file: Path) -> None:
    """Make `db` the cache, if that can be done. The next command is merely slower if not."""
    staged = file.with_suffix(f".{os.getpid()}.tmp")
    with suppress(OSError, sqlite3.Error):
        private_dir(file.parent.parent)
        # Left by a kill, or by a parallel command whose copy is no better than this one.
        for leftover in private_dir(file.parent).glob(f"{file.stem}.*.tmp"):
            leftover.unlink(missing_ok=True)
        try:
            staged.touch(mode=0o600)
            db.execute(f"PRAGMA user_version = {_code_version()}")
            with closing(sqlite3.connect(staged)) as copy:
                copy.execute("PRAGMA journal_mode = OFF")
                db.backup(copy)
            os.utime(staged, (_SEAL, _SEAL))
            staged.replace(file)
        finally:
            staged.unlink(missing_ok=True)


@lru_cache(maxsize=1)
def _code_version() -> int:
    """Changes with the code that parses, masks and indexes notes, so no upgrade keeps old rows."""
    package = os.path.dirname(os.path.dirname(__file__))
    sources = [f"{package}/search/terms.py", f"{package}/search/tables.py"]
    for folder in (f"{package}/notes", f"{package}/notes/secrets"):
        sources += [
            f"{folder}/{name}" for name in sorted(os.listdir(folder)) if name.endswith(".py")
        ]
    version = 0
    for source in sources:
        with open(source, "rb", buffering=0) as file:
            version = zlib.crc32(file.read(), version)
    return version >> 1  # SQLite keeps it as a signed number
