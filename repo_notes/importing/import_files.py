"""Copying in the notes of other tools. The source is only read, and no edit is overwritten."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.importing.age import Age, source_ages
from repo_notes.importing.destinations import Links, domain_of, natural_path
from repo_notes.importing.earlier_imports import EarlierImports, ImportRecord
from repo_notes.importing.old_citations import record_as_of
from repo_notes.importing.source_changes import updated_note
from repo_notes.importing.source_files import SourceFile
from repo_notes.notes.dates import read_date
from repo_notes.notes.document import Document, entry_key, parse_document
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.names import first_free, fold, suffix_of, without_suffix
from repo_notes.notes.paths import folded_path
from repo_notes.notes.wording import plural, some
from repo_notes.saving.checks import safety_problems
from repo_notes.saving.commit import saving
from repo_notes.saving.edits import Edits
from repo_notes.saving.outcome import SaveResult
from repo_notes.store.locate import Repo
from repo_notes.store.reader import Unreadable

STEPS_PER_FILE = 2
_ORIGIN = "imported_from"
_ENGINE_KEYS = frozenset(map(fold, ("verified", "cites", _ORIGIN)))


class Arrival(NamedTuple):
    file: SourceFile
    note: str
    record: ImportRecord | None

    @property
    def is_known(self) -> bool:
        return self.record is not None and self.record.digest == self.file.digest


class ImportResult(NamedTuple):
    save: SaveResult | None  # None when nothing was new
    unchanged: int  # the files that are as the last import found them
    clashes: list[str]  # the notes in which both the user and the source changed the same text
    remarks: list[str]  # with no save to carry them


def import_files(
    repo: Repo, files: list[SourceFile], *, dry_run: bool, advance: Callable[[int], None]
) -> ImportResult:
    """Bring these files in, as one commit. `advance` is told of the steps as they end."""
    with saving(repo, dry_run=dry_run) as save:
        run = _Import(save.notes, files)
        arriving = [arrival for arrival in run.arrivals if not arrival.is_known]
        known = len(files) - len(arriving)
        advance(known * STEPS_PER_FILE)
        ages = source_ages(repo.checkout, [arrival.file for arrival in arriving])
        for arrival in arriving:
            try:
                run.take(arrival, ages[arrival.file.path])
            except NotesError as error:
                save.remarks.append(f"Skipped {arrival.file.label}: {error}")
            advance(1)
        record_as_of(save.notes, repo.checkout, run.commits, advance)
        advance(len(arriving) - len(run.commits))
        if not save.notes.changed():
            return ImportResult(None, known, [], save.remarks)
        origins = some(dict.fromkeys(a.file.label.partition("/")[0] for a in arriving), 3)
        result = save.commit(f"Import {plural(len(run.commits), 'note')} from {origins}")
    return ImportResult(result, known, run.clashes, [])


class _Import:
    """Every file gets its place first, because a link may lead to any of them."""

    def __init__(self, edits: Edits, files: list[SourceFile]) -> None:
        self.edits = edits
        self.clashes: list[str] = []
        self.commits: dict[str, str | None] = {}  # the code that each changed note describes
        self._files = files
        self._records = EarlierImports(edits)
        self._notes = edits.paths()
        self._taken = {folded_path(path): path for path in self._notes}
        keys = {file.key for file in files}
        records = [self._records.of(file, keys) for file in files]
        found = {f.path: self._whereabouts(r) for f, r in zip(files, records) if r}
        self._taken.update({folded_path(path): path for path in found.values()})
        self.arrivals = [
            Arrival(file, found.get(file.path) or self._new_place(file), record)
            for file, record in zip(files, records)
        ]

    def take(self, arrival: Arrival, age: Age) -> None:
        file, path, record = arrival
        current = self.edits.read(path)
        before = parse_document(current or "")
        is_shared = current is not None and before.get(_ORIGIN) != file.label
        source = _as_source(self._links.mended(file), file, before if is_shared else None).text()
        text, clashed = source, False
        if record or current is not None:
            text, clashed = updated_note(
                path, record.text if record else None, current or "", source
            )
        note = parse_document(text)
        stays_removed = record and current is None and not note.body.strip()
        if not stays_removed and text != current:
            self._write(path, _dated(note, age, None if current is not None else file.label))
            self.commits[path] = age.commit
        if clashed:
            self.clashes.append(path)
        self._records.replace(file, path, source)

    def _write(self, path: str, note: Document) -> None:
        for problem in safety_problems(path, note.text()):
            raise NotesError(problem.cause, problem.fix, path)
        self.edits.write(path, note.text())

    def _whereabouts(self, record: ImportRecord) -> str:
        """Where the note is now, since the user may have moved it."""
        there = self._taken.get(folded_path(record.note))
        return there or self._by_origin.get(record.label, record.note)

    def _new_place(self, file: SourceFile) -> str:
        """A domain has one note, which a domain file joins. Any other file gets its own."""
        wanted = natural_path(file)
        there = self._taken.get(folded_path(wanted))
        if there and (is_kind(wanted, "domain") or self._is_copy(there, file)):
            return there
        path = first_free(without_suffix(wanted), self._is_taken, suffix_of(wanted))
        self._taken[folded_path(path)] = path
        return path

    def _is_taken(self, path: str) -> bool:
        return folded_path(path) in self._taken

    def _is_copy(self, path: str, file: SourceFile) -> bool:
        """True of a note whose record was deleted."""
        note = self._document(path)
        return note.get(_ORIGIN) == file.label and note.body == parse_document(file.text).body

    def _document(self, path: str) -> Document:
        try:
            return self.edits.document(path)
        except Unreadable:
            return parse_document("")

    @cached_property
    def _by_origin(self) -> dict[str, str]:
        return {str(self._document(path).get(_ORIGIN)): path for path in self._notes}

    @cached_property
    def _links(self) -> Links:
        places: dict[Path, str] = {arrival.file.path: arrival.note for arrival in self.arrivals}
        return Links(self._files, places, self._notes)


def _as_source(document: Document, file: SourceFile, joins: Document | None) -> Document:
    """A key that the engine or the user's own note needs becomes a comment, so it is not lost."""

    def kept(entry: str) -> str:
        key = entry_key(entry) or ""
        if key == "updated":
            gives_way = not read_date(str(document.get(key)))
        else:
            differs = key and joins and joins.get(key) not in (None, document.get(key))
            gives_way = key in _ENGINE_KEYS or bool(differs)
        return "".join(f"# {line}" for line in entry.splitlines(True)) if gives_way else entry

    document = document._replace(entries=tuple(map(kept, document.entries)))
    domain = "" if joins else domain_of(file)
    wanted = {"name": domain, "type": "domain", "domain": domain} if domain else {}
    return document.with_fields({k: v for k, v in wanted.items() if document.get(k) is None})


def _dated(note: Document, age: Age, origin: str | None) -> Document:
    stated = read_date(str(note.get("updated")))
    fields = {} if stated and stated >= age.day else {"updated": age.day.isoformat()}
    return note.with_fields({**fields, _ORIGIN: origin} if origin else fields)
