"""A claim: one bullet, paragraph or table row, however it is wrapped, and the id that names it."""

from __future__ import annotations

import re
from collections.abc import Container

from repo_notes.notes.baselines import checksum, line_key
from repo_notes.notes.list_items import MARKER
from repo_notes.notes.outline import Outline

_PATH_DIGITS = 2
_TEXT_DIGITS = 6
_STARTS_CLAIM = rf"[\s>]*(?:{MARKER}\s|\||#{{1,6}}\s|```|~~~)"
_STANDS_ALONE = r"[\s>]*(?:\||#{1,6}\s|```|~~~)"


def claim_id(path: str, first_line: str) -> str:
    """The id by which a brief and a change set name a claim in the note at `path`.

    `first_line` is the claim's first line, without remarks. The id changes when that is reworded.
    """
    return id_prefix(path) + line_key(first_line)[:_TEXT_DIGITS]


def id_prefix(path: str) -> str:
    """The digits with which the ids of all claims in the note at `path` start."""
    return checksum(path.encode(errors="replace"))[:_PATH_DIGITS]


def claims_of(outline: Outline, has_remarks: Container[int]) -> dict[int, range]:
    """For each line with text, the line numbers of the claim that it is part of.

    `outline` is without remarks. A line whose number is in `has_remarks` ends its claim. A nested
    item is a claim of its own, and so is each line of a code block.
    """
    prose = dict(outline.prose())
    block_starts = {block.start for block in outline.blocks}
    runs: list[list[int]] = []
    for number, line in enumerate(outline.lines):
        if not line.strip():
            continue
        above = number - 1
        may_go_on = above in prose and above not in has_remarks and bool(prose[above].strip())
        is_new = number in block_starts or number not in prose or re.match(_STARTS_CLAIM, line)
        if may_go_on and not is_new and not re.match(_STANDS_ALONE, prose[above]):
            runs[-1].append(number)
        else:
            runs.append([number])
    return {number: range(run[0], run[-1] + 1) for run in runs for number in run}
