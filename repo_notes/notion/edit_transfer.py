"""Repeating on one side, the target, the edits that were made on the other.

In a push the note was edited and its page is the target; in a pull it is the other way round.
Neither side is ever converted whole, so a piece that nobody edited keeps its own formatting.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from repo_notes.notes.merge.alignment import is_similar
from repo_notes.notion.pieces import LAYOUT, Piece, fingerprint, fingerprints

_MAX_CANDIDATES = 20  # how many old pieces a new one is compared with


class Step(NamedTuple):
    """How to produce one piece (one block) of the note or page to which edits are being copied.

    `old_index` is an index into its pieces before the edits. With only that, the old piece stays as
    it is. With only `new`, a piece is inserted. With both, `new` is a rewrite of the old piece.
    """

    old_index: int | None
    new: Piece | None


def match_pieces(edited_side: Sequence[str], target: Sequence[str]) -> dict[int, int]:
    """Pair the blocks of a note and its page: map each index of `edited_side` to one of `target`.

    Each argument has one hash for each block, from `loose_fingerprints`. Equal hashes are paired.
    Where they differ, blocks are paired by position, and any that are left over are left out.
    """
    matches: dict[int, int] = {}
    opcodes = SequenceMatcher(None, edited_side, target).get_opcodes()
    for _, start, end, target_start, target_end in opcodes:
        matches.update(zip(range(start, end), range(target_start, target_end)))
    return matches


def transfer_edits(
    before: Sequence[str], after: Sequence[Piece], matches: dict[int, int], target: Sequence[Piece]
) -> Iterator[Step]:
    """Repeat a note's edits on its page, or the reverse: yield a step for each resulting block.

    `target` has the blocks of the side to change. For the edited side, `before` has the
    `fingerprint` of each block before the edits, and `after` its blocks now. `matches` maps indexes
    of `before` to those of `target`. A block of `target` that no step names is deleted.
    """
    steps: list[Step] = []
    removed: dict[str, int] = {}  # by fingerprint, the target's index of each piece that went
    opcodes = SequenceMatcher(None, before, fingerprints(after)).get_opcodes()
    for tag, old_start, old_end, new_start, new_end in opcodes:
        matched = [index for index in range(old_start, old_end) if index in matches]
        old_indexes = [matches[index] for index in matched]
        if tag == "equal":
            steps += [Step(index, None) for index in old_indexes]
        else:
            steps += _replacing_steps(old_indexes, after[new_start:new_end], target)
            removed.update({before[index]: matches[index] for index in matched})

    unmatched = sorted(set(range(len(target))) - set(matches.values()))
    return _with_moves(_with_unmatched(steps, unmatched, target), removed)


def _replacing_steps(
    old_indexes: list[int], new_pieces: Sequence[Piece], target: Sequence[Piece]
) -> Iterator[Step]:
    """Yield a step for each of `new_pieces`, which replace the blocks of `target` at `old_indexes`.

    Each step names the old block that its new one rewrites. With as many old as new, they pair up
    in order. Otherwise they pair by similar text, and a new one with no match is an insertion.
    """
    if len(old_indexes) == len(new_pieces):
        for old_index, new in zip(old_indexes, new_pieces):
            yield Step(old_index, new)
        return

    remaining = old_indexes
    for new in new_pieces:
        for position, old_index in enumerate(remaining[:_MAX_CANDIDATES]):
            if is_similar(target[old_index].text, new.text):
                yield Step(old_index, new)
                remaining = remaining[position + 1 :]
                break
        else:
            yield Step(None, new)


def _with_unmatched(
    steps: Iterable[Step], unmatched: Iterable[int], target: Sequence[Piece]
) -> Iterator[Step]:
    """Yield `steps`, and among them a step that keeps each block that only `target` has.

    `unmatched` has the indexes of those blocks in `target`, in order. A callout's tags are such
    blocks, since a page has them and its note does not.
    """
    waiting = deque(unmatched)
    last_index = -1
    for step in steps:
        while waiting and _goes_before(step, waiting[0], last_index, target):
            last_index = waiting.popleft()
            yield Step(last_index, None)
        yield step
        if step.old_index is not None:
            last_index = step.old_index
    for index in waiting:
        yield Step(index, None)


def _goes_before(step: Step, index: int, last_index: int, target: Sequence[Piece]) -> bool:
    """Whether `target[index]`, a block that the edited side lacks, is written before `step`.

    `last_index` is the index in `target` of the last old block written so far, or -1 for none.
    """
    if step.old_index is not None:
        return index < step.old_index

    # A new top-level block goes outside a callout: after its closing tag, before an opening one.
    assert step.new
    piece = target[index]
    is_next_layout = index == last_index + 1 and piece.kind == LAYOUT
    is_opening_tag = re.match(r"\s*<[^/]", piece.source)
    return is_next_layout and not is_opening_tag and step.new.depth == 0


def _with_moves(steps: Iterable[Step], removed: dict[str, int]) -> Iterator[Step]:
    """Yield `steps`, but where one writes a block that was only moved, reuse the old block.

    That keeps its formatting. `removed` maps the `fingerprint` of each block that was deleted or
    replaced to its index among the old blocks. An entry is taken out of it once used.
    """
    for step in steps:
        if step.new and fingerprint(step.new) in removed:
            yield Step(removed.pop(fingerprint(step.new)), None)
        else:
            yield step
