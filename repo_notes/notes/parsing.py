"""From a note's text to a `Note`. A warm load takes notes from the index instead."""

from __future__ import annotations

import re
from typing import Any

from repo_notes.notes.cites import Cites, parse_place
from repo_notes.notes.document import Document, parse_document
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.note import Note

_TEXT_KEYS = (
    "updated", "description", "scope", "verified", "name", "title",
    "status", "cadence", "last_run", "next_run", "logged",
)  # fmt: skip


def parse_note(path: str, text: str) -> Note:
    """Parse `text`, the whole of the note at `path`. Malformed text never raises an error."""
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
    """The place recorded for each citation, by its text, from `cites` in the front matter.

    Malformed pairs are left out. Empty when `cites` is missing or is not a mapping.
    """
    stored = document.get("cites")
    if not isinstance(stored, dict):
        return {}
    cites = {}
    for cite, place in stored.items():
        if _is_text(cite) and _is_text(place):
            cites[cite] = parse_place(place)
    return cites


def recorded_branches(document: Document) -> list[str]:
    """The git branches named by `branches` in the front matter, as a list or a single name.

    Empty when the key is missing.
    """
    branches = document.get("branches")
    if not isinstance(branches, list):
        branches = [branches]
    return [branch for branch in branches if _is_text(branch)]


def _is_text(value: Any) -> bool:
    """Whether `value` is a string that is not empty and is safe to use.

    YAML escapes can spell a NUL, which cannot be passed to git, and a lone surrogate, which cannot
    be printed.
    """
    return isinstance(value, str) and value != "" and not re.search("[\0\ud800-\udfff]", value)
