"""Titled lists of facts, fitted into the room that a brief has."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

_LONGEST_LINE = 600


class Fact(NamedTuple):
    title: str
    lines: Sequence[str]  # the most useful first
    quotes: str = ""  # the path of the note that this is the whole text of


def fit_facts(facts: Sequence[Fact], room: int) -> tuple[str, list[str]]:
    """The text, within `room` bytes, and the notes that it quotes whole.

    Short facts stay whole, and the long ones share what is left equally.
    """
    present = [fact for fact in facts if fact.lines]
    texts = [_text(fact.title, fact.lines) for fact in present]
    quoted = []
    for done, at in enumerate(sorted(range(len(texts)), key=lambda at: len(texts[at].encode()))):
        share = room // (len(texts) - done)
        if len(texts[at].encode()) > share:
            texts[at] = _cut(present[at], share)
        elif present[at].quotes:
            quoted.append(present[at].quotes)
        room -= len(texts[at].encode())
    return "".join(texts).rstrip(), quoted


def _text(title: str, lines: Sequence[str]) -> str:
    return "\n".join([f"=== {title}", *lines, "\n"])


def _cut(fact: Fact, room: int) -> str:
    room -= len(fact.title.encode()) + 50
    kept = []
    for line in fact.lines:
        shown = line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"
        if (room := room - len(shown.encode()) - 1) < 0:
            break
        kept.append(shown)
    return _text(fact.title, [*kept, f"[cut: {len(fact.lines) - len(kept):,} more lines]"])
