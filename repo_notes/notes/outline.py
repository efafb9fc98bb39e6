"""A body as lines, blocks and sections. Line numbers count from 0 and ends are exclusive."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from repo_notes.notes.list_items import MARKER
from repo_notes.notes.names import fold


class Block(NamedTuple):
    """A heading, a top-level list `item`, a `code` block, or other `text` such as a table."""

    kind: str
    start: int
    end: int
    level: int = 0
    title: str = ""


class Section(NamedTuple):
    """A heading and what follows it, up to the next heading of any level."""

    trail: tuple[str, ...]
    start: int
    end: int


class Outline(NamedTuple):
    lines: list[str]
    blocks: list[Block]

    def text(self, start: int = 0, end: int | None = None) -> str:
        return "\n".join(self.lines[start:end])

    def headings(self) -> list[Block]:
        return [block for block in self.blocks if block.kind == "heading"]

    def sections(self) -> list[Section]:
        headings = self.headings()
        starts = [*(heading.start for heading in headings), len(self.lines)]
        has_preamble = self.blocks and self.blocks[0].kind != "heading"
        sections = [Section((), 0, starts[0])] if has_preamble else []
        above: list[Block] = []
        for heading, end in zip(headings, starts[1:]):
            above = [*(parent for parent in above if parent.level < heading.level), heading]
            sections.append(Section(tuple(parent.title for parent in above), heading.start, end))
        return sections

    def find_headings(self, title: str) -> list[Block]:
        wanted = _heading_key(title)
        return [heading for heading in self.headings() if _heading_key(heading.title) == wanted]

    def end_of(self, heading: Block) -> int:
        """Where the text under `heading` ends, subsections included."""
        later = (h for h in self.headings() if h.start > heading.start and h.level <= heading.level)
        return next((h.start for h in later), len(self.lines))

    def blocks_in(self, start: int, end: int) -> list[Block]:
        return [block for block in self.blocks if start <= block.start < end]

    def under(self, title: str) -> list[Block]:
        """The blocks beneath every heading of that title."""
        spans = ((heading.end, self.end_of(heading)) for heading in self.find_headings(title))
        return [block for span in spans for block in self.blocks_in(*span)]

    def item_text(self, item: Block) -> str:
        """A list item on one line, without its marker."""
        text = " ".join(line.strip() for line in self.lines[item.start : item.end]).strip()
        return re.sub(rf"^{MARKER}\s*", "", text)

    def prose(self) -> Iterator[tuple[int, str]]:
        """The numbered lines outside code blocks, also those nested in a list item."""
        for block in self.blocks:
            fenced = False
            for number in range(block.start, block.end) if block.kind != "code" else ():
                line = self.lines[number]
                if re.match(r"[ \t>]*(?:```[^`]*$|~~~)", line):
                    fenced = not fenced
                elif not fenced:
                    yield number, line


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, breaks only where an editor and git do."""
    return text.removesuffix("\n").split("\n") if text else []


def lines_with_ends(text: str) -> list[str]:
    """The lines with their own endings, so that joining them gives `text` back."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def join_lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _heading_key(title: str) -> str:
    return fold(title.strip().lstrip("#").strip(" *:").replace("`", ""))
