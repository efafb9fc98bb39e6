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
    """What was recently done to the code."""

    commits: list[str]  # short id and subject, newest first
    files: list[str]  # changed by those commits
    uncommitted: list[str]
    changes: dict[str, str]  # by file, the changed lines and the definitions that they are in


def recent_work(checkout: Checkout, since: float) -> Work:
    """The branch's commits, or else the user's since the last save, and what is uncommitted.

    `since` is the Unix time of the last save, or 0 if there was none.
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


def _branch_commits(checkout: Checkout) -> list[str]:
    """The commits of a feature branch that are on no main branch, local or remote."""
    if checkout.branch in MAIN_BRANCHES:
        return []
    patterns = [f"refs/heads/{name}" for name in MAIN_BRANCHES]
    patterns += [f"refs/remotes/*/{name}" for name in (*MAIN_BRANCHES, "HEAD")]
    exclusions = checkout.ask("for-each-ref", "--format=^%(refname)", *patterns)
    if not exclusions:
        return []
    return _log(checkout, "--no-merges", *exclusions.split())


def _own_commits(checkout: Checkout, since: float) -> list[str]:
    """The user's commits since that time; everyone's when git does not know who the user is."""
    start = since or time.time() - _FIRST_SAVE_SECONDS
    limits = ["--no-merges", f"--since=@{int(start)}", "--fixed-strings", "--regexp-ignore-case"]
    for key in ("user.email", "user.name"):
        if author := checkout.ask("config", key):
            limits.append(f"--author={author}")
    return _log(checkout, *limits)


def _log(checkout: Checkout, *limits: str) -> list[str]:
    log = checkout.ask("log", f"-{_MAX_COMMITS}", "--format=%h %s", "HEAD", *limits, "--")
    return log.split("\n") if log else []


def _patch(checkout: Checkout, command: tuple[str, ...], files: list[str]) -> str:
    """The diff that a git command gives for these files; empty if git is slow or fails.

    A brief can do without it: it only ranks the note lines that are quoted.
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
    """The hunks of each file in a patch, joined where several commits changed it."""
    by_file: dict[str, str] = {}
    for diff in f"\n{patch}".split("\ndiff --git ")[1:]:
        header, _, hunks = diff.partition("\n@@ ")
        path_twice = header.partition("\n")[0]  # "path path", and a path may hold spaces
        path = path_twice[: len(path_twice) // 2]
        by_file[path] = by_file.get(path, "") + f"\n{hunks}"
    return by_file
