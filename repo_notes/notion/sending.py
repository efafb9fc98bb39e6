"""Writing one note to its page, and recording what Notion made of it."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher

from repo_notes.notion.api import Json, Refused, title_property
from repo_notes.notion.columns import DATABASES, note_fields, row_properties
from repo_notes.notion.containers import shelf_of
from repo_notes.notion.mirror import Mirror, Page
from repo_notes.notion.note_pieces import note_pieces
from repo_notes.notion.page_pieces import (
    edited_markdown,
    label,
    page_pieces,
    relabelled,
    replacements,
    written,
)
from repo_notes.notion.pieces import LAYOUT, Piece, carried, gists, partners, prints
from repo_notes.notion.state import PagePair


def create(mirror: Mirror, path: str, text: str) -> None:
    shelf, pieces = shelf_of(path), note_pieces(path, text)
    title, fields = pieces[0].text, note_fields(shelf, path, text)
    markdown = ("" if shelf in DATABASES else f"{label(path)}\n") + "".join(map(written, pieces))
    parent = mirror.shelves.parent(shelf)
    entry = mirror.notion.create(parent, title, markdown, row_properties(shelf, fields))
    _record(mirror, path, text, Page(entry.id, entry.title, fields, markdown), [])


def update(mirror: Mirror, path: str, text: str, page: Page, link: PagePair | None) -> None:
    """With no `link`, the page is one that an earlier push made and did not get to record."""
    shelf, pieces, seen = shelf_of(path), note_pieces(path, text), page.pieces()
    wanted, known = note_fields(shelf, path, text), link.fields if link else {}
    fields = {key: wanted[key] for key, value in page.fields.items() if value != wanted[key]}
    is_there = gists(seen) == gists(pieces)
    is_unedited = link is not None and prints(seen) == link.prints
    if not (is_there or is_unedited) or any(page.fields[k] != known.get(k, "") for k in fields):
        raise Refused("it has changed in Notion too. Merge first: repo-notes notion pull")
    title, markdown = page.title, page.markdown
    if link and is_unedited:
        title, markdown = pieces[0].text, _edited(page, note_pieces(link.path, link.text), pieces)
    markdown = relabelled(markdown, path)
    _send(mirror, page, markdown)
    if link and shelf_of(link.path) != shelf:
        parent = {"type": "page_id", **mirror.shelves.parent(shelf)}
        mirror.notion.call("POST", f"pages/{page.id}/move", parent=parent)
    properties = row_properties(shelf, fields) | (
        title_property(title) if title != page.title else {}
    )
    if properties:
        mirror.notion.call("PATCH", f"pages/{page.id}", properties=properties)
    sent = Page(page.id, title, {**page.fields, **fields}, markdown)
    _record(mirror, path, text, sent, seen)


def _edited(page: Page, before: list[Piece], after: list[Piece]) -> str:
    """The page, with the note's edits. Callouts, colours and files elsewhere in it stay."""
    pieces = page_pieces(page.title, page.markdown)
    places = [place for place, piece in enumerate(pieces) if piece.kind != LAYOUT]
    partner = {i: places[j] for i, j in partners(gists(before), gists(page.pieces())).items()}
    depths = {place: before[i].depth for i, place in partner.items()}
    return edited_markdown(pieces, carried(prints(before), after, partner, pieces), depths)


def _send(mirror: Mirror, page: Page, markdown: str) -> None:
    if markdown.rstrip("\n") == page.markdown.rstrip("\n"):
        return
    body: Json = {"type": "replace_content", "replace_content": {"new_str": markdown}}
    if page.markdown.strip():
        pairs = [{"old_str": a, "new_str": b} for a, b in replacements(page.markdown, markdown)]
        body = {"type": "update_content", "update_content": {"content_updates": pairs}}
    mirror.notion.call("PATCH", f"pages/{page.id}/markdown", **body)


def _record(mirror: Mirror, path: str, text: str, sent: Page, earlier: list[Piece]) -> None:
    read = sent._replace(markdown=mirror.notion.markdown(sent.id))
    mirror.link(path, sent, text, list(_as_respelled(sent.pieces(), read.pieces(), earlier)))


def _as_respelled(sent: list[Piece], read: list[Piece], earlier: list[Piece]) -> Iterator[Piece]:
    """Notion respells only what was just written. Any other difference is somebody's edit."""
    untouched, ours = set(prints(earlier)), prints(sent)
    for _, a, b, c, d in SequenceMatcher(None, ours, prints(read)).get_opcodes():
        yield from sent[a:b] if untouched.issuperset(ours[a:b]) else read[c:d]
