"""Which lines of the notes cite what some recent work changed."""

from __future__ import annotations

from collections.abc import Iterable

from repo_notes.checkout.work import Work
from repo_notes.drift.cited_paths import means
from repo_notes.drift.code_names import has_word, is_code, split_name, words_of
from repo_notes.drift.places import is_about_its_file, notes_that_can_drift, recorded_name
from repo_notes.notes.citations import read_citations, read_target
from repo_notes.notes.cites import Place
from repo_notes.notes.globs import is_glob
from repo_notes.notes.note import Note

# How likely the work is to have made a citation's line false.
_DEFINITION_CHANGED = 5
_FILE_CHANGED = 4
_USE_CHANGED = 3
_NAME_IN_CHANGED_FILE = 2
_FOLDER_OF_CHANGED_FILE = 1


def touched_lines(work: Work, notes: Iterable[Note]) -> list[tuple[str, int]]:
    """The note's path and the line number of each line that cites code which `work` changed.

    The lines that are likeliest to have become false come first.
    """
    changes = _Changes(work)
    touched = []
    for note in notes_that_can_drift(notes):
        risks = {cite: changes.risk(cite, place) for cite, place in note.cites.items()}
        if not any(risks.values()):
            continue
        for citation in read_citations(note.outline):
            if risk := risks.get(citation.text):
                touched.append((-risk, note.path, citation.line))
    lines = [(path, line) for _, path, line in sorted(touched)]
    return list(dict.fromkeys(lines))


class _Changes:
    """The files, folders and words that recent work changed, indexed for thousands of lookups."""

    def __init__(self, work: Work) -> None:
        self._files = {*work.files, *work.uncommitted}
        # A top folder such as `src/` holds nearly every change, and so says nothing.
        deep_files = [path for path in self._files if path.count("/") > 1]
        self._folders = {path.rpartition("/")[0] + "/" for path in deep_files}
        self._diffs = {path: text.encode() for path, text in work.changes.items()}
        self._changed_words: set[bytes] = set()
        for path, diff in self._diffs.items():
            if is_code(path):
                self._changed_words |= words_of(diff)

    def risk(self, cite: str, place: Place) -> int:
        """A score from 0 to 5 for how likely the work is to have changed what `cite` refers to.

        `cite` is a citation's text, and `place` is its recorded place. 0 means untouched.
        """
        name = recorded_name(cite, place)
        if name:
            return self._risk_to_name(cite, place, split_name(name).member)
        return self._risk_to_path(cite, place.path)

    def _risk_to_path(self, cite: str, path: str) -> int:
        """The score for a cited path: high for a changed file, low for its folder, or else 0.

        `path` is where the citation `cite` was recorded. A glob counts if any changed file matches.
        """
        if path in self._files:
            return _FILE_CHANGED
        pattern = read_target(cite).path
        if is_glob(cite) and any(means(pattern, file) for file in self._files):
            return _FILE_CHANGED
        return _FOLDER_OF_CHANGED_FILE if path in self._folders else 0

    def _risk_to_name(self, cite: str, place: Place, member: bytes) -> int:
        """The score for a cited name, whose last part is `member`; 0 if the work left it alone.

        It is highest if the name is in the diff of its recorded file, lower if it is in another
        diff, and lowest if only other parts of its file changed.
        """
        if has_word(self._diffs.get(place.path, b""), member):
            return _DEFINITION_CHANGED
        if not is_about_its_file(cite, place):
            return 0
        is_plain_word = member.isalpha() and member.islower()  # which any diff may hold by chance
        if member in self._changed_words and not is_plain_word:
            return _USE_CHANGED
        return _NAME_IN_CHANGED_FILE if place.path in self._files else 0
