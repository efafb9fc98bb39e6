"""A note as readers see it: the front matter that the engine knows, and the body's outline."""

from __future__ import annotations

import re
from datetime import date
from typing import Any, NamedTuple

from repo_notes.notes.cites import Cites, parse_place
from repo_notes.notes.dates import read_date
from repo_notes.notes.document import Document, parse_document
from repo_notes.notes.names import stem
from repo_notes.notes.outline import Outline

_TEXT_KEYS = (
    "updated", "description", "scope", "verified", "name", "title",
    "status", "cadence", "last_run", "next_run", "logged",
)  # fmt: skip


class Note(NamedTuple):
    """A parsed note. The index caches it whole, so that a warm load parses nothing."""

    path: str
    fields: dict[str, str]  # the value of each of `_TEXT_KEYS` that it has, on one line
    cites: Cites
    branches: list[str]
    outline: Outline
    first_line: int  # the line of the file, from 1, on which the body starts

    @property
    def title(self) -> str:
        """The `title` field, or else a level 1 first heading, the `name` field or the file name."""
        heading = ""
        headings = self.outline.headings()
        if headings and headings[0].level == 1:
            heading = headings[0].title
        return self.fields.get("title") or heading or self.fields.get("name") or stem(self.path)

    @property
    def description(self) -> str:
        return self.fields.get("description", "")

    @property
    def scope(self) -> str:
        """The code folder that the note belongs to; empty when it names none."""
        return clean_scope(self.fields.get("scope", ""))

    @property
    def updated(self) -> date | None:
        return read_date(self.fields.get("updated", ""))

    @property
    def verified(self) -> str | None:
        """The code commit that the note was checked against. Only hex may reach git."""
        commit = self.fields.get("verified", "").lower()
        return commit if re.fullmatch("[0-9a-f]{7,64}", commit) else None


def parse_note(path: str, text: str) -> Note:
    from repo_notes.notes.markdown import parse_outline  # a warm load never pays for mistune

    document = parse_document(text)
    fields = {}
    for key in _TEXT_KEYS:
        value = document.get(key)
        if _is_text(value):
            fields[key] = " ".join(value.split())
    header_lines = document._replace(body="").text().count("\n")
    return Note(
        path=path,
        fields=fields,
        cites=recorded_cites(document),
        branches=recorded_branches(document),
        outline=parse_outline(document.body),
        first_line=header_lines + 1,
    )


def recorded_cites(document: Document) -> Cites:
    """The `cites` in the front matter, without any that is malformed."""
    stored = document.get("cites")
    if not isinstance(stored, dict):
        return {}
    cites = {}
    for cite, place in stored.items():
        if _is_text(cite) and _is_text(place):
            cites[cite] = parse_place(place)
    return cites


def recorded_branches(document: Document) -> list[str]:
    """The `branches` in the front matter, which may be a list or a single name."""
    branches = document.get("branches")
    if not isinstance(branches, list):
        branches = [branches]
    return [branch for branch in branches if _is_text(branch)]


def clean_scope(scope: str) -> str:
    """A folder from the repo's top, however it was spelled: `./a/b/`, `a\\b` or `a/b/**`."""
    parts = scope.strip().replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", "*", "**"))


def _is_text(value: Any) -> bool:
    """Whether `value` is a string that is not empty and is safe to use.

    YAML escapes can spell a NUL, which cannot be passed to git, and a lone surrogate, which cannot
    be printed.
    """
    return isinstance(value, str) and value != "" and not re.search("[\0\ud800-\udfff]", value)
