"""The code repo that a folder belongs to, and what identifies it."""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path

from repo_notes.errors import NotesError
from repo_notes.git import GitError, git, split_z

MAIN_BRANCHES = ("main", "master", "trunk", "develop")


class Checkout:
    """A work tree, or a plain folder. Each fact costs a git call, so it waits to be needed."""

    def __init__(self, top: Path, common_dir: Path | None = None) -> None:
        self.top = top
        self.common_dir = common_dir

    @property
    def is_git(self) -> bool:
        return self.common_dir is not None

    @property
    def home(self) -> Path:
        """The path that all worktrees of this clone share."""
        if self.common_dir is None:
            return self.top
        return self.common_dir.parent if self.common_dir.name == ".git" else self.common_dir

    @cached_property
    def origin(self) -> str | None:
        """`origin`, or else the only remote, unless that is a fork's `upstream`."""
        urls = dict(re.findall(r"^(\S+)\t(.*) \(fetch\)", self.ask("remote", "-v") or "", re.M))
        only = next(iter(urls)) if len(urls) == 1 and "upstream" not in urls else "origin"
        url = urls.get(only)
        return normalise_remote(url, self.top) if url else None

    @cached_property
    def branch(self) -> str | None:
        ref = self.ask("symbolic-ref", "-q", "HEAD")
        return ref.removeprefix("refs/heads/") if ref else None

    @property
    def feature_branch(self) -> str | None:
        return None if self.branch in MAIN_BRANCHES else self.branch

    @cached_property
    def head(self) -> str | None:
        return self.ask("rev-parse", "-q", "--verify", "HEAD")

    @cached_property
    def is_shallow(self) -> bool:
        return self.common_dir is not None and (self.common_dir / "shallow").exists()

    @cached_property
    def first_commit(self) -> str | None:
        """None in a shallow clone, whose oldest commit is not the first."""
        if self.is_shallow:
            return None
        return self.ask("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")

    @property
    def is_clone(self) -> bool:
        """Whether it began with `git clone`, as far as the reflog still tells."""
        return "clone: " in (self.ask("reflog", "--format=%gs") or "").rpartition("\n")[2]

    def uncommitted(self) -> list[str]:
        """The files that are changed, deleted or new, from the top."""
        status = self.ask("status", "--porcelain", "-z", "-uall", "--no-renames")
        return list(dict.fromkeys(entry[3:] for entry in split_z(status or "")))

    def has_commit(self, commit: str) -> bool:
        is_hex = re.fullmatch("[0-9a-f]{7,64}", commit)
        return bool(is_hex and self.ask("rev-parse", "-q", "--verify", f"{commit}^{{commit}}"))

    def ask(self, *args: str) -> str | None:
        """Git's answer, or None where it has none."""
        try:
            return (git(self.top, *args) or None) if self.is_git else None
        except GitError:
            return None


def find_checkout(folder: Path) -> Checkout:
    folder = folder.resolve()
    try:
        top, common_dir = git(folder, "rev-parse", "--show-toplevel", "--git-common-dir").split(
            "\n"
        )
    except GitError as error:
        if "not a git repository" in error.stderr:
            return Checkout(folder)
        if "must be run in a work tree" in error.stderr:
            raise NotesError(f"{folder} is not in a work tree. Go to a checkout first.") from None
        raise  # such as dubious ownership, which must not pass for a plain folder
    return Checkout(Path(top).resolve(), (folder / common_dir).resolve())


def normalise_remote(url: str, base: Path) -> str:
    """`host/owner/name` whether cloned by ssh or https, and never a user name or password."""
    url = re.sub(r"^[\w+.-]+::", "", url)  # the name of a remote helper
    with_scheme = re.match(r"(?!file:)[\w+.-]+://(?:.*@)?(\[.*?\]|[^/:]*)(?::\d*)?([^?#]*)", url)
    remote = with_scheme or re.match(r"(?!file:)(?:[^/]*@)?([^/:\\]{2,}):(.*)", url)
    if not remote:
        local = os.path.realpath(base / os.path.expanduser(url.removeprefix("file://")))
        return local.removesuffix("/.git")
    host = re.sub(r"^(?:www|ssh|altssh)\.(?=.*\.)", "", remote.group(1).lower())
    path = remote.group(2).strip("/").lower().removesuffix(".git")
    # Azure DevOps and Bitbucket Server spell one repo's ssh and https paths differently.
    return f"{host}/{re.sub(r'^(?:v3|scm)/(?=.*/)|(?<=/)_git/', '', path)}"
