"""The index's tables, and how a note is written to them and read back."""

from __future__ import annotations

import json
import sqlite3
from typing import NamedTuple

from repo_notes.notes.baselines import FileVersion
from repo_notes.notes.cites import parse_cites, stored_cites
from repo_notes.notes.kinds import workstream_of
from repo_notes.notes.names import stem, without_suffix
from repo_notes.notes.note import Note
from repo_notes.notes.outline import Block, Outline, Section
from repo_notes.notes.remarks import SEARCH, Remark, texts_of
from repo_notes.search.claim_lists import claim_spans
from repo_notes.search.terms import Stemmer

# A note has the same id in every table.
#   files       its path, its file's fingerprint (`stamp`), its scope and description, and how
#               many sections, terms and claims it has
#   notes       the parsed note, and the terms of its sections' headings, as JSON
#   cites       a row for each citation that it has recorded
#   texts       the terms of its names, description (`about`) and body, for full-text search
#   vocabulary  how many notes hold each term, which SQLite derives from `texts`
SCHEMA = """
CREATE TABLE files(id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, scope TEXT,
                   description TEXT, sections INTEGER, size INTEGER, claims INTEGER);
CREATE TABLE notes(id INTEGER PRIMARY KEY, note TEXT, sections TEXT);
CREATE TABLE cites(id INTEGER, cite TEXT, place TEXT, PRIMARY KEY(id, cite)) WITHOUT ROWID;
CREATE VIRTUAL TABLE texts USING fts5(name, about, body, tokenize="ascii tokenchars '.+#'");
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(texts, row);
"""


class SectionTerms(NamedTuple):
    """Where a section lies in its note, and its headings as terms: stemmed words, for ranking."""

    trail: list[str]  # the headings that lead to it, as written, ending with its own
    start: int  # its lines in the note's body, from 0
    end: int
    heading: str  # the terms of its own heading
    parent_headings: str  # the terms of the headings above that
    # Each claim's first line, its end, and whether it has search words. Prose has no claims.
    claims: list[tuple[int, int, bool]]


class NoteTerms(NamedTuple):
    """A note reduced to terms, the stemmed words that ranking compares with a query.

    Each string but `path` is terms with spaces between.
    """

    path: str
    path_terms: str
    names: list[str]  # the file's own name, the title and any aliases
    description: str  # with the `scope`, `name` and `tags` fields
    lines: list[str]  # one for each line of the body, with its search words
    sections: list[SectionTerms]


def add_note(db: sqlite3.Connection, note: Note, fingerprint: str, stemmer: Stemmer) -> None:
    """Write a note to every table of the search index `db`.

    `fingerprint` is stored with it, to tell later whether its file has changed.
    """
    terms = _note_terms(note, stemmer)
    name = "\n".join([terms.path_terms, *terms.names])
    body = "\n".join(terms.lines)
    size = len(body.split())
    counts = [len(terms.sections), size, sum(len(section.claims) for section in terms.sections)]
    note_id = db.execute(
        "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        [note.path, fingerprint, note.scope, note.description, *counts],
    ).lastrowid
    db.execute(
        "INSERT INTO notes VALUES (?, ?, ?)", [note_id, _note_json(note), _json(terms.sections)]
    )
    db.executemany(
        "INSERT INTO cites VALUES (?, ?, ?)",
        [(note_id, cite, place) for cite, place in stored_cites(note.cites).items()],
    )
    db.execute(
        "INSERT INTO texts(rowid, name, about, body) VALUES (?, ?, ?, ?)",
        [note_id, name, terms.description, body],
    )


def remove_note(db: sqlite3.Connection, path: str) -> None:
    for (note_id,) in db.execute("SELECT id FROM files WHERE path = ?", [path]).fetchall():
        db.execute("DELETE FROM texts WHERE rowid = ?", [note_id])
        for table in ("files", "notes", "cites"):
            db.execute(f"DELETE FROM {table} WHERE id = ?", [note_id])


def stored_note(note_json: str) -> Note:
    """The note that `add_note` stored in the column `notes.note`."""
    stored = json.loads(note_json)
    lines, blocks = stored["outline"]
    stored["outline"] = Outline(lines, [Block(*block) for block in blocks])
    stored["cites"] = parse_cites(stored["cites"])
    stored["remarks"] = {
        int(line): [Remark(*remark) for remark in remarks]
        for line, remarks in stored["remarks"].items()
    }
    stored["baselines"] = {
        key: [FileVersion(*version) for version in versions]
        for key, versions in stored["baselines"].items()
    }
    return Note(**stored)


def stored_terms(path: str, name: str, about: str, body: str, sections_json: str) -> NoteTerms:
    """A note's stemmed words, rebuilt from the columns that `add_note` wrote for it.

    `name`, `about` and `body` are from the table `texts`, and `sections_json` is `notes.sections`.
    """
    sections = [SectionTerms(*section) for section in json.loads(sections_json)]
    path_terms, *names = name.split("\n")
    return NoteTerms(path, path_terms, names, about, body.split("\n"), sections)


def _note_terms(note: Note, stemmer: Stemmer) -> NoteTerms:
    # An empty note gets an empty section, so that it is still found by its name.
    sections = note.outline.sections() or [Section((), 0, 0)]
    headings = {heading for section in sections for heading in section.trail}
    path = without_suffix(note.path)
    names = [_own_name(note.path), note.title, *note.fields.get("aliases", "").splitlines()]
    about = [note.description, note.scope, note.fields.get("name", ""), note.fields.get("tags", "")]
    description = " ".join(about)
    lines = list(note.outline.lines)
    with_search_words = set()
    for number, remarks in note.remarks.items():
        if words := texts_of(remarks, SEARCH):
            lines[number] = " ".join([lines[number], *words])
            with_search_words.add(number)

    # All in one call, because each call may have to open a database.
    terms_of = stemmer.terms_by_text([path, *names, description, *headings, *lines])
    section_terms = []
    for section in sections:
        claims = []
        for start, end in claim_spans(note, section):
            claims.append((start, end, not with_search_words.isdisjoint(range(start, end))))
        section_terms.append(_section_terms(section, terms_of, claims))
    return NoteTerms(
        path=note.path,
        path_terms=terms_of[path],
        names=[terms_of[name] for name in names],
        description=terms_of[description],
        lines=[terms_of[line] for line in lines],
        sections=section_terms,
    )


def _section_terms(
    section: Section, terms_of: dict[str, str], claims: list[tuple[int, int, bool]]
) -> SectionTerms:
    """A section's place, `claims` and headings. `terms_of` has each heading's stemmed text."""
    headings = [terms_of[heading] for heading in section.trail]
    own_heading = headings[-1] if headings else ""
    parent_headings = " ".join(headings[:-1])
    trail = list(section.trail)
    return SectionTerms(trail, section.start, section.end, own_heading, parent_headings, claims)


def _own_name(path: str) -> str:
    """What a user would call the note at `path`: `auth` for `design/auth.md`.

    A note in a workstream has the workstream's name, and a README or index.md that of its folder.
    """
    if workstream := workstream_of(path):
        return workstream
    folders = path.split("/")[:-1]
    if folders and stem(path).lower() in ("index", "readme"):
        return folders[-1]
    return stem(path)


def _note_json(note: Note) -> str:
    return _json({**note._asdict(), "cites": stored_cites(note.cites)})


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
