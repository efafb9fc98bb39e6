"""The work that a save is about: recent commits and uncommitted changes."""

from __future__ import annotations

import time
from typing import NamedTuple

from repo_notes.checkout.repo import MAIN_BRANCHES, Checkout
from repo_notes.git import GitError, git, split_z

MAX_COMMITS = 30
FIRST_SAVE_DAYS = 7
_PATCH = ("-p", "-U0", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-prefix")
# Git heads a hunk with the last unindented line, which would give a method's class instead.
_HEADING = (
    "diff.default.xfuncname=^([[:alpha:]_$].*"
    "|[ \t]+([a-z()]+ )*(def|fn|fun|func|function|class|public|private|protected) .*)$"
)
_MAX_PATCHED_FILES = 300


class Work(NamedTuple):
    commits: list[str]  # short id and subject, newest first
    files: list[str]  # changed by those commits
    uncommitted: list[str]
    changes: dict[str, str]  # by file, the changed lines and the definitions that they are in


def recent_work(checkout: Checkout, since: float) -> Work:
    """The branch's commits, or else the user's since the last save, and what is uncommitted."""
    if not checkout.is_git:
        return Work([], [], [], {})
    commits = _branch_commits(checkout) or _own_commits(checkout, since)
    ids = [commit.split()[0] for commit in commits]
    show = ("show", "--format=", "-m", "--first-parent", *ids)
    listed = checkout.ask(*show, "--name-only", "--no-renames", "-z", "--") if ids else None
    files = list(dict.fromkeys(split_z(listed or "")))
    uncommitted = checkout.uncommitted()
    patch = _patch(checkout, show, files) + _patch(checkout, ("diff-index", "HEAD"), uncommitted)
    return Work(commits, files, uncommitted, _by_file(patch))


def _branch_commits(checkout: Checkout) -> list[str]:
    if checkout.branch in MAIN_BRANCHES:
        return []
    wanted = [f"refs/{kind}/{name}" for kind in ("heads", "remotes/*") for name in MAIN_BRANCHES]
    mains = checkout.ask("for-each-ref", "--format=^%(refname)", *wanted, "refs/remotes/*/HEAD")
    return _log(checkout, "--no-merges", *mains.split()) if mains else []


def _own_commits(checkout: Checkout, since: float) -> list[str]:
    start = int(since or time.time() - FIRST_SAVE_DAYS * 86400)
    people = [checkout.ask("config", key) for key in ("user.email", "user.name")]
    authors = [f"--author={person}" for person in people if person]
    return _log(checkout, "--no-merges", f"--since=@{start}", "-F", "-i", *authors)


def _log(checkout: Checkout, *limits: str) -> list[str]:
    log = checkout.ask("log", f"-{MAX_COMMITS}", "--format=%h %s", "HEAD", *limits, "--")
    return log.split("\n") if log else []


def _patch(checkout: Checkout, command: tuple[str, ...], files: list[str]) -> str:
    """Only ranks the lines that a brief quotes, so a slow or failing diff is left out."""
    args = ("-c", _HEADING, *command, *_PATCH, "--", *files[:_MAX_PATCHED_FILES])
    try:
        return git(checkout.top, *args, timeout=3) + "\n" if files else ""
    except GitError:
        return ""


def _by_file(patch: str) -> dict[str, str]:
    changes: dict[str, str] = {}
    for change in f"\n{patch}".split("\ndiff --git ")[1:]:
        header, _, hunks = change.partition("\n@@ ")
        twice = header.partition("\n")[0]
        path = twice[: len(twice) // 2]
        changes[path] = f"{changes.get(path, '')}\n{hunks}"
    return changes
