"""When this machine last saved work on each repo, for the reminder and the next save brief."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from repo_notes.store.root import own_dir


def mark_saved(root: Path, name: str) -> None:
    """Record that this machine has just saved work on the repo whose notes folder is `name`."""
    with suppress(OSError):
        (own_dir(root) / f"saved-{name}").touch()


def last_saved(root: Path, name: str) -> float:
    """The Unix time at which this machine last saved work on a repo; 0 if it never has.

    `name` is the name of the repo's notes folder in `root`.
    """
    try:
        return (own_dir(root) / f"saved-{name}").stat().st_mtime
    except OSError:
        return 0
