"""The lines that a claim needs around it, so that it means alone what it means in its note."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from repo_notes.notes.outline import Block, Outline
from repo_notes.search.claim_lists import TABLE_HEAD_LINES, is_table

_MAX_ADDED_CHARS = 1000  # for each thing that is added
_LEADS_IN = r"(?:[:：?？][*_]*|^\s*(?:\*\*|__).*(?:\*\*|__))\s*$"  # `Never run:` or `**Old**`


def with_surroundings(outline: Outline, numbers: Sequence[int]) -> list[int]:
    """The sorted numbers of a claim's lines, and of those without which it could mislead.

    A nested item brings its whole top-level item, a row its table's header, and a list or table the
    text that leads into it. Text that leads into something, as a question does, brings that.
    """
    position = sum(block.start <= numbers[0] for block in outline.blocks) - 1
    block = outline.blocks[position]
    needed = set(numbers)
    if is_table(outline, block):
        needed.update(range(block.start, block.start + TABLE_HEAD_LINES))
    elif block.kind != "text":
        needed.update(_lines_if_short(outline, [block]) or [block.start])
    needed.update(_lines_if_short(outline, _lead_in(outline, position)))
    if _leads_in(outline, block) and block.end - 1 in needed:
        needed.update(_lines_if_short(outline, _led_into(outline, position)))
    return sorted(needed)


def _leads_in(outline: Outline, block: Block) -> bool:
    """Whether a block ends in a colon or a question mark, or is only a bold label."""
    return block.kind in ("text", "item") and bool(
        re.search(_LEADS_IN, outline.lines[block.end - 1])
    )


def _lead_in(outline: Outline, position: int) -> list[Block]:
    """The blocks that lead into the block at this position: one just above it, and its list's."""
    above = outline.blocks[:position][::-1]
    found = above[:1]
    if outline.blocks[position].kind == "item":
        found += [block for block in above if block.kind != "item"][:1]
    return [block for block in dict.fromkeys(found) if _leads_in(outline, block)]


def _led_into(outline: Outline, position: int) -> list[Block]:
    """The blocks that the one at this position leads into: a paragraph's list, or the next one."""
    below = outline.blocks[position + 1 :]
    items = list(takewhile(lambda block: block.kind == "item", below))
    if items and outline.blocks[position].kind == "text":
        return items
    return [block for block in below[:1] if block.kind != "heading"]


def _lines_if_short(outline: Outline, blocks: list[Block]) -> list[int]:
    """The numbers of the lines of the first of these blocks, as many as are short enough in all."""
    numbers: list[int] = []
    room = _MAX_ADDED_CHARS
    for block in blocks:
        room -= len(outline.text(block.start, block.end))
        if room < 0:
            break
        numbers += range(block.start, block.end)
    return numbers
