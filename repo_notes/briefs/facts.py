"""Titled lists of facts, fitted into the room that a brief has."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from repo_notes.loading.budget import share_fairly

_LONGEST_LINE = 600


class Fact(NamedTuple):
    title: str
    lines: Sequence[str]  # the most useful first
    quotes: str = ""  # the path of the note that this is the whole text of


def fit_facts(facts: Sequence[Fact], room: int) -> tuple[str, list[str]]:
    """The facts as text of at most `room` bytes, and the notes that it quotes whole."""
    present = [fact for fact in facts if fact.lines]
    fitted = share_fairly(present, room, _size, _cut)
    text = "".join(_text(fact) for fact in fitted)
    quoted = [fact.quotes for fact in fitted if fact.quotes]
    return text.rstrip(), quoted


def _text(fact: Fact) -> str:
    return "\n".join([f"=== {fact.title}", *fact.lines, "\n"])


def _size(fact: Fact) -> int:
    return len(_text(fact).encode())


def _cut(fact: Fact, room: int) -> Fact:
    room -= len(fact.title.encode()) + 50
    kept = []
    for line in fact.lines:
        shown = line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"
        if (room := room - len(shown.encode()) - 1) < 0:
            break
        kept.append(shown)
    return Fact(fact.title, [*kept, f"[cut: {len(fact.lines) - len(kept):,} more lines]"])
