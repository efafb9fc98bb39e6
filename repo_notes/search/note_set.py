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
    """Open the repo's notes and the user's personal ones as one set, for a `with` block.

    It holds the notes outside `archive/` or, with `archived`, only those inside.
    """
    folders = {"": repo.folder}
    if repo.personal.is_dir() and not repo.personal.is_symlink():
        folders[PERSONAL_PREFIX] = repo.personal
    with ExitStack() as stack:
        indexes = {}
        for prefix, folder in folders.items():
            indexes[prefix] = stack.enter_context(open_index(folder, archived=archived))
        yield NoteSet(indexes)


class NoteSet:
    """A repo's notes and the user's personal notes, looked up by one set of paths.

    A personal note's path starts with `_personal/` here, although its `Note.path` does not.
    `indexes` has each folder's search index by that prefix, which is "" for the repo's.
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
        """The parsed note at `path`, such as `auth.md` or `_personal/memory.md`; else KeyError."""
        prefix = self._prefix_of(path)
        return self.indexes[prefix].note(path.removeprefix(prefix))

    def description(self, path: str) -> str:
        """The description of the note at `path`; empty if it has none, or is not in the set."""
        prefix = self._prefix_of(path)
        return self.indexes[prefix].description(path.removeprefix(prefix))

    def of_kind(self, *names: str) -> list[str]:
        """The paths of the notes of the named kinds, such as "session", in the order of `names`."""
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
        """The key of the index that would hold `path`: "_personal/", or "" for the repo's own."""
        is_personal = path.startswith(PERSONAL_PREFIX) and PERSONAL_PREFIX in self.indexes
        return PERSONAL_PREFIX if is_personal else ""
