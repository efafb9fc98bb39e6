"""Lines of notes, fitted to a budget and written out with their marks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from repo_notes.drift.checking import Finding
from repo_notes.loading.budget import share_fairly
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.note import Note
from repo_notes.notes.outline import Block
from repo_notes.store.commits import is_stale

LABEL_CHARS = 30


class Part(NamedTuple):
    """Some lines of a note, or a generated list, in pieces that are best kept whole."""

    label: str
    note: Note | None
    lines: Sequence[str]
    pieces: list[range]
    is_cut: bool = False

    def numbers(self) -> list[int]:
        return sorted({number for piece in self.pieces for number in piece})

    def size(self) -> int:
        text = sum(len(self.lines[number]) + 1 for number in self.numbers())
        return text + len(self.label) + LABEL_CHARS if self.pieces else 0


def excerpt(path: str, note: Note, spans: Iterable[tuple[int, int]]) -> Part:
    return Part(path, note, note.outline.lines, [range(*span) for span in spans])


def of_blocks(path: str, note: Note, blocks: Iterable[Block]) -> Part:
    return excerpt(path, note, ((block.start, block.end) for block in blocks))


def whole(path: str, note: Note) -> Part:
    starts = [block.start for block in note.outline.blocks]
    return excerpt(path, note, zip(starts, [*starts[1:], len(note.outline.lines)]))


def listing(label: str, items: Iterable[str]) -> Part:
    lines = [f"- {item}" for item in items]
    return Part(label, None, lines, [range(n, n + 1) for n in range(len(lines))])


def fitted(parts: Sequence[Part], room: int) -> list[Part]:
    """The parts that have any lines, cut where need be so that together they fit in `room`."""
    if sum(part.size() for part in parts) > room:
        most_parts = max(room // 200, 1)  # a label with two words under it helps nobody
        parts = share_fairly(parts[:most_parts], room, Part.size, _cut)
    return [part for part in parts if part.pieces]


def _cut(part: Part, room: int) -> Part:
    room -= 2 * (len(part.label) + LABEL_CHARS)
    pieces: list[range] = []
    lines = list(part.lines)
    for piece in part.pieces:
        size = sum(len(lines[number]) + 1 for number in piece)
        if size > room:
            if room > 400:  # too much to leave unused for the sake of one long block
                pieces += _opening(lines, piece, room)
            break
        room -= size
        pieces.append(piece)
    return part._replace(lines=lines, pieces=pieces, is_cut=True)


def _opening(lines: list[str], piece: range, room: int) -> Iterator[range]:
    for number in piece:
        if len(lines[number]) >= room:
            if room > 400:
                lines[number] = lines[number][: room - 2] + "…"
                yield range(number, number + 1)
            return
        room -= len(lines[number]) + 1
        yield range(number, number + 1)


def joined(parts: Iterable[Part]) -> list[Part]:
    """One part for each note, where the first of its parts stood."""
    by_label: dict[str, Part] = {}
    for part in parts:
        first = by_label.setdefault(part.label, part)
        if first is not part:
            by_label[part.label] = part._replace(pieces=[*first.pieces, *part.pieces])
    return list(by_label.values())


def render(part: Part, updated: date | None, findings: Sequence[Finding]) -> str:
    marks: dict[int, str] = {}
    for finding in findings:
        for number in finding.lines:
            marks[number] = f"{marks.get(number, '')}  [{finding.label}]"
    lines = [f"=== {part.label}{_state(part.note, updated)}", *_lines(part, marks)]
    if part.is_cut:
        lines.append(f"[cut: load {part.label}]" if part.note else "[cut]")
    return "\n".join(lines).rstrip()


def _state(note: Note | None, updated: date | None) -> str:
    if note is None or updated is None:
        return ""
    if is_kind(note.path, "archived"):
        return " (archived, unverified)"
    stale = "; stale: verify before trusting" if is_stale(note.path, updated) else ""
    return f" (updated {updated}{stale})"


def _lines(part: Part, marks: Mapping[int, str]) -> Iterator[str]:
    """After a gap, the heading trail says where the next lines stand."""
    sections = part.note.outline.sections() if part.note else []
    trails = {number: s.trail for s in sections for number in range(s.start, s.end)}
    starts = {section.start for section in sections}
    last = -1
    for number in part.numbers():
        trail = trails.get(number, ())
        above = trail[:-1] if number in starts else trail
        skipped = any(line.strip() for line in part.lines[last + 1 : number])
        if skipped and (number in starts or trail != trails.get(last)):
            yield f"--- {' > '.join(above)}".rstrip()
        elif skipped and part.note:
            yield "…"
        yield part.lines[number] + marks.get(number, "")
        last = number
