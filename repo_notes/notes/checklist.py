"""Task boxes: `- [ ]` and `- [x]`."""

from __future__ import annotations

import re
from typing import NamedTuple

from repo_notes.notes.list_items import MARKER
from repo_notes.notes.outline import Outline
from repo_notes.notes.remarks import visible_outline

_BOX = rf"\s*{MARKER}\s+\[(?P<tick>[ xX]?)\](?:\s+(?P<text>.*)|$)"


class Task(NamedTuple):
    """A list item with a task box: its line number, whether it is ticked, and the text after it."""

    line: int
    done: bool
    text: str


def tasks(outline: Outline) -> list[Task]:
    """Every list item with a task box, nested ones included, outside code. Remarks are left out."""
    found = []
    for number, line in visible_outline(outline).prose():
        if box := re.match(_BOX, line):
            is_done = box["tick"] in ("x", "X")
            found.append(Task(number, is_done, box["text"] or ""))
    return found


def ticked(line: str) -> str:
    """The line with its first box ticked."""
    return re.sub(r"\[[ xX]?\]", "[x]", line, count=1)
