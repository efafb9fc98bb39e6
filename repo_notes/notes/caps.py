"""Cutting a body down to its cap without losing a line."""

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

_POINTER = re.compile(r"_Older lines are in \[the archive\]\(.*\)\._")
_POINTER_LINES = 2  # with the blank line above it


class Cut(NamedTuple):
    kept: str
    moved: str


class Capped(NamedTuple):
    """A note that was cut down to its cap, and the archived note that holds the rest."""

    text: str
    overflow: Document | None  # None when only blank lines had to go


def is_over_cap(path: str, text: str) -> bool:
    """Whether the note's body has more lines than its kind allows."""
    cap = kind_of(path).max_lines
    return cap is not None and len(split_lines(parse_document(text).body)) > cap


def cap_note(path: str, text: str, old_text: str, overflow_path: str, today: date) -> Capped:
    """Cut a note that is over its cap. Lines that `old_text` already had leave first.

    Raises `NotesError` when one block is over the cap by itself.
    """
    cap = kind_of(path).max_lines
    assert cap is not None
    document = parse_document(text)
    old_lines = frozenset(split_lines(parse_document(old_text).body))
    cut = cut_to_cap(document.body, cap, old_lines, relative_link(path, overflow_path))
    kept = document._replace(body=cut.kept).text()
    if not cut.moved:
        return Capped(kept, None)
    header = parse_document("").with_fields({"updated": today.isoformat(), "overflow_of": path})
    return Capped(kept, header._replace(body=cut.moved))


def pointer_line(link: str) -> str:
    return f"_Older lines are in [the archive]({link})._"


def cut_to_cap(body: str, cap: int, old_lines: Container[str], link: str) -> Cut:
    """Old blocks go before new ones, and each from the top down.

    From the top, because a later line may correct an earlier one.
    """
    outline = parse_outline(body)
    if len(trimmed(outline.lines)) <= cap:
        return Cut(join_lines(trimmed(outline.lines)), "")
    parents = _parents(outline)
    title = [block for block in outline.blocks[:1] if block.level == 1]
    for block in outline.blocks:
        alone = len(_lines_of(outline, parents, [*title, block])) + _POINTER_LINES
        if (alone if _is_new(outline, block, old_lines) else block.end - block.start) > cap:
            raise NotesError(
                f"the block at line {block.start + 1} needs {alone} lines with its headings, and "
                f"the note's cap is {cap}.",
                "Split it, or give it a note of its own.",
            )
    order = _leaving_order(outline, parents, old_lines)

    def staying(count: int) -> list[str]:
        return _lines_of(outline, parents, [*title, *order[count:]])

    low, high = 0, len(order)
    while low < high:
        middle = (low + high) // 2
        fits = len(staying(middle)) + _POINTER_LINES <= cap
        low, high = (low, middle) if fits else (middle + 1, high)
    leaving = [*order[:low], *(block for block in outline.blocks if _is_pointer(outline, block))]
    kept = join_lines(trimmed([*staying(low), "", pointer_line(link)]))
    return Cut(kept, join_lines(_lines_of(outline, parents, leaving)))


def _parents(outline: Outline) -> dict[Block, list[Block]]:
    parents: dict[Block, list[Block]] = {}
    above: list[Block] = []
    for block in outline.blocks:
        parents[block] = [h for h in above if not block.level or h.level < block.level]
        above = [*parents[block], block] if block.level else above
    return parents


def _leaving_order(
    outline: Outline, parents: dict[Block, list[Block]], old_lines: Container[str]
) -> list[Block]:
    """A heading is not listed when it has text under it: it goes wherever that text does."""
    filled = {heading for above in parents.values() for heading in above}
    opening = [block for block in outline.blocks[1:2] if block.kind == "text"]

    def rank(block: Block) -> tuple[bool, bool]:
        # The opening paragraph says what the note is about.
        return _is_new(outline, block, old_lines), block in opening

    movable = (b for b in outline.blocks if b not in filled and not _is_pointer(outline, b))
    return sorted(movable, key=rank)


def _lines_of(
    outline: Outline, parents: dict[Block, list[Block]], blocks: list[Block]
) -> list[str]:
    lines: list[str] = []
    last = None
    for block in sorted({b for own in blocks for b in (*parents[own], own)}, key=lambda b: b.start):
        tight = last and block.kind == "item" and last.kind in ("item", "heading")
        spaced = not outline.lines[block.start - 1].strip()
        if last and last.end != block.start and (spaced or not tight):
            lines.append("")
        lines += outline.lines[block.start : block.end]
        last = block
    return lines


def _is_new(outline: Outline, block: Block, old_lines: Container[str]) -> bool:
    return any(line not in old_lines for line in outline.lines[block.start : block.end])


def _is_pointer(outline: Outline, block: Block) -> bool:
    return bool(_POINTER.fullmatch(outline.text(block.start, block.end)))
