"""Splitting a note into pieces: the blocks that Notion would make of it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from repo_notes.notes.document import parse_document
from repo_notes.notes.markdown import ITEM_START, parse_outline
from repo_notes.notes.merge.remarked_lines import visible_body
from repo_notes.notes.outline import join_lines, split_lines
from repo_notes.notes.parsing import parse_note
from repo_notes.notion.inline import to_notion
from repo_notes.notion.pieces import (
    BULLET,
    CHECKED_BOX,
    CODE,
    NUMBERED,
    PARAGRAPH,
    QUOTE,
    RULE,
    TABLE,
    TITLE,
    UNCHECKED_BOX,
    Piece,
    table_text,
)

TABLE_RULE = re.compile(r"(?=.*\|)[ \t|:]*-[ \t|:-]*")  # the line under a table's header
TAB_WIDTH = 4

_THEMATIC_BREAK = r" *([-*_])(?: *\1){2,} *"
_LINK_DEFINITION = r"\[[^]]+\]: "
_CODE_INDENT = 4
_MAX_HEADING_LEVEL = 4  # Notion has no smaller heading
_MAX_DEPTH = 12  # a list that is nested deeper goes as text


class _PieceAtLine(NamedTuple):
    """One block of a note, and the line on which it starts."""

    start: int  # the line of the body on which the piece starts
    piece: Piece


class _LinesOfPiece(NamedTuple):
    """The lines of one paragraph, table, rule or quote, and the index at which they start."""

    start: int
    kind: str
    lines: list[str]


def note_pieces(path: str, text: str) -> list[Piece]:
    """Split a note's whole `text` into the blocks that Notion would show, with its title first.

    If the body does not open with a `# Title`, the title comes from the front matter or `path`, and
    that piece has an empty `source`. The note's remarks are in no piece.
    """
    pieces = body_pieces(visible_body(parse_document(text).body))
    if pieces and pieces[0].kind == TITLE:
        return pieces
    title = Piece(TITLE, 0, parse_note(path, text).title)
    return [title, *pieces]


def body_pieces(body: str) -> list[Piece]:
    """Split Markdown that has no front matter into the blocks that Notion would make of it.

    Each keeps its own lines in `source`, and the blank lines before it in `gap`.
    """
    lines = split_lines(body)
    found = list(_find_pieces(lines, offset=0, depth=0))
    next_starts = [later.start for later in found[1:]] + [len(lines)]

    pieces = []
    previous_end = 0
    for (start, piece), end in zip(found, next_starts):
        while end > start + 1 and not lines[end - 1].strip():
            end -= 1
        gap = join_lines(lines[previous_end:start])
        source = join_lines(lines[start:end])
        pieces.append(piece._replace(source=source, gap=gap))
        previous_end = end
    return pieces


def split_cells(row: str) -> list[str]:
    """The cells in one line of a Markdown table, with single spaces between their words."""
    without_outer_pipes = re.sub(r"^\||(?<!\\)\|$", "", row.strip())
    cells = re.split(r"(?<!\\)\|", without_outer_pipes)
    return [" ".join(cell.split()) for cell in cells]


def _find_pieces(lines: list[str], offset: int, depth: int) -> Iterator[_PieceAtLine]:
    """Yield the Notion blocks in `lines`, each with the line of the body on which it starts.

    `lines` is a note's body, or the outdented inside of a list item. `offset` is the body's line
    number for `lines[0]`, and `depth` is how many list items the lines are nested in.
    """
    blocks = parse_outline(join_lines(lines)).blocks
    for index, block in enumerate(blocks):
        start = offset + block.start
        block_lines = lines[block.start : block.end]
        opens_the_body = index == 0 and depth == 0
        if opens_the_body and block.level == 1 and block.title:
            yield _PieceAtLine(start, Piece(TITLE, 0, block.title))
        elif block.kind == "heading":
            hashes = "#" * min(block.level, _MAX_HEADING_LEVEL)
            yield _PieceAtLine(start, Piece(hashes, depth, to_notion(block.title)))
        elif block.kind == "code":
            yield _PieceAtLine(start, Piece(CODE, depth, _code_text(block_lines)))
        elif block.kind == "item" and depth < _MAX_DEPTH:
            yield from _item_pieces(block_lines, start, depth)
        else:
            yield from _text_pieces(block_lines, start, depth)


def _item_pieces(lines: list[str], start: int, depth: int) -> list[_PieceAtLine]:
    """The Notion blocks of the list item with these `lines`: its own text, then what it nests.

    `start` is the body's line number for `lines[0]`, and `depth` is how many items it is nested in.
    """
    item = ITEM_START.match(lines[0])
    if not item:
        return _text_pieces(lines, start, depth)
    kind, first_line = _item_kind_and_text(item["marker"], lines[0][item.end() :])
    inside = [first_line] + [_outdent(line, item.end()) for line in lines[1:]]

    nested = list(_find_pieces(inside, start, depth + 1))
    if not first_line.strip():
        text = ""
    elif nested and nested[0].piece.kind == PARAGRAPH:
        text = nested.pop(0).piece.text
    else:  # in Notion an item must start with text, so all of this one goes as text
        text = to_notion("\n".join(inside))
        nested = []
    return [_PieceAtLine(start, Piece(kind, depth, text)), *nested]


def _item_kind_and_text(marker: str, after_marker: str) -> tuple[str, str]:
    """The kind of a list item, and the rest of its first line without any checkbox.

    The marker `*` followed by `[x] Done` gives `(CHECKED_BOX, "Done")`.
    """
    if marker[0].isdigit():
        return NUMBERED, after_marker
    box = re.match(r"\[(?P<mark>[ xX])\](?: +|$)", after_marker)
    if not box:
        return BULLET, after_marker
    kind = UNCHECKED_BOX if box["mark"] == " " else CHECKED_BOX
    return kind, after_marker[box.end() :]


def _outdent(line: str, width: int) -> str:
    """`line` with up to `width` columns of its indentation removed."""
    while width > 0 and line.startswith("\t"):
        line = line[1:]
        width = max(width - TAB_WIDTH, 0)
    spaces = len(line) - len(line.lstrip(" "))
    return line[min(width, spaces) :]


def _code_text(lines: list[str]) -> str:
    """The language of a fenced or indented code block on one line, and then its bare code.

    `lines` is the whole block, with any fences. The first line is empty if it names no language.
    """
    opening = re.match(r"(?P<indent> {0,3})(?P<fence>`{3,}|~{3,})\s*(?P<name>[\w+#.-]*)", lines[0])
    if opening:
        language = opening["name"]
        indent = len(opening["indent"])
        inside = lines[1:]
        if inside and inside[-1].strip().startswith(opening["fence"]):
            inside.pop()
    else:
        language = ""
        indent = _CODE_INDENT
        inside = lines
    code = [_outdent(line, indent) for line in inside]
    return "\n".join([language, *code])


def _text_pieces(lines: list[str], offset: int, depth: int) -> list[_PieceAtLine]:
    """The Notion blocks for `lines` of a note that hold paragraphs, tables, rules or quotes.

    `offset` is the body's line number for `lines[0]`, and `depth` how many list items they are in.
    """
    found = []
    for group in _group_lines(lines):
        if group.kind == TABLE:
            text = _table_text(group.lines)
        else:
            text = to_notion("\n".join(group.lines))
        found.append(_PieceAtLine(offset + group.start, Piece(group.kind, depth, text)))
    return found


def _group_lines(lines: list[str]) -> list[_LinesOfPiece]:
    """Group consecutive lines into paragraphs, tables, horizontal rules and quotes, in order.

    Each quoted line is a group of its own. A group's `start` is an index into `lines`.
    """
    groups: list[_LinesOfPiece] = []
    open_kind = None  # the kind of the last group, until a blank line ends it
    next_lines = [*lines[1:], ""]
    for number, (line, next_line) in enumerate(zip(lines, next_lines)):
        if line.lstrip().startswith(">"):
            groups.append(_LinesOfPiece(number, QUOTE, [line.lstrip().removeprefix(">")]))
        elif re.fullmatch(_THEMATIC_BREAK, line):
            groups.append(_LinesOfPiece(number, RULE, []))
        elif line.strip() and open_kind != TABLE and TABLE_RULE.fullmatch(next_line):
            groups.append(_LinesOfPiece(number, TABLE, [line]))
        elif open_kind in (PARAGRAPH, TABLE) and not re.match(_LINK_DEFINITION, line):
            groups[-1].lines.append(line)
        elif line.strip():
            groups.append(_LinesOfPiece(number, PARAGRAPH, [line]))
        open_kind = groups[-1].kind if line.strip() else None
    return groups


def _table_text(lines: list[str]) -> str:
    """The `lines` of a Markdown table as one line for each row, with tabs between the cells.

    The cells are in Notion's Markdown. The `---` line is dropped, and short rows are padded with
    empty cells.
    """
    without_rule = lines[:1] + lines[2:]
    rows = [split_cells(line) for line in without_rule if line.strip()]
    width = max(len(row) for row in rows)

    converted = []
    for row in rows:
        cells = [to_notion(cell.replace("\\|", "|")) for cell in row]
        padding = [""] * (width - len(row))
        converted.append(cells + padding)
    return table_text(converted)
