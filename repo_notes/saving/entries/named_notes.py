"""Finding the note for a domain or an order, which an entry gives by name and not by path."""

from __future__ import annotations

from repo_notes.errors import NotesError
from repo_notes.notes.editing import one_line
from repo_notes.notes.names import slug
from repo_notes.notes.remarks import visible_text
from repo_notes.saving.edits import Edits

_MAX_NAME_LENGTH = 60


def path_for_name(edits: Edits, folder: str, name: str) -> str:
    """The path of the note called `name` in `folder`, such as "domains". It may not exist yet.

    "Stripe API" gives `domains/Stripe API.md` if that exists, and else `domains/stripe-api.md`.
    Raises `NotesError` if the name has no letter or digit.
    """
    name = visible_text(name)
    if not slug(name):
        raise NotesError("the name needs a letter or digit.", "Pick another.")
    file_name = one_line(name).replace("/", " ")[:_MAX_NAME_LENGTH].lstrip(".")
    as_typed = edits.spelling(f"{folder}/{file_name}.md")
    if edits.exists(as_typed):
        return as_typed
    return edits.spelling(f"{folder}/{slug(name)}.md")
