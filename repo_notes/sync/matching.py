"""Which folder or note on one machine is which on the other."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from repo_notes.notes.names import first_free, fold
from repo_notes.store.identity import IDENTITY_FILE, Identity, parse_identity
from repo_notes.sync.objects import RootTree, read_entries


def folder_moves(root: Path, base: RootTree, ours: RootTree, theirs: RootTree) -> dict[str, str]:
    """New names for folders started here. The remote's names stand, since others may use them.

    A folder moves when the remote has its repo under another name, or another repo under its name.
    """
    started = _repo_folders(ours) - _repo_folders(base)
    if not started:
        return {}
    remote = {name: _identity(root, theirs, name) for name in sorted(_repo_folders(theirs))}
    taken = {fold(path.partition("/")[0]) for path in (*ours, *theirs)}
    taken |= {fold(path.name) for path in root.iterdir()}
    moves = {}
    for name in sorted(started):
        own = _identity(root, ours, name)
        namesakes = [other for other in remote if fold(other) == fold(name)]
        same = [other for other in namesakes if _may_be_same(own, remote[other])]
        same += [other for other, known in remote.items() if set(known.origins) & set(own.origins)]
        if same:
            moves[name] = same[0]
        elif namesakes:
            moves[name] = first_free(name, lambda candidate: fold(candidate) in taken)
            taken.add(fold(moves[name]))
    return {old: new for old, new in moves.items() if old != new}


def _repo_folders(tree: RootTree) -> set[str]:
    return {path.partition("/")[0] for path in tree if path.partition("/")[2] == IDENTITY_FILE}


def _identity(root: Path, tree: RootTree, folder: str) -> Identity:
    path = f"{folder}/{IDENTITY_FILE}"
    return identity_of(path, *read_entries(root, tree[path]))


def identity_of(path: str, data: bytes | None) -> Identity:
    return parse_identity(None if data is None else data.decode(errors="replace"), Path(path))


def _may_be_same(one: Identity, other: Identity) -> bool:
    """Forks and templates share a first commit, so it counts only where an origin is lacking."""
    if one.origins and other.origins:
        return bool(set(one.origins) & set(other.origins))
    return bool(set(one.first_commits) & set(other.first_commits))


def respellings(ours: RootTree, theirs: RootTree, moves: Mapping[str, str]) -> dict[str, str]:
    """Where each of our paths belongs, given that `Auth.md` here is `auth.md` there."""
    spelled = {_folded(prefix): prefix for path in theirs for prefix in _prefixes(path)}
    held = {prefix for path in ours for prefix in _prefixes(path)}
    found = {}
    for path in ours:
        top, *names = path.split("/")
        new = moves.get(top, top)
        for name in names:
            known = spelled.get(_folded(f"{new}/{name}"))
            new = known if known and (known not in held or top in moves) else f"{new}/{name}"
        found[path] = new
    return found


def _prefixes(path: str) -> Iterator[str]:
    while "/" in path:
        yield path
        path = path.rpartition("/")[0]


def _folded(path: str) -> str:
    top, _, rest = path.partition("/")
    return f"{top}/{fold(rest)}"
