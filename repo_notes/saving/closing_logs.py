"""Closing a workstream's session logs when it is archived, and opening them when it comes back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from repo_notes.notes.kinds import WORKSTREAMS, is_kind, workstream_of
from repo_notes.notes.names import fold, slug
from repo_notes.notes.note import Note
from repo_notes.notes.parsing import parse_note
from repo_notes.notes.sessions import is_closed
from repo_notes.saving.edits import Edits
from repo_notes.store.commits import commits
from repo_notes.store.reader import Unreadable

_CLOSED_WITH = "closed_with"  # the key under which a log names the workstream that closed it


def close_log(edits: Edits, path: str, workstream: str = "") -> None:
    """Close the log at `path`. If a `workstream` is named, restoring that opens the log again."""
    edits.write_fields(path, **{"status": "closed", _CLOSED_WITH: workstream})


def close_logs_of_archived(edits: Edits, leaving: Iterable[str]) -> None:
    """Close the open logs of each workstream whose last notes are among the paths `leaving`.

    Call this before they are moved. A log is a workstream's if it was saved from one of its
    branches, saved together with it, or named after it. A branch that a remaining workstream has
    too does not count.
    """
    leaving = set(leaving)
    if not any(map(workstream_of, leaving)):
        return
    branches: dict[str, set[str]] = {}
    remaining = set()
    for note in _notes(edits, filter(workstream_of, edits.paths())):
        name = workstream_of(note.path) or ""
        branches.setdefault(name, set()).update(note.branches)
        if note.path not in leaving:
            remaining.add(name)

    def is_from(log: Note, name: str) -> bool:
        return any(_is_branch_of(branch, name, branches[name]) for branch in log.branches)

    for name in sorted(branches.keys() - remaining):
        saved_with_it = _logs_saved_with(edits, name)
        for log in _notes(edits, _log_paths(edits)):
            if is_closed(log) or log.path in leaving:
                continue
            has_its_branch = is_from(log, name) and not any(is_from(log, o) for o in remaining)
            if has_its_branch or log.path in saved_with_it or slug(log.title) == slug(name):
                close_log(edits, log.path, name)


def reopen_logs_of_restored(edits: Edits, restored: Iterable[str]) -> None:
    """Open the logs that were closed along with the workstreams of the notes at these paths."""
    names = {fold(name) for name in map(workstream_of, restored) if name}
    if not names:
        return
    for log in _notes(edits, _log_paths(edits)):
        closed_with = edits.document(log.path).get(_CLOSED_WITH)
        if isinstance(closed_with, str) and fold(closed_with) in names:
            edits.write_fields(log.path, **{"status": "open", _CLOSED_WITH: ""})


def _is_branch_of(branch: str, workstream: str, recorded: set[str]) -> bool:
    """Whether `branch` is among a workstream's `recorded` ones, or is named after it."""
    last_part = branch.rpartition("/")[2]
    return branch in recorded or slug(workstream) in (slug(branch), slug(last_part))


def _logs_saved_with(edits: Edits, workstream: str) -> set[str]:
    """The paths of the logs that were added by a save to this workstream and to no other.

    On a main branch, that is all that ties the two. A commit with several logs, such as an import,
    says nothing about any of them.
    """
    folder = edits.folder.name
    seen: set[str] = set()
    found = set()
    history = commits(edits.folder.parent, [f"{folder}/sessions", f"{folder}/{WORKSTREAMS}"])
    for commit in reversed(history):
        paths = [path.removeprefix(f"{folder}/") for path in commit.paths]
        new_logs = {path for path in paths if is_kind(path, "session")} - seen
        seen |= new_logs
        if len(new_logs) == 1 and set(filter(None, map(workstream_of, paths))) == {workstream}:
            found |= new_logs
    return found


def _log_paths(edits: Edits) -> list[str]:
    """The paths of the logs that may be written to."""
    return [path for path in edits.paths() if is_kind(path, "session") and path not in edits.held]


def _notes(edits: Edits, paths: Iterable[str]) -> Iterator[Note]:
    """Yield the note at each of `paths`, with the edits so far. An unreadable one is left out."""
    for path in paths:
        with suppress(Unreadable):
            yield parse_note(path, edits.read(path) or "")
