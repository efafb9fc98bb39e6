"""A note as the blocks that Notion would make of it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from repo_notes.notes.document import parse_document
from repo_notes.notes.list_items import ITEM_START
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.note import parse_note
from repo_notes.notes.outline import join_lines, split_lines
from repo_notes.notion.inline import to_notion
from repo_notes.notion.pieces import CODE, PARAGRAPH, QUOTE, RULE, TABLE, TITLE, Piece

TABLE_RULE = re.compile(r"(?=.*\|)[ \t|:]*-[ \t|:-]*")
_MAX_DEPTH = 12

NumberedPieces = Iterator[tuple[int, Piece]]  # each piece, after the line on which it starts


def note_pieces(path: str, text: str) -> list[Piece]:
    """The title comes first. Where the body opens with none, it has no source."""
    pieces = body_pieces(parse_document(text).body)
    if pieces and pieces[0].kind == TITLE:
        return pieces
    return [Piece(TITLE, 0, parse_note(path, text).title), *pieces]


def body_pieces(body: str) -> list[Piece]:
    lines = split_lines(body)
    found = list(_blocks(lines, 0, 0))
    pieces, done = [], 0
    for (start, piece), end in zip(found, [*(start for start, _ in found[1:]), len(lines)]):
        while end > start + 1 and not lines[end - 1].strip():
            end -= 1
        source, gap = join_lines(lines[start:end]), join_lines(lines[done:start])
        pieces.append(piece._replace(source=source, gap=gap))
        done = end
    return pieces


def cells(row: str) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", row.strip())
    return [" ".join(cell.split()) for cell in re.split(r"(?<!\\)\|", inner)]


def _blocks(lines: list[str], offset: int, depth: int) -> NumberedPieces:
    for number, block in enumerate(parse_outline(join_lines(lines)).blocks):
        start, own = offset + block.start, lines[block.start : block.end]
        if block.level == 1 and block.title and number == depth == 0:
            yield start, Piece(TITLE, 0, block.title)
        elif block.kind == "heading":
            yield start, Piece("#" * min(block.level, 4), depth, to_notion(block.title))
        elif block.kind == "code":
            yield start, Piece(CODE, depth, _code(own))
        elif block.kind == "item" and depth < _MAX_DEPTH and (item := ITEM_START.match(own[0])):
            yield from _item(item, own, start, depth)
        else:
            yield from _text(own, start, depth)


def _item(marker: re.Match[str], lines: list[str], start: int, depth: int) -> NumberedPieces:
    kind, first = "1." if marker[2][0].isdigit() else "-", lines[0][marker.end() :]
    if kind == "-" and (box := re.match(r"\[([ xX])\](?: +|$)", first)):
        kind, first = f"- [{box[1].lower()}]", first[box.end() :]
    own = [first, *(_outdented(line, marker.end()) for line in lines[1:])]
    inner = list(_blocks(own, start, depth + 1))
    if not first.strip():
        inner.insert(0, (start, Piece(PARAGRAPH, depth, "")))
    elif not inner or inner[0][1].kind != PARAGRAPH:  # in Notion an item starts with text
        inner = [(start, Piece(PARAGRAPH, depth, to_notion("\n".join(own))))]
    yield start, Piece(kind, depth, inner[0][1].text)
    yield from inner[1:]


def _outdented(line: str, width: int) -> str:
    if line.startswith("\t") and width:
        return _outdented(line[1:], max(width - 4, 0))
    return line[min(width, len(line) - len(line.lstrip(" "))) :]


def _code(lines: list[str]) -> str:
    fence = re.match(r"( {0,3})(`{3,}|~{3,})\s*([\w+#.-]*)", lines[0])
    if not fence:
        return "\n".join(["", *(_outdented(line, 4) for line in lines)])
    is_closed = len(lines) > 1 and lines[-1].strip().startswith(fence[2])
    inside = lines[1 : len(lines) - is_closed]
    return "\n".join([fence[3], *(_outdented(line, len(fence[1])) for line in inside)])


def _text(lines: list[str], offset: int, depth: int) -> NumberedPieces:
    runs: list[tuple[int, str, list[str]]] = []
    for number, line in enumerate(lines):
        before = runs[-1][1] if runs and lines[number - 1].strip() else None
        if line.lstrip().startswith(">"):
            runs.append((number, QUOTE, [line.lstrip()[1:]]))
        elif re.fullmatch(r" *([-*_])(?: *\1){2,} *", line):
            runs.append((number, RULE, []))
        elif before != TABLE and TABLE_RULE.fullmatch("".join(lines[number + 1 : number + 2])):
            runs.append((number, TABLE, [line]))
        elif before in (PARAGRAPH, TABLE) and not re.match(r"\[[^]]+\]: ", line):
            runs[-1][2].append(line)
        elif line.strip():
            runs.append((number, PARAGRAPH, [line]))
    for number, kind, own in runs:
        text = _table(own) if kind == TABLE else to_notion("\n".join(own))
        yield offset + number, Piece(kind, depth, text)


def _table(lines: list[str]) -> str:
    rows = [cells(line) for line in (lines[0], *lines[2:]) if line.strip()]
    width = max(map(len, rows))
    padded = (row + [""] * (width - len(row)) for row in rows)
    return "\n".join("\t".join(to_notion(c.replace("\\|", "|")) for c in row) for row in padded)
