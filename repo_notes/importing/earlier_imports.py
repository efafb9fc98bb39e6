"""What earlier imports took, kept beside the notes so that it syncs with them.

A record is one line of JSON and then the text as it arrived, which is the base of a later merge.
Its name holds a digest of the source, so two machines never write different texts to one name.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.importing.source_files import SourceFile
from repo_notes.notes.names import is_markdown
from repo_notes.notes.paths import clean_path
from repo_notes.saving.edits import Edits
from repo_notes.saving.records import read_records, record_content, record_path

RECORDS = ".imported"


class ImportRecord(NamedTuple):
    key: str
    digest: str
    label: str
    note: str
    text: str

    @property
    def path(self) -> str:
        return record_path(RECORDS, self.key, self.digest)


class EarlierImports:
    def __init__(self, edits: Edits) -> None:
        self._edits = edits
        self._by_key: dict[str, list[ImportRecord]] = {}
        self._by_content: dict[tuple[str, str], ImportRecord] = {}
        for record in _read(edits):
            self._by_key.setdefault(record.key, []).append(record)
            self._by_content[record.label.rpartition("/")[2], record.digest] = record

    def of(self, file: SourceFile, keys: set[str]) -> ImportRecord | None:
        """The file's own record, or that of the same file at a place that is not among `keys`."""
        if own := self._by_key.get(file.key):
            return next((record for record in own if record.digest == file.digest), own[0])
        same = self._by_content.get((file.path.name, file.digest))
        return same if same and same.key not in keys else None

    def replace(self, file: SourceFile, note: str, text: str) -> None:
        for old in self._by_key.get(file.key, ()):
            self._edits.write(old.path, None)
        record = ImportRecord(file.key, file.digest, file.label, note, text)
        header = {"source": record.label, "note": note}
        self._edits.write(record.path, record_content(header, text))


def _read(edits: Edits) -> Iterator[ImportRecord]:
    """A record may come from a teammate, so one that points outside the notes is ignored."""
    for record in read_records(edits, RECORDS):
        with suppress(NotesError, ValueError, LookupError):
            note = clean_path(str(record.header["note"]))
            label = str(record.header["source"])
            if is_markdown(note):
                yield ImportRecord(record.key, record.digest, label, note, record.text)
