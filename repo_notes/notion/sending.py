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
    """Create a Notion page for the note with this `path` and `text`, and record that they agree."""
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
    """Update `page` to match the note with this `path` and `text`, and record that they agree.

    `pair` is the record of their last push or pull. It is None for a page that an earlier push made
    and did not get to record. Raises `Refused` rather than overwrite an edit made in Notion.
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
    """Those of the note's column values, `wanted`, that differ from what its `page` shows.

    Both are by column key, such as "status". Raises `Refused` if such a column was edited in
    Notion: it differs from `pair`, the record of the last push or pull, or is not empty if there is
    none.
    """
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
    """The title and the text that `page` should get to match `note`, a list of the note's blocks.

    `pair` is the record of their last push or pull. If there is none, or the page was edited since,
    this raises `Refused`, unless the page says the same as the note already.
    """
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
    """Fetch the page that was just written, and record that it agrees with the note's `text`.

    `sent` is the page as this push wrote it. `before` has its blocks before the push, and is empty
    for a new page.
    """
    read_back = sent._replace(markdown=mirror.notion.markdown(sent.id))
    pieces = _pieces_to_record(before, sent.pieces(), read_back.pieces())
    mirror.record_pair(path, text, sent, pieces)


def _pieces_to_record(
    before: list[Piece], sent: list[Piece], read_back: list[Piece]
) -> list[Piece]:
    """The blocks to remember for a page after a push: `sent`, as Notion has reformatted them.

    `before` has the page's blocks before the push, and `read_back` those fetched after it. Notion
    reformats only what was just written, so only those blocks are taken from `read_back`. Any other
    difference is an edit that somebody made meanwhile. It stays out of the record, so that the next
    pull finds it.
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
