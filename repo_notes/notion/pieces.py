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

    `text` is in Notion's dialect on both sides, with no marker. For code, its first line is the
    language. For a table, it has a line for each row, with tabs between the cells.
    """

    kind: str
    depth: int  # how many blocks it is nested in
    text: str
    source: str = ""  # its lines, exactly as the note or the page has them
    gap: str = ""  # the blank lines before it in a note

    @property
    def is_item(self) -> bool:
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
    """The `text` of a TABLE piece with these cells."""
    return "\n".join("\t".join(row) for row in rows)


def fenced(text: str) -> str:
    """The `text` of a CODE piece between fences that are longer than any within it."""
    longest_run = max(re.findall("`{3,}", text), key=len, default="")
    fence = f"{longest_run}`" if longest_run else "```"
    return f"{fence}{text}\n{fence}\n"


def without_layout(pieces: Sequence[Piece]) -> list[Piece]:
    return [piece for piece in pieces if piece.kind != LAYOUT]


def digest(text: str) -> str:
    """A short hash of `text`, as used in fingerprints, labels and the names of records."""
    return text_digest(text, _DIGEST_LENGTH)


def fingerprint(piece: Piece) -> str:
    """A digest that changes with any edit to the piece."""
    return digest(f"{piece.kind} {piece.depth} {piece.text}")


def loose_fingerprint(piece: Piece) -> str:
    """A digest that stays the same when Notion reformats the piece.

    It ignores depth, spacing, backslashes, emphasis and the language of code.
    """
    text = piece.code if piece.kind == CODE else piece.text
    return digest(piece.kind + re.sub(r"[\s\\*_]", "", text))


def fingerprints(pieces: Sequence[Piece]) -> list[str]:
    return [fingerprint(piece) for piece in pieces]


def loose_fingerprints(pieces: Sequence[Piece]) -> list[str]:
    return [loose_fingerprint(piece) for piece in pieces]
