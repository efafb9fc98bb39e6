"""What push and pull remember, kept in records (see saving/records.py) that sync with the notes.

There is one record for the setup and one for each page. Records are numbered as they are written,
and where a sync leaves two on the same thing, the one with the higher number counts.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from repo_notes.errors import NotesError
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.names import is_markdown
from repo_notes.notes.paths import clean_path
from repo_notes.notion.api import Refused
from repo_notes.notion.pieces import digest
from repo_notes.saving.checks import safety_problems
from repo_notes.saving.edits import Edits
from repo_notes.saving.records import Record, read_records, record_content, record_path

_RECORDS_FOLDER = ".notion"
_SETUP_RECORD = "setup"  # the key of that record; a page's is the digest of its id


class Setup(NamedTuple):
    """Where in Notion a repo is mirrored, and whether its memory is too."""

    parent_id: str  # the page that the user named
    sends_memory: bool
    home_id: str  # the repo's own page, under the parent
    containers: dict[str, str]  # by folder, the id of the database or page that holds its notes


class PagePair(NamedTuple):
    """The record of a note and its Notion page as of their last push or pull.

    Comparing either side with it shows whether that side has been edited since.
    """

    page_id: str
    home_id: str
    path: str
    fields: dict[str, str]  # of the page's row
    fingerprints: list[str]  # of the page's pieces
    loose_fingerprints: list[str]
    text: str  # of the note


# Each key of a record's JSON, in its stored order, and the attribute that it holds. The keys are
# the stored format and must not change. A pair's `text` is the text of its record.
_SETUP_ATTRIBUTES = {
    "parent": "parent_id",
    "memory": "sends_memory",
    "home": "home_id",
    "shelves": "containers",
}
_PAIR_ATTRIBUTES = {
    "page": "page_id",
    "home": "home_id",
    "path": "path",
    "fields": "fields",
    "prints": "fingerprints",
    "gists": "loose_fingerprints",
}
_NUMBER_KEY = "number"


class NotionState:
    """What is remembered of one repo in Notion: where it is, and which page each note has.

    It is read from the records in the notes folder of `edits`. Changes are held in `unsaved` until
    `write` is called.
    """

    def __init__(self, edits: Edits) -> None:
        self.setup: Setup | None = None
        self.unsaved: dict[str, str | None] = {}  # by path, a record's content; None removes it
        self._pairs: dict[str, PagePair] = {}  # by page id
        self._files: dict[str, list[str]] = {}  # the paths of the records with each key
        self._last_number = 0

        for number, record in _numbered_records(edits):
            self._last_number = number
            self._files.setdefault(record.key, []).append(record.path)
            # A record may have a key too many or too few, or a value of the wrong type.
            with suppress(KeyError, TypeError, ValueError, AttributeError):
                if record.key == _SETUP_RECORD:
                    self._load_setup(record)
                else:
                    self._load_pair(record)

    def pairs(self, home_id: str) -> dict[str, PagePair]:
        """The record of each note's page, by the note's path.

        Only pages that were recorded under `home_id`, the repo's own page in Notion, are included.
        """
        return {pair.path: pair for pair in self._pairs.values() if pair.home_id == home_id}

    def record_setup(self, setup: Setup) -> None:
        """Replace the repo's Notion settings, if they differ. The change waits for `write`."""
        if setup != self.setup:
            self.setup = setup
            self._store(_SETUP_RECORD, _to_header(setup, _SETUP_ATTRIBUTES), "")

    def record_pair(self, pair: PagePair) -> None:
        """Add or replace the record of a note's page, if it differs. It is saved by `write`."""
        if pair != self._pairs.get(pair.page_id):
            self._store(digest(pair.page_id), _to_header(pair, _PAIR_ATTRIBUTES), pair.text)
            self._pairs[pair.page_id] = pair

    def forget_pair(self, pair: PagePair) -> None:
        """Delete the record of a note's page, but not the page. The change waits for `write`."""
        self._pairs.pop(pair.page_id, None)
        self._remove(digest(pair.page_id))

    def write(self, edits: Edits) -> None:
        """Move the record changes that are held in memory to `edits`, for the caller to commit."""
        for path, content in self.unsaved.items():
            edits.write(path, content)
        self.unsaved = {}

    def _load_setup(self, record: Record) -> None:
        """Set `self.setup` from a stored record, or to None if an id in it is not valid."""
        values = _from_header(record.header, _SETUP_ATTRIBUTES)
        if self.setup and not self.setup.sends_memory:
            values["sends_memory"] = False  # where two machines disagree, memory stays local
        setup = Setup(**values)
        ids = [setup.parent_id, setup.home_id, *dict(setup.containers).values()]
        self.setup = setup if all(map(_is_id, ids)) else None

    def _load_pair(self, record: Record) -> None:
        """Take in the stored record of one note's page, unless its path or page id is not valid."""
        pair = PagePair(**_from_header(record.header, _PAIR_ATTRIBUTES), text=record.text)
        if is_mirrored(pair.path) and _is_id(pair.page_id):
            # It goes to the end, so that of two pages for one note, `pairs` gives the later.
            self._pairs.pop(pair.page_id, None)
            self._pairs[pair.page_id] = pair

    def _store(self, key: str, header: dict[str, Any], text: str) -> None:
        """Add a new record to `unsaved`, in place of any with this `key`.

        `key` is "setup" or the hash of a page's id. `header` becomes the record's line of JSON, and
        `text` follows it. Raises `Refused` if the record is too large or holds a secret.
        """
        self._last_number += 1
        content = record_content({_NUMBER_KEY: self._last_number, **header}, text)
        # Refused now, an unsafe record cannot hold up the commit of all the others.
        if problems := safety_problems("its record", content):
            raise Refused(problems[0].cause, problems[0].fix)
        self._remove(key)
        path = record_path(_RECORDS_FOLDER, key, digest(content))
        self._files[key] = [path]
        self.unsaved[path] = content

    def _remove(self, key: str) -> None:
        """Mark each record file with this `key`, if any, for deletion at the next `write`.

        `key` is "setup" or the hash of a page's id.
        """
        for path in self._files.pop(key, []):
            self.unsaved[path] = None


def is_mirrored(path: str) -> bool:
    """Whether `path` is a safe path for a session log, an order, a page or memory.

    Those are the kinds of note that go to Notion. This is also the check on a path that comes from
    Notion or from a teammate's record.
    """
    try:
        clean_path(path)
    except NotesError:
        return False
    is_plain = is_markdown(path) and "\\" not in path and "//" not in path
    return is_plain and is_kind(path, "session", "order", "page", "memory")


def _numbered_records(edits: Edits) -> list[tuple[int, Record]]:
    """The notes folder's Notion records as (sequence number, record), oldest first.

    A damaged record is skipped. Its page is found again by the note's path, which the page shows.
    """
    numbered = []
    for record in read_records(edits, _RECORDS_FOLDER):
        is_intact = record.path == record_path(_RECORDS_FOLDER, record.key, digest(record.content))
        if is_intact:
            with suppress(KeyError, TypeError, ValueError, OverflowError):
                numbered.append((int(record.header[_NUMBER_KEY]), record))
    return sorted(numbered, key=_order_of_writing)


def _order_of_writing(numbered: tuple[int, Record]) -> tuple[int, str, str]:
    """The key that sorts (sequence number, record) pairs oldest first.

    Two machines can use the same number, so ties are broken by the record's key and path.
    """
    number, record = numbered
    return number, record.key, record.path


def _to_header(value: Setup | PagePair, attributes: Mapping[str, str]) -> dict[str, Any]:
    """The JSON to store for `value`. `attributes` maps each JSON key to an attribute's name."""
    return {key: getattr(value, attribute) for key, attribute in attributes.items()}


def _from_header(header: Mapping[str, Any], attributes: Mapping[str, str]) -> dict[str, Any]:
    """The values in a record's JSON `header` by attribute name, without its sequence number.

    `attributes` maps each JSON key to that name. Raises KeyError for a key that it lacks.
    """
    return {attributes[key]: value for key, value in header.items() if key != _NUMBER_KEY}


def _is_id(text: str) -> bool:
    """Whether `text` has the form of a Notion id: a UUID, with or without dashes."""
    return bool(re.fullmatch("[0-9a-f-]{32,36}", text))
