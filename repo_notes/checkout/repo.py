"""The code repo that a folder belongs to, and what identifies it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from repo_notes.errors import NotesError
from repo_notes.git import GitError, git, git_bytes, split_z

MAIN_BRANCHES = ("main", "master", "trunk", "develop")

# https://user:password@host:443/owner/name, or ssh://git@[::1]/owner/name
_URL = r"(?!file:)[\w+.-]+://(?:.*@)?(?P<host>\[.*?\]|[^/:]*)(?::\d*)?(?P<path>[^?#]*)"
# git@host:owner/name. A single letter before the colon is a Windows drive.
_SCP_ADDRESS = r"(?!file:)(?:[^/]*@)?(?P<host>[^/:\\]{2,}):(?P<path>.*)"


class Checkout:
    """A git work tree, or a plain folder. Git is asked for each fact only when it is first needed.

    `top` is its outermost folder. `common_dir` is the git folder that all worktrees of the clone
    share, or None outside git.
    """

    def __init__(self, top: Path, common_dir: Path | None = None) -> None:
        self.top = top
        self.common_dir = common_dir  # the git folder that its worktrees share; None outside git

    @property
    def is_git(self) -> bool:
        return self.common_dir is not None

    @property
    def home(self) -> Path:
        """One path that is the same for all worktrees of this clone, by which the config lists it.

        It is the top of the main worktree, or the git folder itself if that is not called `.git`,
        as in a bare clone. Outside git it is `top`.
        """
        if self.common_dir is None:
            return self.top
        if self.common_dir.name == ".git":
            return self.common_dir.parent
        return self.common_dir

    @cached_property
    def origin(self) -> str | None:
        """The URL of the remote `origin`, or else of the only remote, as `host/owner/name`.

        A remote on this machine gives its full path, and with no such remote it is None. One called
        `upstream` never counts: it is the repo that this one was forked from.
        """
        remotes = self.ask("remote", "-v") or ""
        urls = dict(re.findall(r"^(\S+)\t(.*) \(fetch\)", remotes, re.M))
        if len(urls) == 1 and "upstream" not in urls:
            [url] = urls.values()
        else:
            url = urls.get("origin")
        return normalise_remote(url, self.top) if url else None

    @cached_property
    def branch(self) -> str | None:
        """The name of the current branch; None when HEAD is detached."""
        ref = self.ask("symbolic-ref", "-q", "HEAD")
        return ref.removeprefix("refs/heads/") if ref else None

    @property
    def feature_branch(self) -> str | None:
        """The current branch's name; None on a main branch, such as `master`, or on no branch."""
        return None if self.branch in MAIN_BRANCHES else self.branch

    @cached_property
    def head(self) -> str | None:
        """The id of the current commit; None outside git, or before the first commit."""
        return self.ask("rev-parse", "-q", "--verify", "HEAD")

    @cached_property
    def is_shallow(self) -> bool:
        return self.common_dir is not None and (self.common_dir / "shallow").exists()

    @cached_property
    def first_commit(self) -> str | None:
        """The commit that the history starts with; None in a shallow clone, which lacks it."""
        if self.is_shallow:
            return None
        return self.ask("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")

    @property
    def is_clone(self) -> bool:
        """Whether the repo was made by `git clone`, going by the oldest entry in its reflog."""
        reflog = self.ask("reflog", "--format=%gs") or ""
        oldest_entry = reflog.rpartition("\n")[2]
        return "clone: " in oldest_entry

    def uncommitted(self) -> list[str]:
        """The files that are changed, deleted or new, by their path from the top."""
        status = self.ask("status", "--porcelain", "-z", "-uall", "--no-renames") or ""
        paths = [entry[3:] for entry in split_z(status)]  # after two status letters and a space
        return list(dict.fromkeys(paths))

    def has_commit(self, commit: str) -> bool:
        """Whether the repo has the commit with this full or short id.

        Anything but 7 to 64 hex digits, such as a branch's name, gives False and never reaches git.
        """
        if not re.fullmatch("[0-9a-f]{7,64}", commit):
            return False
        return self.ask("rev-parse", "-q", "--verify", f"{commit}^{{commit}}") is not None

    def has_any_commit(self, commits: Iterable[str]) -> bool:
        return any(self.has_commit(commit) for commit in commits)

    def refuse_if_damaged(self) -> None:
        """Raise `GitError`, with git's own reason, if git cannot read this repo's branches."""
        if self.is_git:
            git(self.top, "for-each-ref", "--count=1")

    def ask(self, *args: str) -> str | None:
        """Run git here and return what it prints; None if that is nothing, or if git fails."""
        if not self.is_git:
            return None
        try:
            return git(self.top, *args) or None
        except GitError:
            return None


def find_checkout(folder: Path) -> Checkout:
    """The work tree that `folder` lies in or, outside git, the folder itself."""
    folder = folder.resolve()
    try:
        output = git_bytes(folder, "rev-parse", "--show-toplevel", "--git-common-dir")
    except GitError as error:
        if "not a git repository" in error.stderr:
            return Checkout(folder)
        if "must be run in a work tree" in error.stderr:
            cause = f"{folder} is not in a work tree."
            raise NotesError(cause, "Go to a checkout first.") from None
        raise  # such as dubious ownership, which must not pass for a plain folder
    paths = os.fsdecode(output).removesuffix("\n").split("\n")
    if len(paths) > 2:
        cause = f"A folder in the path of the repo at {str(folder)!r} has a line break in its name."
        raise NotesError(cause, "Rename that folder.")
    top, common_dir = paths
    return Checkout(Path(top).resolve(), (folder / common_dir).resolve())


def normalise_remote(url: str, base: Path) -> str:
    """A remote's URL as `host/owner/name`, the same for ssh and https, with no user or password.

    A remote on this machine gives its full path; a relative one starts at the folder `base`.
    """
    url = re.sub(r"^[\w+.-]+::", "", url)  # the name of a remote helper
    remote = re.match(_URL, url) or re.match(_SCP_ADDRESS, url)
    if not remote:
        local_path = os.path.expanduser(url.removeprefix("file://"))
        return os.path.realpath(base / local_path).removesuffix("/.git")

    host = remote["host"].lower()
    host = re.sub(r"^(?:www|ssh|altssh)\.(?=.*\.)", "", host)  # ssh.github.com is github.com
    path = remote["path"].strip("/").lower().removesuffix(".git")
    # Azure DevOps and Bitbucket Server spell one repo's ssh and https paths differently.
    path = re.sub(r"^(?:v3|scm)/(?=.*/)|(?<=/)_git/", "", path)
    return f"{host}/{path}"
