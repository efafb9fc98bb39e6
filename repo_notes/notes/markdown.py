"""Where each top-level block of a body starts and ends, according to mistune."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from mistune.block_parser import BlockParser
from mistune.core import BlockState

from repo_notes.notes.list_items import MARKER
from repo_notes.notes.outline import Block, Outline, split_lines
from repo_notes.notes.remarks import visible_text

# The kind of block that each of mistune's rules starts. Any other rule starts "text".
_KINDS = {"atx_heading": "heading", "fenced_code": "code", "block_code": "code", "list": "list"}
_USUAL_TEXT_INDENT = len("- ")

# A list item up to where its text starts. After five spaces or more, the text is indented code.
ITEM_START = re.compile(rf"(?P<indent>[ \t]*)(?P<marker>{MARKER})(?: {{1,4}}(?! )|\s|$)")


class _State(BlockState):
    """mistune's parser state, plus `starts`: the kind of each block, by its character offset.

    mistune's own tokens do not say where they start.
    """

    def __init__(self, parent: BlockState | None = None) -> None:
        super().__init__(parent)
        self.starts: dict[int, str] = {}  # the kind of each block, by its offset

    def add_paragraph(self, text: str) -> None:
        """Add the text as mistune does, and record its offset if it starts a new paragraph."""
        count = len(self.tokens)
        super().add_paragraph(text)
        if len(self.tokens) > count:  # otherwise the text continued a paragraph
            self.starts[self.cursor] = "text"

    def append_token(self, token: dict[str, object]) -> None:
        """Add the token as mistune does, and record its offset if it is indented code."""
        if token.get("style") == "indent":
            self.starts[self.cursor] = "code"
        super().append_token(token)


class _Parser(BlockParser):
    """A mistune parser that reads only top-level blocks, and records where each one starts.

    It must be given a `_State`, whose `starts` it fills.
    """

    def parse(self, state: BlockState, rules: list[str] | None = None) -> None:
        if state.parent is None:  # what is inside a list item or quote stays with it
            super().parse(state, rules)

    def parse_method(self, m: re.Match[str], state: BlockState) -> int | None:
        """Run the mistune rule that `m` matched, and record in `state` any block that it starts.

        Returns the character offset at which the rule stopped, or None if it did not apply after
        all.
        """
        assert isinstance(state, _State)
        start = state.cursor
        count = len(state.tokens)
        previous = state.last_token()
        after_paragraph = bool(previous) and previous["type"] == "paragraph"

        end = super().parse_method(m, state)

        rule = m.lastgroup or ""
        continued_paragraph = after_paragraph and len(state.tokens) <= count
        if after_paragraph and previous["type"] == "heading":
            # A line of `===` or `---` has turned the paragraph into a heading.
            paragraph_start = next(reversed(state.starts))
            state.starts[paragraph_start] = "heading"
        elif end and rule != "blank_line" and not continued_paragraph:
            state.starts.setdefault(start, _KINDS.get(rule, "text"))
        return end


_PARSER = _Parser()


def parse_outline(body: str) -> Outline:
    """Split a Markdown body into its lines and its top-level blocks."""
    lines = split_lines(body)
    kinds = _kinds_by_first_line(lines)
    blocks = []
    for start, end in _spans(list(kinds), len(lines)):
        kind = kinds[start]
        if kind == "list":
            for item_start, item_end in _spans(_item_starts(lines, start, end), end):
                blocks.append(_block("item", lines, item_start, item_end))
        else:
            blocks.append(_block(kind, lines, start, end))
    return Outline(lines, blocks)


def _kinds_by_first_line(lines: list[str]) -> dict[int, str]:
    """The kind of each top-level block of a body, by the number of its first line, in order.

    A kind is "heading", "code", "list" or "text". A whole list is one block.
    """
    state = _State()
    state.process("".join(f"{line}\n" if line.strip() else "\n" for line in lines))
    _PARSER.parse(state)

    line_ends = [match.end() for match in re.finditer("\n", state.src)]
    kinds = {}
    for offset, kind in sorted(state.starts.items()):
        number = bisect_right(line_ends, offset)
        if number < len(lines) and lines[number].strip():
            kinds[number] = kind
    return kinds


def _spans(starts: list[int], end: int) -> Iterator[tuple[int, int]]:
    """Pair each start with the next one, and the last with `end`."""
    return zip(starts, [*starts[1:], end])


def _block(kind: str, lines: list[str], start: int, end: int) -> Block:
    """A block of this `kind` for `lines[start:end]`, without the blank lines at its end.

    A heading gets its level and title.
    """
    while end > start + 1 and not lines[end - 1].strip():
        end -= 1
    if kind != "heading":
        return Block(kind, start, end)
    level, title = _level_and_title([visible_text(line) for line in lines[start:end]])
    return Block(kind, start, end, level, title)


def _level_and_title(heading: list[str]) -> tuple[int, str]:
    """The level (1 to 6) and the title of a heading, given its lines.

    Those are `## Title`, or text above a line of `===` or `---`.
    """
    if len(heading) > 1:
        *text, underline = heading
        level = 1 if "=" in underline else 2
        return level, " ".join(line.strip() for line in text)

    line = heading[0].strip()
    title = line.lstrip("#")
    level = len(line) - len(title)
    without_closing = title.rstrip("#")
    if without_closing.endswith((" ", "\t")):  # `## Title ##`, but not `## C#`
        title = without_closing
    return level, title.strip()


def _item_starts(lines: list[str], start: int, end: int) -> list[int]:
    """The index in `lines` at which each top-level item starts, for the list `lines[start:end]`."""
    starts = [start]
    first = _possible_top_item(lines[start])
    text_indent = first.end() if first else _USUAL_TEXT_INDENT
    for number in range(start + 1, end):
        item = _possible_top_item(lines[number])
        # An item that is indented as far as the text of the one above is nested in it.
        if item and len(item["indent"]) < text_indent:
            starts.append(number)
            text_indent = item.end()
    return starts


def _possible_top_item(line: str) -> re.Match[str] | None:
    """The match for a list item's indent and marker at the start of `line`.

    None when it is no list item, or when a tab indents it, which always makes it a nested one.
    """
    item = ITEM_START.match(line)
    if item and "\t" in item["indent"]:
        return None
    return item
