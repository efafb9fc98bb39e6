"""Bringing the remote's commits into a root, as one transaction."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.git import as_text
from repo_notes.notes.names import is_markdown
from repo_notes.notes.wording import some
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
    write_merge,
)
from repo_notes.sync.root_merge import merge_roots


class Received(NamedTuple):
    paths: list[str]
    remarks: list[str]


def receive(root: Path, theirs: str) -> Received:
    base = _merge_base(root, theirs)
    if base == theirs:
        return Received([], [])
    refuse_unsafe_paths(root, theirs)
    moves = folder_moves(root, *(read_tree(root, at) for at in (base, root_head(root), theirs)))
    with _config_following(root, moves), transaction.locked(root):
        ours, base = root_head(root), _merge_base(root, theirs)  # a save may have come first
        if base == theirs:
            return Received([], [])
        if ours and base != ours:
            tree, remarks = merge_roots(root, base, ours, theirs, moves)
            trailers = "".join(f"\n{MOVED_TRAILER}: {old}" for old in moves)
            message = f"Merge notes from the remote\n{trailers}".strip()
            commit = write_merge(root, tree, (ours, theirs), message)
        else:
            tree, remarks, commit = read_tree(root, theirs), [], theirs
        changes = _changes(root, read_tree(root, ours), tree, moves, remarks)
        transaction.advance(root, ours, commit, changes)
    moved = [
        f"The notes in {old}/ are now in {new}/, to fit the remote." for old, new in moves.items()
    ]
    return Received(list(changes), moved + remarks)


def _merge_base(root: Path, theirs: str) -> str | None:
    """None for two roots that were started apart."""
    head = root_head(root)
    return head and (as_text(root_git(root, "merge-base", head, theirs, ok=(0, 1))) or None)


def _changes(
    root: Path, old: RootTree, new: RootTree, moves: Mapping[str, str], remarks: list[str]
) -> dict[str, Change]:
    """What to do to the files. A symlink stays in git, but is never put on disk."""
    paths = []
    for path in sorted(p for p in {*old, *new} if old.get(p) != new.get(p)):
        is_plain = path.encode(errors="replace").decode() == path
        if path in new and not (is_plain and new[path].is_file):
            remarks.append(f"Skipped {path!a}: a symlink, a submodule or a name that is not UTF-8.")
        if is_plain and any(path in tree and tree[path].is_file for tree in (old, new)):
            paths.append(path)
    contents = read_entries(root, *map(new.get, paths))
    changes = {path: Change(_on_disk(root, path), data) for path, data in zip(paths, contents)}
    dirty = set(uncommitted(root))
    at_risk = [p for p in dirty if p.partition("/")[0] in moves and is_markdown(p)]
    at_risk += [
        path
        for path, change in changes.items()
        if (path in dirty or path not in old) and change.old not in (None, change.new)
    ]
    if at_risk:
        raise NotesError(
            f"The remote's changes would overwrite uncommitted text in {some(sorted(at_risk))}.\n"
            f"Mend and save it, commit it with git, or move it out of {root}. Then sync again."
        )
    return changes


def _on_disk(root: Path, path: str) -> bytes | None:
    refuse_symlinks(root, path)
    return (root / path).read_bytes() if os.path.isfile(root / path) else None


@contextmanager
def _config_following(root: Path, moves: Mapping[str, str]) -> Iterator[None]:
    """While a folder moves, no checkout is mapped to it.

    After a kill, `repo.json` then finds the notes, where an old entry could lead to another repo's.
    """
    tracked = read_config().repos().items()
    moving = {
        at: folder for at, folder in tracked if folder.parent == root and folder.name in moves
    }
    _map(dict.fromkeys(moving))
    try:
        yield
    except NotesError:
        _map(moving)
        raise
    _map({checkout: root / moves[folder.name] for checkout, folder in moving.items()})


def _map(folders: Mapping[Path, Path | None]) -> None:
    for checkout, folder in folders.items():
        with changing_config() as config:
            setting = folder_setting(config, folder) if folder else None
            config.set_for_checkout("repos", checkout, setting)
