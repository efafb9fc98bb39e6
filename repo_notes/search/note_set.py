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
    has_personal = repo.personal.is_dir() and not repo.personal.is_symlink()
    folders = {"": repo.folder, **({PERSONAL_PREFIX: repo.personal} if has_personal else {})}
    with ExitStack() as stack:
        opened = {
            p: stack.enter_context(open_index(f, archived=archived)) for p, f in folders.items()
        }
        yield NoteSet(opened)


class NoteSet:
    """A personal note's path starts with `_personal/` here, but not in its `Note`."""

    def __init__(self, indexes: dict[str, Index]) -> None:
        self.indexes = indexes  # by the prefix of their paths
        self.own = indexes[""]
        self.paths = [prefix + path for prefix, index in indexes.items() for path in index.paths]
        self.skipped = [prefix + why for prefix, index in indexes.items() for why in index.skipped]

    def note(self, path: str) -> Note:
        prefix = self._prefix(path)
        return self.indexes[prefix].note(path[len(prefix) :])

    def of_kind(self, *names: str) -> list[str]:
        return [path for name in names for path in self._by_kind.get(name, ())]

    def dates(self, paths: Iterable[str]) -> dict[str, date]:
        wanted, dates = list(paths), {}
        for prefix, index in self.indexes.items():
            notes = (self.note(path) for path in wanted if self._prefix(path) == prefix)
            dates.update({prefix + p: day for p, day in note_dates(index.folder, notes).items()})
        return dates

    @cached_property
    def _by_kind(self) -> dict[str, list[str]]:
        kinds: dict[str, list[str]] = {}
        for prefix, index in self.indexes.items():
            for path in index.paths:
                kinds.setdefault(kind_of(path).name, []).append(prefix + path)
        return kinds

    def _prefix(self, path: str) -> str:
        is_personal = path.startswith(PERSONAL_PREFIX) and PERSONAL_PREFIX in self.indexes
        return PERSONAL_PREFIX if is_personal else ""
