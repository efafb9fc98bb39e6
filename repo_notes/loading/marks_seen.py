"""Which marked lines a load has shown, so that the next save brief can ask for them to be fixed."""

from __future__ import annotations

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from repo_notes.notes.baselines import checksum
from repo_notes.store.own_files import private_dir, state_dir

_KEEP_SECONDS = 24 * 60 * 60


def note_marks_seen(top: Path, session: str, claim_ids: Iterable[str]) -> None:
    """Record on this machine that a load in the checkout at `top` showed these lines with a mark.

    `session` names the agent's session, or is "" in a shell. Records over a day old are removed.
    """
    with suppress(OSError):  # a load must work with no write access
        folder = private_dir(_folder())
        for file in folder.iterdir():
            if file.stat().st_mtime < time.time() - _KEEP_SECONDS:
                file.unlink()
        for claim_id in claim_ids:
            (folder / f"{_prefix(top, session)}{claim_id}").touch()


def marks_seen(top: Path, session: str, since: float) -> set[str]:
    """The ids of the marked lines that this session, or a shell, has loaded in the last day.

    Loads before the Unix time `since` are left out.
    """
    since = max(since, time.time() - _KEEP_SECONDS)
    seen = set()
    for prefix in {_prefix(top, session), _prefix(top, "")}:
        for file in _folder().glob(f"{prefix}*"):
            with suppress(OSError):
                if file.stat().st_mtime >= since:
                    seen.add(file.name.removeprefix(prefix))
    return seen


def _folder() -> Path:
    """The folder that has an empty file for each line that was seen."""
    return state_dir() / "marks-seen"


def _prefix(top: Path, session: str) -> str:
    return checksum(bytes(top) + b"\0" + session.encode(errors="replace")) + "-"
