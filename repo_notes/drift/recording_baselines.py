"""Recording, at a save, which version of the code each line was checked against."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from repo_notes.checkout.trees import Tree, is_relative
from repo_notes.drift.absences import names_said_missing
from repo_notes.drift.code_names import Grade, grade_in_file
from repo_notes.drift.evidence import MissingEvidence, evidence_versions
from repo_notes.drift.file_versions import VersionComparison, current_version, file_text
from repo_notes.drift.fragments import best_occurrence, decoded, is_in_code
from repo_notes.drift.name_search import files_with_fragment
from repo_notes.drift.places import cited_files, is_in_place, recorded_name
from repo_notes.git import GitError
from repo_notes.notes.baselines import (
    ABSENT,
    EXCUSED,
    Baselines,
    FileVersion,
    evidence_key,
    line_key,
    subkey,
)
from repo_notes.notes.citations import Citation, read_citations
from repo_notes.notes.note import Note


class RecordedLines(NamedTuple):
    """What to store as one note's `checked_against`, and the evidence that was not found."""

    baselines: Baselines
    unknown: list[str]  # on the lines that were checked in this save


class BaselineRecorder:
    """Works out the baselines of the notes in one save, reading each code file once."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._versions: dict[str, FileVersion] = {}
        self._texts: dict[str, str | None] = {}

    def record(
        self, note: Note, checked: Collection[int], confirmed: Collection[int]
    ) -> RecordedLines:
        """The baselines of `note` as it is being saved, with its `cites` already up to date.

        The lines numbered in `checked` were written or checked in this save, so they get the code
        as it is now. The others keep what `note.baselines` has. Evidence that has gone stays on
        record, and so keeps its line suspect, unless the line is also among `confirmed`.
        """
        recording = _NoteRecording(self, note)
        for number, line in enumerate(note.outline.lines):
            if number in checked:
                recording.check_line(number, is_confirmed=number in confirmed)
            elif line.strip():
                recording.keep_line(number)
        return recording.result()

    def version(self, path: str) -> FileVersion:
        """The version of this code file that the checkout has now."""
        if path not in self._versions:
            self._versions[path] = current_version(self.tree, path)
        return self._versions[path]

    def text(self, path: str) -> str | None:
        """The text of this code file; None if the checkout has no such file."""
        if path not in self._texts:
            content = file_text(self.tree, path) if is_relative(path) else None
            self._texts[path] = None if content is None else decoded(content)
        return self._texts[path]


class _NoteRecording:
    """The baselines of one note, gathered line by line."""

    def __init__(self, code: BaselineRecorder, note: Note) -> None:
        self._code = code
        self._note = note
        self._files = cited_files(note.cites)
        self._citations: dict[int, list[Citation]] = {}
        for citation in read_citations(note.outline):
            self._citations.setdefault(citation.line, []).append(citation)
        self._keys_of_line: dict[str, list[str]] = {}  # each old key, by the line's key in it
        for key in note.baselines:
            self._keys_of_line.setdefault(key.partition(".")[0], []).append(key)
        self._baselines: Baselines = {}
        self._unknown: list[str] = []
        self._forgiven: list[tuple[str, str, FileVersion]] = []  # line key, fragment, version

    def result(self) -> RecordedLines:
        for key, fragment, version in self._forgiven:
            if evidence_key(fragment) in self._baselines:  # another line keeps it on record
                self._add(subkey(key, EXCUSED, fragment), version)
        return RecordedLines(self._baselines, list(dict.fromkeys(self._unknown)))

    def keep_line(self, number: int) -> None:
        """Carry over what is on record for a line that this save did not check."""
        key = line_key(self._note.outline.lines[number])
        for old_key in self._keys_of_line.get(key, []):
            self._add(old_key, *self._note.baselines[old_key])
        for fragment in self._note.evidence(number):
            if versions := self._recorded(fragment, key):
                self._add(evidence_key(fragment), *versions)
            elif path := self._first_with(fragment, self._files_on_line(number)):
                self._add(evidence_key(fragment), self._code.version(path))

    def check_line(self, number: int, is_confirmed: bool) -> None:
        """Record the code as it is now for a line that this save wrote or checked."""
        line = self._note.outline.lines[number]
        key = line_key(line)
        paths = self._files_on_line(number)
        for fragment in self._note.evidence(number):
            if path := self._find(fragment, key, paths):
                self._add(evidence_key(fragment), self._code.version(path))
                paths.append(path)
            else:
                self._note_missing(fragment, number, is_confirmed)
        self._add(key, *map(self._code.version, paths))

        for citation in self._citations.get(number, []):
            self._record_citation(citation, key, is_confirmed)

    def _record_citation(self, citation: Citation, key: str, is_confirmed: bool) -> None:
        """Record what a checked line, whose key is `key`, says of one of its citations.

        That is the names that it says a cited file lacks. And if a citation that is gone stays on
        record for another line's sake, a confirmed line is excused from it.
        """
        cite = citation.text
        place = self._note.cites.get(cite)
        if not place or not place.path:
            return
        if is_confirmed and not is_in_place(self._code.tree, cite, place):
            self._add(subkey(key, EXCUSED, cite), FileVersion(place.path, "", "", "", ""))
        text = self._code.text(place.path) if cite in self._files else None
        if text is not None and not recorded_name(cite, place):
            line = self._note.outline.lines[citation.line]
            for name in names_said_missing(line, cite, place.path, text):
                self._add(subkey(key, ABSENT, name), self._code.version(place.path))

    def _note_missing(self, fragment: str, number: int, is_confirmed: bool) -> None:
        """Deal with evidence on a checked line that is not in the code as it is typed."""
        from repo_notes.drift.lost_evidence import judge_missing  # most saves never need it

        line = self._note.outline.lines[number]
        key = line_key(line)
        versions = self._recorded(fragment, key)
        if versions:
            missing = MissingEvidence(self._note.path, number, line, fragment, versions[0])
            is_lost = judge_missing(VersionComparison(self._code.tree, versions), [missing])
            if is_lost and is_confirmed:
                self._forgiven.append((key, fragment, versions[0]))
            else:
                self._add(evidence_key(fragment), *versions)
            if not is_lost:
                return  # it was only refactored
        self._unknown.append(fragment)

    def _recorded(self, fragment: str, key: str) -> list[FileVersion]:
        """The versions in which an earlier save found `fragment`, for the line with this key."""
        versions = evidence_versions(self._note, fragment, self._note.baselines.get(key, []))
        return [version for version in versions if is_relative(version.path)]

    def _files_on_line(self, number: int) -> list[str]:
        """The existing files that line `number` cites, and those that hold its other names.

        A name that a cited file defines brings no second file: a note has one place for each name,
        and another of its lines may mean a different `update`.
        """
        cited = []
        of_names = {}
        for citation in self._citations.get(number, []):
            path = self._files.get(citation.text)
            if not path or self._code.text(path) is None:
                continue
            if name := recorded_name(citation.text, self._note.cites[citation.text]):
                of_names[name] = path
            else:
                cited.append(path)
        others = [path for name, path in of_names.items() if not self._defines(cited, name)]
        return cited + others

    def _defines(self, paths: list[str], name: str) -> bool:
        """Whether any of these files defines `name`."""
        tree = self._code.tree
        return any(grade_in_file(path, tree.text(path), name) == Grade.DEFINED for path in paths)

    def _find(self, fragment: str, key: str, files_on_line: list[str]) -> str:
        """The file that has `fragment`; "" if none does.

        It is one of `files_on_line`, or else the file that had it before. New evidence may also be
        in another file that the note cites, or in any one file of the checkout.
        """
        earlier = [version.path for version in self._recorded(fragment, key)]
        if path := self._first_with(fragment, files_on_line + earlier):
            return path
        if earlier:
            return ""
        if path := self._first_with(fragment, list(self._files.values())):
            return path
        with suppress(GitError):
            holders = files_with_fragment(self._code.tree, fragment, most=2)
            return holders[0] if len(holders) == 1 else ""
        return ""

    def _first_with(self, fragment: str, paths: list[str]) -> str:
        """The first of these files with `fragment` in its code, or else anywhere in its text."""
        for holds in (is_in_code, best_occurrence):
            for path in paths:
                if holds(fragment, self._code.text(path) or "", path):
                    return path
        return ""

    def _add(self, key: str, *versions: FileVersion) -> None:
        for version in versions:
            if version not in self._baselines.setdefault(key, []):
                self._baselines[key].append(version)
