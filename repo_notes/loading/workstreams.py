"""Where each workstream stands."""

from __future__ import annotations

from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from repo_notes.notes.checklist import tasks
from repo_notes.notes.kinds import WORKSTREAMS, is_kind, workstream_of
from repo_notes.notes.names import fold, slug
from repo_notes.search.note_set import NoteSet
from repo_notes.store.own_files import private_dir, state_dir


class Workstream(NamedTuple):
    name: str
    paths: list[str]
    done: int
    total: int
    open_bugs: int
    branches: list[str]
    saved: date

    @property
    def path(self) -> str:
        return f"{WORKSTREAMS}/{self.name}"

    @property
    def line(self) -> str:
        progress = [f"{self.done}/{self.total} done"] if self.total else []
        bugs = [f"{self.open_bugs} open in bugs.md"] if self.open_bugs else []
        return f"{self.name}: {', '.join([*progress, *bugs, f'saved {self.saved}'])}"


def workstreams(note_set: NoteSet) -> list[Workstream]:
    """The latest saved first."""
    groups: dict[str, list[str]] = {}
    for path in note_set.own.paths:
        if path[0] in "wW" and (name := workstream_of(path)):
            groups.setdefault(name, []).append(path)
    dates = note_set.dates(path for paths in groups.values() for path in paths)
    found = []
    for name, paths in groups.items():
        todo, bugs = (
            [
                task
                for path in paths
                if is_kind(path, kind)
                for task in tasks(note_set.note(path).outline)
            ]
            for kind in ("checklist", "bugs")
        )
        branches = [
            *dict.fromkeys(branch for path in paths for branch in note_set.note(path).branches)
        ]
        done, open_bugs = sum(task.done for task in todo), sum(not task.done for task in bugs)
        saved = max(dates[path] for path in paths)
        found.append(Workstream(name, paths, done, len(todo), open_bugs, branches, saved))
    return sorted(found, key=lambda workstream: workstream.saved, reverse=True)


def on_branch(found: list[Workstream], branch: str | None) -> Workstream | None:
    """The one that was saved from this branch, or else that is named after it."""
    if branch is None:
        return None
    names = {slug(branch), slug(branch.rpartition("/")[2])}
    saved_here = [workstream for workstream in found if branch in workstream.branches]
    return next(iter(saved_here or [w for w in found if slug(w.name) in names]), None)


def mark_loaded(folder: Path, name: str) -> None:
    with suppress(OSError):  # reading works with no write access
        private_dir(_stamp(folder, name).parent)
        _stamp(folder, name).touch()


def last_loaded(folder: Path, name: str) -> date | None:
    with suppress(OSError):
        return date.fromtimestamp(_stamp(folder, name).stat().st_mtime)
    return None


def _stamp(folder: Path, name: str) -> Path:
    return state_dir() / "loaded" / f"{crc32(bytes(folder)):08x}-{fold(name)}"
