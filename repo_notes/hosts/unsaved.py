"""Did this session change a repo's files since it last saved?

An edit names its file. A shell command does not, so it is credited with the files that changed
while it ran.
"""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.git import split_z
from repo_notes.hosts.session import Call, Session
from repo_notes.store.locate import Repo
from repo_notes.store.transaction import last_saved

HOOK_DELAY = 2  # seconds that may pass between the end of a command and its record
PLAIN_FOLDER_LIMIT = 20_000


class Window(NamedTuple):
    start: float
    end: float

    def holds(self, moment: float) -> bool:
        return self.start <= moment <= self.end


def has_unsaved_work(repo: Repo, calls: list[Call], session: Session) -> bool:
    prompted = session.marked_at("prompted")
    windows = [_window(call, prompted) for call in calls if not call.event.file]
    by_shell = last_saved(repo.root, repo.name)
    # A save may itself write the rules block, so it covers the whole command that ran it.
    ends = [w.end if w.end < math.inf else by_shell for w in windows if w.holds(by_shell)]
    saved = max(session.marked_at("saved"), min(ends, default=0))

    edited = [call.event.file for call in calls if call.event.file and call.ended > saved]
    if any(_is_inside(file, repo.checkout.top) for file in edited):
        return True
    windows = [Window(max(w.start, saved), w.end) for w in windows if w.end > saved]
    if not windows:
        return False
    changed = _changed_files(repo.checkout, since=min(windows).start)
    return any(w.holds(t) for file in changed for t in _change_times(file) for w in windows)


def _window(call: Call, prompted: float) -> Window:
    """What happened before the prompt was the user's own work."""
    start = call.ended - call.event.seconds - HOOK_DELAY
    if prompted <= call.ended:
        start = max(start, prompted)
    return Window(start, math.inf if call.event.in_background else call.ended)


def _is_inside(file: Path, top: Path) -> bool:
    real = file.resolve()
    return real.is_relative_to(top) and ".git" not in real.relative_to(top).parts


def _changed_files(checkout: Checkout, since: float) -> Iterator[Path]:
    """What is uncommitted, or was committed here since then. A pull or a switch is not work."""
    if not checkout.is_git:
        yield from islice(_plain_files(checkout.top), PLAIN_FOLDER_LIMIT)
        return
    yield from (checkout.top / name for name in checkout.uncommitted())
    committed = checkout.ask(
        *("log", "--walk-reflogs", f"--max-age={int(since)}", "--extended-regexp"),
        "--grep-reflog=^(commit|cherry-pick|revert|am)",
        *("--format=", "--name-only", "--no-renames", "-z", "HEAD", "--"),
    )
    yield from (checkout.top / name for name in split_z(committed or ""))


def _plain_files(top: Path) -> Iterator[Path]:
    """Folders too, whose times show a deletion."""
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(folder, name) for name in (".", *files))


def _change_times(file: Path) -> tuple[float, ...]:
    """`mv` and `cp -p` keep the first of these times, and Windows lacks the second."""
    if os.path.lexists(file):
        stat = file.lstat()
        return stat.st_mtime, stat.st_ctime
    folder = next(parent for parent in file.parents if parent.is_dir())
    deleted = folder.stat().st_mtime
    # A new entry, such as an ignored build folder, changes the folder's time as well.
    is_explained = any(
        0 <= entry.lstat().st_ctime - deleted < HOOK_DELAY
        for entry in folder.iterdir()
        if entry.name != ".git"
    )
    return () if is_explained else (deleted,)
