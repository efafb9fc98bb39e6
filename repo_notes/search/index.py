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
from repo_notes.search.cache import cache_file, open_cache, write_cache
from repo_notes.search.terms import Stemmer
from repo_notes.store.reader import Unreadable, list_notes, read_note, read_text

# How much a match counts in each part of a note, when SQLite's bm25 picks the notes to score.
BM25_NAME_WEIGHT = 6  # the path and the title
BM25_DESCRIPTION_WEIGHT = 3
BM25_BODY_WEIGHT = 1

# Names that `sqlite3.connect` takes for a database of this process's own.
_TEMPORARY_FILE = ""  # it spills from memory to a file, which keeps memory use flat
_IN_MEMORY = ":memory:"

# File times move in ticks, which on some file systems are as long as 2 seconds.
_SECOND_NS = 1_000_000_000
_FINE_TICK_NS = _SECOND_NS // 50
_COARSE_TICK_NS = 2 * _SECOND_NS


@contextmanager
def open_index(folder: Path, *, archived: bool = False) -> Iterator[Index]:
    """Open the search index of a notes folder, brought up to date, for a `with` block.

    It holds the notes outside `archive/` or, with `archived`, only those inside.
    """
    with closing(Index(folder, archived)) as index:
        yield index


class Index:
    """The parsed and searchable notes of one notes folder, as they were when this was created.

    It holds the notes outside `archive/` or, with `archived`, only those inside.
    """

    def __init__(self, folder: Path, archived: bool) -> None:
        self.folder = folder
        self.paths: list[str] = []  # of the usable notes, sorted
        self.skipped: list[str] = []  # a sentence for each note that is unusable
        self._archived = archived
        self._cache_file = cache_file(folder, archived)
        self._notes: dict[str, Note] = {}
        self._db = self._open_database()

    def close(self) -> None:
        self._db.close()

    def note(self, path: str) -> Note:
        """The parsed note at `path`. Raises KeyError if the index has no such note."""
        if path not in self._notes:
            sql = "SELECT note FROM files JOIN notes USING (id) WHERE path = ?"
            for (note_json,) in self._rows(sql, path):
                self._notes[path] = tables.stored_note(note_json)
        return self._notes[path]

    def description(self, path: str) -> str:
        """The description of the note at `path`; empty if it has none, or is not indexed."""
        rows = self._rows("SELECT description FROM files WHERE path = ?", path)
        return str(rows[0][0]) if rows else ""

    def scopes(self) -> dict[str, str]:
        """The code folder that each note is about, by the note's path.

        That is the `scope` in its front matter, such as `services/api`. A note with none is left
        out.
        """
        return dict(self._rows("SELECT path, scope FROM files WHERE scope != '' ORDER BY path"))

    def citations(self) -> Iterator[RecordedCitation]:
        """Every citation that the notes have recorded, with its place, sorted by note path."""
        sql = "SELECT path, cite, place FROM files JOIN cites USING (id) ORDER BY path, cite"
        for path, cite, place in self._rows(sql):
            yield RecordedCitation(path, cite, parse_place(place))

    def totals(self) -> tuple[int, int, int]:
        """How many notes and sections there are, and how many indexed words their bodies hold."""
        sql = "SELECT count(*), total(sections), total(size) FROM files"
        notes, sections, terms = self._rows(sql)[0]
        return notes, int(sections), int(terms)

    def claim_count(self) -> int:
        """How many single claims the notes hold, apart from their prose."""
        return int(self._rows("SELECT total(claims) FROM files")[0][0])

    def note_counts(self, terms: Iterable[str]) -> dict[str, int]:
        """How many notes hold each of these stemmed words. One that no note holds is left out."""
        counts = {}
        for term in terms:
            for (count,) in self._rows("SELECT doc FROM vocabulary WHERE term = ?", term):
                counts[term] = count
        return counts

    def candidates(self, terms: Sequence[str], limit: int) -> list[str]:
        """The paths of up to `limit` notes that hold any of the stemmed words `terms`.

        The best come first by SQLite's bm25, a rough measure that picks the notes to score in full.
        """
        if not terms:
            return []
        sql = """SELECT path FROM texts JOIN files ON id = texts.rowid WHERE texts MATCH ?
                 ORDER BY bm25(texts, ?, ?, ?), path LIMIT ?"""
        any_term = " OR ".join(f'"{term}"' for term in terms)
        weights = (BM25_NAME_WEIGHT, BM25_DESCRIPTION_WEIGHT, BM25_BODY_WEIGHT)
        limit = min(limit, len(self.paths))  # a user's limit may be too large for SQLite
        return [path for (path,) in self._rows(sql, any_term, *weights, limit)]

    def lines_with(self, texts: Sequence[str], limit: int) -> dict[str, list[str]]:
        """Up to `limit` notes whose body has any of `texts` as typed, found by reading them all.

        For each note's path, the result has the texts that each line holds, with spaces between.
        """
        found = {}
        for path in self.paths:
            lines = self.note(path).outline.lines
            if any(text in line for line in lines for text in texts):
                found[path] = [" ".join(text for text in texts if text in line) for line in lines]
            if len(found) == limit:
                break
        return found

    def terms(self, path: str) -> tables.NoteTerms:
        """The stemmed words in the names, description, lines and headings of an indexed note."""
        sql = """SELECT name, about, body, notes.sections FROM files JOIN notes USING (id)
                 JOIN texts ON texts.rowid = id WHERE path = ?"""
        name, about, body, sections_json = self._rows(sql, path)[0]
        return tables.stored_terms(path, name, about, body, sections_json)

    def _rows(self, sql: str, *values: object) -> list[Any]:
        """The rows that `sql` selects, with `values` for its `?` marks.

        If the cached database turns out to be damaged, it is rebuilt and asked again.
        """
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.DatabaseError:  # damage shows only when its page is read
            self._db.close()
            self._db = self._rebuild()
            return self._db.execute(sql, values).fetchall()

    def _open_database(self) -> sqlite3.Connection:
        """An up-to-date database of the folder's notes, made from the cache if that is usable."""
        cached = open_cache(self._cache_file)
        if cached:
            with suppress(sqlite3.DatabaseError):
                return self._refresh(cached, _TEMPORARY_FILE)
            cached.close()
        return self._rebuild()

    def _rebuild(self) -> sqlite3.Connection:
        """A new database of all the notes, in memory if SQLite cannot write a temporary file."""
        with suppress(sqlite3.DatabaseError):
            return self._refresh(None, _TEMPORARY_FILE)
        try:
            return self._refresh(None, _IN_MEMORY)
        except sqlite3.DatabaseError as error:
            raise NotesError(
                f"SQLite cannot index the notes: {error}.", "Use a Python whose SQLite has FTS5."
            ) from None

    def _refresh(self, cached: sqlite3.Connection | None, location: str) -> sqlite3.Connection:
        """A database that matches the notes now on disk. Also sets `self.paths` and `self.skipped`.

        That is `cached`, the cache's database, if it is up to date. Otherwise it is an updated
        copy, which also replaces the cache file. `location` is the name that `sqlite3.connect` gets
        for the copy. With no `cached`, every note is indexed anew.
        """
        files, problems = list_notes(self.folder, archived=self._archived)
        self.skipped = [str(problem) for problem in problems]
        indexed = dict(cached.execute("SELECT path, stamp FROM files")) if cached else {}
        current = {path for path, stat in files.items() if indexed.get(path) == _fingerprint(stat)}
        to_remove = indexed.keys() - current
        to_add = self._readable(files.keys() - current)

        db = cached
        if to_remove or to_add:
            db = _writable_copy(cached, location)
            with db:
                for path in to_remove:
                    tables.remove_note(db, path)
                current.update(self._add_notes(db, to_add, files))
            write_cache(db, self._cache_file)
        self.paths = sorted(current)
        self.skipped = _masked(self.skipped)
        return db or _writable_copy(None, location)  # a folder with no notes gets no cache

    def _readable(self, paths: Iterable[str]) -> list[str]:
        """The notes of `paths` that can be read, sorted. Others' errors go to `self.skipped`.

        An unreadable note is tried again each time the index opens, so a passing failure is never
        cached. This check comes before any indexing, so a lasting failure does not have the cache
        rewritten each time.
        """
        readable = []
        for path in sorted(paths):
            try:
                if read_text(self.folder, path) is not None:
                    readable.append(path)
            except Unreadable as error:
                self.skipped.append(str(error))
        return readable

    def _add_notes(
        self, db: sqlite3.Connection, paths: list[str], stats: dict[str, os.stat_result]
    ) -> list[str]:
        """Parse the notes at `paths` and write them to `db`. Returns the paths that were added.

        `stats` has each file's `os.stat` by its path. The error for an unreadable note goes to
        `self.skipped`.
        """
        stemmer = Stemmer()
        added = []
        for path in paths:
            stat = stats[path]
            # With no fingerprint, the note is read again the next time.
            fingerprint = "" if _was_just_written(stat) else _fingerprint(stat)
            try:
                note = read_note(self.folder, path)
            except Unreadable as error:
                self.skipped.append(str(error))
                continue
            if note:
                tables.add_note(db, note, fingerprint, stemmer)
                added.append(path)
        return added


def _writable_copy(cached: sqlite3.Connection | None, location: str) -> sqlite3.Connection:
    """Copy the database `cached` to `location`, a name for `sqlite3.connect`, and close `cached`.

    Returns the copy or, when `cached` is None, a new database with the index's tables empty.
    """
    db = sqlite3.connect(location)
    if cached:
        with closing(cached):
            cached.backup(db)
    else:
        db.executescript(tables.SCHEMA)
    return db


def _fingerprint(stat: os.stat_result) -> str:
    """A file's size, inode and times as one string, which changes whenever the file does."""
    return f"{stat.st_size} {stat.st_ino} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def _was_just_written(stat: os.stat_result) -> bool:
    """Whether the file is so new that another edit could still leave its times the same."""
    has_whole_seconds = stat.st_ctime_ns % _SECOND_NS == 0
    tick = _COARSE_TICK_NS if has_whole_seconds else _FINE_TICK_NS
    now = time.time_ns()
    return abs(now - stat.st_mtime_ns) <= tick or abs(now - stat.st_ctime_ns) <= tick


def _masked(sentences: list[str]) -> list[str]:
    """The sentences on unusable files, sorted, without any secret that a file's name holds."""
    if not sentences:
        return []
    from repo_notes.notes.secrets.finding import mask_secrets  # most loads never need it

    return sorted(mask_secrets(sentence) for sentence in sentences)
