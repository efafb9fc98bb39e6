"""One notes folder, parsed and searchable, and brought up to date each time that it is opened."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from repo_notes.errors import NotesError
from repo_notes.notes.cites import RecordedCitation, parse_place
from repo_notes.notes.note import Note
from repo_notes.search import tables
from repo_notes.search.cache import cache_file, open_cache, publish
from repo_notes.search.terms import Stemmer
from repo_notes.store.reader import Unreadable, list_notes, read_note, read_text

_SECOND = 1_000_000_000


@contextmanager
def open_index(folder: Path, *, archived: bool = False) -> Iterator[Index]:
    with closing(Index(folder, archived)) as index:
        yield index


class Index:
    """The notes as they were on opening. `skipped` has a sentence for each that is unusable."""

    def __init__(self, folder: Path, archived: bool) -> None:
        self.folder = folder
        self.paths: list[str] = []
        self.skipped: list[str] = []
        self._archived = archived
        self._file = cache_file(folder, archived)
        self._notes: dict[str, Note] = {}
        self._db = self._current(open_cache(self._file))

    def close(self) -> None:
        self._db.close()

    def note(self, path: str) -> Note:
        """Raises KeyError for a path that is not in `paths`."""
        if path not in self._notes:
            sql = "SELECT note FROM files JOIN notes USING (id) WHERE path = ?"
            self._notes.update((path, tables.stored_note(row[0])) for row in self._rows(sql, path))
        return self._notes[path]

    def scopes(self) -> dict[str, str]:
        return dict(self._rows("SELECT path, scope FROM files WHERE scope != '' ORDER BY path"))

    def citations(self) -> Iterator[RecordedCitation]:
        """Every citation that any of the notes has recorded, in order of note."""
        sql = "SELECT path, cite, place FROM files JOIN cites USING (id) ORDER BY 1, 2"
        for path, cite, place in self._rows(sql):
            yield RecordedCitation(path, cite, parse_place(place))

    def totals(self) -> tuple[int, int, int]:
        """How many notes, sections and terms there are."""
        notes, sections, size = self._rows(
            "SELECT count(*), total(sections), total(size) FROM files"
        )[0]
        return notes, int(sections), int(size)

    def note_counts(self, terms: Iterable[str]) -> dict[str, int]:
        """How many notes hold each of the terms that any does."""
        sql = "SELECT doc FROM vocabulary WHERE term = ?"
        return {term: count for term in terms for (count,) in self._rows(sql, term)}

    def matching(self, terms: Sequence[str], most: int) -> list[str]:
        """The paths of the notes that fit `terms` best, by a rough measure."""
        sql = """SELECT path FROM texts JOIN files ON id = texts.rowid WHERE texts MATCH ?
                 ORDER BY bm25(texts, 6, 3, 1), path LIMIT ?"""
        any_term = " OR ".join(f'"{term}"' for term in terms)
        most = min(most, len(self.paths))
        return [path for (path,) in self._rows(sql, any_term, most)] if terms else []

    def terms(self, path: str) -> tables.NoteTerms:
        sql = """SELECT path, name, about, body, notes.sections FROM files JOIN notes USING (id)
                 JOIN texts ON texts.rowid = id WHERE path = ?"""
        return tables.stored_terms(*self._rows(sql, path)[0])

    def _rows(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.DatabaseError:  # damage shows only when its page is read
            self._db.close()
            self._db = self._current(None)
            return self._db.execute(sql, values).fetchall()

    def _current(self, cached: sqlite3.Connection | None) -> sqlite3.Connection:
        if cached:
            with suppress(sqlite3.DatabaseError):
                return self._refreshed(cached, "")
            cached.close()
        # A database with no name spills to a temporary file, which keeps memory flat.
        with suppress(sqlite3.DatabaseError):
            return self._refreshed(None, "")
        try:
            return self._refreshed(None, ":memory:")
        except sqlite3.DatabaseError as error:
            raise NotesError(
                f"SQLite cannot index the notes: {error}. Use a Python whose SQLite has FTS5."
            ) from None

    def _refreshed(self, cached: sqlite3.Connection | None, scratch: str) -> sqlite3.Connection:
        """`cached` if it is up to date, or else a private copy that is."""
        files, problems = list_notes(self.folder, archived=self._archived)
        self.skipped = [str(problem) for problem in problems]
        known = dict(cached.execute("SELECT path, stamp FROM files")) if cached else {}
        fresh = {path for path, stat in files.items() if known.get(path) == _stamp(stat)}
        outdated = known.keys() - fresh
        unread = [path for path in sorted(files.keys() - fresh) if self._is_readable(path)]
        db = cached
        if db is None or outdated or unread:
            db = _working_copy(cached, scratch)
            with db:
                for path in outdated:
                    tables.remove_note(db, path)
                fresh.update(self._add_notes(db, {path: files[path] for path in unread}))
            if outdated or unread:
                publish(db, self._file)
        self.paths = sorted(fresh)
        self.skipped.sort()
        return db

    def _is_readable(self, path: str) -> bool:
        """Asked every time, so that a passing failure is never cached and never forces a write."""
        try:
            return read_text(self.folder, path) is not None
        except Unreadable as error:
            self.skipped.append(str(error))
            return False

    def _add_notes(self, db: sqlite3.Connection, files: dict[str, os.stat_result]) -> Iterator[str]:
        stemmer = Stemmer()
        for path, stat in files.items():
            stamp = _stamp(stat) if _has_settled(stat) else ""
            try:
                note = read_note(self.folder, path)
            except Unreadable as error:
                self.skipped.append(str(error))
                continue
            if note:
                tables.add_note(db, note, stamp, stemmer)
                yield path


def _working_copy(cached: sqlite3.Connection | None, scratch: str) -> sqlite3.Connection:
    db = sqlite3.connect(scratch)
    if cached:
        with closing(cached):
            cached.backup(db)
    else:
        db.executescript(tables.SCHEMA)
    return db


def _stamp(stat: os.stat_result) -> str:
    return f"{stat.st_size} {stat.st_ino} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def _has_settled(stat: os.stat_result) -> bool:
    """Whether another edit would get another time. File clocks tick, some only every 2 seconds."""
    tick = _SECOND // 50 if stat.st_ctime_ns % _SECOND else 2 * _SECOND
    now = time.time_ns()
    return all(abs(now - moment) > tick for moment in (stat.st_mtime_ns, stat.st_ctime_ns))
