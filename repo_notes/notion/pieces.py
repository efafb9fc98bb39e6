"""Pieces: the common form in which a note and its Notion page are compared, block by block."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from repo_notes.saving.records import text_digest

# The kinds of piece. Where Notion's dialect has a marker for a block, that marker is its kind, so
# a heading's kind is its hashes. Kinds go into stored fingerprints and must not change.
TITLE = "title"
PARAGRAPH = ""
CODE = "```"
TABLE = "|"
QUOTE = ">"
RULE = "---"
BULLET = "-"
UNCHECKED_BOX = "- [ ]"
CHECKED_BOX = "- [x]"
NUMBERED = "1."
LAYOUT = "layout"  # a line that only Notion has, such as the tag that opens a callout
ITEMS = (BULLET, UNCHECKED_BOX, CHECKED_BOX, NUMBERED)

NO_LANGUAGE = "plain text"  # Notion's language for code that names none

_DIGEST_LENGTH = 12


class Piece(NamedTuple):
    """One Notion block, or the part of a note that becomes one.

    `kind` is one of the constants above, or a heading's hashes. `text` is in Notion's Markdown even
    for a note, and has no marker such as `-` or `##`. For code, its first line is the language. For
    a table, it has a line for each row, with tabs between the cells.
    """

    kind: str
    depth: int  # how many blocks it is nested in
    text: str
    source: str = ""  # its lines, exactly as the note or the page has them
    gap: str = ""  # the blank lines before it in a note

    @property
    def is_item(self) -> bool:
        """Whether the block is a list item: a bullet, a checkbox or a numbered one."""
        return self.kind in ITEMS

    @property
    def language(self) -> str:
        """The language of a CODE piece; empty when it names none."""
        return self.text.partition("\n")[0]

    @property
    def code(self) -> str:
        """The text of a CODE piece, without the line for its language."""
        return self.text.partition("\n")[2]

    @property
    def rows(self) -> list[list[str]]:
        """The cells of a TABLE piece, row by row."""
        return [row.split("\t") for row in self.text.split("\n")]


def table_text(rows: Sequence[Sequence[str]]) -> str:
    """A table's cells in the form that `Piece.text` has: a line a row, with tabs between cells."""
    return "\n".join("\t".join(row) for row in rows)


def fenced(text: str) -> str:
    """A fenced code block made of `text`, whose first line is the language and the rest the code.

    The fences are longer than any run of backticks within it.
    """
    longest_run = max(re.findall("`{3,}", text), key=len, default="")
    fence = f"{longest_run}`" if longest_run else "```"
    return f"{fence}{text}\n{fence}\n"


def without_layout(pieces: Sequence[Piece]) -> list[Piece]:
    """The blocks that a note can have too, so not those only for Notion, like a callout's tags."""
    return [piece for piece in pieces if piece.kind != LAYOUT]


def digest(text: str) -> str:
    """A short hash of `text`, as used in fingerprints, labels and the names of records."""
    return text_digest(text, _DIGEST_LENGTH)


def fingerprint(piece: Piece) -> str:
    """A short hash of a block's kind, depth and text, which changes when any of them is edited."""
    return digest(f"{piece.kind} {piece.depth} {piece.text}")


def loose_fingerprint(piece: Piece) -> str:
    """A short hash of a block that stays the same when Notion reformats it.

    It ignores depth, spacing, backslashes, emphasis and the language of code.
    """
    text = piece.code if piece.kind == CODE else piece.text
    return digest(piece.kind + re.sub(r"[\s\\*_]", "", text))


def fingerprints(pieces: Sequence[Piece]) -> list[str]:
    return [fingerprint(piece) for piece in pieces]


def loose_fingerprints(pieces: Sequence[Piece]) -> list[str]:
    return [loose_fingerprint(piece) for piece in pieces]
