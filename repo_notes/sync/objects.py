"""A root's trees and blobs, read and written without touching its files or its index."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.git import GitError, GitObject, as_text, config_options, read_objects, split_z
from repo_notes.store.root import root_git

_OBJECTS_PER_CALL = 100
_REGULAR_FILE_MODE = "100644"
_COMMITTER = {
    "GIT_AUTHOR_NAME": "repo-notes",
    "GIT_AUTHOR_EMAIL": "repo-notes@localhost",
    "GIT_COMMITTER_NAME": "repo-notes",
    "GIT_COMMITTER_EMAIL": "repo-notes@localhost",
}


class TreeEntry(NamedTuple):
    """What a git tree holds at one path."""

    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        """Whether it is a regular file, executable or not, rather than a symlink or a submodule."""
        return self.mode.startswith("100")


RootTree = dict[str, TreeEntry]  # by path from the top of the root


def git_listing(root: Path, *args: str, stdin: bytes = b"") -> list[str]:
    """Run git in `root`, and return its output split at NULs. `args` must include `-z`.

    A name that is not UTF-8 keeps its bytes, as surrogate escapes.
    """
    output = root_git(root, "--no-replace-objects", *args, stdin=stdin)
    return split_z(output.decode(errors="surrogateescape"))


def read_tree(root: Path, commit: str | None) -> RootTree:
    """The mode and object id of every file in `commit`, by path. Empty if `commit` is None."""
    if not commit:
        return {}
    tree = {}
    for row in git_listing(root, "ls-tree", "-rz", commit):
        details, _, path = row.partition("\t")
        mode, _kind, object_id = details.split()
        tree[path] = TreeEntry(mode, object_id)
    return tree


def stream_objects(root: Path, ids: Sequence[str]) -> Iterator[GitObject]:
    """Yield the git object with each of these ids, in order. Raises if one is missing.

    They are read in batches, so that only a few are in memory at a time.
    """
    run_git = partial(root_git, root, "--no-replace-objects")
    for start in range(0, len(ids), _OBJECTS_PER_CALL):
        batch = ids[start : start + _OBJECTS_PER_CALL]
        for name, found in zip(batch, read_objects(run_git, batch)):
            if found is None:
                raise NotesError(f"Object {name} is missing from {root}.", "Run `git fsck` there.")
            yield found


def read_entries(root: Path, entries: Sequence[TreeEntry | None]) -> list[bytes | None]:
    """The content of each entry, in order, with None for each that is not a regular file."""
    files = [entry for entry in entries if entry and entry.is_file]
    objects = stream_objects(root, [file.id for file in files])
    contents = {file: blob.content for file, blob in zip(files, objects)}
    return [contents.get(entry) if entry else None for entry in entries]


def write_blob(root: Path, content: bytes) -> TreeEntry:
    """Store a file's content in git, and return the entry that a tree needs for it."""
    blob_id = as_text(root_git(root, "hash-object", "-w", "--stdin", stdin=content))
    return TreeEntry(_REGULAR_FILE_MODE, blob_id)


def write_merge_commit(root: Path, tree: RootTree, ours: str, theirs: str, message: str) -> str:
    """Store a commit of `tree` with these two parents, and return its id. No branch moves."""
    rows = "".join(f"{entry.mode} {entry.id}\t{path}\0" for path, entry in tree.items())
    listing = rows.encode(errors="surrogateescape")
    with _temporary_index() as env:
        root_git(root, "update-index", "-z", "--index-info", stdin=listing, env=env)
        tree_id = as_text(root_git(root, "write-tree", env=env))
    options = ("--no-gpg-sign", "-p", ours, "-p", theirs, "-m", message)
    return as_text(root_git(root, "commit-tree", *options, tree_id, env=_COMMITTER))


def refuse_unsafe_paths(root: Path, commit: str) -> None:
    """Raise if the commit holds a path that would lead into `.git` or out of the root.

    Git does the check, since it knows every spelling of `.git` and `..` on every file system.
    """
    strict = config_options(["core.protectHFS=true", "core.protectNTFS=true"])
    try:
        with _temporary_index() as env:
            root_git(root, *strict, "read-tree", commit, env=env)
    except GitError as error:
        raise NotesError(
            f"The remote holds a path that is not safe to write: {error.stderr!a}.",
            "Nothing was merged or pushed. Remove that path on the remote, then sync again.",
        ) from None


@contextmanager
def _temporary_index() -> Iterator[dict[str, str]]:
    """The environment that makes git use an empty index in place of the root's own."""
    with tempfile.TemporaryDirectory() as folder:
        yield {"GIT_INDEX_FILE": str(Path(folder, "index"))}
