"""The parts that a load's text is made of, and how they are cut to fit a budget."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from repo_notes.loading.budget import share_fairly
from repo_notes.notes.note import Note

LABEL_EXTRA_CHARS = 30  # about what a part's first line takes besides the label, as for the date
_MIN_CHARS_PER_PART = 200  # a label with two words under it helps nobody
_MAX_UNUSED_CHARS = 400  # rather than leave more room than this unused, cut into a block or a line


class Part(NamedTuple):
    """Some lines of one note, or a generated list, that are shown under one label."""

    label: str  # the note's path in its `NoteSet`, or the list's title
    note: Note | None  # None for a list
    lines: Sequence[str]  # all of them, shown or not
    # The lines to show, in runs that are best kept whole. Those at the end are the first to be cut.
    pieces: list[range]
    is_cut: bool = False

    def line_numbers(self) -> list[int]:
        """The lines to show, in order and each once."""
        return sorted({number for piece in self.pieces for number in piece})

    def size(self) -> int:
        """About how many characters it takes to show."""
        if not self.pieces:
            return 0
        return size_of_label(self.label) + size_of_lines(self.lines, self.line_numbers())


def size_of_label(label: str) -> int:
    """About how many characters the line with a part's label takes."""
    return len(label) + LABEL_EXTRA_CHARS


def size_of_lines(lines: Sequence[str], numbers: Sequence[int]) -> int:
    """How many characters the lines with these numbers take, with their newlines."""
    newlines = len(numbers)
    return sum([len(lines[number]) for number in numbers]) + newlines


def single_lines(numbers: Iterable[int]) -> list[range]:
    """A piece for each of these lines."""
    return [range(number, number + 1) for number in numbers]


def excerpt(path: str, note: Note, pieces: list[range]) -> Part:
    """A part that shows these lines of a note's body."""
    return Part(path, note, note.outline.lines, pieces)


def whole_note(path: str, note: Note) -> Part:
    """A part that shows all of a note. Each block is a piece, with the blank lines after it."""
    starts = [block.start for block in note.outline.blocks]
    ends = [*starts[1:], len(note.outline.lines)]
    return excerpt(path, note, [range(start, end) for start, end in zip(starts, ends)])


def bullet_list(title: str, items: Iterable[str]) -> Part:
    """A part that shows generated lines, and no note."""
    lines = [f"- {item}" for item in items]
    return Part(title, None, lines, single_lines(range(len(lines))))


def merge_parts(parts: Iterable[Part]) -> list[Part]:
    """Merge the parts that have the same label into one, which stands where the first did."""
    by_label: dict[str, Part] = {}
    for part in parts:
        earlier = by_label.get(part.label)
        if earlier is None:
            by_label[part.label] = part
        else:
            by_label[part.label] = part._replace(pieces=earlier.pieces + part.pieces)
    return list(by_label.values())


def fit_parts(parts: Sequence[Part], room: int) -> list[Part]:
    """The parts that have any lines, cut where need be so that together they fit in `room`."""
    if sum(part.size() for part in parts) > room:
        max_parts = max(room // _MIN_CHARS_PER_PART, 1)
        parts = share_fairly(parts[:max_parts], room, Part.size, _cut)
    return [part for part in parts if part.pieces]


def _cut(part: Part, room: int) -> Part:
    """`part` with as many of its first pieces as fit in `room`."""
    room -= 2 * size_of_label(part.label)  # the line that says it was cut repeats the label
    cut = part._replace(pieces=[], is_cut=True)
    for piece in part.pieces:
        size = size_of_lines(part.lines, piece)
        if size > room:
            return _with_start_of(piece, cut, room) if room > _MAX_UNUSED_CHARS else cut
        cut.pieces.append(piece)
        room -= size
    return cut


def _with_start_of(piece: range, part: Part, room: int) -> Part:
    """`part` with as many of the first lines of `piece` added as fit in `room`."""
    lines = list(part.lines)
    added = []
    for number in piece:
        size = len(lines[number]) + len("\n")
        if size > room:
            if room > _MAX_UNUSED_CHARS:
                lines[number] = lines[number][: room - len("…\n")] + "…"
                added.append(number)
            break
        added.append(number)
        room -= size
    return part._replace(lines=lines, pieces=part.pieces + single_lines(added))
