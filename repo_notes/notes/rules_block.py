"""The block of confirmed rules in a CLAUDE.md. Bytes outside it never change."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.notes.domain import NONE_YET, is_placeholder
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.names import same_text
from repo_notes.notes.outline import lines_with_ends

START, END = "<!-- rules-start -->", "<!-- rules-end -->"
INSTRUCTION = "Follow the confirmed rules below, and speak up when a request conflicts with one."


class BlockSpan(NamedTuple):
    start: int  # the lines of the two markers
    end: int


def find_blocks(text: str) -> list[BlockSpan]:
    """A marker counts only alone on its line and outside code."""
    outline = parse_outline(_plain(text))
    markers = [(n, line.strip()) for n, line in outline.prose() if line.strip() in (START, END)]
    for place, (number, marker) in enumerate(markers):
        if marker != (END if place % 2 else START) or (marker, place) == (START, len(markers) - 1):
            raise NotesError(
                f"{marker} on line {number + 1} has no partner. Add it, or remove this."
            )
    return [BlockSpan(start, end) for (start, _), (end, _) in zip(markers[::2], markers[1::2])]


def rules_in(text: str) -> list[tuple[str, str]]:
    """Each rule with the heading above it. Any other text in a block counts as a rule too."""
    rules = []
    for start, end in find_blocks(text):
        outline, heading = parse_outline("\n".join(_plain(text).split("\n")[start + 1 : end])), ""
        for block in outline.blocks:
            if block.kind == "heading":
                heading = block.title
            elif not is_placeholder(rule := outline.item_text(block)):
                rules.append((heading, rule))
    return rules


def rule_key(rule: str) -> str:
    return same_text(rule.replace("`", ""))


def with_block(text: str, rules: Mapping[str, list[str]]) -> str:
    """`text` with one block, which holds these rules by domain."""
    newline = "\r\n" if "\r\n" in text else "\n"
    groups = [[f"### {name}", *(f"- {rule}" for rule in held)] for name, held in rules.items()]
    inner = [_inert(line) + newline for group in groups for line in group] or [NONE_YET + newline]
    blocks = find_blocks(text)
    if not blocks:
        if not find_blocks(f"{text}\n\n{START}\n{END}\n"):
            raise NotesError(
                "it ends inside a code fence, where a block would not count. Close it."
            )
        gap = (newline if text.endswith("\n") else newline * 2) if text else ""
        return f"{text}{gap}{INSTRUCTION}{newline}{START}{newline}{''.join(inner)}{END}{newline}"
    lines = lines_with_ends(_without(text, blocks[1:]))
    start, end = blocks[0]
    lines[start + 1 : end] = inner
    if INSTRUCTION not in text:
        lines.insert(start, INSTRUCTION + newline)
    return "".join(lines)


def without_blocks(text: str) -> str:
    return _without(text, find_blocks(text))


def _without(text: str, blocks: list[BlockSpan]) -> str:
    lines = lines_with_ends(text)
    for start, end in reversed(blocks):
        if start and lines[start - 1].strip() == INSTRUCTION:
            was_appended = start > 1 and end == len(lines) - 1 and not lines[start - 2].strip()
            start -= 1 + was_appended
        del lines[start : end + 1]
    return "".join(lines)


def _inert(line: str) -> str:
    """Claude Code would import a file for `@name` outside code."""
    return re.sub(
        r"(`[^`]*`)|(?<![\w`])(@[^\s`]+)", lambda m: m.group(1) or f"`{m.group(2)}`", line
    )


def _plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
