"""Whether to remind the user to save: has this session changed a repo's files since its last save?

An edit names its file. A shell command does not, so it is taken to have changed the files that
changed while it ran.
"""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.errors import NotesError
from repo_notes.git import split_z
from repo_notes.hosts.session import PROMPTED, SAVED, Session
from repo_notes.store.last_save import last_saved
from repo_notes.store.locate import Repo, tracked_repo

_HOOK_DELAY = 2  # seconds that may pass between the end of a command and its record
_MAX_PLAIN_FILES = 20_000  # looked at in a folder that is not a git repo


class ToolCall(NamedTuple):
    """An edit or a shell command that the model has made."""

    cwd: Path
    file: Path | None  # None for a shell command
    ended: float
    seconds: float
    in_background: bool


class _Window(NamedTuple):
    """The time during which a shell command may have changed files."""

    start: float
    end: float

    def holds(self, moment: float) -> bool:
        return self.start <= moment <= self.end


def repo_with_unsaved_work(calls: list[ToolCall], session: Session) -> Repo | None:
    """A tracked repo whose files these calls changed after the session's last save, or None."""
    for repo in _repos_worked_in(calls):
        if _has_unsaved_work(repo, calls, session):
            return repo
    return None


def _repos_worked_in(calls: list[ToolCall]) -> list[Repo]:
    """The tracked repos in which these calls were made, once for each checkout.

    There may be several: the model can `cd`, and a subagent may have its own worktree.
    """
    repos = {}
    for folder in {call.cwd for call in calls}:
        with suppress(NotesError):  # such as a folder that has since been removed
            if repo := tracked_repo(folder):
                repos[repo.checkout.top] = repo
    return list(repos.values())


def _has_unsaved_work(repo: Repo, calls: list[ToolCall], session: Session) -> bool:
    prompted = session.marked_at(PROMPTED)
    windows = [_window_of(call, prompted) for call in calls if not call.file]
    saved = max(session.marked_at(SAVED), _saved_in_shell(repo, windows))
    for call in calls:
        if call.file and call.ended > saved and _is_in_work_tree(call.file, repo.checkout.top):
            return True
    since_save = [_Window(max(start, saved), end) for start, end in windows if end > saved]
    return _changed_during(repo.checkout, since_save)


def _window_of(call: ToolCall, prompted: float) -> _Window:
    """The span of time in which a shell command may have changed files, in Unix time.

    `prompted` is when the user last sent a prompt; a command that ended after it is not counted
    from any earlier. A background command's span has no end.
    """
    start = call.ended - call.seconds - _HOOK_DELAY
    if prompted <= call.ended:
        start = max(start, prompted)  # what happened before the prompt was the user's own work
    return _Window(start, math.inf if call.in_background else call.ended)


def _saved_in_shell(repo: Repo, windows: list[_Window]) -> float:
    """The Unix time up to which work is saved, if a shell command ran the repo's last save.

    `windows` are the spans in which the commands ran. The result is 0 if the save is in none. It is
    the end of that command, since a save may itself write the rules block, or the time of the save
    for a background command.
    """
    saved = last_saved(repo.root, repo.name)
    ends = []
    for window in windows:
        if window.holds(saved):
            ends.append(saved if window.end == math.inf else window.end)
    return min(ends, default=0)


def _is_in_work_tree(file: Path, top: Path) -> bool:
    real = file.resolve()
    return real.is_relative_to(top) and ".git" not in real.relative_to(top).parts


def _changed_during(checkout: Checkout, windows: list[_Window]) -> bool:
    """Whether a file that was worked on in the checkout changed within any of these time spans."""
    if not windows:
        return False
    for file in _files_worked_on(checkout, since=min(windows).start):
        for moment in _change_times(file):
            if any(window.holds(moment) for window in windows):
                return True
    return False


def _files_worked_on(checkout: Checkout, since: float) -> Iterator[Path]:
    """Yield the files that are uncommitted, or were committed here after the Unix time `since`.

    Files that a pull or a switch of branch brought are not the session's work. Without git, it
    yields the files and folders outside hidden folders, up to a limit.
    """
    if not checkout.is_git:
        yield from islice(_files_and_folders(checkout.top), _MAX_PLAIN_FILES)
        return
    for name in checkout.uncommitted():
        yield checkout.top / name
    committed = checkout.ask(
        *("log", "--walk-reflogs", f"--max-age={int(since)}", "--extended-regexp"),
        "--grep-reflog=^(commit|cherry-pick|revert|am)",
        *("--format=", "--name-only", "--no-renames", "-z", "HEAD", "--"),
    )
    for name in split_z(committed or ""):
        yield checkout.top / name


def _files_and_folders(top: Path) -> Iterator[Path]:
    """Yield `top` and every file and folder in it, skipping hidden folders.

    A folder is listed because its modification time shows when a file in it was deleted.
    """
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield Path(folder)
        for name in files:
            yield Path(folder, name)


def _change_times(file: Path) -> list[float]:
    """The Unix times at which the file may have been changed or deleted.

    For a missing file that is when its folder last changed. The list is empty if another entry in
    the folder could explain that change.
    """
    if os.path.lexists(file):
        stat = file.lstat()
        # `mv` and `cp -p` keep the first of these times, and Windows lacks the second.
        return [stat.st_mtime, stat.st_ctime]
    folder = next(parent for parent in file.parents if parent.is_dir())
    folder_changed = folder.stat().st_mtime
    for entry in folder.iterdir():
        # A new entry, such as an ignored build folder, changes the folder's time as well.
        if entry.name != ".git" and 0 <= entry.lstat().st_ctime - folder_changed < _HOOK_DELAY:
            return []
    return [folder_changed]
