"""Which lines of the ranked sections to show in the room that there is."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from repo_notes.loading.parts import LABEL_CHARS, Part
from repo_notes.notes.outline import Block, Outline
from repo_notes.search.note_set import PERSONAL_PREFIX, NoteSet
from repo_notes.search.ranking import Hit, Ranking
from repo_notes.search.scoring import held_terms, share_of
from repo_notes.search.tables import SectionTerms
from repo_notes.search.terms import clipped

WORTH_SHOWING = 0.35  # of the best score; anything less is padding
WHOLE_SECTION = 1000  # characters; a longer one competes block by block
WHOLE_BLOCK = 1000  # and a longer block in runs of lines
OWN_WORDS = 0.4  # what a piece gains by holding the whole query itself
PER_CHARACTER = 0.00007  # and loses by taking room
_MAIN_WORD = 0.15
_CHARS_PER_HIT = 200
_RUN = 400
_LONGEST_LINE = 2000
_GAP_CHARS = 6


class Passage(NamedTuple):
    """Lines that are shown together or not at all."""

    label: str
    hit: Hit
    numbers: list[int]
    worth: float


def pack(
    note_set: NoteSet, ranking: Ranking, room: int, skip: Container[tuple[str, int]]
) -> list[Part]:
    """A part for each note, in rank order. `skip` has the label and number of each line shown."""
    hits = ranking.hits[: max(room // _CHARS_PER_HIT, 10)]
    width = min(_LONGEST_LINE, max(room // 2, 80))  # a small budget still gets the best lines
    parts: dict[str, Part] = {}
    pieces: list[Passage] = []
    for hit in _worth_showing(hits, ranking.shares):
        label, note = label_of(hit, note_set), hit.source.note(hit.note.path)
        if label not in parts:
            lines = _clipped_lines(note.outline.lines, hit.note.lines, ranking.shares, width)
            parts[label] = Part(label, note, lines, [])
        outline = Outline(list(parts[label].lines), note.outline.blocks)
        for numbers in _split(outline, hit.section, width):
            worth = _worth(hit, numbers, ranking.shares)
            worth -= PER_CHARACTER * _size(outline.lines, numbers)
            pieces.append(Passage(label, hit, numbers, worth))
    for label, chosen in _chosen(pieces, parts, room, skip).items():
        parts[label].pieces.extend(range(number, number + 1) for number in sorted(chosen))
    return [part for part in parts.values() if part.pieces]


def label_of(hit: Hit, note_set: NoteSet) -> str:
    return ("" if hit.source is note_set.own else PERSONAL_PREFIX) + hit.note.path


def _worth_showing(hits: list[Hit], shares: dict[str, float]) -> Iterator[Hit]:
    """Those near the best, and any that is the first to hold one of the query's main words."""
    unseen = {term for term, share in shares.items() if share >= _MAIN_WORD}
    for hit in hits:
        text = " ".join(hit.note.lines[hit.section.start : hit.section.end])
        first_here = unseen.intersection(text.split()) if unseen else set()
        unseen -= first_here
        if first_here or hit.score >= hits[0].score * WORTH_SHOWING:
            yield hit


def _chosen(
    pieces: list[Passage], parts: dict[str, Part], room: int, skip: Container[tuple[str, int]]
) -> dict[str, set[int]]:
    chosen: dict[str, set[int]] = {label: set() for label in parts}
    for label, hit, numbers, _ in sorted(pieces, key=lambda piece: -piece.worth):
        taken = chosen[label]
        new = [number for number in numbers if number not in taken and (label, number) not in skip]
        cost = _size(parts[label].lines, new) + _GAP_CHARS
        cost += 0 if taken else len(label) + LABEL_CHARS
        if taken.isdisjoint(range(hit.section.start, hit.section.end)):
            cost += len(" > ".join(hit.section.trail))
        if cost <= room and any(hit.note.lines[number] for number in new):
            room -= cost
            taken.update(new)
    return chosen


def _worth(hit: Hit, numbers: list[int], shares: dict[str, float]) -> float:
    held = shares.keys() & " ".join([hit.note.lines[number] for number in numbers]).split()
    return hit.score + OWN_WORDS * share_of(held, shares)


def _clipped_lines(
    lines: list[str], terms: list[str], shares: dict[str, float], width: int
) -> list[str]:
    return [
        clipped(line, held_terms(held, shares), width) if len(line) > width else line
        for line, held in zip(lines, terms)
    ]


def _split(outline: Outline, section: SectionTerms, width: int) -> Iterator[list[int]]:
    whole = list(range(section.start, section.end))
    if _size(outline.lines, whole) <= min(WHOLE_SECTION, width):
        yield whole
        return
    blocks = outline.blocks_in(section.start, section.end)
    for block, end in zip(blocks, [*(block.start for block in blocks[1:]), section.end]):
        numbers = list(range(block.start, end))
        if _size(outline.lines, numbers) > min(WHOLE_BLOCK, width):
            yield from _runs(outline.lines, block, min(_RUN, width))
        elif block.kind != "heading":  # the trail stands in for it
            yield numbers


def _runs(lines: list[str], block: Block, most: int) -> Iterator[list[int]]:
    """Each keeps what it needs to be read: a table's header, or both of a code block's fences."""
    opening = lines[block.start].lstrip()
    frame = {block.start} if opening.startswith(("|", "```", "~~~")) else set()
    if frame and block.kind == "code":
        frame.add(block.end - 1)
    start, size = block.start, 0
    for number in range(block.start, block.end):
        size += len(lines[number]) + 1
        if number + 1 == block.end or size + len(lines[number + 1]) > most:
            yield sorted({*frame, *range(start, number + 1)})
            start, size = number + 1, 0


def _size(lines: Sequence[str], numbers: list[int]) -> int:
    return sum([len(lines[number]) for number in numbers]) + len(numbers)
