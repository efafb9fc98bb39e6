"""What earlier imports took: one record (see saving/records.py) for each source file."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.importing.source_files import SourceFile
from repo_notes.notes.names import is_markdown
from repo_notes.notes.paths import clean_path
from repo_notes.saving.edits import Edits
from repo_notes.saving.records import read_records, record_content, record_path

_RECORDS_FOLDER = ".imported"


class ImportRecord(NamedTuple):
    """What is remembered of a file's last import: the note that it went to, and with what text.

    `key` identifies the file from one import to the next, `digest` is a hash of its text then, and
    `label` is the name shown for it, such as `auto-memory/MEMORY.md`.
    """

    key: str
    digest: str
    label: str
    note: str  # the path of the note that it went to
    text: str  # as it went into the note, which is the base for merging a later version


class EarlierImports:
    """Looks up and updates the records of which files were imported into one notes folder."""

    def __init__(self, edits: Edits) -> None:
        self._edits = edits
        self._by_key: dict[str, list[ImportRecord]] = {}  # a sync may leave several for one file
        self._by_name_and_digest: dict[tuple[str, str], ImportRecord] = {}
        for record in _read_import_records(edits):
            file_name = record.label.rpartition("/")[2]
            self._by_key.setdefault(record.key, []).append(record)
            self._by_name_and_digest[file_name, record.digest] = record

    def records_of(self, files: list[SourceFile]) -> dict[Path, ImportRecord]:
        """The record of each file that was imported before, by the path of the file.

        A file that was moved gets the record with the same file name and text. It does not if that
        record's own file is among `files` too, since it is then a copy.
        """
        keys = {file.key for file in files}
        records = {}
        for file in files:
            identical = self._by_name_and_digest.get((file.path.name, file.digest))
            if file.key in self._by_key:
                records[file.path] = self._own_record(file)
            elif identical and identical.key not in keys:
                records[file.path] = identical
        return records

    def _own_record(self, file: SourceFile) -> ImportRecord:
        """The record of a file that was imported before from the same place.

        A sync may leave several. This is the one that matches its present text, or else the first.
        """
        records = self._by_key[file.key]
        for record in records:
            if record.digest == file.digest:
                return record
        return records[0]

    def replace(self, file: SourceFile, note: str, text: str) -> None:
        """Record that `file` went into the note at the path `note`, and delete its older records.

        `text` is the file's text with its links and front matter adapted, before any merge.
        """
        for old in self._by_key.get(file.key, []):
            self._edits.write(record_path(_RECORDS_FOLDER, old.key, old.digest), None)
        path = record_path(_RECORDS_FOLDER, file.key, file.digest)
        header = {"source": file.label, "note": note}
        self._edits.write(path, record_content(header, text))


def _read_import_records(edits: Edits) -> Iterator[ImportRecord]:
    """Yield the records of earlier imports in the notes folder of `edits`.

    One that is damaged or does not name a valid note path is skipped: a record from a teammate
    might point outside the notes.
    """
    for record in read_records(edits, _RECORDS_FOLDER):
        try:
            note = clean_path(str(record.header["note"]))
            label = str(record.header["source"])
        except (NotesError, ValueError, LookupError):
            continue
        if is_markdown(note):
            yield ImportRecord(record.key, record.digest, label, note, record.text)
