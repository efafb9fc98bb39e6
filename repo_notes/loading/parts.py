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
    """One unit of a load's text: a note's excerpt under its path, or a list under its title."""

    label: str  # the note's path in its `NoteSet`, or the list's title
    note: Note | None  # None for a list
    lines: Sequence[str]  # all of them, shown or not
    # The lines to show, in runs that are best kept whole. Those at the end are the first to be cut.
    pieces: list[range]
    is_cut: bool = False

    def line_numbers(self) -> list[int]:
        """The indexes in `self.lines` of the lines to show, sorted and each once."""
        return sorted({number for piece in self.pieces for number in piece})

    def size(self) -> int:
        """About how many characters the label and chosen lines take; 0 with no lines chosen."""
        if not self.pieces:
            return 0
        return size_of_label(self.label) + size_of_lines(self.lines, self.line_numbers())


def size_of_label(label: str) -> int:
    """About how many characters a load's line `=== label (updated 2025-01-31)` takes."""
    return len(label) + LABEL_EXTRA_CHARS


def size_of_lines(lines: Sequence[str], numbers: Sequence[int]) -> int:
    """How many characters the `lines` at the indexes `numbers` take, with their newlines."""
    newlines = len(numbers)
    return sum([len(lines[number]) for number in numbers]) + newlines


def total_size(parts: Iterable[Part]) -> int:
    """How many characters these excerpts and lists take in a load, in all."""
    return sum(part.size() for part in parts)


def single_lines(numbers: Iterable[int]) -> list[range]:
    """A one-line range for each line number, so that an excerpt can be cut after any of them."""
    return [range(number, number + 1) for number in numbers]


def excerpt(path: str, note: Note, pieces: list[range]) -> Part:
    """An excerpt of `note` for a load, labelled with `path`.

    `pieces` are the ranges of body line numbers to show. The last are the first to go if it is cut.
    """
    return Part(path, note, note.outline.lines, pieces)


def whole_note(path: str, note: Note) -> Part:
    """All of a note's body for a load, labelled with `path`.

    If it must be cut, blocks go from the end, each with the blank lines after it.
    """
    starts = [block.start for block in note.outline.blocks]
    ends = [*starts[1:], len(note.outline.lines)]
    return excerpt(path, note, [range(start, end) for start, end in zip(starts, ends)])


def bullet_list(title: str, items: Iterable[str]) -> Part:
    """A list for a load that comes from no one note: a bullet for each item, under `title`."""
    lines = [f"- {item}" for item in items]
    return Part(title, None, lines, single_lines(range(len(lines))))


def merge_parts(parts: Iterable[Part]) -> list[Part]:
    """Merge the excerpts that have the same label (a note's path) into one with all their lines.

    It stands where the first of them did.
    """
    by_label: dict[str, Part] = {}
    for part in parts:
        earlier = by_label.get(part.label)
        if earlier is None:
            by_label[part.label] = part
        else:
            by_label[part.label] = part._replace(pieces=earlier.pieces + part.pieces)
    return list(by_label.values())


def fit_parts(parts: Sequence[Part], room: int) -> list[Part]:
    """These excerpts and lists, cut where need be so that together they fit in `room` characters.

    Small ones stay whole, and large ones share the rest equally. Those with no lines to show are
    dropped, and so are the last ones if there are too many for each to get a useful share.
    """
    if total_size(parts) > room:
        max_parts = max(room // _MIN_CHARS_PER_PART, 1)
        parts = share_fairly(parts[:max_parts], room, Part.size, _cut)
    return [part for part in parts if part.pieces]


def _cut(part: Part, room: int) -> Part:
    """The excerpt `part`, shortened to fit in `room` characters and marked as cut.

    It keeps the first of its ranges of lines. Each is kept or dropped whole, unless that would
    leave much room unused.
    """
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
    """The excerpt `part`, plus the first lines of the range `piece` that fit in `room` characters.

    If much room would be left, the start of the next line is added too, ending in an ellipsis.
    """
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
