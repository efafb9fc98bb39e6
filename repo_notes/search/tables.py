"""What the index stores about each note."""

from __future__ import annotations

import json
import sqlite3
from typing import NamedTuple

from repo_notes.notes.cites import parse_cites, stored_cites
from repo_notes.notes.kinds import workstream_of
from repo_notes.notes.names import stem, without_suffix
from repo_notes.notes.note import Note
from repo_notes.notes.outline import Block, Outline, Section
from repo_notes.search.terms import Stemmer

SCHEMA = """
CREATE TABLE files(id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, scope TEXT,
                   sections INTEGER, size INTEGER);
CREATE TABLE notes(id INTEGER PRIMARY KEY, note TEXT, sections TEXT);
CREATE TABLE cites(id INTEGER, cite TEXT, place TEXT, PRIMARY KEY(id, cite)) WITHOUT ROWID;
CREATE VIRTUAL TABLE texts USING fts5(name, about, body, tokenize="ascii tokenchars '.+#'");
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(texts, row);
"""


class SectionTerms(NamedTuple):
    trail: list[str]
    start: int
    end: int
    heading: str
    parents: str


class NoteTerms(NamedTuple):
    """A note as ranking sees it. Each text is terms with spaces between."""

    path: str
    place: str  # the path
    names: list[str]  # the file's own name, and the title
    about: str
    lines: list[str]
    sections: list[SectionTerms]


def add_note(db: sqlite3.Connection, note: Note, stamp: str, stemmer: Stemmer) -> None:
    sections = note.outline.sections()
    titles = list({title: None for section in sections for title in section.trail})
    names = [without_suffix(note.path), _own_name(note.path), note.title]
    about = f"{note.description} {note.scope} {note.fields.get('name', '')}"
    terms = stemmer.terms([*names, about, *titles, *note.outline.lines])
    name, about, rest = "\n".join(terms[:3]), terms[3], terms[4:]
    title_terms, body = dict(zip(titles, rest)), "\n".join(rest[len(titles) :])
    stored = []
    for section in sections or [Section((), 0, 0)]:  # an empty note is still found by its name
        *parents, heading = [title_terms[title] for title in section.trail] or [""]
        stored.append([*section, heading, " ".join(parents)])
    file = [note.path, stamp, note.scope, len(stored), len(body.split())]
    row = db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", file).lastrowid
    db.execute("INSERT INTO notes VALUES (?, ?, ?)", [row, _note_json(note), _json(stored)])
    db.executemany(
        "INSERT INTO cites VALUES (?, ?, ?)", [(row, *c) for c in stored_cites(note.cites).items()]
    )
    db.execute(
        "INSERT INTO texts(rowid, name, about, body) VALUES (?, ?, ?, ?)", [row, name, about, body]
    )


def remove_note(db: sqlite3.Connection, path: str) -> None:
    for (row,) in db.execute("SELECT id FROM files WHERE path = ?", [path]).fetchall():
        db.execute("DELETE FROM texts WHERE rowid = ?", [row])
        for table in ("files", "notes", "cites"):
            db.execute(f"DELETE FROM {table} WHERE id = ?", [row])


def _note_json(note: Note) -> str:
    cites = stored_cites(note.cites)
    return _json([note.path, note.fields, cites, note.branches, note.outline, note.first_line])


def stored_note(stored: str) -> Note:
    path, fields, cites, branches, (lines, blocks), first_line = json.loads(stored)
    outline = Outline(lines, [Block(*block) for block in blocks])
    return Note(path, fields, parse_cites(cites), branches, outline, first_line)


def stored_terms(path: str, name: str, about: str, body: str, sections: str) -> NoteTerms:
    parsed = [SectionTerms(*section) for section in json.loads(sections)]
    place, *names = name.split("\n")
    return NoteTerms(path, place, names, about, body.split("\n"), parsed)


def _own_name(path: str) -> str:
    """What one would call the note: a workstream's notes and a README go by their folder."""
    folder = path.rpartition("/")[0].rpartition("/")[2]
    is_cover = folder and stem(path).lower() in ("index", "readme")
    return workstream_of(path) or (folder if is_cover else stem(path))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
