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
    """The age of each file, by its path.

    The day is the one that the file states, else that of its last commit, else of its last write.
    The commit is the file's own if it is committed in this checkout, else the code's on that day.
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
    """The day of the last change that the front matter gives, under any of the usual keys."""
    document = parse_document(text)
    for key in _DATE_KEYS:
        if day := read_date(str(document.get(key))):
            return day
    return None


def _day_of_last_write(path: Path) -> date:
    return date.fromtimestamp(path.stat().st_mtime)


def _commit_at_end_of(checkout: Checkout, day: date) -> str | None:
    before = f"--before={day} 23:59:59"
    return checkout.ask("rev-list", "-1", "--first-parent", before, "HEAD", "--")


def _ages_in_git(checkout: Checkout, paths: list[Path]) -> dict[Path, Age]:
    """The ages of the files that are committed, in this checkout or in any other git repo."""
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
    """The last commit that changed the text of each file. One with uncommitted edits is left out.

    A file that was only moved is as old as it was before, so it is followed to its old name.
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
    """Those of `paths` that git tracks and that have no uncommitted edit, by their name in git."""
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
    """The id, day and changed files of each commit that touches Markdown, newest first."""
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
    """Each file's name in `--name-status -z` output, with its old name if it was renamed."""
    remaining = iter(fields)
    for status in remaining:
        is_rename = status.strip().startswith("R")
        old_name = next(remaining) if is_rename else ""
        name = next(remaining)
        yield name, old_name
