"""A repo's notes together with the personal ones, under one set of paths."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from functools import cached_property

from repo_notes.notes.kinds import PERSONAL, kind_of
from repo_notes.notes.note import Note
from repo_notes.search.index import Index, open_index
from repo_notes.store.commits import note_dates
from repo_notes.store.locate import Repo

PERSONAL_PREFIX = f"{PERSONAL}/"


@contextmanager
def open_notes(repo: Repo, *, archived: bool = False) -> Iterator[NoteSet]:
    """The live notes of the repo and of the personal folder, or else their archived notes."""
    folders = {"": repo.folder}
    if repo.personal.is_dir() and not repo.personal.is_symlink():
        folders[PERSONAL_PREFIX] = repo.personal
    with ExitStack() as stack:
        indexes = {}
        for prefix, folder in folders.items():
            indexes[prefix] = stack.enter_context(open_index(folder, archived=archived))
        yield NoteSet(indexes)


class NoteSet:
    """A repo's index and the personal one, read as one.

    A personal note's path starts with `_personal/` here, but not in its `Note`.
    """

    def __init__(self, indexes: dict[str, Index]) -> None:
        self.indexes = indexes  # by the prefix of their paths
        self.own = indexes[""]  # the repo's
        self.paths: list[str] = []
        self.skipped: list[str] = []  # a sentence for each note that is unusable
        for prefix, index in indexes.items():
            self.paths += [prefix + path for path in index.paths]
            self.skipped += [prefix + sentence for sentence in index.skipped]

    def note(self, path: str) -> Note:
        """The parsed note. Raises KeyError for a path that is not in `paths`."""
        prefix = self._prefix_of(path)
        return self.indexes[prefix].note(path.removeprefix(prefix))

    def description(self, path: str) -> str:
        """The note's description; empty when it has none, or is not in `paths`."""
        prefix = self._prefix_of(path)
        return self.indexes[prefix].description(path.removeprefix(prefix))

    def of_kind(self, *names: str) -> list[str]:
        """The paths of the notes of these kinds, one kind after another."""
        paths: list[str] = []
        for name in names:
            paths += self._paths_by_kind.get(name, [])
        return paths

    def dates(self, paths: Iterable[str]) -> dict[str, date]:
        """The day on which each of these notes was last updated, by its path."""
        wanted = list(paths)
        dates = {}
        for prefix, index in self.indexes.items():
            notes = [self.note(path) for path in wanted if self._prefix_of(path) == prefix]
            for path, day in note_dates(index.folder, notes).items():
                dates[prefix + path] = day
        return dates

    @cached_property
    def _paths_by_kind(self) -> dict[str, list[str]]:
        by_kind: dict[str, list[str]] = {}
        for prefix, index in self.indexes.items():
            for path in index.paths:
                by_kind.setdefault(kind_of(path).name, []).append(prefix + path)
        return by_kind

    def _prefix_of(self, path: str) -> str:
        is_personal = path.startswith(PERSONAL_PREFIX) and PERSONAL_PREFIX in self.indexes
        return PERSONAL_PREFIX if is_personal else ""
