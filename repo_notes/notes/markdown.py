"""Where each top-level block of a body starts and ends, according to mistune."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from mistune.block_parser import BlockParser
from mistune.core import BlockState

from repo_notes.notes.list_items import ITEM_START
from repo_notes.notes.outline import Block, Outline, split_lines

_KINDS = {"atx_heading": "heading", "fenced_code": "code", "block_code": "code", "list": "list"}


class _State(BlockState):
    """Remembers the offset at which each block starts, which mistune's tokens do not hold."""

    def __init__(self, parent: BlockState | None = None) -> None:
        super().__init__(parent)
        self.starts: dict[int, str] = {}

    def add_paragraph(self, text: str) -> None:
        count = len(self.tokens)
        super().add_paragraph(text)
        if len(self.tokens) > count:
            self.starts[self.cursor] = "text"

    def append_token(self, token: dict[str, object]) -> None:
        if token.get("style") == "indent":
            self.starts[self.cursor] = "code"
        super().append_token(token)


class _Parser(BlockParser):
    def parse(self, state: BlockState, rules: list[str] | None = None) -> None:
        if state.parent is None:  # what is inside a list item or quote stays with it
            super().parse(state, rules)

    def parse_method(self, m: re.Match[str], state: BlockState) -> int | None:
        assert isinstance(state, _State)
        start, count, last = state.cursor, len(state.tokens), state.last_token()
        in_paragraph = bool(last) and last["type"] == "paragraph"
        end = super().parse_method(m, state)
        if in_paragraph and last["type"] == "heading":
            state.starts[next(reversed(state.starts))] = "heading"
        elif (
            end and m.lastgroup != "blank_line" and (len(state.tokens) > count or not in_paragraph)
        ):
            state.starts.setdefault(start, _KINDS.get(m.lastgroup or "", "text"))
        return end


_PARSER = _Parser()


def parse_outline(body: str) -> Outline:
    lines = split_lines(body)
    state = _State()
    state.process("".join(f"{line}\n" if line.strip() else "\n" for line in lines))
    _PARSER.parse(state)
    line_ends = [match.end() for match in re.finditer("\n", state.src)]
    kinds = {bisect_right(line_ends, offset): kind for offset, kind in sorted(state.starts.items())}
    starts = [start for start in kinds if start < len(lines) and lines[start].strip()]
    blocks = [
        block
        for start, end in zip(starts, [*starts[1:], len(lines)])
        for block in _blocks(kinds[start], lines, start, end)
    ]
    return Outline(lines, blocks)


def _blocks(kind: str, lines: list[str], start: int, end: int) -> Iterator[Block]:
    if kind == "list":
        starts = [*_item_starts(lines, start, end)]
        for first, last in zip(starts, [*starts[1:], end]):
            yield from _blocks("item", lines, first, last)
        return
    while end > start + 1 and not lines[end - 1].strip():
        end -= 1
    if kind != "heading":
        yield Block(kind, start, end)
    elif end - start > 1:
        title = " ".join(line.strip() for line in lines[start : end - 1])
        yield Block(kind, start, end, 1 if "=" in lines[end - 1] else 2, title)
    else:
        line = lines[start].strip()
        title = line.lstrip("#")
        closed = title.rstrip("#")
        shown = closed if closed.endswith((" ", "\t")) else title
        yield Block(kind, start, end, len(line) - len(title), shown.strip())


def _item_starts(lines: list[str], start: int, end: int) -> Iterator[int]:
    content_indent = None
    for number in range(start, end):
        item = ITEM_START.match(lines[number])
        if item and "\t" in item["indent"]:
            item = None  # a tab always nests it in the item above
        if content_indent is None or (item and len(item["indent"]) < content_indent):
            content_indent = item.end() if item else 2
            yield number
