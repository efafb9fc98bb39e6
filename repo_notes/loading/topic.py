"""What a topic asks for: a note or workstream by name, the notes on some code, or sections."""

from __future__ import annotations

from collections.abc import Container
from pathlib import Path

from repo_notes.drift.relevance import citing_notes, lines_citing
from repo_notes.loading.packing import label_of, pack
from repo_notes.loading.parts import Part, excerpt, fitted, whole
from repo_notes.notes.kinds import ARCHIVE
from repo_notes.notes.note import clean_scope
from repo_notes.notes.paths import named
from repo_notes.search.note_set import PERSONAL_PREFIX, NoteSet, open_notes
from repo_notes.search.ranking import best_of_each, rank, unmatched_remark
from repo_notes.store.locate import Repo

_LONGEST_NAME = 300


class Topic:
    def __init__(self, text: str, repo: Repo, note_set: NoteSet, cwd: Path) -> None:
        self._note_set = note_set
        is_short = len(text) <= _LONGEST_NAME and "\n" not in text
        self.named = _named_parts(text, repo, note_set) if is_short else []
        self._cited = (
            _citing_parts(text, repo, note_set, cwd) if is_short and not self.named else []
        )
        by_words = not (self.named or self._cited)
        self._ranking = rank(list(note_set.indexes.values()), text) if by_words else None

    def parts(self, room: int, shown: Container[tuple[str, int]]) -> list[Part]:
        """`shown` holds the path and number of each line that the load has anyway."""
        if self._ranking and self._ranking.covered:
            return pack(self._note_set, self._ranking, room, shown)
        return fitted(self.named or self._cited, room)

    def related(self) -> list[str]:
        """The notes that match, best first, even if too weakly to be shown."""
        if self._ranking:
            return [label_of(hit, self._note_set) for hit in best_of_each(self._ranking.hits)]
        return [part.label for part in self.named or self._cited]

    def remarks(self) -> list[str]:
        if self._ranking is None:
            return []
        remarks = [] if self._ranking.covered else ["Nothing in the notes matched this topic."]
        return [*remarks, *unmatched_remark(self._ranking.unmatched)]


def _named_parts(name: str, repo: Repo, note_set: NoteSet) -> list[Part]:
    if name.removeprefix(PERSONAL_PREFIX).lower().startswith(f"{ARCHIVE}/"):
        with open_notes(repo, archived=True) as archive:
            return _whole_notes(name, archive)
    return _whole_notes(name, note_set)


def _whole_notes(name: str, note_set: NoteSet) -> list[Part]:
    paths = (path for held in named(note_set.paths, name).values() for path in held)
    return [whole(path, note_set.note(path)) for path in dict.fromkeys(paths)]


def _citing_parts(code: str, repo: Repo, note_set: NoteSet, cwd: Path) -> list[Part]:
    """Notes that scope or cite the path: whole when short, else the sections that cite it."""
    if " " in code and not (cwd / code[:200]).exists():
        return []
    here = cwd.resolve()
    spellings = [f"{clean_scope(str(base / code))}/" for base in (here, repo.checkout.top)]
    parts = [
        whole(path, note_set.note(path))
        for path, scope in note_set.own.scopes().items()
        if any(s.startswith(f"{clean_scope(str(repo.checkout.top))}/{scope}/") for s in spellings)
    ]
    for path, cites in citing_notes(repo.checkout, here, code, note_set.own.citations()).items():
        note = note_set.note(path)
        if (part := whole(path, note)).size() > 2000:
            lines = lines_citing(note, cites)
            sections = note.outline.sections()
            spans = [(s.start, s.end) for s in sections if any(s.start <= n < s.end for n in lines)]
            # The citing lines come first, so that they are the last to be cut.
            part = excerpt(path, note, [*((n, n + 1) for n in lines), *spans])
        parts.append(part)
    return parts
