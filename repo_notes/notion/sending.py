"""Writing one note to its page, and recording what Notion made of it."""

from __future__ import annotations

from difflib import SequenceMatcher

from repo_notes.notion.api import Notion, Refused
from repo_notes.notion.api_values import title_property
from repo_notes.notion.columns import DATABASE_TITLES, note_fields, row_properties
from repo_notes.notion.containers import folder_of
from repo_notes.notion.mirror import Mirror, NotionPage
from repo_notes.notion.note_pieces import note_pieces
from repo_notes.notion.page_edits import edited_page, notion_source, replacements
from repo_notes.notion.page_labels import label_line, relabel
from repo_notes.notion.page_pieces import page_pieces
from repo_notes.notion.pieces import Piece, fingerprints, loose_fingerprints
from repo_notes.notion.state import PagePair


def create_page(mirror: Mirror, path: str, text: str) -> None:
    """Send a note as a new page."""
    folder = folder_of(path)
    pieces = note_pieces(path, text)
    title = pieces[0].text
    fields = note_fields(folder, path, text)
    markdown = "".join(notion_source(piece) for piece in pieces)
    if folder not in DATABASE_TITLES:  # a row has the path in its Note column instead
        markdown = f"{label_line(path)}\n{markdown}"

    parent = mirror.containers.parent_for(folder)
    created = mirror.notion.create_page(parent, title, markdown, row_properties(folder, fields))
    sent = NotionPage(created.id, created.title, fields, markdown)
    _record(mirror, path, text, sent, before=[])


def update_page(
    mirror: Mirror, path: str, text: str, page: NotionPage, pair: PagePair | None
) -> None:
    """Bring a page up to date with its note. Refuses to overwrite an edit made in Notion.

    With no `pair`, the page is one that an earlier push made and did not get to record.
    """
    folder = folder_of(path)
    changed_fields = _fields_to_send(note_fields(folder, path, text), page, pair)
    title, markdown = _text_to_send(note_pieces(path, text), page, pair)
    markdown = relabel(markdown, path)

    _send_markdown(mirror.notion, page, markdown)
    if pair and folder_of(pair.path) != folder:
        parent = {"type": "page_id", **mirror.containers.parent_for(folder)}
        mirror.notion.call("POST", f"pages/{page.id}/move", parent=parent)
    properties = row_properties(folder, changed_fields)
    if title != page.title:
        properties |= title_property(title)
    if properties:
        mirror.notion.call("PATCH", f"pages/{page.id}", properties=properties)

    sent = NotionPage(page.id, title, page.fields | changed_fields, markdown)
    _record(mirror, path, text, sent, before=page.pieces())


def _fields_to_send(
    wanted: dict[str, str], page: NotionPage, pair: PagePair | None
) -> dict[str, str]:
    """The `wanted` fields that the page does not show. Refuses if one was edited in Notion."""
    recorded = pair.fields if pair else {}
    changed = {}
    for key, shown in page.fields.items():
        if shown == wanted[key]:
            continue
        if shown != recorded.get(key, ""):
            raise _changed_on_both_sides()
        changed[key] = wanted[key]
    return changed


def _text_to_send(note: list[Piece], page: NotionPage, pair: PagePair | None) -> tuple[str, str]:
    """The title and the text that the page should have. Refuses if they were edited in Notion."""
    shown = page.pieces()
    if pair and fingerprints(shown) == pair.fingerprints:
        with_layout = page_pieces(page.title, page.markdown)
        recorded_note = note_pieces(pair.path, pair.text)
        return note[0].text, edited_page(with_layout, recorded_note, note)
    if loose_fingerprints(shown) == loose_fingerprints(note):
        return page.title, page.markdown  # it says what the note says already
    raise _changed_on_both_sides()


def _changed_on_both_sides() -> Refused:
    return Refused("it has changed in Notion too.", "Merge first: repo-notes notion pull")


def _send_markdown(notion: Notion, page: NotionPage, markdown: str) -> None:
    """Change the page's text to `markdown`, sending only the parts that differ."""
    if markdown.rstrip("\n") == page.markdown.rstrip("\n"):
        return
    endpoint = f"pages/{page.id}/markdown"
    if not page.markdown.strip():  # an empty page has no text to search for
        notion.call(
            "PATCH", endpoint, type="replace_content", replace_content={"new_str": markdown}
        )
        return
    updates = []
    for old, new in replacements(page.markdown, markdown):
        updates.append({"old_str": old, "new_str": new})
    notion.call(
        "PATCH", endpoint, type="update_content", update_content={"content_updates": updates}
    )


def _record(mirror: Mirror, path: str, text: str, sent: NotionPage, before: list[Piece]) -> None:
    """Read the page back and record the pair. `before` holds its pieces before this push."""
    read_back = sent._replace(markdown=mirror.notion.markdown(sent.id))
    pieces = _pieces_to_record(before, sent.pieces(), read_back.pieces())
    mirror.record_pair(path, text, sent, pieces)


def _pieces_to_record(
    before: list[Piece], sent: list[Piece], read_back: list[Piece]
) -> list[Piece]:
    """The pieces that were sent, with those that this push wrote as Notion reformatted them.

    Notion reformats only what was just written. Any other difference is an edit that somebody made
    meanwhile. It stays out of the record, so that the next pull finds it.
    """
    untouched = set(fingerprints(before))
    sent_fingerprints = fingerprints(sent)
    opcodes = SequenceMatcher(None, sent_fingerprints, fingerprints(read_back)).get_opcodes()
    pieces = []
    for _, sent_start, sent_end, read_start, read_end in opcodes:
        if untouched.issuperset(sent_fingerprints[sent_start:sent_end]):
            pieces += sent[sent_start:sent_end]
        else:
            pieces += read_back[read_start:read_end]
    return pieces
