"""Telling a section that lists separate claims from prose, which has to be read in order."""

from __future__ import annotations

import re

from repo_notes.notes.list_items import BULLET
from repo_notes.notes.note import Note
from repo_notes.notes.outline import Block, Outline, Section

MIN_SHARE_IN_CLAIMS = 0.7  # of a section's text
MAX_CLAIM_CHARS = 1000  # a longer list item is prose
TABLE_HEAD_LINES = 2


def claim_spans(note: Note, section: Section) -> list[tuple[int, int]]:
    """The first line and the end of each claim in a section; empty if the section is prose.

    A section lists claims if most of it is bullets, table rows and paragraphs with remarks. Then
    each of its blocks and rows is one, except that numbered steps stay together, and a code block
    goes with the text above it.
    """
    outline = note.outline
    spans: list[tuple[int, int]] = []
    in_claims = in_all = 0
    blocks = outline.blocks_in(section.start, section.end)
    for previous, block in zip([None, *blocks], blocks):
        if block.kind == "heading":
            continue
        size = len(outline.text(block.start, block.end))
        in_all += size
        if is_table(outline, block):
            rows = range(block.start + TABLE_HEAD_LINES, block.end)
            spans += [(row, row + 1) for row in rows]
            in_claims += size
        elif block.kind == "code" and spans:
            spans[-1] = (spans[-1][0], block.end)
        elif _is_step(outline, block) and _is_step(outline, previous):
            spans[-1] = (spans[-1][0], block.end)
            in_claims += size if note.remarks.keys() & range(block.start, block.end) else 0
        elif remarked := [n for n in range(block.start, block.end) if n in note.remarks]:
            spans += _split_at_remarks(block, remarked)
            in_claims += size
        else:
            spans.append((block.start, block.end))
            in_claims += size if _is_bullet(outline, block) and size <= MAX_CLAIM_CHARS else 0
    return spans if in_claims >= MIN_SHARE_IN_CLAIMS * in_all else []


def is_table(outline: Outline, block: Block) -> bool:
    """Whether a block is a table, with or without bars at the ends of its rows."""
    lines = outline.lines[block.start : block.start + TABLE_HEAD_LINES]
    has_divider = len(lines) == TABLE_HEAD_LINES and re.fullmatch(r"[\s|:-]*\|[\s|:-]*", lines[1])
    return block.kind == "text" and bool(has_divider)


def _is_step(outline: Outline, block: Block | None) -> bool:
    """Whether a block is an item of a numbered list."""
    return block is not None and block.kind == "item" and not _is_bullet(outline, block)


def _is_bullet(outline: Outline, block: Block) -> bool:
    return block.kind == "item" and bool(re.match(rf"\s*{BULLET}", outline.lines[block.start]))


def _split_at_remarks(block: Block, remarked: list[int]) -> list[tuple[int, int]]:
    """A paragraph as one claim for each line with remarks. A list item stays whole."""
    if block.kind == "item":
        return [(block.start, block.end)]
    ends = [number + 1 for number in remarked[:-1]] + [block.end]
    return list(zip([block.start, *ends], ends))
