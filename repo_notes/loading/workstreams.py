"""Where each workstream stands: its progress, its branches, and when it was last loaded."""

from __future__ import annotations

from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from repo_notes.notes.checklist import Task, tasks
from repo_notes.notes.dates import day_at
from repo_notes.notes.kinds import WORKSTREAMS, kind_of, workstream_of
from repo_notes.notes.names import fold, slug
from repo_notes.search.note_set import NoteSet
from repo_notes.store.own_files import private_dir, state_dir


class Workstream(NamedTuple):
    """One workstream's progress, branches and date, gathered from the notes in its folder."""

    name: str
    paths: list[str]  # of its notes
    done: int  # how many of the checklist's tasks are ticked
    total: int
    open_bugs: int
    branches: list[str]  # the code branches that it was saved from
    saved: date  # when any of its notes was last updated

    @property
    def path(self) -> str:
        """Its folder within the notes folder: `workstreams/refresh`."""
        return f"{WORKSTREAMS}/{self.name}"

    @property
    def line(self) -> str:
        """The workstream as one line of a list: `refresh: 1/2 done, saved 2025-01-31`."""
        facts = []
        if self.total:
            facts.append(f"{self.done}/{self.total} done")
        if self.open_bugs:
            facts.append(f"{self.open_bugs} open in bugs.md")
        facts.append(f"saved {self.saved}")
        return f"{self.name}: {', '.join(facts)}"


def list_workstreams(note_set: NoteSet) -> list[Workstream]:
    """The repo's workstreams that are not archived, the most recently saved first."""
    paths_by_name: dict[str, list[str]] = {}
    for path in note_set.own.paths:
        if path[0] not in "wW":  # a quick test, since every load asks this of every note
            continue
        if name := workstream_of(path):
            paths_by_name.setdefault(name, []).append(path)

    dates = note_set.dates(path for paths in paths_by_name.values() for path in paths)
    found = []
    for name, paths in paths_by_name.items():
        saved = max(dates[path] for path in paths)
        found.append(_read_workstream(note_set, name, paths, saved))
    return sorted(found, key=lambda workstream: workstream.saved, reverse=True)


def _read_workstream(note_set: NoteSet, name: str, paths: list[str], saved: date) -> Workstream:
    """Count the tasks and bugs, and gather the branches, in a workstream's notes at `paths`.

    `saved` is the day on which any of them was last updated.
    """
    checklist: list[Task] = []
    bugs: list[Task] = []
    branches = []
    for path in paths:
        note = note_set.note(path)
        branches += note.branches
        kind = kind_of(path).name
        if kind == "checklist":
            checklist += tasks(note.outline)
        elif kind == "bugs":
            bugs += tasks(note.outline)
    return Workstream(
        name=name,
        paths=paths,
        done=len([task for task in checklist if task.done]),
        total=len(checklist),
        open_bugs=len([bug for bug in bugs if not bug.done]),
        branches=list(dict.fromkeys(branches)),
        saved=saved,
    )


def workstream_on_branch(found: list[Workstream], branch: str | None) -> Workstream | None:
    """The first workstream in `found` that was saved from the code branch `branch`.

    Failing that, the first that is named after it, as `login` is after `feature/login`. None if
    there is neither, or `branch` is None.
    """
    if branch is None:
        return None
    for workstream in found:
        if branch in workstream.branches:
            return workstream
    last_part = branch.rpartition("/")[2]  # `login` for `feature/login`
    names = {slug(branch), slug(last_part)}
    for workstream in found:
        if slug(workstream.name) in names:
            return workstream
    return None


def mark_loaded(folder: Path, name: str) -> None:
    """Record on this machine that the workstream `name` of a notes folder was loaded today."""
    with suppress(OSError):  # a load must work with no write access
        marker = _loaded_marker(folder, name)
        private_dir(marker.parent)
        marker.touch()


def last_loaded(folder: Path, name: str) -> date | None:
    """The day this machine last loaded the workstream `name` of a notes folder; None if never."""
    with suppress(OSError):
        return day_at(_loaded_marker(folder, name).stat().st_mtime)
    return None


def _loaded_marker(folder: Path, name: str) -> Path:
    """The empty file whose modification time says when the workstream `name` was last loaded.

    `folder` is the workstream's notes folder. The file is kept elsewhere, and may not exist.
    """
    return state_dir() / "loaded" / f"{crc32(bytes(folder)):08x}-{fold(name)}"
