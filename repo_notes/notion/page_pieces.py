"""Splitting a page into pieces. Notion's dialect has one block a line, nested with tabs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from repo_notes.notes.outline import join_lines, split_lines
from repo_notes.notion.inline import without_styling
from repo_notes.notion.page_labels import LABEL_LINE
from repo_notes.notion.pieces import (
    CODE,
    LAYOUT,
    NUMBERED,
    PARAGRAPH,
    TABLE,
    TITLE,
    Piece,
    table_text,
)

_BLOCK_MARKER = re.compile(r"(?P<marker>#{1,4}|- \[[ x]\]|-|(?P<number>\d+)\.|>|---$)(?: |$)")
_LONE_TAG = re.compile(r"</?(?!mention-)[\w-]+(?: [^<>]*)?/?>|<(?:page|database) .*")


def page_pieces(title: str, markdown: str) -> list[Piece]:
    """Split a Notion page into its blocks, of which the first is always its title.

    Lines that no note has, such as a callout's tags, are included and have the kind LAYOUT.
    """
    pieces = [Piece(TITLE, 0, title)]
    lines = iter(split_lines(markdown))
    for line in lines:
        depth = len(line) - len(line.lstrip("\t"))
        if opening := re.fullmatch(r"(?P<fence>`{3,})(?P<language>[^`]*)", line.strip()):
            block = [line, *_take_through(lines, opening["fence"])]
            pieces.append(_code_piece(block, opening["language"], depth))
        elif re.match("<table[ >]", line.strip()):
            block = [line, *_take_through(lines, "</table>")]
            pieces.append(_table_piece(block, depth))
        else:
            pieces.append(_one_line_piece(line, depth))
    return pieces


def _take_through(lines: Iterator[str], closing: str) -> Iterator[str]:
    """Yield lines up to and including the line `closing`, which is added if they end without it."""
    for line in lines:
        yield line
        if line.strip() == closing:
            return
    yield closing


def _code_piece(lines: list[str], language: str, depth: int) -> Piece:
    """The block for a page's code. `lines` includes both fences, and `depth` counts their tabs."""
    code = lines[1:-1]
    is_indented_like_fence = all(line.startswith("\t" * depth) for line in code if line)
    if is_indented_like_fence:
        code = [line[depth:] for line in code]
    return Piece(CODE, depth, "\n".join([language, *code]), join_lines(lines))


def _table_piece(lines: list[str], depth: int) -> Piece:
    """The block for a page's `lines` from `<table>` to `</table>`, indented by `depth` tabs."""
    source = join_lines(lines)
    rows = []
    for row in source.split("</tr>"):
        cells = re.findall(r"<td[^>]*>(.*?)</td>", row, re.S)
        if cells:
            rows.append([" ".join(without_styling(cell).split()) for cell in cells])
    return Piece(TABLE, depth, table_text(rows), source)


def _one_line_piece(line: str, depth: int) -> Piece:
    """The block for one line of a page, such as a heading or list item, indented by `depth` tabs.

    A blank line, a tag by itself and the `repo-notes:` label line get the kind LAYOUT.
    """
    stripped = line.strip()
    if marker := _BLOCK_MARKER.match(stripped):
        kind = NUMBERED if marker["number"] else marker["marker"]
        text = without_styling(stripped[marker.end() :])
    else:
        kind = PARAGRAPH
        text = without_styling(stripped)

    is_blank = kind == PARAGRAPH and not text
    if is_blank or _LONE_TAG.fullmatch(stripped) or LABEL_LINE.match(line):
        kind = LAYOUT
    return Piece(kind, depth, text, f"{line}\n")
