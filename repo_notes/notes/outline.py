"""A body as lines, blocks and sections. Line numbers count from 0 and ends are exclusive."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from repo_notes.notes.list_items import MARKER
from repo_notes.notes.names import fold

_FENCE = r"[ \t>]*(?:```[^`]*$|~~~)"  # also one inside a list item or a quote


class Block(NamedTuple):
    """A top-level piece of a body, from line `start` up to but not including line `end`.

    `kind` is "heading", "item" (a list item with all that is nested in it), "code", or "text" for
    anything else, such as a paragraph or table. Only a heading has a `level` and a `title`.
    """

    kind: str
    start: int
    end: int
    level: int = 0  # 1 to 6 for a heading
    title: str = ""


class Section(NamedTuple):
    """A heading and what follows it, up to the next heading of any level."""

    trail: tuple[str, ...]  # the titles of the headings above it, and then its own
    start: int
    end: int


class Outline(NamedTuple):
    """The lines of a body, and the top-level blocks that they make up."""

    lines: list[str]
    blocks: list[Block]

    def text(self, start: int = 0, end: int | None = None) -> str:
        """`lines[start:end]` as one text, with no newline after the last."""
        return "\n".join(self.lines[start:end])

    def headings(self) -> list[Block]:
        return [block for block in self.blocks if block.kind == "heading"]

    def sections(self) -> list[Section]:
        """The body split at every heading of any level, in order.

        Text above the first heading is a section too, with no titles in its `trail`.
        """
        headings = self.headings()
        boundaries = [heading.start for heading in headings] + [len(self.lines)]
        sections = []
        if self.blocks and self.blocks[0].kind != "heading":
            sections.append(Section((), 0, boundaries[0]))
        above: list[Block] = []
        for heading, end in zip(headings, boundaries[1:]):
            above = [parent for parent in above if parent.level < heading.level]
            above.append(heading)
            trail = tuple(block.title for block in above)
            sections.append(Section(trail, heading.start, end))
        return sections

    def find_headings(self, title: str) -> list[Block]:
        """The headings with this title, whatever their case, spacing or formatting."""
        wanted = _heading_key(title)
        return [heading for heading in self.headings() if _heading_key(heading.title) == wanted]

    def end_of(self, heading: Block) -> int:
        """The number of the first line after the section of `heading`, subsections included."""
        for other in self.headings():
            if other.start > heading.start and other.level <= heading.level:
                return other.start
        return len(self.lines)

    def blocks_in(self, start: int, end: int) -> list[Block]:
        """The blocks that start on line `start` or later, and before line `end`."""
        return [block for block in self.blocks if start <= block.start < end]

    def under(self, title: str) -> list[Block]:
        """The blocks beneath every heading of that title."""
        blocks = []
        for heading in self.find_headings(title):
            blocks += self.blocks_in(heading.end, self.end_of(heading))
        return blocks

    def item_text(self, item: Block) -> str:
        """The text of a list item joined into one line, without its bullet or number.

        A task box stays. Any other block is joined in the same way.
        """
        text = " ".join(line.strip() for line in self.lines[item.start : item.end]).strip()
        return re.sub(rf"^{MARKER}\s*", "", text)

    def prose(self) -> Iterator[tuple[int, str]]:
        """Each line outside code, with its number. Code fenced inside a list item is code too."""
        for block in self.blocks:
            if block.kind == "code":
                continue
            fenced = False
            for number in range(block.start, block.end):
                line = self.lines[number]
                if re.match(_FENCE, line):
                    fenced = not fenced
                elif not fenced:
                    yield number, line


def split_lines(text: str) -> list[str]:
    """The lines without their endings. Unlike `str.splitlines`, it breaks only at LF, like git."""
    return text.removesuffix("\n").split("\n") if text else []


def lines_with_ends(text: str) -> list[str]:
    """The lines with their own endings, so that joining them gives `text` back."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def join_lines(lines: Iterable[str]) -> str:
    """The lines as one text, each with a newline after it."""
    return "".join(f"{line}\n" for line in lines)


def _heading_key(title: str) -> str:
    """A key for comparing titles: `## **Next steps:**` and `next steps` both give `next-steps`."""
    plain = title.strip().lstrip("#").strip(" *:").replace("`", "")
    return fold(plain)
