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
    fields: dict[str, str]
    cites: Cites
    branches: list[str]
    outline: Outline
    first_line: int  # the line of the file, from 1, on which the body starts

    @property
    def title(self) -> str:
        first = next(iter(self.outline.headings()), None)
        heading = first.title if first and first.level == 1 else ""
        return self.fields.get("title") or heading or self.fields.get("name") or stem(self.path)

    @property
    def description(self) -> str:
        return self.fields.get("description", "")

    @property
    def scope(self) -> str:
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
    values = ((key, document.get(key)) for key in _TEXT_KEYS)
    fields = {key: " ".join(value.split()) for key, value in values if _is_text(value)}
    header_lines = document._replace(body="").text().count("\n")
    return Note(
        path,
        fields,
        recorded_cites(document),
        recorded_branches(document),
        parse_outline(document.body),
        header_lines + 1,
    )


def recorded_cites(document: Document) -> Cites:
    cites = document.get("cites")
    pairs = cites.items() if isinstance(cites, dict) else ()
    return {cite: parse_place(place) for cite, place in pairs if _is_text(cite) and _is_text(place)}


def recorded_branches(document: Document) -> list[str]:
    branches = document.get("branches")
    return [b for b in (branches if isinstance(branches, list) else [branches]) if _is_text(b)]


def clean_scope(scope: str) -> str:
    """A folder from the repo's top, however it was spelled: `./a/b/`, `a\\b` or `a/b/**`."""
    parts = scope.strip().replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", "*", "**"))


def _is_text(value: Any) -> bool:
    """NUL cannot be passed to git, nor a lone surrogate printed; YAML escapes can spell both."""
    return isinstance(value, str) and value != "" and not re.search("[\0\ud800-\udfff]", value)
