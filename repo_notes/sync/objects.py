"""A root's trees and blobs, read and written without touching its files or its index."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.git import GitError, GitObject, as_text, read_objects
from repo_notes.store.root import root_git

_BATCH = 100
_COMMITTER = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "repo-notes"), ("EMAIL", "repo-notes@localhost"))
}


class TreeEntry(NamedTuple):
    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        """Not a symlink or a submodule."""
        return self.mode.startswith("100")


RootTree = dict[str, TreeEntry]  # by path from the top of the root


def fields(root: Path, *args: str, stdin: bytes = b"") -> list[str]:
    """The output of a call with `-z`. A name that is not UTF-8 survives the round trip."""
    output = root_git(root, "--no-replace-objects", *args, stdin=stdin)
    return output.decode(errors="surrogateescape").split("\0")[:-1]


def read_tree(root: Path, commit: str | None) -> RootTree:
    rows = (row.split("\t", 1) for row in fields(root, "ls-tree", "-rz", commit)) if commit else ()
    return {path: TreeEntry(*about.split()[::2]) for about, path in rows}


def stream_objects(root: Path, ids: Iterable[str]) -> Iterator[GitObject]:
    """Each of these objects, read in batches so that only a few are in memory at a time."""
    run_git = partial(root_git, root, "--no-replace-objects")
    pending = iter(ids)
    while batch := list(islice(pending, _BATCH)):
        for name, found in zip(batch, read_objects(run_git, batch)):
            if found is None:
                raise NotesError(f"Object {name} is missing from {root}.", "Run `git fsck` there.")
            yield found


def read_entries(root: Path, *entries: TreeEntry | None) -> list[bytes | None]:
    """The content of each entry that is a file."""
    objects = stream_objects(root, [entry.id for entry in entries if entry and entry.is_file])
    return [next(objects)[1] if entry and entry.is_file else None for entry in entries]


def write_blob(root: Path, data: bytes) -> TreeEntry:
    return TreeEntry("100644", as_text(root_git(root, "hash-object", "-w", "--stdin", stdin=data)))


def write_merge(root: Path, tree: RootTree, parents: tuple[str, str], message: str) -> str:
    rows = "".join(f"{entry.mode} {entry.id}\t{path}\0" for path, entry in tree.items())
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        listing = rows.encode(errors="surrogateescape")
        root_git(root, "update-index", "-z", "--index-info", stdin=listing, env=index)
        tree_id = as_text(root_git(root, "write-tree", env=index))
    commit = ("commit-tree", "--no-gpg-sign", "-p", parents[0], "-p", parents[1], "-m", message)
    return as_text(root_git(root, *commit, tree_id, env=_COMMITTER))


def refuse_unsafe_paths(root: Path, commit: str) -> None:
    """Git knows every spelling of `.git` and `..` that some file system would fall for."""
    strict = ("-c", "core.protectHFS=true", "-c", "core.protectNTFS=true")
    with tempfile.TemporaryDirectory() as folder:
        try:
            index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
            root_git(root, *strict, "read-tree", commit, env=index)
        except GitError as error:
            raise NotesError(
                f"The remote holds a path that is not safe to write: {error.stderr!a}.\n"
                "Nothing was merged or pushed. Remove that path on the remote, then sync again."
            ) from None
