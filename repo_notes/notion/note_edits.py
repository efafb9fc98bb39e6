"""Writing the edits made in Notion into a note's body: each piece's place, indent and spacing."""

from __future__ import annotations

import re
from collections.abc import Iterable

from repo_notes.notes.markdown import ITEM_START
from repo_notes.notion.edit_transfer import Step
from repo_notes.notion.note_pieces import TAB_WIDTH
from repo_notes.notion.note_style import margin_of, note_source, reindent
from repo_notes.notion.pieces import NUMBERED, QUOTE, Piece


def edited_body(pieces: list[Piece], steps: Iterable[Step]) -> str:
    """A note's new body, after the edits that were made in Notion.

    `pieces` has the note's blocks before the edits. Each step gives one block of the new body, by
    keeping or rewriting one of `pieces` or by inserting one.
    """
    parts: list[str] = []
    latest: list[Piece] = []  # the last piece written at each depth, outermost first
    previous_index = None  # where the last piece stood in `pieces`, if it kept its kind
    for step in steps:
        old = None if step.old_index is None else pieces[step.old_index]
        piece = _placed(old, step.new, latest)
        index = step.old_index if old and old.kind == piece.kind else None

        if piece.source:  # a title that is not in the body has none
            if not latest:
                gap = _opening_gap(pieces)
            elif previous_index is not None and index == previous_index + 1:
                gap = pieces[previous_index + 1].gap  # the two were neighbours before
            else:
                gap = _new_gap(latest[-1], piece, pieces, _nearby(step.old_index, previous_index))
            parts += [gap, piece.source]
            latest = [*_parents(piece, latest), piece]
        previous_index = index
    return "".join(parts)


def _placed(old: Piece | None, new: Piece | None, latest: list[Piece]) -> Piece:
    """The next block of the note, with its `source` set to the Markdown to write, indented to fit.

    Given only `old`, the note's block is kept. Given only `new`, Notion's block is inserted. Given
    both, `new` replaces `old` and takes on its style, such as its list marker. `latest` has the
    last block written at each depth, outermost first.
    """
    piece = new or old
    assert piece
    nested_indent = _indent_under(_parents(piece, latest))
    sibling = next((other for other in latest if other.depth == piece.depth), None)
    indent = margin_of(sibling.source) if sibling and sibling.is_item else nested_indent

    if new:
        return new._replace(source=note_source(new, indent, old, sibling))
    if _width(margin_of(piece.source)) < _width(nested_indent):
        # Its parent now has a wider marker, as when `-` became `1.`, so it would fall out of it.
        return piece._replace(source=reindent(piece.source, indent))
    return piece


def _parents(piece: Piece, latest: list[Piece]) -> list[Piece]:
    """The blocks that `piece` is nested in, out of `latest`, the last one written at each depth."""
    return [other for other in latest if other.depth < piece.depth]


def _indent_under(parents: list[Piece]) -> str:
    """The indentation that nests a block in the innermost list item among `parents`.

    `parents` has the blocks around it, outermost first. The result is empty if none is a list item:
    Markdown nests only under those, so the contents of a toggle or callout are not indented.
    """
    for parent in reversed(parents):
        item = ITEM_START.match(parent.source)
        if parent.is_item and item:
            return re.sub(r"[^\t]", " ", item[0])
    return ""


def _width(indent: str) -> int:
    return len(indent.expandtabs(TAB_WIDTH))


def _opening_gap(pieces: list[Piece]) -> str:
    """The blank lines at the start of a note's body, given the blocks that it was split into."""
    for piece in pieces:
        if piece.source:
            return piece.gap
    return ""


def _nearby(old_index: int | None, previous_index: int | None) -> list[int]:
    """The indexes of a note's old blocks whose spacing the next block might copy, nearest first.

    `old_index` is where that block stood among the old ones, and `previous_index` where the block
    before it stood. Either is None if there is no such place. An index may be out of range.
    """
    indexes = []
    if old_index is not None:
        indexes.append(old_index)
    if previous_index is not None:
        indexes += [previous_index + 1, previous_index]
    return indexes


def _new_gap(previous: Piece, piece: Piece, pieces: list[Piece], nearby: list[int]) -> str:
    """The blank lines to put between the blocks `previous` and `piece`, which are new neighbours.

    Two quoted lines get none. Two list items copy the spacing before the first similar item at the
    `nearby` indexes of `pieces`, the note's old blocks, or else get none. All others get one.
    """
    if previous.kind == QUOTE and piece.kind == QUOTE:
        return ""
    if not (previous.is_item and piece.is_item):
        return "\n"

    # A list stays as tight or as loose as it is nearby.
    for index in nearby:
        if not 0 < index < len(pieces):
            continue
        if _same_list_type(pieces[index - 1], previous) and _same_list_type(pieces[index], piece):
            return pieces[index].gap
    return ""


def _same_list_type(piece: Piece, item: Piece) -> bool:
    """Whether `piece` is a list item like `item`: both are numbered, or neither is."""
    return piece.is_item and (piece.kind == NUMBERED) == (item.kind == NUMBERED)
