"""Which lines of the notes cite what some work changed, or take their evidence from it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from repo_notes.checkout.work import Work
from repo_notes.drift.cited_paths import means
from repo_notes.drift.code_names import has_word, is_code, split_name, words_of
from repo_notes.drift.evidence import evidence_versions
from repo_notes.drift.fragments import best_occurrence
from repo_notes.drift.places import is_about_its_file, recorded_name
from repo_notes.notes.baselines import line_key
from repo_notes.notes.citations import read_citations, read_target
from repo_notes.notes.cites import Place
from repo_notes.notes.globs import is_glob
from repo_notes.notes.kinds import kind_of
from repo_notes.notes.note import Note

# How likely the work is to have made a line false.
_EVIDENCE_CHANGED = 6
_DEFINITION_CHANGED = 5
_FILE_CHANGED = 4
_USE_CHANGED = 3
_NAME_IN_CHANGED_FILE = 2
_EVIDENCE_IN_CHANGED_FILE = 2
_FOLDER_OF_CHANGED_FILE = 1

_MIN_TELLING_CHARS = 6  # a shorter line of code, such as "else:", is in a fragment by chance


def touched_lines(work: Work, notes: Iterable[Note]) -> list[tuple[str, int]]:
    """The note's path and the line number of each line that cites code which `work` changed.

    A line whose evidence is in a changed file counts too. The lines that are likeliest to have
    become false come first. Logs and archived notes are left out.
    """
    changes = _Changes(work)
    touched = []
    for note in notes:
        if kind_of(note.path).is_history:
            continue
        for risk, line in [*_citation_risks(changes, note), *_evidence_risks(changes, note)]:
            if risk:
                touched.append((-risk, note.path, line))
    lines = [(path, line) for _, path, line in sorted(touched)]
    return list(dict.fromkeys(lines))


def _citation_risks(changes: _Changes, note: Note) -> Iterator[tuple[int, int]]:
    """Yield the score and the line number of each citation in `note`, unless all score 0."""
    risks = {cite: changes.risk(cite, place) for cite, place in note.cites.items()}
    if any(risks.values()):
        for citation in read_citations(note.outline):
            yield risks.get(citation.text, 0), citation.line


def _evidence_risks(changes: _Changes, note: Note) -> Iterator[tuple[int, int]]:
    """Yield the score and the line number of each fragment of evidence in `note`."""
    for line in note.remarks:
        for fragment in note.evidence(line):
            of_line = note.baselines.get(line_key(note.outline.lines[line]), [])
            files = {version.path for version in evidence_versions(note, fragment, of_line)}
            yield changes.risk_to_evidence(fragment, files), line


def _sides_of(hunks: str) -> list[str]:
    """Two texts: the code that a file's `hunks` remove, and the code that they add."""
    lines = hunks.split("\n")
    return ["\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "-+"]


class _Changes:
    """The files, folders and words that recent work changed, indexed for thousands of lookups."""

    def __init__(self, work: Work) -> None:
        self._files = work.all_files
        # A top folder such as `src/` holds nearly every change, and so says nothing.
        deep_files = [path for path in self._files if path.count("/") > 1]
        self._folders = {path.rpartition("/")[0] + "/" for path in deep_files}
        self._diffs = {path: text.encode() for path, text in work.changes.items()}
        self._sides = {path: _sides_of(text) for path, text in work.changes.items()}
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

    def risk_to_evidence(self, fragment: str, files: set[str]) -> int:
        """The score for evidence: the highest in a changed hunk, and low elsewhere in its file.

        `files` are those in which a save found `fragment`. With none, any file's hunks count.
        """
        for path in files or self._sides:
            if any(best_occurrence(fragment, code) for code in self._sides.get(path, [])):
                return _EVIDENCE_CHANGED
        if any(self._removes_part_of(fragment, path) for path in files):
            return _EVIDENCE_CHANGED
        return _EVIDENCE_IN_CHANGED_FILE if files & self._files else 0

    def _removes_part_of(self, fragment: str, path: str) -> bool:
        """Whether the file at `path` lost one of the several lines that `fragment` stood on."""
        removed, _added = self._sides.get(path, ["", ""])
        squeezed = "".join(fragment.split())
        lines = ("".join(line.split()).rstrip(",") for line in removed.split("\n"))
        return any(len(line) >= _MIN_TELLING_CHARS and line in squeezed for line in lines)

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
