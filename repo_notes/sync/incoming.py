"""Bringing the remote's commits into a root, as one transaction."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from repo_notes.errors import NotesError
from repo_notes.git import as_text
from repo_notes.notes.names import is_markdown, is_utf8
from repo_notes.notes.wording import first_few
from repo_notes.store import transaction
from repo_notes.store.commits import MOVED_TRAILER
from repo_notes.store.config import changing_config, folder_setting, read_config
from repo_notes.store.reader import refuse_symlinks
from repo_notes.store.root import root_git, root_head, uncommitted
from repo_notes.store.transaction import Change
from repo_notes.sync.matching import folder_moves
from repo_notes.sync.objects import (
    RootTree,
    read_entries,
    read_tree,
    refuse_unsafe_paths,
    write_merge_commit,
)
from repo_notes.sync.root_merge import merge_roots
from repo_notes.sync.steps import Received


def receive(root: Path, theirs: str) -> Received:
    """Merge the fetched commit `theirs` into the root, or fast-forward to it.

    Updates the files on disk too. The result lists the changed files, renamed folders and notices
    for the user, all of which are empty if the root had the commit already.
    """
    ours = root_head(root)
    base = _merge_base(root, ours, theirs)
    if base == theirs:
        return Received([], {}, [])
    refuse_unsafe_paths(root, theirs)
    moves = folder_moves(root, base, ours, theirs)
    with _config_following(root, moves), transaction.locked(root):
        return _receive_under_lock(root, theirs, moves)


def _receive_under_lock(root: Path, theirs: str, moves: dict[str, str]) -> Received:
    """Merge the fetched commit `theirs` and update the files. The caller holds the root's lock.

    `moves` maps the name of each local notes folder that must be renamed to its new name.
    """
    # Read again, since a save may have landed before the lock was taken.
    ours = root_head(root)
    base = _merge_base(root, ours, theirs)
    if base == theirs:
        return Received([], {}, [])

    if ours and base != ours:
        new_tree, notices = merge_roots(root, base, ours, theirs, moves)
        commit = write_merge_commit(root, new_tree, ours, theirs, _merge_message(moves))
    else:  # a fast-forward
        new_tree = read_tree(root, theirs)
        notices = []
        commit = theirs

    old_tree = read_tree(root, ours)
    changes = _file_changes(root, old_tree, new_tree)
    _refuse_to_overwrite(root, old_tree, changes, moves)
    transaction.advance(root, ours, commit, changes)

    for path in _skipped_paths(old_tree, new_tree):
        notices.append(f"Skipped {path!a}: a symlink, a submodule or a name that is not UTF-8.")
    return Received(list(changes), moves, notices)


def _merge_base(root: Path, ours: str | None, theirs: str) -> str | None:
    """The latest commit in the history of both the local commit `ours` and the remote's `theirs`.

    None if the root has no commit yet (`ours` is None), or if the two roots were started apart.
    """
    if not ours:
        return None
    return as_text(root_git(root, "merge-base", ours, theirs, ok=(0, 1))) or None


def _merge_message(moves: Mapping[str, str]) -> str:
    """The message of a sync's merge commit, with a trailer for each folder that it renames.

    `moves` maps old folder names to new ones. A trailer gives the old name.
    """
    trailers = "".join(f"\n{MOVED_TRAILER}: {old_name}" for old_name in moves)
    return f"Merge notes from the remote\n{trailers}".strip()


def _file_changes(root: Path, old: RootTree, new: RootTree) -> dict[str, Change]:
    """What to do to each file on disk to get from the `old` tree to the `new` one.

    Each path from the top of the root maps to its bytes on disk now and its bytes in `new`.
    """
    paths = []
    for path in _changed_paths(old, new):
        if _goes_on_disk(old, path) or _goes_on_disk(new, path):
            paths.append(path)
    contents = read_entries(root, [new.get(path) for path in paths])
    changes = {}
    for path, content in zip(paths, contents):
        changes[path] = Change(old=_read_from_disk(root, path), new=content)
    return changes


def _skipped_paths(old: RootTree, new: RootTree) -> list[str]:
    """The paths that the `new` tree adds or changes, but that a sync does not write to disk.

    These are symlinks, submodules and names that are not UTF-8.
    """
    changed = _changed_paths(old, new)
    return [path for path in changed if path in new and not _goes_on_disk(new, path)]


def _changed_paths(old: RootTree, new: RootTree) -> list[str]:
    all_paths = old.keys() | new.keys()
    return sorted(path for path in all_paths if old.get(path) != new.get(path))


def _goes_on_disk(tree: RootTree, path: str) -> bool:
    """Whether `tree` has a regular file at `path`, with a name that is UTF-8.

    A sync writes only these to disk. Anything else, such as a symlink, stays only in git.
    """
    return is_utf8(path) and path in tree and tree[path].is_file


def _read_from_disk(root: Path, path: str) -> bytes | None:
    """The bytes of the file at `path` in the root; None if there is none. Raises on a symlink."""
    refuse_symlinks(root, path)
    return (root / path).read_bytes() if os.path.isfile(root / path) else None


def _refuse_to_overwrite(
    root: Path, old_tree: RootTree, changes: Mapping[str, Change], moves: Mapping[str, str]
) -> None:
    """Raise if a merge would overwrite uncommitted text, or leave it behind in a renamed folder.

    `old_tree` holds the files of the root's last commit, and `changes` what the merge would write,
    by path. `moves` maps the name of each notes folder that it renames to the new name.
    """
    edited = set(uncommitted(root))
    at_risk = []
    for path in edited:
        folder = path.partition("/")[0]
        if folder in moves and is_markdown(path):
            at_risk.append(path)
    for path, change in changes.items():
        is_committed = path in old_tree and path not in edited
        loses_text = change.old is not None and change.old != change.new
        if loses_text and not is_committed:
            at_risk.append(path)
    if at_risk:
        names = first_few(sorted(at_risk))
        raise NotesError(
            f"The remote's changes would overwrite uncommitted text in {names}.",
            f"Fix and save it, commit it with git, or move it out of {root}. Then sync again.",
        )


@contextmanager
def _config_following(root: Path, moves: Mapping[str, str]) -> Iterator[None]:
    """Wrap the renaming of notes folders, and point the config at their new names afterwards.

    `moves` maps old folder names to new ones. During the `with`, the config has no entry for their
    checkouts. If the process is killed, `repo.json` then finds the notes, whereas an old entry
    could lead to another repo's. A `NotesError` puts the old entries back.
    """
    old_folders = {}
    for checkout, folder in read_config().repos().items():
        if folder.parent == root and folder.name in moves:
            old_folders[checkout] = folder

    for checkout in old_folders:
        _set_notes_folder(checkout, None)
    try:
        yield
    except NotesError:
        for checkout, folder in old_folders.items():
            _set_notes_folder(checkout, folder)
        raise
    for checkout, folder in old_folders.items():
        _set_notes_folder(checkout, root / moves[folder.name])


def _set_notes_folder(checkout: Path, folder: Path | None) -> None:
    """Record in the config where a checkout's notes are. None removes its entry."""
    with changing_config() as config:
        setting = folder_setting(config, folder) if folder else None
        config.set_for_checkout("repos", checkout, setting)
