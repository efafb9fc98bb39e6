"""Matching this machine's folders and notes with the remote's, which may have other names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from repo_notes.notes.names import first_free, fold
from repo_notes.store.identity import IDENTITY_FILE, Identity, decode_identity
from repo_notes.sync.objects import RootTree, read_entries, read_tree


def folder_moves(root: Path, base: str | None, ours: str | None, theirs: str) -> dict[str, str]:
    """The local notes folders that must be renamed to merge with the remote, as old name to new.

    `ours` is the local commit, `theirs` the remote's and `base` their merge base; None means there
    is no such commit. Only a folder created here since `base` is renamed: when the remote has its
    repo under another name, or another repo under its name. The remote's names never change, since
    other machines may use them.
    """
    our_tree = read_tree(root, ours)
    started_here = _repo_folders(our_tree) - _repo_folders(read_tree(root, base))
    if not started_here:
        return {}

    their_tree = read_tree(root, theirs)
    remote_repos = {}
    for name in sorted(_repo_folders(their_tree)):
        remote_repos[name] = _read_identity(root, their_tree, name)
    remote_names = {fold(name) for name in remote_repos}
    taken = _folded_top_names(root, [*our_tree, *their_tree])

    moves = {}
    for name in sorted(started_here):
        identity = _read_identity(root, our_tree, name)
        new_name = _folder_of_same_repo(name, identity, remote_repos)
        if not new_name and fold(name) in remote_names:
            new_name = first_free(name, lambda candidate: fold(candidate) in taken)
            taken.add(fold(new_name))
        if new_name and new_name != name:
            moves[name] = new_name
    return moves


def _repo_folders(tree: RootTree) -> set[str]:
    """The top-level folders that have a `repo.json`."""
    folders = set()
    for path in tree:
        folder, _, within = path.partition("/")
        if within == IDENTITY_FILE:
            folders.add(folder)
    return folders


def _folded_top_names(root: Path, paths: Iterable[str]) -> set[str]:
    """The names at the top of the root: those on disk, and the first part of each of `paths`.

    Each is passed through `fold`, so that names can be compared whatever their case or spacing.
    """
    names = {path.partition("/")[0] for path in paths}
    names.update(entry.name for entry in root.iterdir())
    return {fold(name) for name in names}


def _read_identity(root: Path, tree: RootTree, folder: str) -> Identity:
    """The parsed `repo.json` of the notes folder called `folder`, as the git `tree` has it."""
    path = f"{folder}/{IDENTITY_FILE}"
    [content] = read_entries(root, [tree[path]])
    return decode_identity(path, content)


def _folder_of_same_repo(
    name: str, identity: Identity, remote_repos: Mapping[str, Identity]
) -> str | None:
    """The name of the remote's notes folder for the same code repo as the local folder `name`.

    `identity` is the local folder's `repo.json`, and `remote_repos` has that of each remote folder,
    by name. A matching folder that is also called `name` is preferred; one with any other name must
    share an origin URL. None if the remote has no folder for this repo.
    """
    for remote_name, remote_identity in remote_repos.items():
        if fold(remote_name) == fold(name) and _may_be_same_repo(identity, remote_identity):
            return remote_name
    for remote_name, remote_identity in remote_repos.items():
        if _share_an_origin(identity, remote_identity):
            return remote_name
    return None


def _may_be_same_repo(one: Identity, other: Identity) -> bool:
    """Whether two `repo.json` files share an origin URL or, if one has none, a first commit."""
    if one.origins and other.origins:
        return _share_an_origin(one, other)
    # Forks and templates share a first commit, so that counts only where an origin is lacking.
    return not set(one.first_commits).isdisjoint(other.first_commits)


def _share_an_origin(one: Identity, other: Identity) -> bool:
    return not set(one.origins).isdisjoint(other.origins)


def respellings(ours: RootTree, theirs: RootTree, moves: Mapping[str, str]) -> dict[str, str]:
    """Map each path in the local tree `ours` to the path that it gets in a merge with `theirs`.

    Its notes folder is renamed if `moves` (old name to new) says so, and the rest takes the
    remote's spelling: our `api/Auth.md` becomes `api/auth.md` if that is on the remote. Where we
    have both spellings ourselves, they are two files and stay apart.
    """
    their_spellings = {_folded_within_repo(path): path for path in _files_and_subfolders(theirs)}
    our_paths = set(_files_and_subfolders(ours))
    respelled = {}
    for path in ours:
        folder, *names = path.split("/")
        new_path = moves.get(folder, folder)
        for name in names:
            new_path = f"{new_path}/{name}"
            their_path = their_spellings.get(_folded_within_repo(new_path))
            if their_path and (their_path not in our_paths or folder in moves):
                new_path = their_path
        respelled[path] = new_path
    return respelled


def _files_and_subfolders(tree: RootTree) -> Iterator[str]:
    """Every path below the top level: `api/a/b.md` gives itself and `api/a`."""
    for path in tree:
        while "/" in path:
            yield path
            path = path.rpartition("/")[0]


def _folded_within_repo(path: str) -> str:
    """A key for comparing paths whatever their case or spacing: `Api/A_b.md` gives `Api/a-b.md`.

    The top-level folder stays as it is, because only `folder_moves` may match up notes folders.
    """
    folder, _, within = path.partition("/")
    return f"{folder}/{fold(within)}"
