"""What a root's commits say about its notes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from repo_notes.git import as_text, split_z
from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import STALE_DAYS, kind_of
from repo_notes.notes.note import Note
from repo_notes.store.root import is_repo, read_blobs, root_git, root_head, uncommitted

REPO_TRAILER, START_TRAILER, UNDO_TRAILER, MOVED_TRAILER = "Repo", "Starts", "Undoes", "Moved-From"
_FEW_PATHS = 50


class Commit(NamedTuple):
    id: str
    day: date
    subject: str
    trailers: dict[str, str]
    paths: list[str]  # from the top of the root


def commits(root: Path, paths: Iterable[str], most: int | None = None) -> list[Commit]:
    """The commits that touched these paths, newest first, without merges."""
    if not is_repo(root) or not root_head(root):
        return []
    limit = [f"-n{most}"] if most else []
    shape = ("--format=%x00%x01%H %at %s%x00%b%x02", "-z", "--name-only", "--no-renames", "--root")
    log = root_git(
        root, "log", *shape, "--no-merges", "--full-history", "--date-order", *limit, "--", *paths
    )
    return [_commit(record) for record in as_text(log).split("\0\x01")[1:]]


def with_trailer(root: Path, key: str) -> list[tuple[str, str]]:
    """Each commit that has this trailer, merges and empty ones too, with its value."""
    if not is_repo(root) or not root_head(root):
        return []
    log = root_git(root, "log", f"--grep=^{key}: ", f"--format=%H%x00%(trailers:key={key})%x00")
    fields = as_text(log).split("\0")
    return [
        (commit.strip(), line.partition(": ")[2])
        for commit, lines in zip(fields[::2], fields[1::2])
        for line in lines.splitlines()
    ]


def of_a_namesake(root: Path, name: str) -> set[str]:
    """The commits in which `name` meant another repo, whose folder a sync has since moved."""
    merges = (merge for merge, moved in with_trailer(root, MOVED_TRAILER) if moved == name)
    ours = (as_text(root_git(root, "rev-list", f"{merge}^2..{merge}^1")) for merge in merges)
    return {commit for listed in ours for commit in listed.split()}


def renames(root: Path, base: str, side: str) -> dict[str, str]:
    """The files that `side` moved or archived since `base`."""
    from repo_notes.notes.merge.alignment import is_similar  # a load has no use for difflib

    diff = root_git(root, "diff-tree", "-r", "-z", "-M", "-l5000", "--diff-filter=R", base, side)
    fields = iter(diff.decode(errors="surrogateescape").split("\0"))
    rows = list(zip(fields, fields, fields))
    found = {old: new for about, old, new in rows if about.endswith("R100")}
    alike = {old: new for _, old, new in rows if old not in found}
    before, after = read_blobs(root, base, alike), read_blobs(root, side, alike.values())
    for old, new in alike.items():
        # Two short notes can be mostly front matter, which git would take for likeness.
        texts = (
            blob.decode(errors="replace") for blob in (before.get(old, b""), after.get(new, b""))
        )
        in_one_repo = old.partition("/")[0] == new.partition("/")[0]
        if in_one_repo and is_similar(*(parse_document(text).body for text in texts)):
            found[old] = new
    return found


def _commit(record: str) -> Commit:
    header, body, names = record.split("\0", 2)
    commit_id, moment, subject = header.split(" ", 2)
    footer = body.strip().rpartition("\n\n")[2]  # the lines above it are the user's
    trailers = (
        dict(re.findall(r"^([\w-]+): (.*)$", footer, re.M))
        if footer.startswith(REPO_TRAILER)
        else {}
    )
    paths = split_z(names.removeprefix("\n"))
    return Commit(commit_id, date.fromtimestamp(int(moment)), subject, trailers, paths)


def note_dates(folder: Path, notes: Iterable[Note]) -> dict[str, date]:
    """Each note's `updated`, or where that is unusable, the day of its last change."""
    stated = {note.path: note.updated for note in notes}
    undated = [f"{folder.name}/{path}" for path, day in stated.items() if day is None]
    committed: dict[str, date] = {}
    if undated and is_repo(folder.parent):
        # A clone gives every file today's time, so git knows better, unless the file was edited.
        asked = undated if len(undated) <= _FEW_PATHS else [folder.name]
        history = reversed(commits(folder.parent, asked))
        committed = {path: commit.day for commit in history for path in commit.paths}
        for path in uncommitted(folder.parent, *asked) if committed else ():
            committed.pop(path, None)
    return {
        path: day or committed.get(f"{folder.name}/{path}") or _modified(folder / path)
        for path, day in stated.items()
    }


def is_stale(path: str, updated: date) -> bool:
    return (date.today() - updated).days > STALE_DAYS and not kind_of(path).is_history


def _modified(file: Path) -> date:
    try:
        return date.fromtimestamp(file.stat().st_mtime)
    except FileNotFoundError:
        return date.today()
