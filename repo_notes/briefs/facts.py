"""Titled lists of facts, fitted into the room that a brief has."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from repo_notes.loading.budget import share_fairly

_MAX_LINE_CHARS = 600  # in a fact that has to be cut
_RESERVED_BYTES = 50  # for the marks around a title, and the line that says what was cut


class Fact(NamedTuple):
    """One titled section of a brief. A fact with no lines is left out."""

    title: str
    lines: Sequence[str]  # the most useful first
    quoted_note: str = ""  # the path of the note that this is the whole text of
    is_fitted: bool = False  # it was made to fit a room of its own, and is not to be cut


def fit_facts(facts: Sequence[Fact], room: int) -> tuple[str, list[str]]:
    """The facts as one text cut to `room` bytes, and the paths of the notes that it quotes whole.

    Small facts stay whole, and large ones share the rest equally. One with no lines is left out,
    and one that `is_fitted` comes first.
    """
    present = [fact for fact in facts if fact.lines]
    fitted = [fact for fact in present if fact.is_fitted]
    room -= sum(map(_size, fitted))
    fitted += share_fairly([fact for fact in present if not fact.is_fitted], room, _size, _cut)
    text = "".join(_text(fact) for fact in fitted)
    quoted = [fact.quoted_note for fact in fitted if fact.quoted_note]
    return text.rstrip(), quoted


def _text(fact: Fact) -> str:
    return "\n".join([f"=== {fact.title}", *fact.lines, "\n"])


def _size(fact: Fact) -> int:
    """How many bytes the fact takes in a brief, with its title."""
    return _byte_count(_text(fact))


def _cut(fact: Fact, room: int) -> Fact:
    """`fact` with only the first lines that fit in `room` bytes, and a line that counts the rest.

    Very long lines are shortened. The result no longer counts as quoting a whole note.
    """
    room -= _byte_count(fact.title) + _RESERVED_BYTES
    kept = []
    for line in fact.lines:
        if len(line) > _MAX_LINE_CHARS:
            line = f"{line[:_MAX_LINE_CHARS]}…"
        room -= _byte_count(f"{line}\n")
        if room < 0:
            break
        kept.append(line)
    left_out = len(fact.lines) - len(kept)
    return Fact(fact.title, [*kept, f"[cut: {left_out:,} more lines]"])


def _byte_count(text: str) -> int:
    """The size of `text` as printed, where half a character, which JSON can spell, becomes `?`."""
    return len(text.encode(errors="replace"))
