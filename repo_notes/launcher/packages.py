"""The locked dependencies, which no host installs for a plugin."""

from __future__ import annotations

import sys
import zlib
from pathlib import Path

PLUGIN = Path(__file__).resolve().parents[2]


class Packages:
    """Installs repo-notes' dependencies under `cache`, and puts them on `sys.path`.

    It keeps one install for each lock file and Python version.
    """

    def __init__(self, cache: Path) -> None:
        self.cache = cache

    def provide(self, command: str = "") -> None:
        """Add the dependencies to `sys.path`, installing them the first time.

        `command` is the name of a repo-notes command. "notion" has a lock file of its own, and any
        other name, or none, gets the core one. Raises `NotesError` if the install fails.
        """
        lock = PLUGIN / "requirements" / ("notion.txt" if command == "notion" else "core.txt")
        key = f"{lock.stem}-{zlib.crc32(lock.read_bytes()):08x}-{sys.implementation.cache_tag}"
        folder = self.cache / "packages" / key
        if not folder.is_dir():
            from repo_notes.launcher.install import install

            install(lock, folder, retry=[str(PLUGIN / "bin" / "repo-notes"), command, "--help"])
        sys.path.append(str(folder))
