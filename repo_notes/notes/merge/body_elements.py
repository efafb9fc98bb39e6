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
    """`- [x] Ship it` as `- `, `[x] ` and `Ship it`. Plain text has only `words`."""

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
    """Each heading with the text up to the next one, keyed by the heading's level and title."""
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
    """The heading, list items, code blocks, tables and other text of one section."""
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
    """What tells a block from the others of its kind in a section."""
    if kind == "heading":
        return ""  # there is only one, so it matches even when it was renamed
    if kind == "table":
        header_row = text.partition("\n")[0]
        return text_key(header_row)
    if kind == "code":
        return text
    return text_key(text)


def line_elements(block: str, is_table: bool) -> list[Element]:
    """The lines of one block. A table's divider has the same key however wide it was typed."""
    elements = []
    for number, line in enumerate(split_lines(block)):
        is_divider = is_table and number == _DIVIDER_LINE
        key = "rule" if is_divider else text_key(line)
        elements.append(Element(key, f"{line}\n"))
    return elements
