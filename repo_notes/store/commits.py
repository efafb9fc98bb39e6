"""What a root's commits say about its notes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from repo_notes.git import as_text, split_z
from repo_notes.notes.dates import day_at
from repo_notes.notes.kinds import STALE_DAYS, kind_of
from repo_notes.notes.note import Note
from repo_notes.store.root import is_repo, root_git, root_head, uncommitted

# The keys of the `Key: value` lines that end the messages of this tool's commits.
REPO_TRAILER = "Repo"  # the notes folder that the commit was made for
START_TRAILER = "Starts"  # the notes folder that `init` began to track
UNDO_TRAILER = "Undoes"  # the id of the commit that was undone
MOVED_TRAILER = "Moved-From"  # the old name of a notes folder that a sync moved

_RECORD_START = "\0\x01"
_RECORD_FORMAT = "%x00%x01%H %at %s%x00%b%x02"  # that start; id, time and subject; NUL; body
_MAX_PATHS_TO_NAME = 50  # for more, git is asked about their whole folder


class Commit(NamedTuple):
    """One commit of a root. Its `trailers` are the `Key: value` lines that end its message."""

    id: str
    day: date
    subject: str
    trailers: dict[str, str]  # empty for a commit that this tool did not make
    paths: list[str]  # from the top of the root


def commits(root: Path, paths: Iterable[str], most: int | None = None) -> list[Commit]:
    """The root's commits that touched these files or folders, newest first, without merges.

    `paths` are from the top of the root. `most` limits how many commits are returned.
    """
    if not _has_commits(root):
        return []
    options = [f"--format={_RECORD_FORMAT}", "-z", "--name-only", "--no-renames", "--root"]
    options += ["--no-merges", "--full-history", "--date-order"]
    if most:
        options.append(f"-n{most}")
    log = as_text(root_git(root, "log", *options, "--", *paths))
    return [_parse_commit(record) for record in log.split(_RECORD_START)[1:]]


def _has_commits(root: Path) -> bool:
    return is_repo(root) and root_head(root) is not None


def _parse_commit(record: str) -> Commit:
    """Parse one commit's part of a log that was printed with `_RECORD_FORMAT` and file names."""
    header, body, names = record.split("\0", 2)
    commit_id, timestamp, subject = header.split(" ", 2)
    day = day_at(int(timestamp or 0))
    paths = split_z(names.removeprefix("\n"))
    return Commit(commit_id, day, subject, _parse_trailers(body), paths)


def _parse_trailers(body: str) -> dict[str, str]:
    """The `Key: value` lines that end a commit message; empty unless this tool wrote them."""
    last_paragraph = body.strip().rpartition("\n\n")[2]  # the lines above it are the user's
    if not last_paragraph.startswith(REPO_TRAILER):
        return {}
    return dict(re.findall(r"^([\w-]+): (.*)$", last_paragraph, re.M))


def trailer_values(root: Path, key: str) -> list[tuple[str, str]]:
    """A `(commit id, value)` for each `key: value` trailer in the root's commit messages.

    The newest come first. Merges and empty commits are included.
    """
    if not _has_commits(root):
        return []
    log = root_git(root, "log", f"--grep=^{key}: ", f"--format=%H%x00%(trailers:key={key})%x00")
    fields = as_text(log).split("\0")  # ids and trailers, by turns
    found = []
    for commit_id, trailers in zip(fields[::2], fields[1::2]):
        for trailer in trailers.splitlines():
            value = trailer.partition(": ")[2]
            found.append((commit_id.strip(), value))
    return found


def commits_of_other_repo(root: Path, name: str) -> set[str]:
    """The ids of the commits in which the folder `name` held the notes of another repo.

    When two machines have given one name to different repos, a sync moves the local folder. The
    local commits from before that merge still use the old name.
    """
    commit_ids: set[str] = set()
    for merge, old_name in trailer_values(root, MOVED_TRAILER):
        if old_name == name:
            only_local = root_git(root, "rev-list", f"{merge}^2..{merge}^1")
            commit_ids.update(as_text(only_local).split())
    return commit_ids


def note_dates(folder: Path, notes: Iterable[Note]) -> dict[str, date]:
    """The day on which each note of the notes folder was last updated, by the note's path.

    It is `updated` in the front matter. If that is missing or invalid, it is the day of the note's
    last commit or, for an uncommitted note, the day that its file was modified.
    """
    stated = {note.path: note.updated for note in notes}
    undated = [f"{folder.name}/{path}" for path, day in stated.items() if day is None]
    # A clone gives every file today's time, so a commit's day is better than the file's.
    committed = _days_committed(folder, undated)
    dates = {}
    for path, day in stated.items():
        dates[path] = day or committed.get(f"{folder.name}/{path}") or _day_modified(folder / path)
    return dates


def _days_committed(folder: Path, paths: list[str]) -> dict[str, date]:
    """The day of each file's last commit, by its path. A file edited since then is left out.

    `paths` lie in the notes folder `folder`. They and the keys start at the top of the root. With
    many paths, the result covers the folder's other files too.
    """
    root = folder.parent
    if not paths or not is_repo(root):
        return {}
    if len(paths) > _MAX_PATHS_TO_NAME:
        paths = [folder.name]
    days = {}
    for commit in reversed(commits(root, paths)):
        for path in commit.paths:
            days[path] = commit.day
    if days:
        for path in uncommitted(root, *paths):
            days.pop(path, None)
    return days


def _day_modified(file: Path) -> date:
    """The day on which the file was last modified; today if it is not there."""
    try:
        return day_at(file.stat().st_mtime)
    except FileNotFoundError:
        return date.today()


def is_stale(path: str, checked: date) -> bool:
    """Whether the note at `path`, last checked on that day, is over `STALE_DAYS` days old.

    Session logs and archived notes are never stale.
    """
    return (date.today() - checked).days > STALE_DAYS and not kind_of(path).is_history
