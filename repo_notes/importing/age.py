"""How old each source file is, and which commit of the code it describes."""

from __future__ import annotations

import os
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.errors import NotesError
from repo_notes.git import git_bytes, split_z
from repo_notes.importing.source_files import SourceFile
from repo_notes.notes.dates import read_date
from repo_notes.notes.document import parse_document

_DATE_KEYS = ("updated", "last_updated", "lastUpdated", "modified", "last_modified", "lastmod")


class Age(NamedTuple):
    """When a source file last changed, and the commit that the code was at then."""

    day: date
    commit: str | None = None  # None: it describes the work tree as it is now


def source_ages(checkout: Checkout, files: list[SourceFile]) -> dict[Path, Age]:
    """For each file to import, by its path: the day it last changed and the code's commit then.

    The day comes from its front matter, else its last commit, else its modification time. The
    commit is the last that changed the file, if it is committed in this checkout and not edited
    since. Otherwise it is the code's at the end of that day: None for today, or if there was none.
    """
    today = date.today()
    committed = _ages_in_git(checkout, [file.path for file in files])
    commit_by_day: dict[date, str | None] = {today: None}
    ages = {}
    for file in files:
        last_change = committed.get(file.path) or Age(_day_of_last_write(file.path))
        day = _stated_day(file.text) or min(last_change.day, today)
        commit = last_change.commit
        if not commit:
            if day not in commit_by_day:
                commit_by_day[day] = _commit_at_end_of(checkout, day)
            commit = commit_by_day[day]
        ages[file.path] = Age(day, commit)
    return ages


def _stated_day(text: str) -> date | None:
    """The date under `updated`, `lastmod` or a similar key in the front matter; None if none."""
    document = parse_document(text)
    for key in _DATE_KEYS:
        if day := read_date(str(document.get(key))):
            return day
    return None


def _day_of_last_write(path: Path) -> date:
    return date.fromtimestamp(path.stat().st_mtime)


def _commit_at_end_of(checkout: Checkout, day: date) -> str | None:
    """The last commit of the current branch on or before `day`; None if there is none."""
    before = f"--before={day} 23:59:59"
    return checkout.ask("rev-list", "-1", "--first-parent", before, "HEAD", "--")


def _ages_in_git(checkout: Checkout, paths: list[Path]) -> dict[Path, Age]:
    """The day and id of each file's last commit, in this checkout or in any other git repo.

    For a file in another repo, only the day is given. One that is not in git, or that has
    uncommitted edits, is left out.
    """
    ages = {}
    for top, paths_there in _group_by_work_tree(paths).items():
        try:
            last_commits = _last_commits(top, paths_there)
        except NotesError:
            continue  # a repo with no commit, or one that git will not open
        for path, age in last_commits.items():
            # Another repo's commit says nothing about this code, so only its day is of use.
            ages[path] = age if top == checkout.top else Age(age.day)
    return ages


def _group_by_work_tree(paths: list[Path]) -> dict[Path, list[Path]]:
    """The files that lie in some git work tree, by the top folder of that tree."""
    top_by_folder = {folder: _work_tree_top(folder) for folder in {path.parent for path in paths}}
    grouped: dict[Path, list[Path]] = {}
    for path in paths:
        if top := top_by_folder[path.parent]:
            grouped.setdefault(top, []).append(path)
    return grouped


def _work_tree_top(folder: Path) -> Path | None:
    for candidate in (folder, *folder.parents):
        if os.path.exists(candidate / ".git"):
            return candidate
    return None


def _last_commits(top: Path, paths: list[Path]) -> dict[Path, Age]:
    """The day and id of the last commit that changed the text of each file in the work tree `top`.

    A file that is untracked or has uncommitted edits is left out. One that was only moved is as old
    as it was before, so it is followed to its old name.
    """
    wanted = _unedited_files(top, paths)
    if not wanted:
        return {}
    ages = {}
    for commit, day, changes in _markdown_history(top):
        under_old_names = {}
        for name, old_name in changes:
            if name in wanted:
                path = wanted.pop(name)
                ages[path] = Age(date.fromisoformat(day), commit)
                if old_name:
                    under_old_names[old_name] = path
        wanted.update(under_old_names)  # only now, since one commit may swap two names
    return ages


def _unedited_files(top: Path, paths: list[Path]) -> dict[str, Path]:
    """Those of `paths` that git tracks and that have no uncommitted edit.

    Each key is the file's path relative to `top`, the top of its work tree.
    """
    within = os.path.relpath(os.path.commonpath(paths), top)
    status = git_bytes(top, "status", "--porcelain", "-z", "-uno", "--no-renames", "--", within)
    edited = {entry[len("XY ") :] for entry in split_z(os.fsdecode(status))}
    tracked = set(split_z(os.fsdecode(git_bytes(top, "ls-files", "-z", "--", within))))
    files = {}
    for path in paths:
        name = path.relative_to(top).as_posix()
        if name in tracked and name not in edited:
            files[name] = path
    return files


def _markdown_history(top: Path) -> Iterator[tuple[str, str, Iterator[tuple[str, str]]]]:
    """Yield (id, day, files) for each commit in the work tree `top` that adds or changes Markdown.

    The newest comes first, and the day is `YYYY-MM-DD`. Each file is (name, old name), where the
    old name is empty unless the file was renamed with no change to its text.
    """
    layout = ("--format=%x01%H %ad", "--date=short", "-z", "--name-status")
    # -M100% shows a file as renamed only if its text stayed the same.
    selection = ("-M100%", "--root", "--diff-filter=AMRT", "HEAD")
    # Every Markdown file, because a source file may have been moved from anywhere.
    patterns = (":(icase)*.md", ":(icase)*.markdown")
    env = {"GIT_LITERAL_PATHSPECS": "0"}
    log = git_bytes(top, "log", *layout, *selection, "--", *patterns, env=env)
    for record in os.fsdecode(log).split("\x01")[1:]:
        header, *fields = record.removesuffix("\0").split("\0")
        commit, day = header.split()
        yield commit, day, _changed_files(fields)


def _changed_files(fields: list[str]) -> Iterator[tuple[str, str]]:
    """Yield (name, old name) for each file in git's `--name-status -z` output for one commit.

    `fields` is that output split at NULs. The old name is empty unless the file was renamed.
    """
    remaining = iter(fields)
    for status in remaining:
        is_rename = status.strip().startswith("R")
        old_name = next(remaining) if is_rename else ""
        name = next(remaining)
        yield name, old_name
