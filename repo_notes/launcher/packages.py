"""The locked dependencies, which no host installs for a plugin."""

from __future__ import annotations

import sys
import zlib
from pathlib import Path

PLUGIN = Path(__file__).resolve().parents[2]


class Packages:
    """Keeps one install in the cache for each lock file and Python version."""

    def __init__(self, cache: Path) -> None:
        self.cache = cache

    def provide(self, command: str = "") -> None:
        """Make importable what `command` needs, installing it the first time."""
        lock = PLUGIN / "requirements" / ("notion.txt" if command == "notion" else "core.txt")
        key = f"{lock.stem}-{zlib.crc32(lock.read_bytes()):08x}-{sys.implementation.cache_tag}"
        folder = self.cache / "packages" / key
        if not folder.is_dir():
            from repo_notes.launcher.install import install

            install(lock, folder, retry=[str(PLUGIN / "bin" / "repo-notes"), command, "--help"])
        sys.path.append(str(folder))
