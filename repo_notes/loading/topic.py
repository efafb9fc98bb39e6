"""What a topic asks for: a note or workstream by name, the notes on some code, or sections."""

from __future__ import annotations

from collections.abc import Container
from pathlib import Path

from repo_notes.drift.relevance import citing_notes, lines_citing
from repo_notes.loading.packing import label_of, pack
from repo_notes.loading.parts import Part, excerpt, fit_parts, single_lines, whole_note
from repo_notes.notes.kinds import ARCHIVE
from repo_notes.notes.note import Note, clean_scope
from repo_notes.notes.paths import find_by_name
from repo_notes.search.note_set import PERSONAL_PREFIX, NoteSet, open_notes
from repo_notes.search.ranking import Ranking, best_hit_per_note, rank, unmatched_notice
from repo_notes.store.locate import Repo

_MAX_NAME_CHARS = 300  # a longer topic is neither a name nor a path
_ROOM_FOR_FINDING_CHARS = 4000
_MAX_FILE_NAME_CHARS = 200  # the system refuses to look up a much longer one
_MAX_WHOLE_NOTE_CHARS = 2000  # of a longer note, only the sections that cite the path are shown


class Topic:
    """The text after `load`, and the notes that it finds.

    It is tried as the name of a note or workstream, then as a path in the code, and last as
    words to search for.
    """

    def __init__(self, text: str, repo: Repo, note_set: NoteSet, cwd: Path) -> None:
        self._note_set = note_set
        self.by_name: list[Part] = []
        self._by_path: list[Part] = []
        self._ranking: Ranking | None = None

        if len(text) <= _MAX_NAME_CHARS and "\n" not in text:
            self.by_name = _parts_by_name(text, repo, note_set)
            if not self.by_name:
                self._by_path = _parts_by_path(text, repo, note_set, cwd)
        if not self.by_name and not self._by_path:
            self._ranking = rank(list(note_set.indexes.values()), text)

    def parts(self, room: int, shown: Container[tuple[str, int]]) -> list[Part]:
        """The note excerpts to show for the topic, in `room` characters; none if it matches weakly.

        `shown` holds (note path, line number) for the lines that the load has anyway. A search by
        words does not choose those again.
        """
        if self._ranking is None:
            return fit_parts(self.by_name or self._by_path, room)
        if not self._ranking.covered:
            return []
        return pack(self._note_set, self._ranking, room, shown)

    def matching_paths(self) -> list[str]:
        """The paths of the notes that match the topic, best first, even if too weakly to show."""
        if self._ranking is None:
            return [part.label for part in self.by_name or self._by_path]
        return [label_of(hit, self._note_set) for hit in best_hit_per_note(self._ranking.hits)]

    def found_paths(self) -> list[str]:
        """The paths of the notes that match the topic well enough for a load to show them."""
        if self._ranking is None:
            return self.matching_paths()
        return [part.label for part in self.parts(_ROOM_FOR_FINDING_CHARS, shown=())]

    def notices(self) -> list[str]:
        """Lines that say what a search for the topic's words did not find.

        Empty if it found everything, or if the topic was a note's name or a code path.
        """
        if self._ranking is None:
            return []
        notices = []
        if not self._ranking.covered:
            notices.append("Nothing in the notes matched this topic.")
        return notices + unmatched_notice(self._ranking.unmatched)


def _parts_by_name(name: str, repo: Repo, note_set: NoteSet) -> list[Part]:
    """The note that `name` names, or each note of that workstream, whole; empty if there is none.

    `name` is a path or the end of one. Only a name under `archive/` finds archived notes.
    """
    if name.removeprefix(PERSONAL_PREFIX).lower().startswith(f"{ARCHIVE}/"):
        with open_notes(repo, archived=True) as archive:
            return _notes_named(name, archive)
    return _notes_named(name, note_set)


def _notes_named(name: str, note_set: NoteSet) -> list[Part]:
    """Each note whose path, or whose workstream's, is `name` or else ends with it, shown whole."""
    paths = []
    for paths_of_match in find_by_name(note_set.paths, name).values():  # a workstream has several
        paths += paths_of_match
    return [whole_note(path, note_set.note(path)) for path in dict.fromkeys(paths)]


def _parts_by_path(code_path: str, repo: Repo, note_set: NoteSet, cwd: Path) -> list[Part]:
    """Excerpts of the notes about the file or folder `code_path`; empty if there are none.

    First come the notes whose `scope` field names a folder that holds it, whole, and then those
    that cite it. The path may be relative to `cwd` or to the checkout's top.
    """
    if " " in code_path and not (cwd / code_path[:_MAX_FILE_NAME_CHARS]).exists():
        return []
    here = cwd.resolve()
    parts = []
    for path in _notes_with_scope_over(code_path, here, repo.checkout.top, note_set):
        parts.append(whole_note(path, note_set.note(path)))
    citing = citing_notes(repo.checkout, here, code_path, note_set.own.citations())
    for path, cites in citing.items():
        parts.append(_citing_part(path, note_set.note(path), cites))
    return parts


def _notes_with_scope_over(code_path: str, here: Path, top: Path, note_set: NoteSet) -> list[str]:
    """The paths of the notes whose `scope` field names `code_path`, or a folder that holds it.

    `code_path` may be relative to `here`, the working folder, or to `top`, the checkout's top.
    """
    from_here = _as_prefix(here / code_path)
    from_top = _as_prefix(top / code_path)
    top_prefix = _as_prefix(top)
    paths = []
    for path, scope in note_set.own.scopes().items():
        scope_prefix = f"{top_prefix}{scope}/"
        if from_here.startswith(scope_prefix) or from_top.startswith(scope_prefix):
            paths.append(path)
    return paths


def _as_prefix(path: Path) -> str:
    """`path` with forward slashes, none at its start and one at its end: `/a/api` gives `a/api/`.

    The last slash keeps `api/` from matching the start of `api2/`.
    """
    return f"{clean_scope(str(path))}/"


def _citing_part(path: str, note: Note, cites: list[str]) -> Part:
    """An excerpt of `note`, labelled `path`, with the sections that mention any of `cites`.

    `cites` are code paths or names that the note cites. A short note is shown whole.
    """
    whole = whole_note(path, note)
    if whole.size() <= _MAX_WHOLE_NOTE_CHARS:
        return whole
    citing_lines = lines_citing(note, cites)
    pieces = single_lines(citing_lines)  # they come first, so that they are the last to be cut
    for section in note.outline.sections():
        if any(section.start <= number < section.end for number in citing_lines):
            pieces.append(range(section.start, section.end))
    return excerpt(path, note, pieces)
