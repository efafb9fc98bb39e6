"""Cutting a note down to its cap. The lines that are cut move to the archive."""

from __future__ import annotations

import re
from collections.abc import Container
from datetime import date
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.notes.document import Document, parse_document
from repo_notes.notes.editing import trimmed
from repo_notes.notes.kinds import kind_of
from repo_notes.notes.links import relative_link
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.outline import Block, Outline, join_lines, split_lines
from repo_notes.notes.remarks import visible_outline, visible_text, with_remarks_in_blocks

_POINTER = re.compile(r"_Older lines are in \[the archive\]\(.*\)\._")
_POINTER_LINES = 2  # with the blank line above it

# The headings that each block stands under, outermost first.
_Parents = dict[Block, list[Block]]


class Cut(NamedTuple):
    """A body in two parts: what stays in the note, and what moves to the archive."""

    kept: str
    moved: str


class Capped(NamedTuple):
    """A note that was cut down to its cap, and the archived note that holds the rest."""

    text: str
    overflow: Document | None  # None when only blank lines had to go


def is_over_cap(path: str, text: str) -> bool:
    """Whether the note's body has more lines than its kind allows."""
    cap = kind_of(path).max_lines
    if cap is None:
        return False
    body = parse_document(text).body
    return len(split_lines(body)) > cap


def cap_note(path: str, text: str, old_text: str, overflow_path: str, today: date) -> Capped:
    """Cut the note at `path` down to its cap, and build the archived note that takes the rest.

    `text` is the whole note and `old_text` an earlier version of it, or "": lines that were already
    there move out first. `overflow_path` is where the caller will write the archived note, which
    the cut note links to. The note's kind must have a cap. Raises `NotesError` when one block is
    over the cap by itself.
    """
    cap = kind_of(path).max_lines
    assert cap is not None
    document = parse_document(text)
    old_body = parse_document(old_text).body
    old_lines = frozenset(visible_outline(parse_outline(old_body)).lines)
    link = relative_link(path, overflow_path)
    cut = cut_to_cap(document.body, cap, old_lines, link)
    kept = document._replace(body=cut.kept).text()
    if not cut.moved:
        return Capped(kept, None)
    header = parse_document("").with_fields({"updated": today.isoformat(), "overflow_of": path})
    return Capped(kept, header._replace(body=cut.moved))


def pointer_line(link: str) -> str:
    """The last line of a capped note: "Older lines are in the archive", linked to `link`."""
    return f"_Older lines are in [the archive]({link})._"


def cut_to_cap(body: str, cap: int, old_lines: Container[str], link: str) -> Cut:
    """Split `body` into a part of at most `cap` lines that stays, and whole blocks that move out.

    Blocks made only of `old_lines`, the visible lines of an earlier version, move first. Both parts
    get the headings above their blocks, and the part that stays ends in a link to `link`, the
    archived note's relative address. If `body` fits without the blank lines at its ends, "" is
    moved and no link is added. Raises `NotesError` when one block is over the cap by itself.
    """
    outline = with_remarks_in_blocks(parse_outline(body))
    lines = trimmed(outline.lines)
    if len(lines) <= cap:
        return Cut(join_lines(lines), "")

    old_lines = _lines_with_old_text(outline, old_lines)
    parents = _parents(outline)
    _refuse_oversized_block(outline, parents, cap, old_lines)
    order = _leaving_order(outline, parents, old_lines)
    count = _fewest_to_move(outline, parents, order, cap)
    leaving, staying = order[:count], order[count:]
    old_pointers = [block for block in outline.blocks if _is_pointer(outline, block)]

    kept = [*_kept_lines(outline, parents, staying), "", pointer_line(link)]
    moved = _lines_with_headings(outline, parents, leaving + old_pointers)
    return Cut(join_lines(trimmed(kept)), join_lines(moved))


def _lines_with_old_text(outline: Outline, old_lines: Container[str]) -> set[str]:
    """The lines of `outline`, remarks included, whose visible text is blank or in `old_lines`."""
    found = set()
    for line, visible in zip(outline.lines, visible_outline(outline).lines):
        if visible in old_lines or not visible.strip():
            found.add(line)
    return found


def _parents(outline: Outline) -> _Parents:
    """For each block, the headings of the sections that contain it, outermost first."""
    parents: _Parents = {}
    above: list[Block] = []
    for block in outline.blocks:
        if block.kind == "heading":
            parents[block] = [heading for heading in above if heading.level < block.level]
            above = [*parents[block], block]
        else:
            parents[block] = above
    return parents


def _refuse_oversized_block(
    outline: Outline, parents: _Parents, cap: int, old_lines: Container[str]
) -> None:
    """Raise `NotesError` if any one block is longer than `cap` lines.

    A new block, which has a line that is not in `old_lines`, must also be able to stay in the note.
    So its length includes the title, its headings (from `parents`) and the link to the archive.
    """
    for block in outline.blocks:
        needed = len(_kept_lines(outline, parents, [block])) + _POINTER_LINES
        if _is_new(outline, block, old_lines):
            length = needed
        else:
            length = block.end - block.start
        if length > cap:
            raise NotesError(
                f"the block at line {block.start + 1} needs {needed} lines with its headings, and "
                f"the note's cap is {cap}.",
                "Split it, or give it a note of its own.",
            )


def _leaving_order(outline: Outline, parents: _Parents, old_lines: Container[str]) -> list[Block]:
    """The blocks in the order in which they move to the archive: old ones, then new ones.

    A block is old if all its lines are in `old_lines`. Each group goes from the top down, because a
    later line may correct an earlier one, but the opening paragraph is the last of its group. An
    earlier link to the archive is not listed. Nor is a heading that `parents` shows to have blocks
    under it, since it goes wherever they go.
    """
    headings_in_use: set[Block] = set()
    for headings in parents.values():
        headings_in_use.update(headings)
    movable = [
        block
        for block in outline.blocks
        if block not in headings_in_use and not _is_pointer(outline, block)
    ]
    # The paragraph after the title says what the note is about, so it stays longer.
    opening = [block for block in outline.blocks[1:2] if block.kind == "text"]
    return sorted(movable, key=lambda block: (_is_new(outline, block, old_lines), block in opening))


def _fewest_to_move(outline: Outline, parents: _Parents, order: list[Block], cap: int) -> int:
    """How many blocks from the start of `order` must go for the note to fit in `cap` lines.

    What stays includes its headings (from `parents`) and the link to the archive. A binary search.
    """
    low, high = 0, len(order)
    while low < high:
        middle = (low + high) // 2
        kept = _kept_lines(outline, parents, order[middle:])
        if len(kept) + _POINTER_LINES <= cap:
            high = middle
        else:
            low = middle + 1
    return low


def _kept_lines(outline: Outline, parents: _Parents, staying: list[Block]) -> list[str]:
    """The lines of the body when it is cut down to its title and the `staying` blocks.

    The headings above each of those blocks, which `parents` lists, stay too.
    """
    title = [block for block in outline.blocks[:1] if block.level == 1]
    return _lines_with_headings(outline, parents, title + staying)


def _lines_with_headings(outline: Outline, parents: _Parents, blocks: list[Block]) -> list[str]:
    """The lines of `blocks` and of the headings above them, in the note's order.

    `parents` lists the headings above each block. Blank lines are put in where they are needed.
    """
    included = set(blocks)
    for block in blocks:
        included.update(parents[block])

    lines: list[str] = []
    previous = None
    for block in sorted(included, key=lambda block: block.start):
        if previous and _needs_blank_line(outline, previous, block):
            lines.append("")
        lines += outline.lines[block.start : block.end]
        previous = block
    return lines


def _needs_blank_line(outline: Outline, previous: Block, block: Block) -> bool:
    """Whether a blank line goes between `previous` and `block` once what parted them is cut.

    Blocks that touched get none. Nor does a list item that had none above it, if it now follows an
    item or a heading.
    """
    if previous.end == block.start:
        return False
    had_blank_above = not outline.lines[block.start - 1].strip()
    can_follow_directly = block.kind == "item" and previous.kind in ("item", "heading")
    return had_blank_above or not can_follow_directly


def _is_new(outline: Outline, block: Block, old_lines: Container[str]) -> bool:
    """Whether the block has a line that is not in `old_lines`, the note's earlier version."""
    return any(line not in old_lines for line in outline.lines[block.start : block.end])


def _is_pointer(outline: Outline, block: Block) -> bool:
    """Whether the block is the "Older lines are in the archive" line that an earlier cut added."""
    text = visible_text(outline.text(block.start, block.end))
    return bool(_POINTER.fullmatch(text.rstrip("\n")))
