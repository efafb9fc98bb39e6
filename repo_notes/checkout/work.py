"""The work that a save is about: recent commits and uncommitted changes."""

from __future__ import annotations

import time
from typing import NamedTuple

from repo_notes.checkout.repo import MAIN_BRANCHES, Checkout
from repo_notes.git import GitError, git, split_z

_MAX_COMMITS = 30
_FIRST_SAVE_SECONDS = 7 * 24 * 60 * 60  # how far back a repo's first save looks
_MAX_PATCHED_FILES = 300
_PATCH_TIMEOUT_SECONDS = 3
_PATCH_OPTIONS = ("-p", "-U0", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-prefix")
# Git heads a hunk with the last unindented line, which would give a method's class instead.
# This setting lets an indented definition be the heading too.
_HUNK_HEADING_SETTING = (
    "diff.default.xfuncname=^([[:alpha:]_$].*"
    "|[ \t]+([a-z()]+ )*(def|fn|fun|func|function|class|public|private|protected) .*)$"
)


class Work(NamedTuple):
    """Recent commits to the code and uncommitted changes, with their files and diffs."""

    commits: list[str]  # short id and subject, newest first
    files: list[str]  # changed by those commits
    uncommitted: list[str]
    changes: dict[str, str]  # by file, the changed lines and the definitions that they are in

    @property
    def all_files(self) -> set[str]:
        """Every file that the work changed, committed or not."""
        return {*self.files, *self.uncommitted}


def recent_work(checkout: Checkout, since: float) -> Work:
    """The commits and the uncommitted changes that a save should describe; empty outside git.

    The commits are those that only the feature branch has or, with none, the user's own since the
    last save. `since` is the Unix time of that save; 0 means there was none, and looks back a week.
    """
    if not checkout.is_git:
        return Work([], [], [], {})
    commits = _branch_commits(checkout) or _own_commits(checkout, since)
    ids = [commit.split()[0] for commit in commits]
    show_commits = ("show", "--format=", "-m", "--first-parent", *ids)
    files = []
    if commits:
        names = checkout.ask(*show_commits, "--name-only", "--no-renames", "-z", "--") or ""
        files = list(dict.fromkeys(split_z(names)))
    uncommitted = checkout.uncommitted()
    patch = _patch(checkout, show_commits, files)
    patch += _patch(checkout, ("diff-index", "HEAD"), uncommitted)
    return Work(commits, files, uncommitted, _hunks_by_file(patch))


def start_of_work(since: float) -> float:
    """The Unix time from which work counts: `since`, that of the last save, or for 0 a week ago."""
    return since or time.time() - _FIRST_SAVE_SECONDS


def unmerged_changes(checkout: Checkout, tip: str, work: Work) -> dict[str, str]:
    """By file, the hunks of what the commit `tip` changed since its history left HEAD's.

    Empty if the clone lacks that commit, or if `work` changed none of those files.
    """
    diff = ("diff", f"HEAD...{tip}")
    files = split_z(checkout.ask(*diff, "--name-only", "--no-renames", "-z", "--") or "")
    if work.changes.keys().isdisjoint(files):
        return {}
    return _hunks_by_file(_patch(checkout, diff, files))


def _branch_commits(checkout: Checkout) -> list[str]:
    """The current branch's commits that are on no main branch, local or remote.

    Each is a short id and a subject, newest first. Empty on a main branch, or if the repo has none.
    """
    if checkout.branch in MAIN_BRANCHES:
        return []
    patterns = [f"refs/heads/{name}" for name in MAIN_BRANCHES]
    patterns += [f"refs/remotes/*/{name}" for name in (*MAIN_BRANCHES, "HEAD")]
    exclusions = checkout.ask("for-each-ref", "--format=^%(refname)", *patterns)
    if not exclusions:
        return []
    return _log(checkout, "--no-merges", *exclusions.split())


def _own_commits(checkout: Checkout, since: float) -> list[str]:
    """The user's commits since the Unix time `since`, or for 0, in the last week.

    Each is a short id and a subject, newest first. When git does not know who the user is,
    everyone's commits count.
    """
    start = start_of_work(since)
    limits = ["--no-merges", f"--since=@{int(start)}", "--fixed-strings", "--regexp-ignore-case"]
    for key in ("user.email", "user.name"):
        if author := checkout.ask("config", key):
            limits.append(f"--author={author}")
    return _log(checkout, *limits)


def _log(checkout: Checkout, *limits: str) -> list[str]:
    """The short id and subject of HEAD's latest commits. `limits` are arguments for `git log`."""
    log = checkout.ask("log", f"-{_MAX_COMMITS}", "--format=%h %s", "HEAD", *limits, "--")
    return log.split("\n") if log else []


def hunks_of(checkout: Checkout, command: tuple[str, ...], files: list[str]) -> dict[str, str]:
    """The hunks that a git `command` such as `("diff-index", "HEAD")` has for each of these files.

    Of very many files, only the first are compared. Empty if git is slow or fails.
    """
    return _hunks_by_file(_patch(checkout, command, files))


def _patch(checkout: Checkout, command: tuple[str, ...], files: list[str]) -> str:
    """The diff of these files from a git `command`, such as `("diff-index", "HEAD")`.

    Empty if git is slow or fails. A brief can do without the diff, which only serves to rank the
    note lines that it quotes.
    """
    if not files:
        return ""
    paths = files[:_MAX_PATCHED_FILES]
    args = ("-c", _HUNK_HEADING_SETTING, *command, *_PATCH_OPTIONS, "--", *paths)
    try:
        return git(checkout.top, *args, timeout=_PATCH_TIMEOUT_SECONDS) + "\n"
    except GitError:
        return ""


def _hunks_by_file(patch: str) -> dict[str, str]:
    """Split a `--no-prefix` git diff into the text of each file's hunks, by the file's path.

    Where several commits changed a file, their hunks are joined.
    """
    by_file: dict[str, str] = {}
    for diff in f"\n{patch}".split("\ndiff --git ")[1:]:
        header, _, hunks = diff.partition("\n@@ ")
        path_twice = header.partition("\n")[0]  # "path path", and a path may hold spaces
        path = path_twice[: len(path_twice) // 2]
        by_file[path] = by_file.get(path, "") + f"\n{hunks}"
    return by_file
