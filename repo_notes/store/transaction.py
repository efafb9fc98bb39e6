"""Every write to a root: all of it or none, whenever the process dies.

The commit and the new files are made first, where nothing refers to them. Writing the journal is
the point of no return: whoever finds one finishes its work, and each step is safe to repeat.

The files are in `.git/repo-notes/`:

    journal       JSON: [old commit, new commit, {path: whether it is removed}]
    stage/N.old   what the caller saw at the journal's Nth path, counted from 0
    stage/N.new   what is to be there

The order of the file operations in this module is what makes a kill safe.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.git import GitError
from repo_notes.notes.names import is_markdown
from repo_notes.store.lock import exclusive
from repo_notes.store.reader import refuse_symlinks
from repo_notes.store.root import (
    git_dir,
    is_repo,
    own_dir,
    refuse_unfinished_merge,
    root_git,
    root_head,
    write_commit,
)


class Change(NamedTuple):
    """One file's bytes before and after. None means that there is no such file."""

    old: bytes | None  # what the caller saw on disk, so that a later edit is noticed
    new: bytes | None


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Take the root's write lock, and finish any save that was cut off.

    Hold it from the first read of a change to its commit. It is not re-entrant.
    """
    if not is_repo(root):
        raise NotesError(f"{root} is not a git repo.", "Make it one: repo-notes init")
    own_dir(root).mkdir(exist_ok=True)
    with exclusive(own_dir(root) / "lock"):
        _resume(root)
        yield


def recover(root: Path) -> None:
    """Finish a save that was cut off. Errors are ignored, so that a read-only root can be read."""
    if _journal(root).exists():
        with suppress(NotesError, OSError), locked(root):
            pass  # taking the lock does the work


def commit(root: Path, changes: Mapping[str, Change], message: str, merged: str = "") -> str:
    """Make `changes` one commit, and return its id. Call it inside `locked`.

    `merged` is the id of a second parent, if there is one.
    """
    refuse_unfinished_merge(root)
    _check_paths(root, changes)
    head = root_head(root)
    parents = [parent for parent in (head, merged) if parent]
    files = {path: change.new for path, change in changes.items()}
    new = write_commit(root, parents, files, message)
    advance(root, head, new, changes)
    return new


def advance(root: Path, old: str | None, new: str, changes: Mapping[str, Change]) -> None:
    """Move the root from the commit `old` to the existing commit `new`. Call it inside `locked`.

    `changes` turn the files on disk into those of `new`.
    """
    _check_paths(root, changes)
    is_removed = {path: change.new is None for path, change in changes.items()}
    try:
        _stage_files(root, changes)
        _write_journal(root, old, new, is_removed)
        for path in changes:
            # A full disk must show itself now, while the save can still be rolled back.
            (root / path).parent.mkdir(parents=True, exist_ok=True)
        root_git(root, "update-ref", "HEAD", new, old or "")
    except (OSError, NotesError):
        if root_head(root) != new:  # once HEAD has moved, the save has to be finished
            _roll_back(root, changes)
            raise
    _finish(root, is_removed)


def _check_paths(root: Path, changes: Mapping[str, Change]) -> None:
    """Raise `NotesError` for a path that could not be written once the journal is there."""
    needed_folders: set[str] = set()
    for path, change in changes.items():
        if change.new is not None:
            needed_folders.update(map(str, PurePosixPath(path).parents))

    for path in changes:
        _refuse_reserved_names(path)
        refuse_symlinks(root, path)
        target = root / path
        nearest = next(parent for parent in target.parents if parent.exists())
        if path in needed_folders or target.is_dir() or not nearest.is_dir():
            raise NotesError(f"A file and a folder would share a name in {path}.", "Pick another.")
        if not os.access(nearest, os.W_OK):
            raise NotesError(f"{nearest} is not writable.", "Fix its permissions, then try again.")


def _refuse_reserved_names(path: str) -> None:
    """Refuse an empty name, `.`, `..` and any spelling of `.git`. Fast-import would accept them."""
    for name in path.replace("\\", "/").split("/"):
        # Windows drops the dots and spaces that end a name, and also knows `.git` as `git~1`.
        if name.lower().rstrip(". ") in ("", ".git", "git~1"):
            raise NotesError(f"{path!r} is not a path that a notes root may hold.", "Rename it.")


def _stage_files(root: Path, changes: Mapping[str, Change]) -> None:
    _clear_stage(root)
    stage = _stage(root)
    for number, change in enumerate(changes.values()):
        if change.old is not None:
            (stage / f"{number}.old").write_bytes(change.old)
        if change.new is not None:
            (stage / f"{number}.new").write_bytes(change.new)


def _write_journal(root: Path, old: str | None, new: str, is_removed: dict[str, bool]) -> None:
    staged = _stage(root) / "journal"
    staged.write_text(json.dumps([old, new, is_removed]))
    staged.replace(_journal(root))


def _roll_back(root: Path, changes: Mapping[str, Change]) -> None:
    _journal(root).unlink(missing_ok=True)
    _clear_stage(root)
    for path in changes:
        _remove_empty_parents(root, path)


def _resume(root: Path) -> None:
    """Finish the save that the journal describes, if there is one."""
    if not _journal(root).exists():
        return
    old, new, is_removed = json.loads(_journal(root).read_text())
    for pattern in ("index.lock", "HEAD.lock", "refs/heads/**/*.lock"):  # left by a killed git
        for lock in git_dir(root).glob(pattern):
            lock.unlink(missing_ok=True)
    if root_head(root) == old:
        root_git(root, "update-ref", "HEAD", new)
    _finish(root, is_removed)


def _finish(root: Path, is_removed: Mapping[str, bool]) -> None:
    """Bring the files and git's index up to the new commit, and then delete the journal."""
    staged = {path: _stage(root) / str(number) for number, path in enumerate(is_removed)}
    # Removals go first: where case does not count, `Auth.md` may be replacing `auth.md`.
    for path in staged:
        if is_removed[path]:
            _remove_file(root, path, staged[path])
    for path in staged:
        if not is_removed[path]:
            _place_file(root, path, staged[path])
    try:
        _update_index(root, list(staged))
    except GitError:
        return  # the save has landed; the journal stays so that the next command fixes the index
    _journal(root).unlink()
    _clear_stage(root)


def _remove_file(root: Path, path: str, staged: Path) -> None:
    """Delete the file, unless it was edited meanwhile. `staged` is its `stage/N`."""
    old = staged.with_suffix(".old")
    if old.exists():
        refuse_symlinks(root, path)
        if _read_if_there(root / path) == old.read_bytes():
            (root / path).unlink()
        old.unlink()
    _remove_empty_parents(root, path)


def _place_file(root: Path, path: str, staged: Path) -> None:
    """Move the new file into place, with any edit made meanwhile. `staged` is its `stage/N`."""
    target = root / path
    new = staged.with_suffix(".new")
    if not new.exists():
        return  # it was moved before the save was cut off
    refuse_symlinks(root, path)
    seen = _read_if_there(staged.with_suffix(".old"))
    on_disk = _read_if_there(target)
    if on_disk is not None and on_disk != seen and is_markdown(path):
        staged.write_bytes(_merge_hand_edit(path, seen or b"", on_disk, new.read_bytes()))
        staged.replace(new)
    target.parent.mkdir(parents=True, exist_ok=True)
    new.replace(target)


def _merge_hand_edit(path: str, seen: bytes, on_disk: bytes, new: bytes) -> bytes:
    from repo_notes.notes.merge.whole_note import merge_note  # a load has no use for difflib

    path_in_folder = path.partition("/")[2]
    base, by_hand, saved = (data.decode(errors="surrogateescape") for data in (seen, on_disk, new))
    return merge_note(path_in_folder, base, by_hand, saved).text.encode(errors="surrogateescape")


def _update_index(root: Path, paths: list[str]) -> None:
    """Make git's index match HEAD for these paths. Whatever else the user has staged stays."""
    if paths:
        listed = "\0".join(paths).encode()
        root_git(root, "reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listed)


def _remove_empty_parents(root: Path, path: str) -> None:
    below_root = list(Path(path).parents)[:-1]
    with suppress(OSError):  # raised by the first folder that is not empty
        for folder in below_root:
            (root / folder).rmdir()


def _clear_stage(root: Path) -> None:
    _stage(root).mkdir(exist_ok=True)
    for file in _stage(root).iterdir():
        file.unlink()


def _read_if_there(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _stage(root: Path) -> Path:
    return own_dir(root) / "stage"


def _journal(root: Path) -> Path:
    return own_dir(root) / "journal"
