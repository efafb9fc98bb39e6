"""One import, as one save. The source is only read, and no edit of the user's is overwritten."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.importing.age import Age, source_ages
from repo_notes.importing.destinations import choose_destinations
from repo_notes.importing.earlier_imports import EarlierImports
from repo_notes.importing.front_matter import (
    ORIGIN_KEY,
    domain_of,
    with_date_and_origin,
    with_domain_fields,
    without_conflicting_keys,
)
from repo_notes.importing.old_citations import record_old_citations
from repo_notes.importing.relinking import SourceLinks
from repo_notes.importing.source_changes import merge_source
from repo_notes.importing.source_files import SourceFile
from repo_notes.notes.document import Document, parse_document
from repo_notes.notes.wording import first_few, plural
from repo_notes.saving.checks import safety_problems
from repo_notes.saving.commit import saving
from repo_notes.saving.edits import Edits
from repo_notes.saving.outcome import SaveResult
from repo_notes.store.locate import Repo

STEPS_PER_FILE = 2  # of progress: one to write its note, and one to record its citations
_SOURCES_IN_SUBJECT = 3


class ImportResult(NamedTuple):
    """What an import did."""

    save: SaveResult  # it has no commit when nothing was new
    unchanged: int  # how many files are as the last import found them
    clashes: list[str]  # the notes in which both the user and the source changed the same text


def import_files(
    repo: Repo, files: list[SourceFile], *, dry_run: bool, advance: Callable[[int], None]
) -> ImportResult:
    """Import those of `files` that are new or changed since their last import, as one commit.

    With `dry_run`, nothing is written. `advance` moves a progress bar: it is called with the number
    of steps just done, and these add up to `STEPS_PER_FILE` for each file.
    """
    with saving(repo, dry_run=dry_run) as save:
        importer = _Importer(save.notes, files)
        changed = [file for file in files if not importer.is_unchanged(file)]
        unchanged = len(files) - len(changed)
        advance(unchanged * STEPS_PER_FILE)

        ages = source_ages(repo.checkout, changed)
        for file in changed:
            try:
                importer.import_file(file, ages[file.path])
            except NotesError as error:
                save.notices.append(f"Skipped {file.label}: {error}")
            advance(1)

        record_old_citations(save.notes, repo.checkout, importer.written, advance)
        advance(len(changed) - len(importer.written))  # the rest have no citations to record

        if not save.notes.changed():
            return ImportResult(SaveResult(repo.folder, [], save.notices), unchanged, [])
        result = save.commit(_commit_subject(changed, len(importer.written)))
    return ImportResult(result, unchanged, importer.clashes)


def _commit_subject(files: list[SourceFile], note_count: int) -> str:
    """The subject of an import's commit, such as "Import 5 notes from memory-bank, auto-memory"."""
    sources = dict.fromkeys(file.label.partition("/")[0] for file in files)
    return f"Import {plural(note_count, 'note')} from {first_few(sources, _SOURCES_IN_SUBJECT)}"


class _Importer:
    """Turns the files of one import into notes, and writes those to `edits` without committing.

    `written` maps the path of each note written to the code commit that it describes, or to None
    for the work tree. `clashes` lists the paths of the notes that got a clash.
    """

    def __init__(self, edits: Edits, files: list[SourceFile]) -> None:
        self.written: dict[str, str | None] = {}  # each note, with the code commit it describes
        self.clashes: list[str] = []
        self._edits = edits
        self._files = files
        self._earlier_imports = EarlierImports(edits)
        self._records = self._earlier_imports.records_of(files)
        self._existing_notes = edits.paths()
        # Every file gets its path before any is written, because a link may lead to any of them.
        self._destinations = choose_destinations(edits, self._existing_notes, files, self._records)

    def is_unchanged(self, file: SourceFile) -> bool:
        """Whether an earlier import took the file with the text that it has now."""
        record = self._records.get(file.path)
        return record is not None and record.digest == file.digest

    def import_file(self, file: SourceFile, age: Age) -> None:
        """Write the file's note, merged with what is there already, and record the import.

        `age` gives the note's date and the code commit that it describes. Raises if the note would
        be too large or hold a secret.
        """
        path = self._destinations[file.path]
        record = self._records.get(file.path)
        old_source = record.text if record else None
        current = self._edits.read(path)
        new_source = self._as_note_text(file, current)
        merged = merge_source(path, current, old_source, new_source)

        note = parse_document(merged.text)
        if current is None:
            # A note that the user removed comes back only if its source has something new.
            if record is None or note.body.strip():
                self._write(path, note, age, origin=file.label)
        elif merged.text != current:
            self._write(path, note, age, origin=None)
        if merged.clashed:
            self.clashes.append(path)
        self._earlier_imports.replace(file, path, new_source)

    def _as_note_text(self, file: SourceFile, current: str | None) -> str:
        """The file's text, with its links and front matter fitted to the note that it goes to.

        `current` is that note's text, if it exists.
        """
        source = self._links.relinked(file)
        note = parse_document(current or "")
        joins_another_note = current is not None and note.get(ORIGIN_KEY) != file.label
        if joins_another_note:
            source = without_conflicting_keys(source, joined_note=note)
            domain = ""  # that note has its own name and type
        else:
            source = without_conflicting_keys(source, joined_note=None)
            domain = domain_of(file)
        return with_domain_fields(source, domain).text()

    def _write(self, path: str, note: Document, age: Age, origin: str | None) -> None:
        """Add the note to the pending edits, dated `age.day`. Raises if too large or with a secret.

        `origin` becomes its `imported_from`. With None, that key is left as it is.
        """
        text = with_date_and_origin(note, age.day, origin).text()
        if problems := safety_problems(path, text):
            raise NotesError(problems[0].cause, problems[0].fix, path)
        self._edits.write(path, text)
        self.written[path] = age.commit

    @cached_property
    def _links(self) -> SourceLinks:
        # Made on first use, since it parses every file and most imports have nothing new.
        return SourceLinks(self._files, self._destinations, self._existing_notes)
