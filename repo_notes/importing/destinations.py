"""Choosing the path of the note that each source file goes to."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from repo_notes.importing.earlier_imports import ImportRecord
from repo_notes.importing.front_matter import ORIGIN_KEY, domain_of
from repo_notes.importing.source_files import SourceFile
from repo_notes.notes.document import Document, parse_document
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.names import first_free, suffix_of, without_suffix
from repo_notes.notes.paths import folded_path
from repo_notes.saving.edits import Edits
from repo_notes.store.reader import Unreadable

_IMPORTED_FOLDER = "imported"  # no cap applies here, and a source keeps its own layout
_MAX_NAME_BYTES = 150
_MAX_PATH_BYTES = 650
_FORBIDDEN_IN_NAME = (
    r'[\0-\x1f\x7f\\:*?"<>|]'  # Windows allows none of these
    r"|(?i:(?<=^git)~)"  # and `git~1` is its short name for `.git`
)


def choose_destinations(
    edits: Edits, notes: list[str], files: list[SourceFile], records: Mapping[Path, ImportRecord]
) -> dict[Path, str]:
    """Map the path of each file to import to the path of the note that it goes into.

    `notes` lists the paths of the existing notes. `records` has the record of each file that was
    imported before, by the file's path. Such a file keeps its note.
    """
    paths = _NotePaths(edits, notes)
    known = {source: paths.current_path(record) for source, record in records.items()}
    for path in known.values():
        paths.reserve(path)  # even if the user removed the note, no new file may take its path
    return {file.path: known.get(file.path) or paths.new_path(file) for file in files}


class _NotePaths:
    """Chooses the paths of imported notes, so that a new note never takes one that is in use.

    `notes` lists the paths of the notes that exist already.
    """

    def __init__(self, edits: Edits, notes: list[str]) -> None:
        self._edits = edits
        self._notes = notes
        self._taken = {folded_path(path): path for path in notes}

    def reserve(self, path: str) -> None:
        self._taken[folded_path(path)] = path

    def current_path(self, record: ImportRecord) -> str:
        """The present path of the note that an earlier import made, since the user may move it.

        A moved note is found by its `imported_from`. If it is gone, this is the recorded path.
        """
        if path := self._taken.get(folded_path(record.note)):
            return path
        return self._notes_by_origin.get(record.label, record.note)

    def new_path(self, file: SourceFile) -> str:
        """Choose and reserve the note path for a file that has no record of an earlier import.

        That is an unused path, with two exceptions. A file about a domain goes into that domain's
        existing note, since there is only one. And a file whose record was deleted goes back to the
        note that was made from it, if the two still have the same body.
        """
        wanted = _preferred_path(file)
        existing = self._taken.get(folded_path(wanted))
        if existing and (is_kind(wanted, "domain") or self._is_copy_of(existing, file)):
            return existing
        path = first_free(without_suffix(wanted), self._is_taken, suffix_of(wanted))
        self.reserve(path)
        return path

    def _is_taken(self, path: str) -> bool:
        return folded_path(path) in self._taken

    def _is_copy_of(self, path: str, file: SourceFile) -> bool:
        """Whether the note at `path` was imported from `file`, and still has the same body."""
        note = self._read_or_empty(path)
        return note.get(ORIGIN_KEY) == file.label and note.body == parse_document(file.text).body

    @cached_property
    def _notes_by_origin(self) -> dict[str, str]:
        """Map each `imported_from` in front matter to its note's path. This reads every note."""
        return {str(self._read_or_empty(path).get(ORIGIN_KEY)): path for path in self._notes}

    def _read_or_empty(self, path: str) -> Document:
        try:
            return self._edits.document(path)
        except Unreadable:
            return parse_document("")


def _preferred_path(file: SourceFile) -> str:
    """The path that a file's note gets if it is free: `.serena/a.md` gives `imported/serena/a.md`.

    A file about a domain gets `domains/<name>.md` instead.
    """
    if domain := domain_of(file):
        return f"domains/{domain}.md"
    names = [_portable_name(name) for name in without_suffix(file.label).split("/") if name]
    while len("/".join(names).encode()) > _MAX_PATH_BYTES:
        del names[1]  # the source's own folder and the end of the path say the most
    return "/".join([_IMPORTED_FOLDER, *names]) + suffix_of(file.label)


def _portable_name(name: str) -> str:
    """A file or folder name, changed so that it is not hidden and has no character Windows bans.

    `.serena` gives `serena`, and `a:b` gives `a-b`. A name too long for some file systems is cut,
    and one with nothing left becomes `unnamed`.
    """
    name = unicodedata.normalize("NFC", name)
    name = re.sub(_FORBIDDEN_IN_NAME, "-", name)
    name = name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    return name.strip(". ") or "unnamed"
