"""Splitting a body into the elements that a merge compares: sections, blocks and lines."""

from __future__ import annotations

import re
from typing import NamedTuple

from repo_notes.notes.list_items import MARKER
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.merge.alignment import Element
from repo_notes.notes.names import fold
from repo_notes.notes.outline import Block, join_lines, split_lines

_ITEM = re.compile(rf"(?P<bullet>[ \t]*{MARKER}[ \t]+|)(?P<box>\[[ xX]\] |)(?P<words>.*)", re.S)
# A header row, and under it a divider such as `|---|:-:|`.
_TABLE_START = re.compile(r"[^\n]*\|[^\n]*\n(?=[^\n]*\|)[ \t|:]*-[ \t|:-]*\n")
_DIVIDER_LINE = 1
# Text before the first heading counts as a section that is deeper than any heading's.
_NO_HEADING = Block("", 0, 0, level=7)


class ItemParts(NamedTuple):
    """A list item in three parts: `- [x] Ship it` is `- `, `[x] ` and `Ship it`.

    `bullet` includes the indent. A missing part is "", so plain text has only `words`.
    """

    bullet: str
    box: str
    words: str


def split_item(text: str) -> ItemParts:
    """Take the bullet and the checkbox, if there are any, off the start of `text`."""
    match = _ITEM.fullmatch(text)
    assert match  # every part may be empty
    return ItemParts(match["bullet"], match["box"], match["words"])


def text_key(text: str) -> str:
    """A key that is the same for texts that differ only in bullet, checkbox or padding."""
    words = split_item(text).words.replace("|", " | ")
    return " ".join(words.split())


def section_elements(body: str) -> list[Element]:
    """Split a body for merging, into each heading with the text up to the next heading.

    An element's key, which matches it across versions, is the heading's level and title. Text above
    the first heading is an element too.
    """
    outline = parse_outline(body)
    headings = {heading.start: heading for heading in outline.headings()}
    elements = []
    previous_end = 0
    for section in outline.sections():
        heading = headings.get(section.start, _NO_HEADING)
        end = section.end
        while not outline.lines[end - 1].strip():
            end -= 1  # blank lines are the next section's gap
        key = f"{heading.level} {fold(heading.title)}"
        text = join_lines(outline.lines[section.start : end])
        gap = join_lines(outline.lines[previous_end : section.start])
        elements.append(Element(key, text, "section", gap, depth=heading.level))
        previous_end = end
    return elements


def block_elements(section: str) -> list[Element]:
    """Split the text of one section for merging, into its blocks in order.

    Each element's kind is "heading", "item", "code", "table" or "text".
    """
    outline = parse_outline(section)
    elements = []
    previous_end = 0
    for block in outline.blocks:
        text = join_lines(outline.lines[block.start : block.end])
        gap = join_lines(outline.lines[previous_end : block.start])
        kind = block.kind
        if kind == "text" and _TABLE_START.match(text):
            kind = "table"
        depth = 1 if kind == "item" else 0  # a new item continues the list above it
        elements.append(Element(f"{kind} {_block_key(kind, text)}", text, kind, gap, depth))
        previous_end = block.end
    return elements


def _block_key(kind: str, text: str) -> str:
    """The key that matches a block with the same block in another version of its section.

    It is "" for a heading, the header row for a table, and all of `text` for code. For any other
    `kind` it is `text` without bullet, checkbox or extra spaces.
    """
    if kind == "heading":
        return ""  # there is only one, so it matches even when it was renamed
    if kind == "table":
        header_row = text.partition("\n")[0]
        return text_key(header_row)
    if kind == "code":
        return text
    return text_key(text)


def line_elements(block: str, is_table: bool) -> list[Element]:
    """Split the text of one block for merging, into one element for each line.

    A line's key, which matches it across versions, ignores bullet, checkbox and extra spaces. In a
    table, the `|---|` line has the same key however wide it was typed.
    """
    elements = []
    for number, line in enumerate(split_lines(block)):
        is_divider = is_table and number == _DIVIDER_LINE
        key = "rule" if is_divider else text_key(line)
        elements.append(Element(key, f"{line}\n"))
    return elements
