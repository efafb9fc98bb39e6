"""From a note's text to a `Note`. A warm load takes notes from the index instead."""

from __future__ import annotations

import re
from typing import Any

from repo_notes.notes.baselines import CHECKED_AGAINST, LAST_CHECKED, Baselines, parse_baselines
from repo_notes.notes.cites import Cites, parse_place
from repo_notes.notes.control_characters import has_controls, without_controls
from repo_notes.notes.document import Document, parse_document
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.note import Note
from repo_notes.notes.remarks import hide_remarks

_TEXT_KEYS = (
    "updated", "description", "scope", "verified", "name", "title",
    "status", "cadence", "last_run", "next_run", "logged", LAST_CHECKED,
)  # fmt: skip
_LIST_KEYS = ("tags", "aliases")  # their fields have an item on each line


def parse_note(path: str, text: str) -> Note:
    """Parse `text`, the whole of the note at `path`. Malformed text never raises an error.

    Terminal escapes and control characters are left out, so any part of the result can be printed.
    """
    document = parse_document(text)
    fields = {}
    for key in _TEXT_KEYS:
        value = document.get(key)
        if isinstance(value, str):
            value = without_controls(" ".join(value.split()))
        if _is_text(value):
            fields[key] = value
    for key in _LIST_KEYS:
        if items := _listed_texts(document.get(key)):
            fields[key] = "\n".join(items)
    header_lines = document._replace(body="").text().count("\n")
    outline, remarks = hide_remarks(parse_outline(without_controls(document.body)))
    return Note(
        path=path,
        fields=fields,
        cites=recorded_cites(document),
        branches=recorded_branches(document),
        outline=outline,
        first_line=header_lines + 1,
        remarks=remarks,
        baselines=recorded_baselines(document),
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


def recorded_baselines(document: Document) -> Baselines:
    """The file versions that the note's lines were checked against, from its front matter.

    Empty when `checked_against` is missing or is not a list.
    """
    stored = document.get(CHECKED_AGAINST)
    if not isinstance(stored, list):
        return {}
    return parse_baselines(item for item in stored if _is_text(item))


def recorded_branches(document: Document) -> list[str]:
    """The git branches named by `branches` in the front matter, as a list or a single name.

    Empty when the key is missing.
    """
    branches = document.get("branches")
    if not isinstance(branches, list):
        branches = [branches]
    return [branch for branch in branches if _is_text(branch)]


def _listed_texts(value: Any) -> list[str]:
    """The items of a front-matter list, or of a text with commas between them."""
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list):
        return []
    return [" ".join(item.split()) for item in items if _is_text(item) and item.strip()]


def _is_text(value: Any) -> bool:
    """Whether `value` is a string that is not empty and is safe to use.

    YAML escapes can spell a NUL, which cannot be passed to git, and other control characters and
    lone surrogates, which cannot be printed.
    """
    if not isinstance(value, str) or value == "":
        return False
    return not has_controls(value) and not re.search("[\ud800-\udfff]", value)
