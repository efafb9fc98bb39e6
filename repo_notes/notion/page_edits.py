"""Writing a note, or the edits made to it, into a page in Notion's dialect."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from repo_notes.notes.outline import join_lines, split_lines
from repo_notes.notion.edit_transfer import Step, match_pieces, transfer_edits
from repo_notes.notion.inline import escape_block_marker
from repo_notes.notion.pieces import (
    CODE,
    LAYOUT,
    NO_LANGUAGE,
    RULE,
    TABLE,
    TITLE,
    Piece,
    fenced,
    fingerprints,
    loose_fingerprints,
    without_layout,
)

_MAX_REPLACEMENTS = 100  # in one request


class PageReplacement(NamedTuple):
    """One search-and-replace in the text of a Notion page."""

    old: str
    new: str


def notion_source(piece: Piece) -> str:
    """The lines of one block in Notion's Markdown, indented with a tab for each level of nesting.

    Empty for the title, which is a property of the page and not part of its text.
    """
    if piece.kind == TITLE:
        return ""
    if piece.kind == CODE:
        text = fenced(piece.text if piece.language else NO_LANGUAGE + piece.text)
    elif piece.kind == TABLE:
        text = _table_tags(piece.rows)
    elif piece.kind == RULE:
        text = RULE
    else:
        text = f"{piece.kind} {escape_block_marker(piece.text)}".strip()
    indent = "\t" * piece.depth
    return join_lines(indent + line for line in split_lines(text))


def _table_tags(rows: list[list[str]]) -> str:
    """These rows of cells as the `<table>` markup that Notion takes. Row 0 is the header."""
    lines = ['<table header-row="true">']
    for row in rows:
        lines.append("\t<tr>")
        lines += [f"\t\t<td>{cell}</td>" for cell in row]
        lines.append("\t</tr>")
    lines.append("</table>")
    return join_lines(lines)


def edited_page(page: list[Piece], note_before: list[Piece], note_after: list[Piece]) -> str:
    """A page's new text in Notion's Markdown, after repeating the edits made to its note.

    `note_before` has the note's blocks at the last push or pull, and `note_after` its blocks now.
    `page` has all of the page's, including those that no note has, such as a callout's tags.
    Callouts, colours and files that the edits do not touch stay.
    """
    # A note has no layout, so match without it, and then turn the matches into indexes of `page`.
    page_indexes = [index for index, piece in enumerate(page) if piece.kind != LAYOUT]
    matches_without_layout = match_pieces(
        loose_fingerprints(note_before), loose_fingerprints(without_layout(page))
    )
    matches = {}
    depths_in_note = {}
    for note_index, position in matches_without_layout.items():
        page_index = page_indexes[position]
        matches[note_index] = page_index
        depths_in_note[page_index] = note_before[note_index].depth

    steps = transfer_edits(fingerprints(note_before), note_after, matches, page)
    return _apply_steps(page, steps, depths_in_note)


def _apply_steps(page: list[Piece], steps: Iterable[Step], depths_in_note: dict[int, int]) -> str:
    """A page's new text, where each step keeps or rewrites a block of `page` or inserts one.

    `depths_in_note` maps an index of `page` to how deeply the note nests that block. Within a
    callout, a block is deeper on the page than in the note. A new block gets the same extra depth
    as the block before it, unless it is a heading.
    """
    parts = []
    extra_depth = 0
    for old_index, new in steps:
        if old_index is not None:
            depth_in_note = depths_in_note.get(old_index, 0)
            extra_depth = max(page[old_index].depth - depth_in_note, 0)
        elif new and new.kind.startswith("#"):
            extra_depth = 0

        if new:
            parts.append(notion_source(new._replace(depth=new.depth + extra_depth)))
        elif old_index is not None:
            parts.append(page[old_index].source)
    return "".join(parts)


def replacements(old: str, new: str) -> list[PageReplacement]:
    """Search-and-replace pairs that turn `old` into `new`, each with just enough context.

    Sent in place of the whole text, they let other blocks keep their comments, and do not
    overwrite an edit made in Notion meanwhile.
    """
    old_lines = split_lines(old)
    new_lines = split_lines(new)
    whole_page = PageReplacement("\n".join(old_lines), "\n".join(new_lines))
    context = 0
    while context < len(old_lines):
        hunks = _hunks(old_lines, new_lines, context)
        if len(hunks) <= _MAX_REPLACEMENTS and _replace(whole_page.old, hunks) == whole_page.new:
            return hunks
        context = max(context * 2, 1)
    return [whole_page]


def _hunks(old_lines: list[str], new_lines: list[str], context: int) -> list[PageReplacement]:
    """A replacement for each changed stretch, with `context` unchanged lines on either side."""
    hunks = []
    for opcodes in SequenceMatcher(None, old_lines, new_lines).get_grouped_opcodes(context):
        _, old_start, _, new_start, _ = opcodes[0]
        _, _, old_end, _, new_end = opcodes[-1]
        old = "\n".join(old_lines[old_start:old_end])
        new = "\n".join(new_lines[new_start:new_end])
        hunks.append(PageReplacement(old, new))
    return hunks


def _replace(original: str, hunks: list[PageReplacement]) -> str | None:
    """`original` with these search-and-replace pairs applied in order.

    Returns None if any search text is empty or does not occur exactly once, both in `original` and
    in the text as it is by then.
    """
    text = original
    for old, new in hunks:
        if not (old and _occurs_once(old, original) and _occurs_once(old, text)):
            return None
        text = text.replace(old, new)
    return text


def _occurs_once(part: str, text: str) -> bool:
    """Whether `text` holds `part` in just one place. Overlapping places count as two."""
    first = text.find(part)
    return first != -1 and first == text.rfind(part)
