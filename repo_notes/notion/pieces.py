"""A note and its page as two rows of pieces, and how one side's edits carry over to the other.

Neither side is ever converted whole: a piece that nobody edited keeps its own spelling.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from repo_notes.notes.merge.alignment import is_similar
from repo_notes.saving.records import text_digest

TITLE, PARAGRAPH, CODE, TABLE, QUOTE, RULE = "title", "", "```", "|", ">", "---"
ITEMS = ("-", "- [ ]", "- [x]", "1.")
LAYOUT = "layout"  # a tag that only Notion has, such as the edge of a callout


class Piece(NamedTuple):
    """One Notion block. Its `kind` is one of the above, or a heading's hashes."""

    kind: str
    depth: int
    text: str  # in Notion's dialect; code starts with a line for its language; tabs part cells
    source: str = ""  # as its own side spells it
    gap: str = ""  # the blank lines before it


class Step(NamedTuple):
    """A piece of the result: one that is kept, one that is new, or one rewritten as the other."""

    kept: int | None
    new: Piece | None


def digest(text: str) -> str:
    return text_digest(text, 12)


def content(pieces: Sequence[Piece]) -> list[Piece]:
    return [piece for piece in pieces if piece.kind != LAYOUT]


def prints(pieces: Sequence[Piece]) -> list[str]:
    """A digest of each piece, which any edit changes."""
    return [digest(f"{piece.kind} {piece.depth} {piece.text}") for piece in pieces]


def gists(pieces: Sequence[Piece]) -> list[str]:
    """A digest of each piece, which Notion's respelling of it does not change."""
    texts = (p.text.partition("\n")[2] if p.kind == CODE else p.text for p in pieces)
    return [digest(p.kind + re.sub(r"[\s\\*_]", "", text)) for p, text in zip(pieces, texts)]


def partners(ones: Sequence[str], others: Sequence[str]) -> dict[int, int]:
    """Which piece of the other side each piece stands for, given the gists of both."""
    spans = SequenceMatcher(None, ones, others).get_opcodes()
    return {i: j for _, a, b, c, d in spans for i, j in zip(range(a, b), range(c, d))}


def carried(
    before: Sequence[str], after: Sequence[Piece], partner: dict[int, int], other: Sequence[Piece]
) -> Iterator[Step]:
    """`other`, after the edits that turned the prints `before` into the pieces `after`."""
    unmatched = sorted(set(range(len(other))) - set(partner.values()), reverse=True)
    now = prints(after)
    spans = SequenceMatcher(None, before, now).get_opcodes()
    changes = [span[1:] for span in spans if span[0] != "equal"]
    left = {before[i]: partner[i] for a, b, _, _ in changes for i in range(a, b) if i in partner}
    place = -1
    for change, a, b, c, d in spans:
        olds = [partner[i] for i in range(a, b) if i in partner]
        kept = (Step(old, None) for old in olds)
        steps = kept if change == "equal" else _rewrites(olds, after[c:d], other)
        for step, new in zip(steps, now[c:d]):
            while unmatched and _comes_first(unmatched[-1], place, step, other):
                place = unmatched.pop()
                yield Step(place, None)
            place = place if step.kept is None else step.kept
            is_moved = step.new is not None and new in left
            yield Step(left.pop(new), None) if is_moved else step
    yield from (Step(index, None) for index in reversed(unmatched))


def _rewrites(olds: list[int], news: Sequence[Piece], other: Sequence[Piece]) -> Iterator[Step]:
    if len(olds) == len(news):
        yield from map(Step, olds, news)
        return
    for new in news:
        old = next((old for old in olds[:20] if is_similar(other[old].text, new.text)), None)
        olds = olds if old is None else olds[olds.index(old) + 1 :]
        yield Step(old, new)


def _comes_first(index: int, place: int, step: Step, other: Sequence[Piece]) -> bool:
    """What only the other side has stays in its place, and a new block goes outside a callout."""
    if step.new is None or step.kept is not None:
        return index < (step.kept or 0)
    opens = re.match(r"\s*<[^/]", other[index].source)
    is_next = index == place + 1 and other[index].kind == LAYOUT
    return is_next and not opens and step.new.depth == 0
