"""How old each source file is, and which commit of the code it describes."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.errors import NotesError
from repo_notes.git import git_bytes
from repo_notes.importing.source_files import SourceFile
from repo_notes.notes.dates import read_date
from repo_notes.notes.document import parse_document

_DATE_KEYS = ("updated", "last_updated", "lastUpdated", "modified", "last_modified", "lastmod")


class Age(NamedTuple):
    day: date
    commit: str | None = None  # None: it describes the work tree as it is now


def source_ages(checkout: Checkout, files: list[SourceFile]) -> dict[Path, Age]:
    """A date that the file states, else that of its last commit, else of its last write."""
    ages: dict[Path, Age] = {}
    for holder, paths in _by_checkout(file.path for file in files).items():
        with suppress(NotesError):  # a repo with no commit, or one that git will not open
            for path, age in _last_commits(holder, paths).items():
                ages[path] = age if holder == checkout.top else Age(age.day)
    commit_on: dict[date, str | None] = {date.today(): None}
    for file in files:
        document = parse_document(file.text)
        stated = (read_date(str(document.get(key))) for key in _DATE_KEYS)
        known = ages.get(file.path) or Age(date.fromtimestamp(file.path.stat().st_mtime))
        day = next(filter(None, stated), min(known.day, date.today()))
        if not known.commit and day not in commit_on:
            before = f"--before={day} 23:59:59"
            commit_on[day] = checkout.ask("rev-list", "-1", "--first-parent", before, "HEAD", "--")
        ages[file.path] = Age(day, known.commit or commit_on[day])
    return ages


def _by_checkout(paths: Iterable[Path]) -> dict[Path, list[Path]]:
    """The files that lie in some git work tree, by its top."""
    grouped: dict[Path, list[Path]] = {}
    tops: dict[Path, Path | None] = {}
    for path in paths:
        if path.parent not in tops:
            tops[path.parent] = next((f for f in path.parents if os.path.exists(f / ".git")), None)
        if top := tops[path.parent]:
            grouped.setdefault(top, []).append(path)
    return grouped


def _last_commits(top: Path, paths: list[Path]) -> dict[Path, Age]:
    """For each file that is as git has it, the last commit that changed its text."""
    within = os.path.relpath(os.path.commonpath(paths), top)
    status = git_bytes(top, "status", "--porcelain", "-z", "-uno", "--no-renames", "--", within)
    edited = {entry[3:] for entry in os.fsdecode(status).split("\0")}
    tracked = set(os.fsdecode(git_bytes(top, "ls-files", "-z", "--", within)).split("\0")) - edited
    wanted = {name: path for path in paths if (name := path.relative_to(top).as_posix()) in tracked}
    ages = {}
    shape = (
        "--format=%x01%H %ad",
        "--date=short",
        "-z",
        "--name-status",
        "-M100%",
        "--root",
        "--diff-filter=AMRT",
    )
    # Every Markdown file, because a note that was only moved is as old as it was before.
    patterns = (":(icase)*.md", ":(icase)*.markdown")
    log = wanted and git_bytes(
        top, "log", *shape, "HEAD", "--", *patterns, env={"GIT_LITERAL_PATHSPECS": "0"}
    )
    for record in os.fsdecode(log or b"").split("\x01")[1:]:
        header, *rest = record.split("\0")
        commit, day = header.split()
        fields, moved = iter(rest[:-1]), {}
        for change in fields:
            old = next(fields) if change.strip().startswith("R") else ""
            if path := wanted.pop(next(fields), None):
                ages[path] = Age(date.fromisoformat(day), commit)
                moved[old] = path
        wanted.update(moved)
    return ages
