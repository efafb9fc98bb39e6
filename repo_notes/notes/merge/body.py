"""Three-way merge of a body: section by section, then block by block, then line by line."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from repo_notes.notes.kinds import CLASH_MARK
from repo_notes.notes.merge.alignment import Element, Rewrites, Versions, align, is_similar
from repo_notes.notes.merge.blank_lines import gap_at_top, gap_between
from repo_notes.notes.merge.body_elements import (
    block_elements,
    line_elements,
    section_elements,
    split_item,
    text_key,
)
from repo_notes.notes.merge.three_way import both_changed, changed_one
from repo_notes.notes.names import fold

_FENCE = re.compile(r"^[ \t>]*(?:```|~~~)", re.M)


class Merged(NamedTuple):
    """The text that a merge produced, and whether it holds a clash."""

    text: str
    clashed: bool = False  # some changes conflict, so `text` holds both sides' versions of them


def merge_body(base: str, first: str, second: str) -> Merged:
    """Merge `first` and `second`, two edited versions of the note body `base`.

    Where their changes conflict, both versions are kept below a `CLASH_MARK` comment, `first`'s
    before `second`'s, and the result's `clashed` is true.
    """
    if not both_changed(base, first, second):
        return Merged(changed_one(base, first, second))
    sections = align(
        section_elements(base), section_elements(first), section_elements(second), Rewrites.SIMILAR
    )
    return _merge_and_join(sections, _merge_section)


def _merge_and_join(elements: list[Versions], merge: Callable[[Versions], Merged]) -> Merged:
    """Call `merge` on each section or block, and join the texts with the right blank lines.

    One that merges to "" is left out. The result has a clash if any of them has.
    """
    texts = []
    clashed = False
    previous: Versions | None = None
    for element in elements:
        merged = merge(element)
        if not merged.text:
            continue
        if previous is None:
            gap = gap_at_top(element)
        else:
            gap = gap_between(previous, element)
            if not gap and merged.text.startswith(CLASH_MARK):
                gap = "\n"
        texts += [gap, merged.text]
        clashed = clashed or merged.clashed
        previous = element
    return Merged("".join(texts), clashed)


def _trivial_merge(element: Versions) -> str | None:
    """The merged text of a block or line, or None if the two sides wrote different texts for it.

    It is "" for one that was deleted. If one side edited it and the other deleted it, the edit
    wins.
    """
    base, first, second = element.texts()
    if not both_changed(base, first, second):
        return changed_one(base, first, second)
    if first and second:
        return None
    return first or second


def _merge_section(section: Versions) -> Merged:
    """Merge the versions of one section, block by block if both sides changed it."""
    base, first, second = section.texts()
    if not both_changed(base, first, second):
        return Merged(changed_one(base, first, second))

    first_blocks = block_elements(first)
    second_blocks = block_elements(second)
    # Of a section that one side deleted, the heading stays, above what the other side wrote.
    if not section.first:
        first_blocks = _only_heading(second_blocks)
    if not section.second:
        second_blocks = _only_heading(first_blocks)
    blocks = align(block_elements(base), first_blocks, second_blocks, Rewrites.IN_PLACE)
    return _merge_and_join(blocks, _merge_block)


def _only_heading(blocks: list[Element]) -> list[Element]:
    """A section's blocks cut down to its heading; empty if they do not start with one."""
    if blocks and blocks[0].kind == "heading":
        return [blocks[0]]
    return []


def _merge_block(block: Versions) -> Merged:
    """Merge the versions of one block. If that fails, keep both sides' and mark the clash."""
    text = _trivial_merge(block)
    if text is not None:
        return Merged(text)

    base, first, second = block.texts()
    kinds = {version.kind for version in block if version}
    if kinds == {"table"}:
        return _merge_table(base, first, second)

    if not block.base:
        if fold(text_key(first)) == fold(text_key(second)):
            return Merged(_further_along(first, second))
    elif len(kinds) == 1 and _have_as_many_fences(base, first, second):
        lines = _merge_lines(base, first, second, is_table=False)
        if not lines.clashed:
            return lines
    return _both_blocks(block)


def _merge_table(base: str, first: str, second: str) -> Merged:
    """Merge two edited versions of the Markdown table `base`, row by row.

    Both versions of a row that clashes stay in the table, and `CLASH_MARK` goes above the table.
    """
    rows = _merge_lines(base, first, second, is_table=True)
    return _marked_as_clash(rows.text) if rows.clashed else rows


def _further_along(first: str, second: str) -> str:
    """Whichever of two versions of a list item shows more progress; `first` if they are equal.

    A ticked task beats an open one, which beats an item with no task box.
    """
    first_box = split_item(first).box.lower()
    second_box = split_item(second).box.lower()
    boxes = ["", "[ ] ", "[x] "]
    return second if boxes.index(second_box) > boxes.index(first_box) else first


def _have_as_many_fences(*texts: str) -> bool:
    """Whether the texts have equally many code fences. If not, mixing them may leave one open."""
    counts = {len(_FENCE.findall(text)) for text in texts}
    return len(counts) == 1


def _both_blocks(block: Versions) -> Merged:
    """Keep two versions of a block that cannot be combined: one after the other, marked as a clash.

    A blank line separates them, unless both are list items.
    """
    first, second = block.sides()
    gap = "" if first.kind == second.kind == "item" else "\n"
    return _marked_as_clash(first.text + gap + second.text)


def _marked_as_clash(text: str) -> Merged:
    return Merged(f"{CLASH_MARK}\n\n{text}", clashed=True)


def _merge_lines(base: str, first: str, second: str, is_table: bool) -> Merged:
    """Merge two edited versions of the block `base`, line by line.

    A clash sets `clashed` in the result, but is not marked in the text. A line that both sides
    added counts as a clash too, unless the block is a table.
    """
    lines = align(
        line_elements(base, is_table),
        line_elements(first, is_table),
        line_elements(second, is_table),
        Rewrites.IN_PLACE,
    )
    texts = []
    clashed = False
    for line in lines:
        merged = _merge_line(line)
        texts.append(merged.text)
        # A line such as `}` that both sides added, each for its own reason, must not become one.
        is_added_by_both = line.first and line.second and not line.base
        if merged.clashed or (is_added_by_both and not is_table):
            clashed = True
    return Merged("".join(texts), clashed)


def _merge_line(line: Versions) -> Merged:
    """Merge the versions of one line, taking its bullet, checkbox and words separately.

    So one side may tick a task that the other rewords. A clash gives both sides' lines, unmarked.
    """
    text = _trivial_merge(line)
    if text is not None:
        return Merged(text)

    first, second = line.sides()
    base = line.base or first
    if both_changed(base.key, first.key, second.key):
        return Merged(first.text + second.text, clashed=True)

    base_parts = split_item(base.text)
    first_parts = split_item(first.text)
    second_parts = split_item(second.text)
    bullet = changed_one(base_parts.bullet, first_parts.bullet, second_parts.bullet)
    box = changed_one(base_parts.box, first_parts.box, second_parts.box)
    if base.key == first.key == second.key:  # the words differ in padding at most
        words = changed_one(base_parts.words, first_parts.words, second_parts.words)
        return Merged(bullet + box + words)

    reworded = first if first.key != base.key else second
    # A tick carries over to a rewording, but not to another task that took the line's place.
    if box != base_parts.box and not is_similar(base.key, reworded.key):
        return Merged(first.text + second.text, clashed=True)
    return Merged(bullet + box + split_item(reworded.text).words)
