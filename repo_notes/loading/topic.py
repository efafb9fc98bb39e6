"""What a topic asks for: a note or workstream by name, the notes on some code, or sections."""

from __future__ import annotations

from collections.abc import Iterator, Set
from itertools import zip_longest
from pathlib import Path

from repo_notes.drift.relevance import citing_notes, lines_citing
from repo_notes.loading.packing import label_of, pack
from repo_notes.loading.parts import (
    Part,
    excerpt,
    fit_parts,
    merge_parts,
    single_lines,
    total_size,
    whole_note,
)
from repo_notes.loading.path_lists import exists_in, is_shaped_like_path, split_paths
from repo_notes.notes import sessions
from repo_notes.notes.kinds import ARCHIVE, is_kind
from repo_notes.notes.note import Note, clean_scope
from repo_notes.notes.paths import find_by_name
from repo_notes.notes.wording import first_few
from repo_notes.search.note_set import PERSONAL_PREFIX, NoteSet, open_notes
from repo_notes.search.ranking import Ranking, best_hit_per_note, rank, unmatched_notice
from repo_notes.store.locate import Repo

_MAX_NAME_CHARS = 300  # a longer topic is neither a name nor a path
_ROOM_FOR_FINDING_CHARS = 4000
_MAX_PATHS_SEARCHED = 10  # of those in a list that no note cites
_MAX_WHOLE_NOTE_CHARS = 2000  # of a longer note, only the sections that cite the path are shown


class Topic:
    """The text after `load`, and the notes that it finds.

    It is tried as the name of a note or workstream, then as a path in the code, and last as
    words to search for. In a list of paths, each is tried in that way by itself.
    """

    def __init__(self, text: str, repo: Repo, note_set: NoteSet, cwd: Path) -> None:
        self._repo = repo
        self._note_set = note_set
        self._cwd = cwd
        self.by_name: list[Part] = []
        self._found: list[list[Part]] = []  # for each name or path that some note answers to
        self._unknown_paths: list[str] = []  # the others, in a list of paths

        searches = [] if self._look_up(text) else self._look_up_each_path(text)
        self._rankings = [rank(list(note_set.indexes.values()), words) for words in searches]

    def parts(self, room: int, shown: Set[tuple[str, int]]) -> list[Part]:
        """The note excerpts to show for the topic, in `room` characters; none if it matches weakly.

        `shown` holds (note path, line number) for the lines that the load has anyway. A search by
        words does not choose those again, nor the next actions of a closed log.
        """
        parts = fit_parts(self._found_parts(), room)
        for ranking in self._rankings:
            if ranking.covered:
                left = room - total_size(parts)
                unwanted = {*shown, *lines_shown(parts), *self._dropped_lines(ranking)}
                parts = merge_parts(parts + pack(self._note_set, ranking, left, unwanted))
        return parts

    def matching_paths(self) -> list[str]:
        """The paths of the notes that match the topic, best first, even if too weakly to show."""
        paths = [part.label for part in self._found_parts()]
        for ranking in self._rankings:
            paths += self._ranked_paths(ranking)
        return list(dict.fromkeys(paths))

    def found_paths(self) -> list[str]:
        """The paths of the notes that match the topic well enough for a load to show them."""
        paths = [part.label for part in self._found_parts()]
        paths += [part.label for part in self.parts(_ROOM_FOR_FINDING_CHARS, shown=set())]
        return list(dict.fromkeys(paths))

    def notices(self) -> list[str]:
        """Lines that say what the topic did not find, and which of the logs it names are closed."""
        if not self._found:
            [ranking] = self._rankings
            notices = [] if ranking.covered else ["Nothing in the notes matched this topic."]
            return notices + unmatched_notice(ranking.unmatched)
        notices = []
        if self._unknown_paths:
            notices.append(f"No note cites: {first_few(self._unknown_paths)}.")
        for part in self.by_name:
            if part.note and _dropped_lines_of(part.note):
                notices.append(f"{part.label} is closed: what it left open is no longer to do.")
        return notices

    def _look_up(self, text: str) -> bool:
        """Keep the notes that `text` names, or else those on that code path. False if none."""
        if len(text) > _MAX_NAME_CHARS or "\n" in text:
            return False
        parts = _parts_by_name(text, self._repo, self._note_set)
        self.by_name += parts
        parts = parts or _parts_by_path(text, self._repo, self._note_set, self._cwd)
        if parts:
            self._found.append(parts)
        return bool(parts)

    def _look_up_each_path(self, text: str) -> list[str]:
        """If `text` lists paths, keep the notes on each. Returns the texts to search for."""
        paths = split_paths(text, [self._cwd, self._repo.checkout.top])
        unknown = [path for path in paths if not self._look_up(path)]
        if not self._found:
            return [text]
        self._unknown_paths = unknown
        searches = unknown[:_MAX_PATHS_SEARCHED]
        if not any(map(is_shaped_like_path, paths)):
            searches.append(text)  # "docs build" names two folders, and is ordinary words too
        return searches

    def _found_parts(self) -> list[Part]:
        """An excerpt of each note that was found by name or path. Each path's best come first."""
        by_turns = [part for turn in zip_longest(*self._found) for part in turn if part]
        merged = merge_parts(by_turns)
        return [part._replace(pieces=list(dict.fromkeys(part.pieces))) for part in merged]

    def _ranked_paths(self, ranking: Ranking) -> list[str]:
        return [label_of(hit, self._note_set) for hit in best_hit_per_note(ranking.hits)]

    def _dropped_lines(self, ranking: Ranking) -> Iterator[tuple[str, int]]:
        """Yield (note path, line number) for what the closed logs in `ranking` left open."""
        for path in self._ranked_paths(ranking):
            for number in _dropped_lines_of(self._note_set.note(path)):
                yield path, number


def lines_shown(parts: list[Part]) -> set[tuple[str, int]]:
    """Each line that these excerpts show, as (the note's path or list's title, line number)."""
    return {(part.label, number) for part in parts for number in part.line_numbers()}


def _dropped_lines_of(note: Note) -> list[int]:
    return sessions.dropped_lines(note) if is_kind(note.path, "session") else []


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
    if " " in code_path and not exists_in([cwd, repo.checkout.top], code_path):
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
