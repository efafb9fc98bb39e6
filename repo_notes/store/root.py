"""A notes root as a git repo."""

from __future__ import annotations

import os
from collections.abc import Iterable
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


def root_git(root: Path, *args: str, **options: Any) -> bytes:
    """Run git on this root, and never on a repo that happens to lie above it."""
    return git_bytes(root, "--git-dir=.git", "--work-tree=.", *_SETTINGS, *args, **options)


def root_head(root: Path) -> str | None:
    return as_text(root_git(root, "rev-parse", "-q", "--verify", "HEAD", ok=(0, 1))) or None


def is_repo(root: Path) -> bool:
    return (root / ".git").exists()


def git_dir(root: Path) -> Path:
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
    if any((git_dir(root) / name).exists() for name in ("MERGE_HEAD", "rebase-merge")):
        raise NotesError(f"A merge or rebase is under way in {root}. Finish or abort it first.")


def read_blobs(root: Path, commit: str | None, paths: Iterable[str]) -> dict[str, bytes]:
    """What `commit` holds at each of these paths; a path that it lacks is left out."""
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
    """The paths in these folders whose file differs from the last commit, or may."""
    return [path for path, is_ignored in out_of_git(root, *folders).items() if not is_ignored]


def out_of_git(root: Path, *folders: str) -> dict[str, bool]:
    """The uncommitted paths, each with whether the root's own ignore rules cover it."""
    shape = ("--porcelain", "-z", "-uall", "--ignored", "--no-renames")
    status = as_text(root_git(root, "status", *shape, "--", *folders))
    return {entry[3:]: entry[0] == "!" for entry in split_z(status)}
