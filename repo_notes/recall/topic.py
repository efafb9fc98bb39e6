"""What a topic asks for: a note or workstream by name, the notes on some code, or sections."""

from __future__ import annotations

from collections.abc import Container
from pathlib import Path

from repo_notes.notes.kinds import ARCHIVE
from repo_notes.notes.note import clean_scope
from repo_notes.notes.paths import named
from repo_notes.recall.drift import citing_notes, lines_citing
from repo_notes.recall.packing import label_of, pack
from repo_notes.recall.page import Part, excerpt, fitted, whole
from repo_notes.recall.ranking import best_of_each, rank, unmatched_remark
from repo_notes.recall.shelf import PERSONAL_PREFIX, Shelf, open_shelf
from repo_notes.store.locate import Repo

_LONGEST_NAME = 300


class Topic:
    def __init__(self, text: str, repo: Repo, shelf: Shelf, cwd: Path) -> None:
        self._shelf = shelf
        is_short = len(text) <= _LONGEST_NAME and "\n" not in text
        self.named = _named_parts(text, repo, shelf) if is_short else []
        self._cited = _citing_parts(text, repo, shelf, cwd) if is_short and not self.named else []
        by_words = not (self.named or self._cited)
        self._ranking = rank(list(shelf.indexes.values()), text) if by_words else None

    def parts(self, room: int, shown: Container[tuple[str, int]]) -> list[Part]:
        """`shown` holds the path and number of each line that the load has anyway."""
        if self._ranking and self._ranking.covered:
            return pack(self._shelf, self._ranking, room, shown)
        return fitted(self.named or self._cited, room)

    def related(self) -> list[str]:
        """The notes that match, best first, even if too weakly to be shown."""
        if self._ranking:
            return [label_of(hit, self._shelf) for hit in best_of_each(self._ranking.hits)]
        return [part.label for part in self.named or self._cited]

    def remarks(self) -> list[str]:
        if self._ranking is None:
            return []
        remarks = [] if self._ranking.covered else ["Nothing in the notes matched this topic."]
        return [*remarks, *unmatched_remark(self._ranking.unmatched)]


def _named_parts(name: str, repo: Repo, shelf: Shelf) -> list[Part]:
    if name.removeprefix(PERSONAL_PREFIX).lower().startswith(f"{ARCHIVE}/"):
        with open_shelf(repo, archived=True) as archive:
            return _whole_notes(name, archive)
    return _whole_notes(name, shelf)


def _whole_notes(name: str, shelf: Shelf) -> list[Part]:
    paths = (path for held in named(shelf.paths, name).values() for path in held)
    return [whole(path, shelf.note(path)) for path in dict.fromkeys(paths)]


def _citing_parts(code: str, repo: Repo, shelf: Shelf, cwd: Path) -> list[Part]:
    """Notes that scope or cite the path: whole when short, else the sections that cite it."""
    if " " in code and not (cwd / code[:200]).exists():
        return []
    here = cwd.resolve()
    spellings = [f"{clean_scope(str(base / code))}/" for base in (here, repo.checkout.top)]
    parts = [
        whole(path, shelf.note(path))
        for path, scope in shelf.own.scopes().items()
        if any(s.startswith(f"{clean_scope(str(repo.checkout.top))}/{scope}/") for s in spellings)
    ]
    for path, cites in citing_notes(repo.checkout, here, code, shelf.own.citations()).items():
        note = shelf.note(path)
        if (part := whole(path, note)).size() > 2000:
            lines = lines_citing(note, cites)
            sections = note.outline.sections()
            spans = [(s.start, s.end) for s in sections if any(s.start <= n < s.end for n in lines)]
            # The citing lines come first, so that they are the last to be cut.
            part = excerpt(path, note, [*((n, n + 1) for n in lines), *spans])
        parts.append(part)
    return parts
