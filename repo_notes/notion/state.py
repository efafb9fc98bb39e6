"""What push and pull remember, kept beside the notes so that it syncs with them.

A record is one line of JSON and then a text. Its name holds a digest of both, so two machines
never write different texts to one name; of two records on one thing, the later counts.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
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
from repo_notes.saving.records import read_records, record_content, record_path

RECORDS = ".notion"
_SETUP = "setup"


class Setup(NamedTuple):
    parent: str
    memory: bool
    home: str  # the repo's own page, under `parent`
    shelves: dict[str, str]  # the database or page that holds each folder's notes


class PagePair(NamedTuple):
    """A note and its page, as they were when they last agreed."""

    page: str
    home: str
    path: str
    fields: dict[str, str]
    prints: list[str]
    gists: list[str]
    text: str


class NotionState:
    def __init__(self, edits: Edits) -> None:
        self.setup: Setup | None = None
        self._links: dict[str, PagePair] = {}
        self._files: dict[str, list[str]] = {}
        self._number = 0
        self.unsaved: dict[str, str | None] = {}
        for number, key, file, values, text in sorted(_read(edits), key=lambda found: found[:3]):
            self._number = number
            self._files.setdefault(key, []).append(file)
            with suppress(TypeError, ValueError, AttributeError):
                if key == _SETUP:
                    if self.setup and not self.setup.memory:
                        values["memory"] = False  # where two machines disagree, it stays local
                    self.setup = _checked(Setup(**values))
                elif is_mirrored((link := PagePair(**values, text=text)).path) and _is_id(
                    link.page
                ):
                    self._links.pop(link.page, None)
                    self._links[link.page] = link

    def links(self, home: str) -> dict[str, PagePair]:
        """By the path of the note."""
        return {link.path: link for link in self._links.values() if link.home == home}

    def set_up(self, setup: Setup) -> None:
        if setup != self.setup:
            self.setup = setup
            self._store(_SETUP, setup._asdict(), "")

    def keep(self, link: PagePair) -> None:
        if link != self._links.get(link.page):
            values = link._asdict()
            self._store(digest(link.page), values, values.pop("text"))
            self._links[link.page] = link

    def forget(self, link: PagePair) -> None:
        self._links.pop(link.page, None)
        self._remove(digest(link.page))

    def write(self, edits: Edits) -> None:
        for file, text in self.unsaved.items():
            edits.write(file, text)
        self.unsaved = {}

    def _store(self, key: str, values: dict[str, Any], text: str) -> None:
        self._number += 1
        record = record_content({"number": self._number, **values}, text)
        for problem in safety_problems("its record", record):
            raise Refused(
                problem.cause, problem.fix
            )  # or else it would hold up the commit of all the others
        self._remove(key)
        self._files[key] = [record_path(RECORDS, key, digest(record))]
        self.unsaved[self._files[key][0]] = record

    def _remove(self, key: str) -> None:
        self.unsaved.update(dict.fromkeys(self._files.pop(key, ())))


def is_mirrored(path: str) -> bool:
    """Also the check on a path that comes from Notion or from a teammate's record."""
    try:
        clean_path(path)
    except NotesError:
        return False
    is_plain = is_markdown(path) and "\\" not in path and "//" not in path
    return is_plain and is_kind(path, "session", "order", "page", "memory")


def _read(edits: Edits) -> Iterator[tuple[int, str, str, dict[str, Any], str]]:
    """A damaged record is passed over, and its page is found again by its label."""
    for record in read_records(edits, RECORDS):
        if record.path == record_path(RECORDS, record.key, digest(record.content)):
            with suppress(ValueError, LookupError, TypeError):
                values = dict(record.header)
                yield int(values.pop("number")), record.key, record.path, values, record.text


def _checked(setup: Setup) -> Setup | None:
    ids = [setup.parent, setup.home, *dict(setup.shelves).values()]
    return setup if all(map(_is_id, ids)) else None


def _is_id(text: str) -> bool:
    return bool(re.fullmatch("[0-9a-f-]{32,36}", text))
