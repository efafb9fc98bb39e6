"""The block of confirmed rules in a CLAUDE.md. Bytes outside it never change."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.notes.domain import NONE_YET, is_placeholder
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.names import text_key
from repo_notes.notes.outline import lines_with_ends
from repo_notes.notes.remarks import visible_text, with_remarks_in_blocks

START = "<!-- rules-start -->"
END = "<!-- rules-end -->"
INSTRUCTION = "Follow the confirmed rules below, and speak up when a request conflicts with one."


class BlockSpan(NamedTuple):
    """The line numbers, from 0, of a rules block's start and end markers in a CLAUDE.md."""

    start: int
    end: int


def find_blocks(text: str) -> list[BlockSpan]:
    """The line numbers of the start and end markers of each rules block in a CLAUDE.md's `text`.

    A marker counts only alone on its line and outside code. Raises `NotesError` when the markers do
    not come in pairs.
    """
    blocks = []
    start = None  # the line of a start marker that is still open
    for number, line in parse_outline(_plain(text)).prose():
        marker = line.strip()
        if marker == START and start is None:
            start = number
        elif marker == END and start is not None:
            blocks.append(BlockSpan(start, number))
            start = None
        elif marker in (START, END):
            raise _unpaired(marker, number)
    if start is not None:
        raise _unpaired(START, start)
    return blocks


def _unpaired(marker: str, number: int) -> NotesError:
    """The error for a start or end marker with no partner. `number` is its line, from 0."""
    return NotesError(f"{marker} on line {number + 1} has no partner.", "Add it, or remove this.")


def rules_in(text: str) -> list[tuple[str, str]]:
    """A (heading, rule) pair for each rule in the rules blocks of a CLAUDE.md's `text`.

    The heading is the nearest above the rule in its block, or "". Any text there but "none yet" is
    a rule, bullet or not. A rule comes with any remarks that someone typed on it.
    """
    lines = _plain(text).split("\n")
    rules = []
    for start, end in find_blocks(text):
        inside = "\n".join(lines[start + 1 : end])
        outline = with_remarks_in_blocks(parse_outline(inside))
        heading = ""
        for block in outline.blocks:
            if block.kind == "heading":
                heading = block.title
                continue
            rule = outline.item_text(block)
            visible = visible_text(rule)
            if visible and not is_placeholder(visible):
                rules.append((heading, rule))
    return rules


def rule_key(rule: str) -> str:
    """A key for comparing rules. It ignores remarks, and backticks, which a block may add."""
    return text_key(visible_text(rule).replace("`", ""))


def with_block(text: str, rules: Mapping[str, list[str]]) -> str:
    """A CLAUDE.md's `text` with exactly one rules block, which holds `rules`.

    `rules` maps each domain's name to its rules. The first block is rewritten and any others are
    removed. With none, one is added at the end.
    """
    newline = "\r\n" if "\r\n" in text else "\n"
    rule_lines = [line + newline for line in _rule_lines(rules)]
    blocks = find_blocks(text)
    if not blocks:
        return _with_new_block(text, rule_lines, newline)

    first, *others = blocks
    lines = lines_with_ends(_without(text, others))
    lines[first.start + 1 : first.end] = rule_lines
    if INSTRUCTION not in text:
        lines.insert(first.start, INSTRUCTION + newline)
    return "".join(lines)


def _rule_lines(rules: Mapping[str, list[str]]) -> list[str]:
    """The lines inside a rules block: a heading for each domain, and a bullet for each rule.

    `rules` is keyed by the domain's name. With no domains, the only line says "none yet".
    """
    lines = []
    for name, domain_rules in rules.items():
        lines.append(f"### {name}")
        lines += [f"- {rule}" for rule in domain_rules]
    if not lines:
        return [NONE_YET]
    return [_with_mentions_quoted(line) for line in lines]


def _with_new_block(text: str, rule_lines: list[str], newline: str) -> str:
    """A CLAUDE.md's `text`, then a blank line, the sentence `INSTRUCTION` and a new rules block.

    `rule_lines` go between the markers, and already end in `newline`, the file's line ending.
    Raises `NotesError` if `text` ends inside a code fence.
    """
    with_trial_block = f"{text}\n\n{START}\n{END}\n"
    if not find_blocks(with_trial_block):
        raise NotesError("it ends inside a code fence, where a block would not count.", "Close it.")
    if text:
        if not text.endswith("\n"):
            text += newline
        text += newline
    block = [INSTRUCTION + newline, START + newline, *rule_lines, END + newline]
    return text + "".join(block)


def without_blocks(text: str) -> str:
    """A CLAUDE.md's `text` without its rules blocks and the "Follow the ..." line above each."""
    return _without(text, find_blocks(text))


def _without(text: str, blocks: list[BlockSpan]) -> str:
    """`text` without these rules blocks, their markers, and the `INSTRUCTION` line above each."""
    lines = lines_with_ends(text)
    for start, end in reversed(blocks):
        if start > 0 and lines[start - 1].strip() == INSTRUCTION:
            start -= 1
            ends_the_file = end == len(lines) - 1
            if ends_the_file and start > 0 and not lines[start - 1].strip():
                start -= 1  # the blank line that was added along with the block
        del lines[start : end + 1]
    return "".join(lines)


def _with_mentions_quoted(line: str) -> str:
    """`line` with backticks around each `@name` that is not in backticks already.

    Claude Code would take a bare `@name` in a CLAUDE.md as a file to import.
    """

    def quoted(match: re.Match[str]) -> str:
        return match["code"] or f"`{match['mention']}`"

    return re.sub(r"(?P<code>`[^`]*`)|(?<![\w`])(?P<mention>@[^\s`]+)", quoted, line)


def _plain(text: str) -> str:
    """`text` with LF line endings and no byte order mark."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
