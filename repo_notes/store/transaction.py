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
from repo_notes.notes.names import first_free, is_markdown
from repo_notes.store.identity import IDENTITY_FILE, merge_identities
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
    """Hold the root's write lock for a `with` block, after finishing any save that was cut off.

    Take it before reading the files to be changed, and keep it until they are committed. It is not
    re-entrant.
    """
    if not is_repo(root):
        raise NotesError(f"{root} is not a git repo.", "Make it one: repo-notes init")
    own_dir(root).mkdir(exist_ok=True)
    with exclusive(own_dir(root) / "lock"):
        _resume(root)
        yield


def recover(root: Path) -> None:
    """Finish a save that was cut off. Errors are ignored, so that a read-only root can be read."""
    with suppress(NotesError, OSError):
        finish_interrupted_save(root)


def finish_interrupted_save(root: Path) -> None:
    """Finish a save that was cut off, if there is one, or raise the error that prevents that."""
    if _journal(root).exists():
        with locked(root):
            pass  # taking the lock does the work


def commit(root: Path, changes: Mapping[str, Change], message: str, merged: str = "") -> str:
    """Write `changes` to the root's files as one commit, and return its id.

    Call it inside `locked`. `changes` is keyed by path from the top of the root. `merged` is the id
    of a second parent, if there is one.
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
    """Move the root's branch and files from the commit `old` to the existing commit `new`.

    Call it inside `locked`. `old` is the current HEAD, or None before the first commit. `changes`,
    keyed by path from the top of the root, must turn the files on disk into those of `new`.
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
    """Raise `NotesError` if a path in `changes` cannot be written, before the save is past undoing.

    The causes are a reserved name, a symlink, a file and a folder with one name, or no permission.
    """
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
    """Raise `NotesError` if a part of `path` is empty, `.`, `..` or any spelling of `.git`.

    `git fast-import` would accept them.
    """
    for name in path.replace("\\", "/").split("/"):
        # Windows drops the dots and spaces that end a name, and also knows `.git` as `git~1`.
        if name.lower().rstrip(". ") in ("", ".git", "git~1"):
            raise NotesError(f"{path!r} is not a path that a notes root may hold.", "Rename it.")


def _stage_files(root: Path, changes: Mapping[str, Change]) -> None:
    """Write the old and new bytes of the Nth change to the temporary `stage/N.old` and `.new`."""
    _clear_stage(root)
    stage = _stage(root)
    for number, change in enumerate(changes.values()):
        if change.old is not None:
            (stage / f"{number}.old").write_bytes(change.old)
        if change.new is not None:
            (stage / f"{number}.new").write_bytes(change.new)


def _write_journal(root: Path, old: str | None, new: str, is_removed: dict[str, bool]) -> None:
    """Atomically record the save, so that another process can finish it if this one dies.

    `old` and `new` are commit ids. `is_removed` says of each changed path whether it is deleted, in
    the order in which their temporary files are numbered.
    """
    staged = _stage(root) / "journal"
    staged.write_text(json.dumps([old, new, is_removed]))
    staged.replace(_journal(root))


def _roll_back(root: Path, changes: Mapping[str, Change]) -> None:
    """Abandon a save before HEAD moves: delete its journal, temporary files and empty folders."""
    _journal(root).unlink(missing_ok=True)
    _clear_stage(root)
    for path in changes:
        _remove_empty_parents(root, path)


def _resume(root: Path) -> None:
    """Finish a save that was cut off, if one left its journal file. Call it with the lock held."""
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
    """Bring the files and git's index up to the new commit, and then delete the save's journal.

    Call it with the lock held, once HEAD has moved. `is_removed` says of each changed path whether
    it is deleted, in the order in which their temporary files are numbered. If git cannot update
    the index, the journal stays for the next command.
    """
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
    """Delete `root / path` and any folders left empty, unless it was edited since the save read it.

    `staged` with the suffix `.old` is the temporary file that holds the bytes that were read.
    """
    old = staged.with_suffix(".old")
    if old.exists():
        refuse_symlinks(root, path)
        if _read_if_there(root / path) == old.read_bytes():
            (root / path).unlink()
        old.unlink()
    _remove_empty_parents(root, path)


def _place_file(root: Path, path: str, staged: Path) -> None:
    """Move a file's new content to `root / path`, merging in a hand edit made during the save.

    `staged` with the suffixes `.old` and `.new` names the temporary files that hold what the save
    read and what it writes. An edited file that cannot be merged is kept under a numbered name,
    such as `a-2.png`.
    """
    target = root / path
    new = staged.with_suffix(".new")
    if not new.exists():
        return  # it was moved before the save was cut off
    refuse_symlinks(root, path)
    seen = _read_if_there(staged.with_suffix(".old"))
    on_disk = _read_if_there(target)
    if on_disk is not None and on_disk != seen:
        merged = _merge_hand_edit(path, seen or b"", on_disk, new.read_bytes())
        if merged is None:
            _move_aside(target)
        else:
            staged.write_bytes(merged)
            staged.replace(new)
    target.parent.mkdir(parents=True, exist_ok=True)
    new.replace(target)


def _merge_hand_edit(path: str, seen: bytes, on_disk: bytes, new: bytes) -> bytes | None:
    """Merge a file that was edited during a save with the save's version, and return the result.

    `seen` is what the save read, `on_disk` is the edited file, and `new` is what the save would
    write. `path` is from the top of the root. None if the two differ and cannot be merged:
    only a note or a valid `repo.json` can.
    """
    from repo_notes.notes.merge.whole_note import merge_note  # a load has no use for difflib

    if on_disk == new:  # as after `git restore`; a merge would count a confirmation twice
        return new
    path_in_folder = path.partition("/")[2]
    if path_in_folder == IDENTITY_FILE:
        with suppress(NotesError):
            return merge_identities(path, new, on_disk)
    if not is_markdown(path):
        return None
    base, by_hand, saved = (data.decode(errors="surrogateescape") for data in (seen, on_disk, new))
    return merge_note(path_in_folder, base, by_hand, saved).text.encode(errors="surrogateescape")


def _move_aside(file: Path) -> None:
    """Rename a file to the first free numbered name in its folder: `a.png` becomes `a-2.png`."""
    name = first_free(file.stem, lambda name: os.path.lexists(file.with_name(name)), file.suffix)
    file.rename(file.with_name(name))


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
    """Empty the folder for a save's temporary files, making it if it is not there."""
    _stage(root).mkdir(exist_ok=True)
    for file in _stage(root).iterdir():
        file.unlink()


def _read_if_there(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _stage(root: Path) -> Path:
    """The folder for a save's temporary files."""
    return own_dir(root) / "stage"


def _journal(root: Path) -> Path:
    """The file that says how to finish a save. It exists only while one is unfinished."""
    return own_dir(root) / "journal"
