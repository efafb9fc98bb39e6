"""A notes root as a git repo."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from repo_notes.errors import NotesError
from repo_notes.git import as_text, git_bytes, read_objects, split_z

# The user's own git set-up must neither hide a note nor change its bytes.
_SETTINGS = (
    "-c", f"core.excludesFile={os.devnull}",
    "-c", f"core.attributesFile={os.devnull}",
    "-c", "core.autocrlf=false",
    "-c", "core.safecrlf=false",
)  # fmt: skip
_TEMPORARY_REF = b"refs/repo-notes/pending"  # fast-import can only commit to a ref


def root_git(root: Path, *args: str, **options: Any) -> bytes:
    """Run git on this root, never on a repo that happens to lie above it, and return its output.

    `options`, such as `stdin` and `ok`, are passed to `git_bytes`. A failure raises `GitError`.
    """
    return git_bytes(root, "--git-dir=.git", "--work-tree=.", *_SETTINGS, *args, **options)


def root_head(root: Path) -> str | None:
    """The id of the root's current commit; None before its first."""
    head = root_git(root, "rev-parse", "-q", "--verify", "HEAD", ok=(0, 1))
    return as_text(head) or None


def is_repo(root: Path) -> bool:
    return (root / ".git").exists()


def git_dir(root: Path) -> Path:
    """The root's `.git` folder or, where `.git` is a file, the folder that it points to."""
    if (root / ".git").is_file():
        return Path(as_text(root_git(root, "rev-parse", "--absolute-git-dir")))
    return root / ".git"


def create_root(root: Path) -> None:
    """Make `root` a git repo that only this user can enter. Safe to repeat."""
    root.parent.mkdir(parents=True, exist_ok=True)
    root.mkdir(mode=0o700, exist_ok=True)
    if not (git_dir(root) / "objects").exists():
        git_bytes(root, "-c", "init.defaultBranch=main", "init", "-q", "--template=")
    root.chmod(0o700)


def refuse_unfinished_merge(root: Path) -> None:
    """Raise `NotesError` if a git merge or rebase is under way in the root."""
    for marker in ("MERGE_HEAD", "rebase-merge"):
        if (git_dir(root) / marker).exists():
            cause = f"A merge or rebase is under way in {root}."
            raise NotesError(cause, "Finish or abort it first.")


def read_blobs(root: Path, commit: str | None, paths: Iterable[str]) -> dict[str, bytes]:
    """The content of each of these files in `commit`, by its path from the top of the root.

    A file that the commit lacks is left out. With no commit, the result is empty.
    """
    if not commit:
        return {}
    wanted = list(paths)
    objects = read_objects(partial(root_git, root), [f"{commit}:{path}" for path in wanted])
    blobs = {}
    for path, found in zip(wanted, objects):
        if found and found.kind == "blob":
            blobs[path] = found.content
    return blobs


def uncommitted(root: Path, *folders: str) -> list[str]:
    """The files in these folders that are changed, new or deleted, apart from ignored ones.

    `folders` and the results are paths from the top of the root. With no folders, all of it counts.
    """
    return [
        path
        for path, is_ignored in uncommitted_or_ignored(root, *folders).items()
        if not is_ignored
    ]


def uncommitted_or_ignored(root: Path, *folders: str) -> dict[str, bool]:
    """The changed, new, deleted and ignored files in these folders, as `{path: is ignored}`.

    Paths are from the top of the root, and only the root's own ignore rules count.
    """
    options = ("--porcelain", "-z", "-uall", "--ignored", "--no-renames")
    status = as_text(root_git(root, "status", *options, "--", *folders))
    # An entry is two status letters, a space and the path. "!!" means ignored.
    return {entry[3:]: entry[0] == "!" for entry in split_z(status)}


def write_commit(
    root: Path, parents: list[str], files: Mapping[str, bytes | None], message: str
) -> str:
    """Store a commit in git and return its id, without changing a branch, the index or a file.

    `parents` has up to two commit ids. The commit is the first of them with `files` written, or
    deleted where the content is None. Their paths are from the top of the root.
    """
    timestamp = f"{int(time.time())} {time.strftime('%z')}"
    stream = [
        b"commit %b\n" % _TEMPORARY_REF,
        b"mark :1\n",
        f"committer repo-notes <repo-notes@localhost> {timestamp}\n".encode(),
        _data_command(message.replace("\0", "").encode(errors="replace") + b"\n"),
    ]
    for keyword, parent in zip(("from", "merge"), parents):
        stream.append(f"{keyword} {parent}\n".encode())
    for path, content in files.items():
        if content is None:
            stream.append(b"D %b\n" % _quoted_path(path))
        else:
            stream.append(b"M 100644 inline %b\n" % _quoted_path(path))
            stream.append(_data_command(content))
    stream += [
        b"\nget-mark :1\n",  # prints the commit's id
        b"reset %b\n" % _TEMPORARY_REF,  # leaves no ref behind, and so no ref lock after a kill
        b"\ndone\n",
    ]
    return as_text(root_git(root, "fast-import", "--quiet", "--done", stdin=b"".join(stream)))


def _data_command(content: bytes) -> bytes:
    """`content` as a `data` command for `git fast-import`: its length, then its bytes."""
    return b"data %d\n%b\n" % (len(content), content)


def _quoted_path(path: str) -> bytes:
    """The path in quotes for fast-import, with every byte as an octal escape."""
    escapes = [b"\\%03o" % byte for byte in path.encode()]
    return b'"%b"' % b"".join(escapes)


def own_dir(root: Path) -> Path:
    """The root's `.git/repo-notes/`, which holds the lock, any unfinished save and save times."""
    return git_dir(root) / "repo-notes"
