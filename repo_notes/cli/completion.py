"""Shell completion of the names of notes, workstreams and repos."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import click

from repo_notes.errors import NotesError
from repo_notes.notes.kinds import WORKSTREAMS, workstream_of
from repo_notes.store.locate import find_repo
from repo_notes.store.named_repos import named_repo, repo_names
from repo_notes.store.reader import list_notes

Completer = Callable[[click.Context, click.Parameter, str], list[str]]


def note_names(*, archived: bool = False) -> Completer:
    """A `shell_complete` callback that offers the current repo's notes and workstreams.

    It offers their paths and, once something is typed, their last parts too, such as `auth.md`.
    With `archived`, it offers the archived notes instead, and after `--repo` that repo's.
    """

    def complete(context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
        paths = _paths(archived, context.params.get("repo") or "")
        folders = {f"{WORKSTREAMS}/{name}" for name in map(workstream_of, paths) if name}
        short = {path.rpartition("/")[2] for path in [*paths, *folders]} if typed else set()
        return sorted(name for name in {*paths, *folders, *short} if name.startswith(typed))

    return complete


def workstream_names(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    """A `shell_complete` callback: the current repo's workstreams that start with `typed`."""
    names = {name for name in map(workstream_of, _paths(archived=False)) if name}
    return sorted(name for name in names if name.startswith(typed))


def tracked_repo_names(
    _context: click.Context, _parameter: click.Parameter, typed: str
) -> list[str]:
    """A `shell_complete` callback: the names of the tracked repos that start with `typed`."""
    try:
        return [name for name in repo_names() if name.startswith(typed)]
    except (NotesError, OSError):
        return []


def _paths(archived: bool, repo_name: str = "") -> list[str]:
    """The paths of a repo's notes, or its archived ones; empty if listing fails.

    With no `repo_name`, it is the current repo.
    """
    try:
        repo = named_repo(repo_name, Path.cwd()) if repo_name else find_repo(Path.cwd())
        return list(list_notes(repo.folder, archived=archived).files)
    except (NotesError, OSError):
        return []
