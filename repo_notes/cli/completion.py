"""Shell completion of note and workstream names."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import click

from repo_notes.errors import NotesError
from repo_notes.notes.kinds import WORKSTREAMS, workstream_of
from repo_notes.store.locate import find_repo
from repo_notes.store.reader import list_notes

Completer = Callable[[click.Context, click.Parameter, str], list[str]]


def note_names(*, archived: bool = False) -> Completer:
    """A `shell_complete` callback that offers the current repo's notes and workstreams.

    It offers their paths and, once something is typed, their last parts too, such as `auth.md`.
    With `archived`, it offers the archived notes instead.
    """

    def complete(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
        paths = _paths(archived)
        folders = {f"{WORKSTREAMS}/{name}" for name in map(workstream_of, paths) if name}
        short = {path.rpartition("/")[2] for path in [*paths, *folders]} if typed else set()
        return sorted(name for name in {*paths, *folders, *short} if name.startswith(typed))

    return complete


def workstream_names(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    """A `shell_complete` callback: the current repo's workstreams that start with `typed`."""
    names = {name for name in map(workstream_of, _paths(archived=False)) if name}
    return sorted(name for name in names if name.startswith(typed))


def _paths(archived: bool) -> list[str]:
    """The paths of the current repo's notes, or its archived ones; empty if listing fails."""
    try:
        return list(list_notes(find_repo(Path.cwd()).folder, archived=archived).files)
    except (NotesError, OSError):
        return []
